"""Training labels for the superpixels, such that no painted class is lost for being thin."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from hybridlab.images import EncodedImage
from hybridlab.sites import VOID


def classes_in(mask: np.ndarray) -> set[int]:
    """The classes that a mask has. On a large one, Pillow's histogram is quicker than a sort."""
    counts = Image.fromarray((mask - VOID).astype(np.uint8)).histogram()
    return set(np.flatnonzero(counts[1:]).tolist())


def training_labels(sites: Sequence[EncodedImage], masks: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each superpixel's commonest label. A class that wins none gets those that it fills best."""
    labels = [one.site_labels(mask) for one, mask in zip(sites, masks, strict=True)]
    lost = set().union(*map(classes_in, masks)) - set(np.concatenate(labels).tolist())
    for thin in sorted(lost):
        for one, mask, y in zip(sites, masks, labels, strict=True):
            pixels = np.bincount(one.segments[mask == thin], minlength=len(one))
            y[pixels > pixels.max() / 2] = thin
    return labels
