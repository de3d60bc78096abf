"""Equation 13 by plain gradient ascent, stopped where the validation images are labelled best."""

from collections.abc import Sequence

import numpy as np

from hybridlab.experiments.running.entries import Arrays, Part
from hybridlab.experiments.scoring import accuracy, confusions
from hybridlab.models.crf import CRF, pseudo_likelihood, training_rows
from hybridlab.sites import Sites

STEP_SIZE = 0.3
STOPS = (30, 100, 300, 1000, 3000)  # the numbers of steps to choose from


def fit_and_stop_early(crf: CRF, images: Sequence[Sites], labels: Arrays, validation: Part) -> None:
    """Fit the CRF, then learn u and gamma again, climbing from the base model's own labelling."""
    crf.fit(images, labels)
    rows = training_rows(crf.base_, images, labels)
    marginals = crf.base_.predict_proba(validation.images)

    u, gamma, stops = np.zeros_like(crf.compatibility_), 1.0, []
    for step in range(1, STOPS[-1] + 1):
        _, du, dgamma = pseudo_likelihood(u, gamma, *rows)
        u, gamma = u + STEP_SIZE * (du + du.T) / 2, gamma + STEP_SIZE * dgamma
        if step in STOPS:
            crf.compatibility_, crf.gamma_ = u, gamma
            score = accuracy(confusions(*validation, crf.smooth(validation.images, marginals)))
            stops.append((score or 0, u, gamma))
    _, crf.compatibility_, crf.gamma_ = max(stops, key=lambda stop: stop[0])
