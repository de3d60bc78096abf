"""Cows and horses. They wear the same coats, so a patch of one looks like a patch of the other.

Each stands at column x and row y, and is `height` pixels tall at the shoulder.
"""

from functools import cache

import numpy as np
import skimage.data
from skimage.measure import approximate_polygon, find_contours

from hybridlab.datasets.scenes._canvas import COW, HORSE, WIDTH, Canvas, mix, rgb
from hybridlab.datasets.scenes._sprite import Sprite, points

_COATS = "#8f4a22 #38302e #6b3a20 #a8622c #c08c52 #8c8a8e #d2bc96 #7a6248"
_DARK, _CREAM, _PINK = rgb("#211a18"), rgb("#eee6d6"), rgb("#dba596")

_BODY = "-80,92 -70,103 -52,102 -20,96 15,98 36,104 56,96 64,70 56,44 36,38 -5,32 -45,40 -76,58"
_HIND_LEG = (
    "-80,90 -78,62 -71,48 -79,37 -75,28 -75,8 -76,0 -63,0 -67,10 -66,31 -51,47 -40,68 -50,90"
)
_FORELEG = "26,75 28,45 33,30 34,12 33,0 47,0 43,10 43,22 46,29 47,42 56,70"
_NECK = "24,99 42,103 68,100 90,106 96,88 84,72 70,56 54,42 36,56"
_HEAD = "80,100 88,111 99,108 106,95 118,81 119,71 108,67 96,74 82,79"


def cow(canvas: Canvas, x: float, y: float, height: float) -> None:
    rng, coat = canvas.rng, canvas.pick(_COATS)
    sprite = Sprite(canvas, 125, 126, height / 100)
    stoop = np.float64(rng.choice([-0.1, 0.1, 0.75]))

    def head(shape: str) -> np.ndarray:
        return _bend(points(shape), (36, 70), 36, stoop)

    def leg(shape: str, shift: float, colour: np.ndarray) -> None:
        xy = points(shape, smooth=True)
        stride = shift + rng.uniform(-0.12, 0.12) * np.maximum(60 - xy[:, 1], 0)
        xy[:, 0] += stride
        sprite.polygon(xy, colour)
        sprite.polygon(xy[xy[:, 1] < 6], _DARK)

    leg(_HIND_LEG, 17, 0.65 * coat)
    leg(_FORELEG, -13, 0.65 * coat)
    sprite.polygon("-56,52 -55,31 -40,26 -27,32 -24,46", _PINK, smooth=True)
    for teat in -46, -36:
        sprite.line([(teat, 30), (teat, 22)], _PINK, 2.5)
    sprite.line("-73,98 -82,91 -85,72 -85,44", 0.8 * coat, 3)
    sprite.polygon("-85,52 -90,36 -85,22 -81,36", _DARK, smooth=True)
    sprite.polygon(_BODY, coat, smooth=True)
    leg(_HIND_LEG, 0, coat)
    leg(_FORELEG, 0, coat)
    sprite.polygon(head(_NECK), coat, smooth=True)
    sprite.polygon(head("89,106 88,116 97,123 94,114 97,106"), _CREAM, smooth=True)
    sprite.polygon(head(_HEAD), 1.14 * coat, smooth=True)
    sprite.polygon(head("94,110 101,106 107,94 117,83 110,81 102,94"), _CREAM, smooth=True)
    sprite.polygon(head("113,86 121,78 118,68 106,67 107,77"), _PINK, smooth=True)
    sprite.polygon(head("89,102 80,110 67,107 76,97"), 0.6 * coat, smooth=True)
    for spot in head("97,94 115,77"):
        sprite.dot(spot[0], spot[1], 1.8, _DARK)
    _stand(sprite, x, y, COW, coat, thickness=22)


def horse(canvas: Canvas, x: float, y: float, height: float) -> None:
    rng, coat = canvas.rng, canvas.pick(_COATS)
    sprite = Sprite(canvas, 235, 310, height / 225)
    stoop = rng.uniform(0, 0.6)
    hair = canvas.pick("#211a18 #2e2018 #dcc8a0")

    def head(shape: str | np.ndarray) -> np.ndarray:
        xy = points(shape)
        return np.where(xy[:, 1:] > 135, _bend(xy, (75, 175), 70, stoop, start=40), xy)

    sprite.polygon(head(_horse_outline()), coat)
    tail = "-132,222 -165,224 -186,190 -186,120 -188,70 -170,48 -150,68 -146,130 -146,190"
    sprite.polygon(tail, hair, smooth=True)
    for strand in np.linspace(-181, -155, 9):
        ends = [
            (strand + 3, 195),
            (strand, 140),
            (strand + rng.uniform(-8, 5), rng.uniform(35, 60)),
        ]
        sprite.line(np.array(ends), (hair + 0.03) * rng.uniform(0.75, 1.15), 3)
    mane = "30,222 55,240 78,270 110,294 146,296 160,276 138,280 112,270 90,250 66,222"
    sprite.polygon(head(mane), hair, smooth=True)
    sprite.polygon(head("175,240 191,225 182,205 166,207 168,222"), 0.5 * coat, smooth=True)
    sprite.polygon(head("161,274 168,268 179,238 173,238"), _CREAM, smooth=True)
    for left, sole in (-149, -1), (-88, 6), (49, 1), (71, -2):
        sprite.polygon(points("0,10 14,12 23,0 2,0") + (left, sole), _DARK)
    eye = head("155,258")[0]
    sprite.dot(eye[0], eye[1], 3.6, _DARK)
    _stand(sprite, x, y, HORSE, coat, thickness=48)


@cache
def _horse_outline() -> np.ndarray:
    """Trace the silhouette that comes with scikit-image."""
    contour = max(find_contours(skimage.data.horse()), key=len)
    rows, columns = approximate_polygon(contour, 0.6).T
    return np.column_stack([columns - 200, 310 - rows])


def _bend(
    xy: np.ndarray, pivot: tuple[float, float], length: float, angle: float, start: float = 30
) -> np.ndarray:
    """Lower a neck: turn points about `pivot`, by more the further they lie beyond x = `start`."""
    turn = angle * np.clip((xy[:, 0] - start) / length, 0, 1)
    z = ((xy - pivot) @ [1, 1j]) * np.exp(-1j * turn)
    return np.column_stack([z.real, z.imag]) + pivot


def _stand(
    sprite: Sprite, x: float, y: float, label: int, coat: np.ndarray, thickness: float
) -> None:
    """Give the coat its muscles and, for some animals, white patches; then place the animal."""
    canvas = sprite.canvas
    colour, cover = sprite.finish()
    rows, columns = np.ogrid[: cover.shape[0], : cover.shape[1]]
    zoom = 130 / len(cover)
    if canvas.rng.random() < 0.55:
        patches = canvas.noise("soft", zoom * rows, zoom * columns)
        is_coat = np.abs(colour - coat).sum(axis=2) < 0.1
        colour = mix(colour, _CREAM, 8 * (patches - 0.3) * is_coat)
    muscles = canvas.noise("soft", 0.6 * zoom * rows, zoom * columns)
    half = cover.shape[1] / 2
    x = min(x, WIDTH - half) if sprite.facing == 1 else max(x, half)  # keep the head in view
    sprite.cast_shadow(x, y, cover)
    look = colour * (1 + 0.07 * muscles)[..., None], cover
    sprite.stand(x, y, label, sprite.shade(look, thickness, grain=0.025))
