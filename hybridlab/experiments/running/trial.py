"""One trial: train a model on one split, and score it and the methods that are built on it."""

from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from hybridlab.experiments.running.entries import Arrays, Catalogue, Run, Split
from hybridlab.experiments.running.fingerprints import settings_of
from hybridlab.experiments.scoring import accuracy, confusions, labelled_share


@dataclass(frozen=True)
class Trial:
    """Everything that decides a result. Each name is a key in a table of the `Catalogue`.

    ``labels`` names a way to thin the training and validation labels, and ``amount`` says how far.
    """

    dataset: str
    split: int
    seed: int
    method: str
    features: str = "ncut"
    labels: str = "full"
    amount: float = 0
    variant: str = "default"


def run_trial(trial: Trial, split: Split, catalogue: Catalogue, n_jobs: int = 1) -> list[Run]:
    """Train and score. The test masks are read only to score the finished predictions."""
    variant, thin = catalogue.variants[trial.variant], catalogue.thinnings[trial.labels]
    thinning_rng, variant_rng, model_rng = (
        np.random.default_rng([trial.seed, trial.split, stream]) for stream in (2, 3, 4)
    )
    if variant.sites:
        split = variant.sites(split, variant_rng)
    images, masks = split.train.images, thin(split.train, trial.amount, thinning_rng)
    labels = [image.site_labels(mask) for image, mask in zip(images, masks, strict=True)]
    described = asdict(trial) | {
        "labelled_share": round(labelled_share(masks), 5),
        "labelled_sites": round(labelled_share(labels), 5),
        "encoder": split.encoder,
    }
    model = _build(trial, catalogue, split.n_classes, model_rng, n_jobs)
    model.fit(images, labels)
    if variant.measure:
        described["settings"] = settings_of(model)
        return [described | run for run in variant.measure(model, split, variant_rng)]

    validation, test = split.validation, split.test
    held_out, n = validation.images + test.images, len(validation.images)
    thinned = thin(validation, trial.amount, thinning_rng) if n else []

    def predict(trained: Any) -> Arrays:
        marginals = _predict(trained, held_out, split.n_classes)
        return variant.marginals(marginals, labels) if variant.marginals else marginals

    def score(method: str, trained: Any, marginals: Arrays) -> Run:
        by_image = confusions(held_out, thinned + test.masks, marginals)
        run = described | {
            "method": method,
            "settings": settings_of(trained),
            "pixel_accuracy": accuracy(by_image[n:]),
            "validation_accuracy": accuracy(by_image[:n]),
            "confusion": by_image[n:].sum(axis=0).tolist(),
        }
        # Thinned masks cannot show that a thin class has been smoothed away.
        whole = confusions(*validation, marginals[:n]) if n else by_image[:0]
        run["whole_validation_accuracy"] = accuracy(whole)
        if variant.extras:
            run |= variant.extras(method, trained, split, marginals[n:])
        return run

    runs = [score(trial.method, model, predict(model))]
    for method in catalogue.built_on(trial.method):
        usual: Any = catalogue.methods[method].build(model)
        unary = predict(usual.base)
        for name, settings in (variant.smoothers or {trial.variant: {}}).items():
            crf = clone(usual).set_params(**settings).fit(images, labels)
            runs.append(score(method, crf, crf.smooth(held_out, unary)) | {"variant": name})
    return runs


def _build(
    trial: Trial, catalogue: Catalogue, n_classes: int, rng: np.random.Generator, n_jobs: int
) -> Any:
    variant, source = catalogue.variants[trial.variant], catalogue.datasets[trial.dataset]
    model: Any = catalogue.methods[trial.method].build(n_classes, random_state=rng, n_jobs=n_jobs)
    model.set_params(**source.settings.get(trial.method, {})).set_params(**variant.settings)
    if variant.schedule:
        model.schedule = replace(model.schedule, **variant.schedule)
    return model


def _predict(model: Any, images: list[Any], n_classes: int) -> Arrays:
    """The model's marginals. A NaN or a missing column would otherwise be scored as a guess."""
    marginals = [np.asarray(one) for one in model.predict_proba(images)]
    shapes = [(len(image), n_classes) for image in images]
    if [one.shape for one in marginals] != shapes:
        raise ValueError(f"predict_proba must give each image an array (n_sites, {n_classes})")
    if not all(np.isfinite(one).all() for one in marginals):
        raise ValueError("predict_proba gave a probability that is not a finite number")
    return marginals
