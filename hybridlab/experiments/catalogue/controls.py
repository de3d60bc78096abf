"""Changes to the sites and the predictions that test why the hybrid models work."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hybridlab.experiments.running.entries import Arrays, Part, Split
from hybridlab.graphical import LDA
from hybridlab.images import EncodedImage
from hybridlab.models.histogram import word_histogram
from hybridlab.models.new_images import NewImageSampler
from hybridlab.sites import VOID

CONTEXTS = ("word histogram", "LDA topics", "LDA proportions")


def word_counts(images: list[EncodedImage], n_words: int) -> np.ndarray:
    """Each image as a bag of words, (n_images, n_words). Words from ``n_words`` up are dropped."""
    return np.array([np.bincount(image.words, minlength=n_words)[:n_words] for image in images])


def add_word_histogram(split: Split, rng: np.random.Generator) -> Split:
    """Give every site its image's word histogram, in square roots like the other histograms."""
    n_words = _n_words(split)
    return _extend(split, lambda image: word_histogram(image, n_words))


def add_lda_topics(split: Split, rng: np.random.Generator) -> Split:
    """Give every site its topic posterior q_i under plain LDA, which has seen no labels."""
    sampler = _plain_lda(split, rng)
    return _extend(split, lambda image: sampler.marginals(image, rng))


def add_lda_proportions(split: Split, rng: np.random.Generator) -> Split:
    """Give every site its image's topic proportions under plain LDA, in square roots."""
    sampler = _plain_lda(split, rng)
    return _extend(split, lambda image: np.sqrt(sampler.marginals(image, rng).mean(axis=0)))


def some_images(n: int, split: Split, rng: np.random.Generator) -> Split:
    """Keep ``n`` training images, in random order. With one seed, a larger n only adds to them."""
    images, masks = split.train
    kept = rng.permutation(len(images))[:n]
    return split._replace(train=Part([images[i] for i in kept], [masks[i] for i in kept]))


def equal_priors(marginals: Arrays, labels: Arrays) -> Arrays:
    """Divide out how common each class was among the training labels, which dilation distorts."""
    known = np.concatenate(labels)
    counts = np.bincount(known[known != VOID], minlength=marginals[0].shape[1])
    weighted = [p / (counts + 10) for p in marginals]  # the 10 spares a class with no examples
    return [p / p.sum(axis=1, keepdims=True) for p in weighted]


def _n_words(split: Split) -> int:
    return 1 + max(image.words.max() for image in split.train.images)


def _plain_lda(split: Split, rng: np.random.Generator) -> NewImageSampler:
    lda = LDA(50, alpha=0.5, n_sweeps=200, random_state=rng)
    lda.fit(word_counts(split.train.images, _n_words(split)))
    return NewImageSampler(lda.beta_, lda.alpha)


def _extend(split: Split, describe: Callable[[EncodedImage], np.ndarray]) -> Split:
    """Append ``describe(image)``, one row or a row for each site, to every image's features."""
    parts = []
    for part in (split.train, split.validation, split.test):
        images = []
        for image in part.images:
            extra = describe(image)
            extra = np.broadcast_to(extra, (len(image), extra.shape[-1]))
            images.append(replace(image, features=np.hstack([image.features, extra])))
        parts.append(Part(images, part.masks))
    return split._replace(train=parts[0], validation=parts[1], test=parts[2])
