"""The E step of Models I and II on two threads, against the same on one."""

from copy import deepcopy
from functools import partial

import numpy as np

from benchmarks.harness import Comparison, best_times, require
from hybridlab.experiments import load_classroom
from hybridlab.graphical.topics import TopicSampler
from hybridlab.models import Schedule, TopicLabeller, neighbourhood_weights
from hybridlab.models.em import Chain, e_step

# The name of a case, sigma and the sweeps. The last is the one in the record's ratios.
CASES = [
    ("Model I, 2 sweeps", 0, 2),
    ("Model II, 2 sweeps", 10, 2),
    ("Model II, 10 sweeps", 10, 10),
]


def run() -> Comparison:
    room = load_classroom(n_train=108, n_test=1)
    training = room.train_sites, room.train_labels
    details, identical = {}, True
    for name, sigma, n_sweeps in CASES:
        model = TopicLabeller(9, sigma=sigma, random_state=0).fit(*training)
        chains = [
            Chain(x, y, neighbourhood_weights(x.positions, sigma), 50, np.random.default_rng(seed))
            for seed, (x, y) in enumerate(zip(*training, strict=True))
        ]
        shared = TopicSampler(model.beta_, model.alpha), model.mlp_, Schedule(n_sweeps=n_sweeps)
        calls = [partial(e_step, deepcopy(chains), *shared, n_jobs) for n_jobs in (1, 2)]
        (one, two), (first, second) = best_times(*calls)
        pairs = zip(first[0] + first[1], second[0] + second[1], strict=True)
        identical &= all(np.array_equal(a, b) for a, b in pairs)
        details[name] = one / two
    return Comparison(
        work=f"an E step ({name}) on two threads, for 108 {room.train.title}",
        peer="one thread",
        our_seconds=two,
        peer_seconds=one,
        target=1.7,
        agreement=require(identical, "the samples are identical"),
        details=details,
    )
