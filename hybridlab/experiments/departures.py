"""The tables of `departures`: what each change to the method is worth, and how to keep u finite."""

from typing import Any

from hybridlab.experiments import names
from hybridlab.experiments.catalogue import METHODS
from hybridlab.experiments.catalogue.departures import CHANGES, LEARNING_OF_U, MAXIMUM, SUPERPIXELS
from hybridlab.experiments.claims import Difference, paired
from hybridlab.experiments.records import Record, scores, select, values
from hybridlab.experiments.table import Table, percent

_KEYS = "validation_accuracy", "pixel_accuracy"


def change(record: Record, name: str, method: str, key: str = "pixel_accuracy") -> Difference:
    """A method's accuracy with one change, minus that without it, on the record's first data."""
    usual = {"method": method, "dataset": next(iter(record["classes"])), "features": "ncut"}
    features = {words: features for features, words in SUPERPIXELS.items()}
    changed = {"features": features[name]} if name in features else {"variant": name}
    return paired(record, usual | changed, usual, key)


def changes_table(record: Record) -> Table:
    """One row for each change, and each model that it was tried on."""
    tried = [(name, method) for name, one in CHANGES.items() for method in one.methods]
    tried += [(name, "model1") for name in SUPERPIXELS.values()]
    rows = []
    for name, method in tried:
        on_top = [key for key, one in METHODS.items() if one.base == method]
        found = [change(record, name, one, key) for one in (method, *on_top) for key in _KEYS]
        cells = [one.with_margin() for one in found] + ["", ""]
        if name == MAXIMUM:  # which leaves the model beneath as it was
            cells[:2] = "", ""
        rows.append([name, names.method(method), *cells[:4]])
    caption = (
        f"One change at a time, on {names.dataset(record, next(iter(record['classes'])))}: the "
        "points of pixel accuracy that it gains over the default, ± the margin of a 95% interval "
        "over the splits. With its CRF, Model I is Model III."
    )
    header = ["Change", "Model", "Validation", "Test", "With CRF, validation", "With CRF, test"]
    return Table(caption, header, rows)


def learning_of_u(record: Record, key: str = "whole_validation_accuracy") -> Table:
    """Model III under each way of learning u, at every radius, above the same Model I."""
    columns = {"Model I": {"method": "model1", "variant": "learning of u"}}
    for variant in *LEARNING_OF_U, MAXIMUM:
        heading = "maximum" if variant == MAXIMUM else variant.removeprefix("u ")
        columns[heading] = {"method": "model3", "variant": variant}

    rows = []
    runs = select(record, variant="learning of u", labels=None)
    for dataset in values(runs, "dataset"):
        for radius in values([run for run in runs if run["dataset"] == dataset], "dilation"):
            cells = []
            for column in columns.values():
                one: dict[str, Any] = column | {"dataset": dataset, "dilation": radius}
                was_run = select(record, **one)
                cells.append(percent(scores(record, key=key, **one), False) if was_run else "")
            rows.append([names.dataset(record, dataset), str(radius), *cells])
    images = (
        "test images" if key == "pixel_accuracy" else "validation images, with all their labels"
    )
    caption = (
        "Model III by how u is learned: by gradient ascent, or as the maximum of the "
        f"pseudo-likelihood with and without a penalty. Mean accuracy in per cent on {images}."
    )
    return Table(caption, ["Data", "Radius", *columns], rows)
