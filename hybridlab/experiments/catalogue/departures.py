"""Where we leave the paper's method, and other values for what it leaves open: one change each."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from hybridlab.experiments.mixing import chances_of_moving
from hybridlab.experiments.running.entries import Arrays, Run, Split, Variant


class Change(NamedTuple):
    """One change to a trial, and the methods that it is tried on, with their CRFs."""

    variant: Variant
    methods: Sequence[str] = ("model1",)


def _schedule(**changes: Any) -> Variant:
    return Variant(schedule=changes)


def _settings(**changes: Any) -> Variant:
    return Variant(settings=changes)


def _moves(method: str, model: Any, split: Split, marginals: Arrays) -> Run:
    """How often a topic moves on five training images, under our step and under Gibbs's."""
    images, masks = split.train.images[:5], split.train.masks[:5]
    labels = [image.site_labels(mask) for image, mask in zip(images, masks, strict=True)]
    return {"moves": chances_of_moving(model, images, labels)}


MAXIMUM = "u at its exact maximum"
CHANGES = {
    "500 samples": Change(_schedule(n_sweeps=500)),
    "20 samples": Change(Variant(schedule={"n_sweeps": 20}, extras=_moves), ["model2"]),
    "1 sample": Change(_schedule(n_sweeps=1)),
    MAXIMUM: Change(Variant(smoothers={MAXIMUM: {"penalty": 0}})),
    "25 rounds of EM": Change(_schedule(n_rounds=25)),
    "100 rounds of EM": Change(_schedule(n_rounds=100), ["model1", "model2"]),
    **{f"step size {x:g}": Change(_settings(step_size=x)) for x in (0.05, 0.2)},
    **{f"weight decay {x:g}": Change(_settings(decay=x)) for x in (0.0001, 0.01)},
    **{f"pseudo-count {x:g}": Change(_settings(pseudo_count=x)) for x in (0.01, 1, 20)},
    **{f"{n} rounds of batches": Change(_settings(n_rounds=n), ["classifier"]) for n in (10, 90)},
    "Gaussian weights": Change(_settings(falloff="gaussian"), ["model2"]),
    "30 hidden units": Change(_settings(n_hidden=30)),
    "M step on small batches": Change(_schedule(gradient_steps=None)),
    "topics that saw no labels": Change(_schedule(train_on="words")),
}
ROUNDS = "25 rounds of EM", "100 rounds of EM"  # also tried with the fewest labels
SUPERPIXELS = {"classic": "SLIC superpixels", "ncut-long": "normalised cuts, run longer"}

# Ways to keep u finite, each on the same trained Model I.
LEARNING_OF_U: dict[str, dict[str, Any]] = {
    **{f"u after {n} steps": {"n_steps": n} for n in (30, 100, 1000)},
    "u started at 0": {"potts_start": 0},
    "u started at 2": {"potts_start": 2},
    "u with a penalty": {"penalty": 0.01},
}

VARIANTS = {name: change.variant for name, change in CHANGES.items()} | {
    "learning of u": Variant(smoothers=LEARNING_OF_U)
}
