"""What each ingredient of the context model is worth: they are switched on one at a time."""

from copy import copy

import numpy as np

from hybridlab.experiments.running.entries import Run, Split
from hybridlab.experiments.running.fingerprints import settings_of
from hybridlab.experiments.scoring import accuracy, confusions
from hybridlab.models import ContextModel

# Each rung's variant, and what it adds to the one before. The last is the whole model.
RUNGS = {
    "site": "The site alone",
    "surroundings": "+ its surroundings",
    "presence": "+ the classes present",
    "dense CRF": "+ the dense CRF",
    "default": "+ priors by EM",
}


def lower_rungs(trained: ContextModel) -> dict[str, ContextModel]:
    """The models with fewer ingredients, from one that was trained without priors by EM.

    No ingredient affects how another is trained, so they can share one training.
    """
    presence = copy(trained).set_params(smoothing=0)
    surroundings = copy(presence).set_params(presence=0)
    site = copy(surroundings).set_params(scales=())
    site.wide_share_ = 0.0
    return dict(zip(RUNGS, (site, surroundings, presence, trained), strict=False))


def measure(trained: ContextModel, split: Split, rng: np.random.Generator) -> list[Run]:
    """A run for each rung but the last. Validation is scored on masks that are not thinned."""
    images = split.validation.images + split.test.images
    masks, n_validation = split.validation.masks + split.test.masks, len(split.validation.masks)
    runs = []
    for name, model in lower_rungs(trained).items():
        by_image = confusions(images, masks, model.predict_proba(images))
        run = {
            "variant": name,
            "settings": settings_of(model),
            "pixel_accuracy": accuracy(by_image[n_validation:]),
            "validation_accuracy": accuracy(by_image[:n_validation]),
            "confusion": by_image[n_validation:].sum(axis=0).tolist(),
        }
        runs.append(run)
    return runs
