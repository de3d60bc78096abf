"""The tables of the context model: beside Model III, and one ingredient at a time."""

from typing import Any

import numpy as np

from hybridlab.experiments import names
from hybridlab.experiments.catalogue.ladder import RUNGS
from hybridlab.experiments.claims import Difference, paired
from hybridlab.experiments.records import Record, scores, select, with_recorded
from hybridlab.experiments.table import Table, percent
from hybridlab.labelling import Scores

_MEASURES = ["Pixel accuracy", "Class average", "Mean IoU"]
_UNITS = "In per cent, mean ± standard deviation over the runs."


def with_model3(record: Record) -> Record:
    """Add the book's runs of Model III on the same splits and labels, but its own superpixels."""
    return with_recorded(record, ["model3"], any_superpixels=True)


def beside_model3(record: Record) -> Table:
    """Three measures of each model, and the gain in pixel accuracy on the same splits."""
    both, rows = with_model3(record), []
    for words, one in _whole_model(record):
        ours = one | {"method": "context"}
        theirs = one | {"method": "model3", "features": one["features"].replace("classic", "ncut")}
        gain = ["", "", ""]
        if select(both, **theirs):
            rows.append([words, names.method("model3"), *_measures(both, theirs), *gain])
            gain = paired(both, ours, theirs).cells()[:3]
        rows.append([words, names.method("context"), *_measures(both, ours), *gain])
    caption = (
        "The context model on test images, beside the book's runs of the paper's Model III on the "
        "same splits. With the paper's features their superpixels differ: SLIC for the context "
        f"model, and normalised cuts for Model III. {_UNITS} The corrected interval allows for the "
        "images that splits share."
    )
    header = ["Data", "Method", "Runs", *_MEASURES, "Gain", "95% interval", "Corrected"]
    return Table(caption, header, rows)


def rung_gains(record: Record, **conditions: Any) -> dict[str, Difference]:
    """What each rung of the ladder after the first adds to the pixel accuracy on test images."""
    rungs = [conditions | {"method": "context", "variant": variant} for variant in RUNGS]
    return {
        above["variant"]: paired(record, above, below)
        for below, above in zip(rungs, rungs[1:], strict=False)
    }


def ladder(record: Record, dataset: str, dilation: int = 0) -> Table:
    """The ingredients switched on one at a time. Thinned validation labels give no fair score."""
    conditions: dict[str, Any] = {"dataset": dataset, "features": "classic", "dilation": dilation}
    gains, rows = rung_gains(record, **conditions), []
    for variant, words in RUNGS.items():
        one = conditions | {"method": "context", "variant": variant}
        validation = [] if dilation else [percent(scores(record, key="validation_accuracy", **one))]
        n_runs, *measures = _measures(record, one)
        gain = gains[variant].cells()[:2] if variant in gains else ["", ""]
        rows.append([words, n_runs, *validation, *measures, *gain])
    header = ["Model", "Runs", *([] if dilation else ["Validation"]), *_MEASURES]
    caption = (
        f"The context model on {_describe(record, conditions)}; each row adds to the one above. "
        f"{_UNITS} Scores are on test images unless marked otherwise."
    )
    return Table(caption, [*header, "Gain", "95% interval"], rows)


def ladders(record: Record) -> dict[str, Table]:
    """Every ladder in the record, by the name of its files."""
    found = {(r["dataset"], r["dilation"]) for r in select(record, variant="site", labels=None)}
    return {
        f"context-ladder-{dataset}-{radius}": ladder(record, dataset, radius)
        for dataset, radius in sorted(found)
    }


def _whole_model(record: Record) -> list[tuple[str, dict[str, Any]]]:
    """The conditions under which the model ran with every ingredient, in words and as a dict."""
    runs = select(record, method="context", labels=None)
    found = {(run["features"], run["dataset"], run["dilation"]) for run in runs}
    keys = "features", "dataset", "dilation"
    conditions = [dict(zip(keys, one, strict=True)) for one in sorted(found)]
    return [(_describe(record, one), one) for one in conditions]


def _describe(record: Record, one: dict[str, Any]) -> str:
    words = names.dataset(record, one["dataset"])
    if one["dilation"]:
        words += f" at radius {one['dilation']}"
    if one["features"] == "dino":
        words += " with DINOv2"
    return words


def _measures(record: Record, conditions: dict[str, Any]) -> list[str]:
    """The number of runs, and then each of the three measures."""
    classes = record["classes"][conditions["dataset"]]
    found = [Scores(classes, np.array(run["confusion"])) for run in select(record, **conditions)]
    measures = np.array([[s.pixel_accuracy, s.mean_class_accuracy, s.mean_iou] for s in found])
    return [str(len(found)), *map(percent, measures.T)]
