"""Which trials each experiment consists of."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from hybridlab.experiments import paper
from hybridlab.experiments.catalogue.controls import CONTEXTS
from hybridlab.experiments.catalogue.features import FEATURES
from hybridlab.experiments.catalogue.published import CHOICES
from hybridlab.experiments.catalogue.variants import IMAGE_COUNTS, TOPIC_COUNTS
from hybridlab.experiments.running.trial import Trial

ALL = ("classifier", "model1", "model2")  # with their CRFs, all five methods
PAIR = ("classifier", "model1")
RIVALS = ("histogram", "verbeek-triggs")
TOPICS = ("model1", "model2")
RADII = tuple(paper.LABELLED)
BUDGETS = {
    "10 clicks an image": ("clicks", 10),
    "3 clicks an image": ("clicks", 3),
    "1 click an image": ("clicks", 1),
    "8 whole images": ("images", 8),
}


class Block(NamedTuple):
    """Every one of these methods on every split, under one set of conditions (see `Trial`)."""

    dataset: str
    n_splits: int
    methods: Sequence[str]
    conditions: dict[str, Any]


def _block(dataset: str, n_splits: int, methods: Sequence[str], **conditions: Any) -> Block:
    return Block(dataset, n_splits, methods, conditions)


def _dilated(radius: int) -> dict[str, Any]:
    return {"labels": "dilated", "amount": radius} if radius else {}


def _table1() -> Iterator[Block]:
    yield _block("msrc9", 10, ALL)


def _table2() -> Iterator[Block]:
    yield _block("msrc21", 3, ALL)
    yield _block("corel100", 10, ALL)
    yield _block("corel-b", 3, ALL)


def _dilation() -> Iterator[Block]:
    for radius in RADII:
        yield _block("msrc9", 5, ALL, **_dilated(radius))


def _recipe(dataset: str, n_splits: int, methods: Sequence[str], **conditions: Any) -> Block:
    conditions = {"features": "ncut", "variant": "published"} | conditions
    return Block(dataset, n_splits, methods, conditions)


def _published_table2() -> Iterator[Block]:
    for block in _table2():
        yield _recipe(block.dataset, block.n_splits, block.methods)
    yield _recipe("msrc21", 3, ["model1"], variant="published, stopped early")


def _published() -> Iterator[Block]:
    yield _recipe("msrc9", 10, ALL)
    for radius in RADII[1:]:
        yield _recipe("msrc9", 5, ALL, **_dilated(radius))
    yield _recipe("msrc9", 5, ["model1"], variant="published, stopped early", **_dilated(35))
    yield from _published_table2()
    for variant in CHOICES:
        yield _recipe("msrc9", 3, ["model1"], variant=variant)
    yield _recipe("msrc9", 3, ["model2"], variant="published, Gaussian weights")
    yield _recipe("msrc9", 3, TOPICS, variant="published, 500 samples")


def _rivals() -> Iterator[Block]:
    yield _block("msrc9", 10, RIVALS)
    for radius in RADII[1:]:
        yield _block("msrc9", 5, RIVALS, **_dilated(radius))
    yield _block("msrc9", 5, RIVALS, labels="scribbles", amount=0.02)
    for n_clicks in (10, 3, 1):
        yield _block("msrc9", 5, RIVALS, labels="clicks", amount=n_clicks)
    yield _block("msrc21", 3, RIVALS)
    yield _block("corel100", 10, RIVALS)
    yield _block("corel-b", 3, RIVALS)

    for n_splits, radius in ((10, 0), (5, 35)):  # the ladder
        for variant in ("one topic", "no label term"):
            yield _block("msrc9", n_splits, ["model1"], variant=variant, **_dilated(radius))
    for labelled, n in product(IMAGE_COUNTS[:2], IMAGE_COUNTS):
        if labelled <= n:
            grid = {"labels": "images", "amount": labelled, "variant": f"{n} images"}
            yield _block("msrc21", 3, ["model1"], **grid)
    yield _block("msrc9-shoots", 5, [*PAIR, "histogram"])


def _examples() -> Iterator[Block]:
    for dataset in ("msrc9", "corel100", "corel-b"):
        yield _block(dataset, 1, ["model1"], variant="examples")


def _controls() -> Iterator[Block]:
    for context in CONTEXTS:
        yield _block("msrc9", 5, ["classifier"], variant=context)
    for radius in (0, 20, 35):
        yield _block("msrc9", 5, ALL, **_dilated(radius))
    for radius in (0, 35):
        yield _block("msrc9", 5, ["model1"], variant="labelled only", **_dilated(radius))
    yield _block("msrc9", 5, PAIR, variant="equal priors", **_dilated(35))
    for labels, radius in product(("random sites", "random images"), (20, 35)):
        yield _block("msrc9", 5, PAIR, labels=labels, amount=radius)


def _departures() -> Iterator[Block]:
    yield _block("msrc9", 3, ALL)
    yield _block("msrc9", 1, ALL, features="ncut")
    yield _block("msrc9", 3, ["model1"], variant="paper's schedule")
    for variant in ("equation 9", "equation 12", "paper's hidden units"):
        yield _block("msrc9", 3, TOPICS, variant=variant)
    yield _block("msrc9", 3, PAIR, variant="no penalty")
    yield _block("msrc9", 3, ["model2"], variant="gaussian falloff")


def _scribbles() -> Iterator[Block]:
    yield _block("msrc9", 5, ALL)
    yield _block("msrc9", 5, ALL, labels="scribbles", amount=0.02)


def _first_order() -> Iterator[Block]:
    yield _block("msrc9", 1, TOPICS, variant="first order")


def _topics() -> Iterator[Block]:
    for n_topics in TOPIC_COUNTS:
        yield _block("msrc9", 5, ["model1"], variant=f"{n_topics} topics")


def _cues() -> Iterator[Block]:
    for features in FEATURES:
        if features == "classic" or features.startswith("no "):
            yield _block("msrc9", 3, PAIR, features=features)


def _modern() -> Iterator[Block]:
    yield _block("msrc21", 3, ALL, features="dino")
    for radius in RADII:
        yield _block("msrc9", 5, ALL, features="dino", **_dilated(radius))


def _scarce() -> Iterator[Block]:
    for features, (labels, amount) in product(("classic", "dino"), BUDGETS.values()):
        yield _block("msrc9", 5, ALL, features=features, labels=labels, amount=amount)


def _context() -> Iterator[Block]:
    yield _block("msrc21", 2, ["context"], variant="ladder")
    yield _block("msrc9", 1, ["context"], variant="ladder", **_dilated(35))
    yield _block("msrc21", 3, ["context"])
    yield _block("msrc9", 5, ["context"], **_dilated(35))
    yield _block("msrc9", 10, ["context"])
    yield _block("corel100", 10, ["context"])
    yield _block("msrc21", 3, ["context"], features="dino")


class Experiment(NamedTuple):
    """A line that says what an experiment is, and a function that lists its trials."""

    summary: str
    blocks: Callable[[], Iterator[Block]]
    dino_is_optional: bool = False  # without the dino extra, run the other trials


EXPERIMENTS = {
    "table1": Experiment("Table 1: five methods on ten random halves of MSRC-9", _table1),
    "table2": Experiment("Table 2: MSRC-21, and the Corel sets that are present", _table2),
    "dilation": Experiment("Figure 2: accuracy as the training labels are worn away", _dilation),
    "published": Experiment("both tables and Figure 2 by the paper's own recipe", _published),
    "published-table2": Experiment("the part of published that is Table 2", _published_table2),
    "rivals": Experiment("the word histogram, Verbeek and Triggs, and what topics add", _rivals),
    "examples": Experiment("Figure 3 (best, median and worst labellings) and Figure 1", _examples),
    "controls": Experiment("the controls that the paper lacks", _controls),
    "departures": Experiment("parts of the paper's recipe, one at a time", _departures),
    "scribbles": Experiment("training on scribbles over 2% of the pixels", _scribbles),
    "first-order": Experiment("the error of the first-order step, equation 6", _first_order),
    "topics": Experiment("accuracy and held-out perplexity by the number of topics", _topics),
    "cues": Experiment("each cue removed in turn", _cues),
    "modern": Experiment("pretrained DINOv2 features (needs the dino extra)", _modern),
    "scarce": Experiment("a few clicks, or a few labelled images (needs the dino extra)", _scarce),
    "context": Experiment("the context model, and the worth of each ingredient", _context, True),
}

# What "all" means: the paper's experimental section, and the evidence on its claims.
PAPER_EXPERIMENTS = ("table1", "table2", "dilation", "examples", "controls")


def plan(name: str, splits: int | None = None, seed: int = 0, quick: bool = False) -> list[Trial]:
    """An experiment's trials. A quick run has one split, and generated scenes for its data."""
    trials = []
    for block in EXPERIMENTS[name].blocks():
        n_splits = splits or (1 if quick else block.n_splits)
        for split, method in product(range(n_splits), block.methods):
            trial = Trial(block.dataset, split, seed, method, **block.conditions)
            trials.append(replace(trial, dataset="scenes") if quick else trial)
    return list(dict.fromkeys(trials))
