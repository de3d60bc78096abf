"""What the five methods share: the estimator interface and the checks on their input."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hybridlab._checks import check_integer
from hybridlab.sites import VOID, Sites, check_labels

Seed = int | np.random.Generator | None


class SiteModel(BaseEstimator):
    """A model of the labels of an image's sites.

    A subclass gives ``fit`` and ``predict_proba``. As in scikit-learn, its constructor only stores
    each argument under the same name.
    """

    n_features_in_: int

    def fit(self, images: Sequence[Sites], labels: Sequence[ArrayLike]) -> "SiteModel":
        """Learn from partly labelled images, and return the model.

        Parameters
        ----------
        images : sequence of Sites
        labels : sequence of arrays of shape (n_sites,)
            For each image, each site's class number, or ``VOID`` where it is not known.
        """
        raise NotImplementedError

    def predict_proba(self, images: Sequence[Sites]) -> list[np.ndarray]:
        """For each image, the marginals P(l_i | a, t) as an array (n_sites, n_classes)."""
        raise NotImplementedError

    def predict(self, images: Sequence[Sites]) -> list[np.ndarray]:
        """For each image, the class that maximises each site's marginal (equation 4)."""
        return [marginals.argmax(axis=1) for marginals in self.predict_proba(images)]

    def score(self, images: Sequence[Sites], labels: Sequence[ArrayLike]) -> float:
        """The share of the labelled sites that `predict` gets right."""
        known = _check_labels(images, labels, None)
        guesses = labelled_rows(self.predict(images), known)
        return float(np.mean(guesses == labelled_rows(known, known)))

    def _check_training(
        self, images: Sequence[Sites], labels: Sequence[ArrayLike], n_classes: int
    ) -> list[np.ndarray]:
        check_integer("n_classes", n_classes, 1)
        known = _check_labels(images, labels, n_classes)
        self.n_features_in_ = images[0].features.shape[1]
        return known

    def _check_images(self, images: Iterable[Sites]) -> list[Sites]:
        check_is_fitted(self)
        if isinstance(images, Sites):
            raise TypeError("expected a list of images; write [image] for one")
        images = list(images)
        _check_sites(images, self.n_features_in_)
        return images


def _check_labels(
    images: Sequence[Sites], labels: Sequence[ArrayLike], n_classes: int | None
) -> list[np.ndarray]:
    """Each image must have an array of labels, and some site a label."""
    if len(images) == 0 or len(images) != len(labels):
        raise ValueError(f"got {len(images)} images and {len(labels)} arrays of labels")
    _check_sites(images)
    checked = [
        check_labels(one, n_classes, shape=(len(image),), name=f"the labels of image {number}")
        for number, (image, one) in enumerate(zip(images, labels, strict=True))
    ]
    if all((one == VOID).all() for one in checked):
        raise ValueError("no site has a label")
    return [one.astype(np.intp) for one in checked]


def _check_sites(images: Sequence[Sites], n_features: int | None = None) -> None:
    """All must have so many features, or by default as many as the first."""
    for number, image in enumerate(images):
        if not isinstance(image, Sites):
            raise TypeError(f"image {number} is not a Sites; Encoder makes them from pixels")
        found = image.features.shape[1]
        if n_features is None:
            n_features = found
        if found != n_features:
            raise ValueError(f"image {number} has {found} features a site, not {n_features}")


def labelled_rows(arrays: Sequence[np.ndarray], labels: Sequence[np.ndarray]) -> np.ndarray:
    """Stack the rows of the labelled sites of all images."""
    return np.concatenate([rows[one != VOID] for rows, one in zip(arrays, labels, strict=True)])
