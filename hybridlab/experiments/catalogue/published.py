"""The paper's own recipe, with what is measured to see that it converges and mixes.

It is run on normalised cuts. V = 500, K = 50, alpha = 0.5 and sigma = 10 are the defaults already.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from hybridlab.experiments.catalogue.early_stopping import fit_and_stop_early
from hybridlab.experiments.mixing import chances_of_moving
from hybridlab.experiments.running.entries import Arrays, Part, Run, Split, Variant
from hybridlab.experiments.scoring import accuracy, confusions
from hybridlab.models import CRF, PAPER_SCHEDULE, TopicLabeller
from hybridlab.sites import Sites

N_ROUNDS = 100  # the paper gives none
ETA = 1.0  # nor a count to add to beta's; this one was chosen on validation images
N_SWEEPS = {"model1": 10, "model2": 4}  # in place of its 500
_POINTS = 10  # on a learning curve


def _configure(model: Any, dataset: str, schedule: dict[str, int], choices: dict[str, Any]) -> None:
    if not isinstance(model, TopicLabeller):
        return  # the paper gives its Classifier 30 hidden units, and so do we
    usual = {"n_rounds": N_ROUNDS, "n_sweeps": N_SWEEPS["model2" if model.sigma else "model1"]}
    changes: dict[str, Any] = usual | schedule
    model.schedule = replace(PAPER_SCHEDULE, **changes)
    model.n_hidden = 15 if dataset == "msrc9" else 20
    for name, value in ({"_eta": ETA} | choices).items():
        setattr(model, name, value)


def _fit_and_watch(model: Any, images: Sequence[Sites], labels: Arrays, validation: Part) -> Run:
    """Train, and score the validation images on the way. Nothing depends on those scores."""
    if not isinstance(model, TopicLabeller):
        model.fit(images, labels)
        return {}
    curve, every = {}, max(1, model.schedule.n_rounds // _POINTS)
    for number in model.iter_fit(images, labels):
        if number % every == 0:
            marginals = model.predict_proba(validation.images)
            curve[str(number)] = accuracy(confusions(*validation, marginals))
    return {"curve": curve, "moves": chances_of_moving(model, images[:5], labels[:5])}


def exact_sum(model: Any) -> Any:
    """A trained Model I that sums over its topic, which it does unless trained by equation 12."""
    if not isinstance(model, TopicLabeller):
        return model
    return copy(model).set_params(schedule=replace(model.schedule, train_on="sample"))


def _crf_weights(method: str, model: Any, split: Split, marginals: Arrays) -> Run:
    """gamma, and what u charges for a boundary between two classes, at the median pair."""
    if not isinstance(model, CRF):
        return {}
    u = model.compatibility_
    charges = (u.diagonal() + u.diagonal()[:, None]) / 2 - u
    boundary = float(np.median(charges[np.triu_indices(len(u), 1)]))
    return {"gamma": round(model.gamma_, 4), "boundary": round(boundary, 4)}


def _recipe(schedule: dict[str, int] | None = None, **choices: Any) -> Variant:
    """The recipe, with changes to its schedule and to the model's attributes."""
    return Variant(
        configure=partial(_configure, schedule=schedule or {}, choices=choices),
        fit=_fit_and_watch,
        unary=exact_sum,
        smoother={"penalty": 0},
        extras=_crf_weights,
    )


# Other values for what the paper leaves open, to be judged on validation images.
CHOICES = {
    "published, 50 rounds": _recipe({"n_rounds": 50}),
    "published, 200 rounds": _recipe({"n_rounds": 200}),
    "published, step size 0.02": _recipe(_full_step=0.02),
    "published, step size 0.1": _recipe(_full_step=0.1),
    "published, weight decay 0.0001": _recipe(decay=1e-4),
    "published, weight decay 0.01": _recipe(decay=1e-2),
    **{f"published, smoothing {eta:g}": _recipe(_eta=eta) for eta in (0.01, 0.1, 10.0)},
}

VARIANTS = {
    "published": replace(_recipe(), other_smoothers={"published, with a penalty": {}}),
    "published, stopped early": replace(_recipe(), fit_smoother=fit_and_stop_early),
    "published, 500 samples": _recipe({"n_sweeps": 500}),
    "published, Gaussian weights": _recipe(falloff="gaussian"),
    **CHOICES,
}
