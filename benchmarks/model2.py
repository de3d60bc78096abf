"""Model II's E step, against the sampler of hybridlab 0.1, which is read from git."""

import runpy
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.harness import Comparison, best_times, require
from hybridlab.experiments import load_classroom
from hybridlab.graphical.topics import TopicSampler
from hybridlab.models import Schedule, TopicLabeller, neighbourhood_weights
from hybridlab.models.em import Chain, e_step

RELEASE = "4ab1df0"
N_SWEEPS = 20


def _released_sampler(folder: Path) -> Any:
    command = ["git", "show", f"{RELEASE}:hybridlab/graphical/topics.py"]
    shown = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True)
    if shown.returncode:
        raise FileNotFoundError(f"this checkout lacks the commit {RELEASE}")
    (folder / "released.py").write_bytes(shown.stdout)
    return runpy.run_path(str(folder / "released.py"))["TopicSampler"]


def _distance(first: list[np.ndarray], second: list[np.ndarray]) -> float:
    """The mean total variation distance between two estimates of every q_i."""
    return float(np.abs(np.concatenate(first) - np.concatenate(second)).sum(axis=1).mean() / 2)


def run() -> Comparison:
    room = load_classroom(n_train=24, n_test=1)
    training = room.train_sites, room.train_labels

    def chains(seed: int) -> list[Chain]:
        rngs = np.random.default_rng(seed).spawn(len(room.train_sites))
        return [
            Chain(x, y, neighbourhood_weights(x.positions, 10), 50, rng)
            for x, y, rng in zip(*training, rngs, strict=True)
        ]

    details, worst = {}, 0.0
    with tempfile.TemporaryDirectory() as folder:
        kinds = TopicSampler, _released_sampler(Path(folder))
        for n_hidden in (15, 30):
            model = TopicLabeller(9, sigma=10, random_state=0, n_hidden=n_hidden).fit(*training)
            samplers = [kind(model.beta_, model.alpha) for kind in kinds]
            shared = model.mlp_, Schedule(n_sweeps=N_SWEEPS), 1
            calls = [partial(e_step, chains(0), one, *shared) for one in samplers]
            (ours, theirs), (new, old) = best_times(*calls, clock=time.process_time)
            details[f"{n_hidden} hidden units"] = ours, theirs

            # Other random numbers show how far apart two runs of one sampler lie.
            again = partial(e_step, chains(1), samplers[1], *shared)
            other = [again() for _ in range(6)][-1]
            worst = max(worst, _distance(new[0], other[0]) / _distance(old[0], other[0]))
    ours, theirs = details["15 hidden units"]
    return Comparison(
        work=f"Model II's E step, {N_SWEEPS} sweeps of {len(room.train)} {room.train.title}",
        peer="hybridlab 0.1",
        our_seconds=ours,
        peer_seconds=theirs,
        target=2,
        agreement=require(
            worst < 1.05, f"q is {worst:.2f} times as far from an independent run as the peer's is"
        ),
        details={name: theirs / ours for name, (ours, theirs) in details.items()},
    )
