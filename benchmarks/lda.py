"""LDA by collapsed Gibbs sampling on visual words, against tomotopy."""

import copy
import time

import numpy as np
import tomotopy

from benchmarks.harness import Comparison, best_times, require
from hybridlab.datasets import load_examples
from hybridlab.graphical import LDA
from hybridlab.images import Encoder

N_TOPICS, N_WORDS, ALPHA, ETA, N_SWEEPS = 50, 500, 0.5, 0.01, 500
N_TRAINING, N_HELD_OUT, REPEATS = 216, 24, 2


def run() -> Comparison:
    data = load_examples(N_TRAINING + N_HELD_OUT)
    encoder = Encoder(n_words=N_WORDS, random_state=0)
    encoded = encoder.fit_transform(data.images[:N_TRAINING])
    encoded += encoder.transform(data.images[N_TRAINING:])
    counts = np.array([np.bincount(sites.words, minlength=N_WORDS) for sites in encoded])
    training, held_out = counts[:N_TRAINING], counts[N_TRAINING:]
    n_tokens = int(training.sum())

    # This baseline also compiles the kernel. Our time is the whole of fit; tomotopy's leaves out
    # the loading of its documents.
    one_topic = LDA(1, eta=ETA, n_sweeps=1, random_state=0).fit(training).perplexity(held_out)
    model = LDA(N_TOPICS, alpha=ALPHA, eta=ETA, n_sweeps=N_SWEEPS, random_state=0)
    loaded = [_load(training) for _ in range(REPEATS)]
    (ours, peer), (_, trained) = best_times(
        lambda: model.fit(training),
        lambda: _train(loaded.pop()),
        repeats=REPEATS,
        warm_up=False,
        clock=time.process_time,
    )
    require(np.allclose(trained.alpha, ALPHA), "tomotopy must keep alpha fixed")

    # One estimator scores both sets of topics, on the same halves of the same images.
    theirs = copy.copy(model)
    theirs.beta_ = _beta(trained)
    our_score, peer_score = model.perplexity(held_out), theirs.perplexity(held_out)
    return Comparison(
        work=f"{N_SWEEPS} sweeps with {N_TOPICS} topics over the {n_tokens:,} visual words of "
        f"{N_TRAINING} {data.title} (vocabulary {N_WORDS}, alpha {ALPHA}, eta {ETA})",
        peer="tomotopy",
        our_seconds=ours,
        peer_seconds=peer,
        target=3,
        agreement=require(
            abs(our_score / peer_score - 1) < 0.03,
            f"perplexity on {N_HELD_OUT} held-out images is {our_score:.1f} against tomotopy's "
            f"{peer_score:.1f} (limit 3% apart; one topic scores {one_topic:.1f})",
        ),
        details={
            "dataset": data.name,
            "our_tokens_per_second": n_tokens * N_SWEEPS / ours,
            "peer_tokens_per_second": n_tokens * N_SWEEPS / peer,
            "peer_instructions": tomotopy.isa,
        },
    )


def _load(counts: np.ndarray) -> tomotopy.LDAModel:
    model = tomotopy.LDAModel(k=N_TOPICS, alpha=ALPHA, eta=ETA, seed=0)
    model.optim_interval = 0  # or it would learn alpha, and fit a different model
    for row in counts:
        model.add_doc(np.repeat(np.arange(N_WORDS), row).astype(str).tolist())
    return model


def _train(model: tomotopy.LDAModel) -> tomotopy.LDAModel:
    model.train(N_SWEEPS, workers=1, parallel=tomotopy.ParallelScheme.NONE)
    return model


def _beta(model: tomotopy.LDAModel) -> np.ndarray:
    """The estimate that our LDA would make from tomotopy's last sweep, in our order of words."""
    word = np.array([int(name) for name in model.vocabs])
    weights = np.full((N_TOPICS, N_WORDS), ETA)
    for document in model.docs:
        np.add.at(weights, (document.topics, word[document.words]), 1)
    return weights / weights.sum(axis=1, keepdims=True)
