"""Which images train, validate and test, and their encoding."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from hybridlab.datasets import Dataset
from hybridlab.experiments.running.entries import Indices, Part, Source, Split
from hybridlab.experiments.running.fingerprints import settings_of
from hybridlab.images import Encoder
from hybridlab.images.encoder import IMAGES_FOR_POSITION
from hybridlab.sites import VOID

_FEWEST_IMAGES = 4


def divide(source: Source, data: Dataset, split: int, seed: int) -> Indices:
    """The numbers of the training, validation and test images.

    The test images are drawn at random, and a tenth of the rest are held out for validation. An
    image with no label cannot be scored, so it always trains. Where a data set has a standard
    split, ``split`` changes only the models' seeds.
    """
    if source.standard_split:
        return source.standard_split(data)
    has_labels = np.array([(mask != VOID).any() for mask in data.masks], dtype=bool)
    originals = np.array(source.originals or range(len(data)), dtype=np.intp)
    labelled = np.unique(originals[has_labels])
    fewest = max(_FEWEST_IMAGES, (source.n_test or 0) + 2)
    if len(labelled) < fewest:
        raise ValueError(
            f"{source.title} is too small to split into training and test images: "
            f"that needs at least {fewest} different images with labels, and it has {len(labelled)}"
        )
    rng = np.random.default_rng([seed, split])
    order = source.shuffle(rng) if source.shuffle else labelled[rng.permutation(len(labelled))]
    n_rest = len(order) - (source.n_test or len(order) // 2)
    copies = np.flatnonzero(originals != np.arange(len(data)))
    train, validation, test = (
        np.append(part, copies[np.isin(originals[copies], part)])
        for part in np.split(order, [n_rest - round(n_rest / 10), n_rest])
    )
    return np.append(train, np.flatnonzero(~np.isin(originals, labelled))), validation, test


def encode(
    source: Source, split: int, seed: int, features: Mapping[str, Any], n_jobs: int = 1
) -> Split:
    """Divide a data set, and turn its images into sites with these settings of the Encoder."""
    data = source.load()
    train, validation, test = (data.subset(part) for part in divide(source, data, split, seed))
    settings = {**features, **source.encoder}
    rng = np.random.default_rng([seed, split, 1])
    encoder = Encoder(**settings, n_jobs=n_jobs, random_state=rng)
    if sum((mask != VOID).any() for mask in train.masks) < IMAGES_FOR_POSITION:
        encoder.cues = tuple(cue for cue in encoder.cues if cue != "position")
    return Split(
        Part(encoder.fit_transform(train.images), train.masks),
        Part(encoder.transform(validation.images), validation.masks),
        Part(encoder.transform(test.images), test.masks),
        len(data.classes),
        settings_of(encoder),
    )
