"""From a `Labeller`'s settings, and the amount of training data, to its encoder and its model."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from hybridlab._checks import check_integer
from hybridlab.images import Encoder
from hybridlab.images.encoder import IMAGES_FOR_POSITION, PAPER_CUES
from hybridlab.models import CRF, METHODS, SiteModel, make_model

ALL_METHODS = (*METHODS, "context")  # those that a model file can hold
CUES = {"classic": PAPER_CUES, "dino": ("dino", "position")}  # for each choice of features
ENCODER_SETTINGS = ("n_superpixels", "superpixels", "cues", "n_words")
CRF_SETTINGS = ("potts_start", "n_steps", "ascent_step", "penalty", "smoothing", "max_rounds")
WITH_CRF = ("crf", "model3")
MOST_SUPERPIXELS = 10_240  # as at the largest size


@dataclass(frozen=True)
class Recipe:
    """The settings of a `Labeller` that decide what it learns. They are checked at once."""

    method: str
    features: str
    size: int
    position: bool | None
    refine: bool | None
    settings: dict[str, Any]

    def __post_init__(self) -> None:
        for name, choices in ("method", ALL_METHODS), ("features", tuple(CUES)):
            if (value := getattr(self, name)) not in choices:
                raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        check_integer("size", self.size, 32, 1024)
        for name in "position", "refine":
            if not isinstance(value := getattr(self, name), bool | np.bool_ | None):
                raise ValueError(f"{name} must be True, False or None, not {value!r}")
        offered = self._offered()
        if unknown := [name for name in self.settings if name not in offered]:
            raise ValueError(
                f"{self.method} has no setting {unknown[0]!r}; it has {', '.join(offered)}"
            )

    @property
    def refines(self) -> bool:
        """Whether the labels are refined at the pixels."""
        return self.method == "context" if self.refine is None else self.refine

    def encoder(self, n_images: int, n_painted: int) -> Encoder:
        """An unfitted encoder for so many images, of which `n_painted` have labels."""
        n_superpixels = self.settings.get("n_superpixels", round(1000 * (self.size / 320) ** 2))
        check_integer("n_superpixels", n_superpixels, 1, MOST_SUPERPIXELS)
        # Few images cannot fill the paper's 500 words and 50 topics; thirty can.
        n_words = int(np.clip(n_images * n_superpixels // 60, 20, 500))
        encoder = Encoder(n_superpixels, cues=CUES[self.features], n_words=n_words, cache=False)
        encoder.set_params(**self._among(ENCODER_SETTINGS))
        check_integer("n_words", encoder.n_words, 1)
        if isinstance(encoder.cues, str):
            raise ValueError(f"cues must be a sequence of names, not {encoder.cues!r}")

        position = self.position
        if position is None and "cues" in self.settings:
            position = "position" in encoder.cues
        elif position is None:
            position = n_painted >= IMAGES_FOR_POSITION
        appearance = tuple(cue for cue in encoder.cues if cue != "position")
        encoder.cues = (*appearance, "position") if position else appearance
        return encoder

    def model(self, n_classes: int, n_words: int, seed: int, n_jobs: int) -> SiteModel:
        """An untrained model for a vocabulary of that size."""
        settings: dict[str, Any] = {}
        if self.method.startswith("model"):
            settings["n_topics"] = int(np.clip(n_words // 10, 10, 50))
        settings |= self._among(self._model_settings())
        model = make_model(self.method, n_classes, random_state=seed, n_jobs=n_jobs, **settings)
        if self.method in WITH_CRF:
            model.set_params(**self._among(CRF_SETTINGS))
        return model

    def _among(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: value for name, value in self.settings.items() if name in names}

    def _offered(self) -> tuple[str, ...]:
        of_crf = CRF_SETTINGS if self.method in WITH_CRF else ()
        return self._model_settings() + of_crf + ENCODER_SETTINGS

    def _model_settings(self) -> tuple[str, ...]:
        model = make_model(self.method, 1)
        names = (model.base if isinstance(model, CRF) else model).get_params(deep=False)
        return tuple(name for name in names if name not in ("n_classes", "n_jobs", "random_state"))
