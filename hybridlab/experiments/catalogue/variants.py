"""The variants of a trial: controls, departures from the defaults, and further measurements."""

from functools import partial
from typing import Any

import numpy as np

from hybridlab.experiments import first_order
from hybridlab.experiments.catalogue import controls, departures, ladder
from hybridlab.experiments.running.entries import Arrays, Run, Split, Variant
from hybridlab.experiments.scoring import accuracy, confusions
from hybridlab.graphical import LDA
from hybridlab.models import CRF

TOPIC_COUNTS = (5, 10, 25, 50, 100, 200)
IMAGE_COUNTS = (30, 90, 276)  # of MSRC-21's 276 training images


def _perplexity(method: str, model: Any, split: Split, marginals: Arrays) -> Run:
    """How well the model's topics predict the validation images' words. It needs no labels."""
    if isinstance(model, CRF):
        model = model.base_
    lda = LDA(model.n_topics, alpha=model.alpha, random_state=0)
    lda.beta_ = model.beta_
    counts = controls.word_counts(split.validation.images, model.beta_.shape[1])
    return {"perplexity": round(lda.perplexity(counts), 3)}


def _examples(method: str, model: Any, split: Split, marginals: Arrays) -> Run:
    """Model III's best, median and worst test images, of those with two or more classes."""
    if method != "model3":
        return {}
    by_image = confusions(*split.test, marginals)
    varied = np.flatnonzero((by_image.sum(axis=2) > 0).sum(axis=1) > 1)
    ranked = sorted(varied, key=lambda i: accuracy(by_image[i]) or 0)
    chosen = {"best": ranked[-1], "median": ranked[len(ranked) // 2], "worst": ranked[0]}
    examples = [
        {
            "rank": rank,
            "test_image": int(i),
            "pixel_accuracy": accuracy(by_image[i]),
            "prediction": split.test.images[i].paint(marginals[i].argmax(axis=1)).tolist(),
        }
        for rank, i in chosen.items()
    ]
    return {"examples": examples}


VARIANTS = {
    "default": Variant(),
    "word histogram": Variant(sites=controls.add_word_histogram),
    "LDA topics": Variant(sites=controls.add_lda_topics),
    "LDA proportions": Variant(sites=controls.add_lda_proportions),
    "one topic": Variant(settings={"n_topics": 1}),
    "no label term": Variant(schedule={"label_term": False}),
    "equal priors": Variant(marginals=controls.equal_priors),
    "ladder": Variant(settings={"estimate_priors": False}, measure=ladder.measure),
    "examples": Variant(extras=_examples),
    "first order": Variant(
        measure=lambda model, split, rng: first_order.measure(model, split.test, rng)
    ),
    **{f"{k} topics": Variant(settings={"n_topics": k}, extras=_perplexity) for k in TOPIC_COUNTS},
    **{f"{n} images": Variant(sites=partial(controls.some_images, n)) for n in IMAGE_COUNTS},
    **departures.VARIANTS,
}
