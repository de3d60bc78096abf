"""Five kinds of place. What a brown flank or a red plank belongs to depends on which it is."""

from collections.abc import Callable

import numpy as np

from hybridlab.datasets.scenes import _land as land
from hybridlab.datasets.scenes._animals import cow, horse
from hybridlab.datasets.scenes._canvas import HEIGHT, WIDTH, Canvas
from hybridlab.datasets.scenes._structures import boat, house
from hybridlab.datasets.scenes._trees import AUTUMN, SUMMER, broadleaf, conifer, hedge

_LUSH, _DRY = "#6a9c36 #5c9438 #78a23a", "#bfa650 #b5a04c #c4a458"


def pasture(rng: np.random.Generator) -> Canvas:
    """Cows in a green field, with oaks behind."""
    canvas = _begin(rng, 40, 100)
    land.grass(canvas, _LUSH)
    hedge(canvas, canvas.horizon + 2, rng.uniform(22, 40))
    for x in _spread(rng, 2):
        broadleaf(canvas, x, canvas.horizon + rng.uniform(10, 20), rng.uniform(70, 110))
    land.flowers(canvas, "#ffe14d #ffffff")
    _herd(canvas, cow, 108)
    return canvas


def prairie(rng: np.random.Generator) -> Canvas:
    """Horses on dry grass, below mountains."""
    canvas = _begin(rng, 75, 130)
    land.mountains(canvas, rng.uniform(75, 115), haze=0.25, snow=rng.random() < 0.5)
    land.grass(canvas, _DRY)
    if rng.random() < 0.5:
        broadleaf(canvas, _spread(rng, 1)[0], canvas.horizon + 10, rng.uniform(45, 75), AUTUMN)
    _herd(canvas, horse, 125)
    return canvas


def harbour(rng: np.random.Generator) -> Canvas:
    """Boats off a low shore."""
    canvas = _begin(rng, 45, 140)
    land.mountains(canvas, rng.uniform(15, 40), haze=0.5)
    if rng.random() < 0.5:
        hedge(canvas, canvas.horizon + 1, rng.uniform(8, 18))
    land.water(canvas, canvas.horizon, wind=np.float64(rng.choice([0.1, 0.25, 0.9])))
    near, far = _spread(rng, 2)
    boat(canvas, far, canvas.horizon + rng.uniform(10, 22), rng.uniform(0.3, 0.5), sails=True)
    sails = rng.random() < 0.45
    scale = rng.uniform(1.05, 1.4) if sails else rng.uniform(1.4, 1.9)
    boat(canvas, (near + WIDTH) / 3, rng.uniform(178, 200), scale, sails)
    return canvas


def village(rng: np.random.Generator) -> Canvas:
    """Painted houses at the end of a lane."""
    canvas = _begin(rng, 105, 150)
    land.grass(canvas, _LUSH)
    hedge(canvas, canvas.horizon + 2, rng.uniform(26, 44))
    near, far, tree = _spread(rng, 3)
    near, foot = 0.7 * near + 0.15 * WIDTH, canvas.horizon + rng.uniform(28, 42)
    broadleaf(canvas, tree, canvas.horizon + 14, rng.uniform(110, 150), f"{SUMMER} {AUTUMN}")
    house(canvas, far, canvas.horizon + 12, rng.uniform(0.55, 0.75))
    land.lane(canvas, near, foot - 2)
    land.flowers(canvas, "#e8402c #f0a0d0")
    house(canvas, near, foot, rng.uniform(1.2, 1.65))
    return canvas


def lake(rng: np.random.Generator) -> Canvas:
    """Mountains and firs, mirrored in still water."""
    canvas = _begin(rng, 70, 150)
    land.mountains(canvas, canvas.horizon * rng.uniform(0.85, 1.1), haze=0.22, snow=True)
    land.mountains(canvas, rng.uniform(30, 50), haze=0.1)
    side = rng.choice([0, WIDTH])
    for inland in np.sort(rng.uniform(0, 1, 18) ** 1.5)[::-1]:
        height = (62 - 48 * inland) * rng.uniform(0.7, 1.2)
        conifer(canvas, abs(side - 170 * inland), canvas.horizon + 1, height)
    land.water(canvas, canvas.horizon + 2, wind=rng.uniform(0.03, 0.25))
    from_corner = np.abs(np.arange(WIDTH) - (WIDTH - side))
    bank = 172 + (from_corner / 30) ** 2 + 2 * canvas.noise("rough", 0, from_corner)
    land.grass(canvas, _LUSH, edge=bank)
    land.flowers(canvas, "#b48cf0 #ffffff")
    for step in 45, 16:
        conifer(
            canvas,
            np.float64(abs(WIDTH - side - step)),
            200 - step / 3,
            rng.uniform(110, 150) - step,
        )
    return canvas


PLACES = [pasture, harbour, prairie, village, lake]


def _begin(rng: np.random.Generator, highest: int, lowest: int) -> Canvas:
    """Start with the sky, and a horizon between the two rows."""
    canvas = Canvas(rng, horizon=int(rng.integers(highest, lowest)))
    land.sky(canvas)
    return canvas


def _spread(rng: np.random.Generator, n: int) -> np.ndarray:
    """Return n columns, well apart and in random order."""
    return WIDTH * (rng.permutation(n) + rng.uniform(0.25, 0.75, n)) / n


def _herd(
    canvas: Canvas, animal: Callable[[Canvas, float, float, float], None], height: float
) -> None:
    """Place one animal close by, and one or two further off."""
    rng = canvas.rng
    side = rng.choice([-1, 1])
    for nearness, offset in [(0.2, 0.3), (0.45, 0.36)][rng.integers(2) :]:
        x = WIDTH * (0.5 + side * offset) + rng.uniform(-20, 20)
        y = canvas.horizon + nearness * (HEIGHT - canvas.horizon)
        animal(canvas, x, y, 115 * nearness * rng.uniform(0.85, 1.15))
    zoom = rng.uniform(0.9, 1.3)  # the nearest animals have their feet out of the picture
    x, y = WIDTH / 2 - side * rng.uniform(0, 25), 202 + 130 * (zoom - 1)
    animal(canvas, x, y, height * zoom)
