"""The data sets that have a name, each with its protocol."""

from collections.abc import Iterable
from functools import cache

import numpy as np

from hybridlab import datasets
from hybridlab.datasets import Dataset
from hybridlab.experiments.running.entries import Source


@cache
def _scenes() -> Dataset:
    return datasets.make_scenes(50)


def _by_shoot(rng: np.random.Generator) -> np.ndarray:
    """MSRC-9 is eight series of 30, in which photographs of one shoot mostly lie side by side.

    Test on a run of 15 from each series, so that fewer shoots fall on both sides.
    """
    series = np.array([np.roll(one, rng.integers(30)) for one in np.arange(240).reshape(8, 30)])
    return np.concatenate([rng.permutation(series[:, :15].ravel()), series[:, 15:].ravel()])


_MSRC9 = Source("MSRC-9", datasets.load_msrc9, n_test=120, sizes=(108, 12, 120), needs=["msrc"])
_TABLE2: dict[str, dict[str, float]] = {
    "model1": {"n_hidden": 20},
    "model2": {"n_hidden": 20},
}  # as in the paper
# With the usual step, Model II overfits here: see the reference's page on departures.
_MSRC21 = _TABLE2 | {"model2": {"n_hidden": 20, "step_size": 0.025}}

DATASETS = {
    "msrc9": _MSRC9,
    "msrc9-shoots": _MSRC9._replace(title="MSRC-9 split by shoot", shuffle=_by_shoot),
    "msrc21": Source(
        "MSRC-21",
        datasets.load_msrc21,
        standard_split=datasets.textonboost_split,
        sizes=(276, 59, 256),
        needs=["msrc", "textonboost"],
        settings=_MSRC21,
    ),
    "corel100": Source(
        "Corel-100",
        datasets.load_corel100,
        n_test=40,
        sizes=(54, 6, 40),
        needs=["corel100"],
        settings=_TABLE2,
    ),
    "corel-b": Source(
        "Corel-B",
        datasets.load_corel_b,
        n_test=130,
        sizes=(157, 18, 130),
        needs=["corel-b"],
        settings=_TABLE2,
    ),
    "scenes": Source(  # for quick runs
        "generated scenes (not MSRC)",
        _scenes,
        n_test=20,
        sizes=(27, 3, 20),
        encoder={"n_superpixels": 400, "n_words": 150},
    ),
}


def fetch(names: Iterable[str]) -> set[str]:
    """Download what these data sets need and can have; return the sets that are still absent."""
    needs = {name: set(DATASETS[name].needs) for name in names}
    needed = set().union(*needs.values())
    statuses = [status for status in datasets.data_status() if status.name in needed]
    datasets.download_data([status.name for status in statuses if status.downloadable])
    for status in statuses:
        if status.state == "damaged":
            raise ValueError(status.advice)
    missing = {s.name for s in statuses if s.state == "missing" and not s.downloadable}
    return {name for name in needs if needs[name] & missing}
