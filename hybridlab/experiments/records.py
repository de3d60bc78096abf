"""Result records: what was run, with which code, and every score. One JSON file an experiment."""

import json
import subprocess
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from hybridlab._files import write_outputs
from hybridlab.experiments.running.entries import Run
from hybridlab.experiments.running.fingerprints import versions

Record = dict[str, Any]

# In format 2 each run has its own "settings" and "encoder". Format 1 listed only the defaults, and
# under the paper's names it mostly held a variant of the paper's method: see `names.protocol`.
FORMAT_VERSION = 2
# The keys in which runs of one method can differ, other than by chance.
CONDITIONS = ("dataset", "features", "labels", "amount", "variant", "gain")
_CHECKOUT = Path(__file__).parents[2]


def make_record(name: str, runs: list[Run], classes: dict[str, Any], **options: Any) -> Record:
    """Wrap runs with the command's ``options``, the versions and the commit."""
    return {
        "format_version": FORMAT_VERSION,
        "experiment": name,
        "settings": options,
        "versions": versions(),
        "commit": _commit(),
        "classes": classes,
        "runs": [run | {"dilation": _dilation(run)} for run in runs],
    }


def write_record(record: Record, path: Path, force: bool = False) -> None:
    """Write JSON with one run to a line, replacing an older file only once the new one is whole."""
    head = json.dumps({key: value for key, value in record.items() if key != "runs"}, indent=1)
    runs = ",\n".join(f"  {json.dumps(run, separators=(',', ':'))}" for run in record["runs"])
    write_outputs({path: f'{head[:-2]},\n "runs": [\n{runs}\n ]\n}}\n'.encode()}, force)


def load_record(name: str, folder: str | Path | None = None) -> Record:
    """Read an experiment's record: the book's copy, or the one that you wrote to ``folder``."""
    if folder is None:
        packaged = Path(__file__).parent / "recorded"
        folder = packaged if packaged.is_dir() else _CHECKOUT / "book" / "results"
    path = Path(folder).expanduser() / f"{name}.json"
    if not path.exists():
        present = ", ".join(sorted(file.stem for file in path.parent.glob("*.json"))) or "none"
        raise FileNotFoundError(f"there is no record {path}; that folder has {present}")
    try:
        record = json.loads(path.read_bytes())
    except ValueError as error:
        raise ValueError(f"{path} is not a result record: {error}") from None
    if not isinstance(record, dict) or not isinstance(record.get("format_version"), int):
        raise ValueError(f"{path} is not a result record: it has no format_version")
    if record["format_version"] > FORMAT_VERSION:
        raise ValueError(f"{path} was written by a newer hybridlab; upgrade to read it")
    return record


def select(record: Record, **conditions: Any) -> list[Run]:
    """The runs that meet the conditions, in order of split.

    Unless a condition says otherwise, that means all labels and the default variant. None matches
    anything, and ``dilation=r`` picks the runs whose labels were dilated by r, 0 included.
    """
    wanted = _wanted(conditions)
    for key in wanted:
        if record["runs"] and key not in record["runs"][0]:
            raise KeyError(f"a run has no {key!r}; it has {', '.join(record['runs'][0])}")
    runs = [run for run in record["runs"] if all(run[key] == wanted[key] for key in wanted)]
    return sorted(runs, key=lambda run: run["split"])


def select_alike(record: Record, **conditions: Any) -> list[Run]:
    """Like `select`, but raise ValueError if there are no runs, or if they differ unasked."""
    runs = select(record, **conditions)
    if not runs:
        raise ValueError(_why_none(record, _wanted(conditions)))
    pooled = {key for key, value in conditions.items() if value is None}
    if "labels" in pooled:
        pooled.add("amount")
    found = {key: values(runs, key) for key in ("method", *CONDITIONS) if key not in pooled}
    differing = [key for key in found if len(found[key]) > 1]
    if differing:
        advice = " and ".join(f"{key}= one of {found[key]}" for key in differing)
        raise ValueError(f"these runs differ in {' and '.join(differing)}; give {advice}")
    return runs


def scores(
    record: Record, method: str, key: str = "pixel_accuracy", **conditions: Any
) -> np.ndarray:
    """One value of ``key`` for each run of a method that `select` finds, in order of split.

    It is an error if there is no such run, or if the runs differ in a condition, such as
    ``dataset`` or ``amount``. Say which you want, or give None to pool them.
    """
    runs = select_alike(record, method=method, **conditions)
    return np.array([run[key] for run in runs], dtype=float)


def only(record: Record, variant: str = "default", datasets: Sequence[str] = ()) -> Record:
    """A record of one variant's runs, which become its default; of some data sets, or of all."""
    runs = [run | {"variant": "default"} for run in record["runs"] if run["variant"] == variant]
    runs = [run for run in runs if not datasets or run["dataset"] in datasets]
    classes = {name: record["classes"][name] for name in values(runs, "dataset")}
    return record | {"runs": runs, "classes": classes}


def with_recorded(record: Record, methods: Sequence[str], any_superpixels: bool = False) -> Record:
    """Add the book's runs of these methods that had the same data, split, features and labels.

    A record in an older format gets none, since its runs were made in another way. With
    ``any_superpixels`` neither that nor SLIC is a bar, and the caller must tell the reader.
    """
    if record["format_version"] < FORMAT_VERSION and not any_superpixels:
        return record

    def key(run: Run) -> tuple[Any, ...]:
        features = "ncut" if any_superpixels and run["features"] == "classic" else run["features"]
        return features, *(run[k] for k in ("dataset", "split", "seed", "labels", "amount"))

    wanted = set(map(key, select(record, labels=None)))
    found = {
        (run["method"], key(run)): run
        for name in ("table1", "table2", "dilation", "scribbles", "scarce", "modern")
        for run in select(load_record(name), labels=None)
        if run["method"] in methods and key(run) in wanted
    }
    return record | {"runs": record["runs"] + list(found.values())}


def values(runs: list[Run], key: str) -> list[Any]:
    """The different values of a key, in order of first appearance."""
    return list(dict.fromkeys(run[key] for run in runs if key in run))


def class_accuracy(run: Run) -> np.ndarray:
    """The share of each class's pixels that a run got right; NaN for a class with none."""
    confusion = np.array(run["confusion"])
    totals = confusion.sum(axis=1)
    return confusion.diagonal() / np.where(totals > 0, totals, np.nan)


def _dilation(run: Run) -> float:
    return run["amount"] if run["labels"] == "dilated" else 0


def _wanted(conditions: dict[str, Any]) -> dict[str, Any]:
    labels = "dilated" if conditions.get("dilation") else "full"
    wanted = {"labels": labels, "variant": "default"} | conditions
    return {key: value for key, value in wanted.items() if value is not None}


def _why_none(record: Record, wanted: dict[str, Any]) -> str:
    """Name the condition that no run meets, and the values that do exist."""
    for key, value in wanted.items():
        if value not in values(record["runs"], key):
            return f"{key} must be one of {values(record['runs'], key)} here, not {value!r}"
    runs, met = record["runs"], []
    for key in sorted(wanted, key=lambda key: key != "method"):
        if wanted[key] not in values(runs, key):
            break
        runs = [run for run in runs if run[key] == wanted[key]]
        met.append(f"{key}={wanted[key]!r}")
    return f"with {', '.join(met)}, {key} must be one of {values(runs, key)}, not {wanted[key]!r}"


def _commit() -> str | None:
    """The commit of the running code, with "-dirty" if it has been edited; None for a wheel."""
    if not (_CHECKOUT / ".git").exists():
        origin = metadata.distribution("hybridlab").read_text("direct_url.json") or "{}"
        return json.loads(origin).get("vcs_info", {}).get("commit_id")
    command = ["git", "-C", str(_CHECKOUT), "describe", "--always", "--abbrev=40", "--dirty"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return None
