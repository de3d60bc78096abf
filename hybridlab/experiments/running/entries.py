"""What the protocol needs to be told of a data set, a method and a variant.

Our own are in `catalogue`; `compare` adds the user's.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from hybridlab.datasets import Dataset
from hybridlab.images import EncodedImage
from hybridlab.models import SiteModel

Run = dict[str, Any]  # one method's scores on one split
Arrays = list[np.ndarray]  # one for each image
Indices = tuple[np.ndarray, np.ndarray, np.ndarray]  # training, validation and test images


class Part(NamedTuple):
    """Some images of a data set, as sites, with their true masks."""

    images: list[EncodedImage]
    masks: Arrays


class Split(NamedTuple):
    """A data set divided in three, and encoded with what was learned from ``train`` alone."""

    train: Part
    validation: Part
    test: Part
    n_classes: int
    encoder: Mapping[str, Any]  # its settings


class Source(NamedTuple):
    """A data set and its protocol."""

    title: str
    load: Callable[[], Dataset]
    n_test: int | None = None  # test images drawn at random; None for half
    standard_split: Callable[[Dataset], Indices] | None = None  # in place of a random one
    sizes: Sequence[int] = ()  # of the training, validation and test sets, for captions
    needs: Sequence[str] = ()  # names in `datasets.data_status`
    encoder: Mapping[str, Any] = {}  # settings of the Encoder that this data set overrides
    settings: Mapping[str, Mapping[str, Any]] = {}  # and those of the methods, by name
    shuffle: Callable[[np.random.Generator], np.ndarray] | None = None  # the last ones are tested
    originals: Sequence[int] = ()  # for each image, the first with the same pixels

    @property
    def test_to_train(self) -> float:
        """The ratio of those sets' sizes, or NaN if there is only one split; see claims.py."""
        return self.sizes[2] / self.sizes[0] if self.sizes and not self.standard_split else np.nan


class Method(NamedTuple):
    """A way to label sites.

    ``build(n_classes, random_state=, n_jobs=)`` gives an untrained model. A method with a ``base``
    smooths the marginals of the method so named, and the two are trained in one trial: then
    ``build(trained_base)`` gives a `models.CRF`.
    """

    title: str
    build: Callable[..., SiteModel]
    base: str | None = None


@dataclass(frozen=True)
class Variant:
    """A change to the usual trial. Every step is optional, and they are taken in this order."""

    #: ``sites(split, rng)`` gives another split.
    sites: Callable[[Split, np.random.Generator], Split] | None = None
    #: For the model's ``set_params``, and for its `Schedule`.
    settings: Mapping[str, Any] = field(default_factory=dict)
    schedule: Mapping[str, Any] = field(default_factory=dict)
    #: ``measure(model, split, rng)`` gives runs of its own, in place of the usual scores.
    measure: Callable[[Any, Split, np.random.Generator], list[Run]] | None = None
    #: ``marginals(marginals, training_labels)`` corrects the model's predictions.
    marginals: Callable[[Arrays, Arrays], Arrays] | None = None
    #: Settings for the methods that smooth the model's marginals, in place of their usual ones.
    #: All share the trained model, and each is recorded as the variant so named.
    smoothers: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    #: ``extras(method, model, split, test_marginals)`` gives more to record with a method's run.
    extras: Callable[[str, Any, Split, Arrays], Run] | None = None


class Catalogue(NamedTuple):
    """What each name in a `Trial` stands for."""

    datasets: dict[str, Source]
    features: dict[str, dict[str, Any]]  # settings of the Encoder
    thinnings: Mapping[str, Callable[[Part, float, np.random.Generator], Arrays]]
    methods: dict[str, Method]
    variants: dict[str, Variant]

    def built_on(self, base: str) -> list[str]:
        """The methods that smooth this one's marginals."""
        return [name for name, method in self.methods.items() if method.base == base]
