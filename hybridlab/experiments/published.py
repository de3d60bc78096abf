"""The tables and the learning curve of the paper's own recipe."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from hybridlab.experiments import names
from hybridlab.experiments.claims import paired
from hybridlab.experiments.figures import look
from hybridlab.experiments.records import Record, curve_of, only, scores, select, values
from hybridlab.experiments.table import Table, percent
from hybridlab.models import METHODS

_PENALISED = "published, with a penalty"
_STOPPED = "published, stopped early"


def headline(record: Record, *datasets: str) -> Record:
    """The runs of the recipe itself, as a record that any table or claim can read."""
    return only(record, "published", datasets)


def three_columns(record: Record, defaults: Record, dataset: str) -> Table:
    """The printed figure, the recipe as we ran it, and our defaults from another record."""
    recipe, printed = headline(record, dataset), names.printed(record, dataset)
    both = recipe | {"runs": recipe["runs"] + defaults["runs"]}
    rows = []
    for method in METHODS:
        theirs, ours = (
            {"method": method, "dataset": dataset, "features": features}
            for features in ("ncut", "classic")
        )
        found = [percent(scores(both, **one)) for one in (theirs, ours)]
        gain = paired(both, ours, theirs).cells()[:3]
        rows.append([names.method(method), str(printed.get(method, "")), *found, *gain])
    n_runs = [len(scores(one, "model3", dataset=dataset)) for one in (recipe, defaults)]
    caption = (
        f"Pixel accuracy on {names.dataset(record, dataset)}, in per cent: mean ± standard "
        f"deviation over {n_runs[0]} runs of the recipe and {n_runs[1]} of our defaults. The gain "
        "of the defaults is measured on the splits that both have."
    )
    header = ["Method", "Printed in the paper", "Its recipe, our run", "Our defaults"]
    return Table(caption, [*header, "Gain", "95% interval", "Corrected"], rows)


def losses(record: Record, defaults: Record) -> Table:
    """What each method loses from radius 0 to 35, with the recipe and with our defaults."""
    recipe, rows = curve_of(headline(record)), []
    for method in METHODS:
        ends = {"method": method}, {"method": method, "dilation": 35}
        cells = [percent(scores(recipe, **one)) for one in ends]
        for found in paired(recipe, *ends), paired(defaults, *ends):
            cells += [f"{found.mean:.1f}", found.cells()[1]]
        rows.append([names.method(method), *cells])
    caption = (
        f"The paper's recipe on {names.title(recipe)}: pixel accuracy in per cent, and the points "
        "lost between the two radii, with a 95% interval. The last two columns are our defaults."
    )
    header = ["Method", "Radius 0", "Radius 35", "Loss", "Interval", "Defaults' loss", "Interval"]
    return Table(caption, header, rows)


def changes(record: Record, *variants: str) -> Table:
    """These changes to the recipe, or all, minus the recipe, on validation and on test images."""
    rows, [dataset, *_] = [], record["classes"]
    for variant in variants or values(record["runs"], "variant"):
        for method in names.methods(record):
            changed = {"method": method, "dataset": dataset, "variant": variant}
            if variant in ("published", _PENALISED, _STOPPED) or not select(record, **changed):
                continue
            sides = record, changed, changed | {"variant": "published"}
            validation, test = paired(*sides, key="validation_accuracy"), paired(*sides)
            words = [variant.removeprefix("published, "), names.method(method), str(test.n)]
            rows.append([*words, *validation.cells()[:2], *test.cells()[:2]])
    caption = (
        f"Changes to the paper's recipe on {names.dataset(record, dataset)}: the points of pixel "
        "accuracy that each gains, with its 95% interval over the splits."
    )
    header = ["Change", "Method", "Splits", "Validation", "Interval", "Test", "Interval"]
    return Table(caption, header, rows)


def penalty(record: Record) -> Table:
    """Model III with and without a penalty on u, over the same trained Model I."""
    rows, [dataset, *_] = [], record["classes"]
    for radius in sorted(values(record["runs"], "dilation")):
        cells = []
        for variant in ("published", _PENALISED):
            one: dict[str, Any] = {"dataset": dataset, "dilation": radius, "variant": variant}
            found = scores(record, "model3", **one)
            boundary = np.median(scores(record, "model3", "boundary", **one))
            cells += [percent(found), f"{100 * found.min():.1f}", f"{boundary:.1f}"]
        rows.append([str(radius), str(len(found)), *cells])
    caption = (
        f"Model III on {names.dataset(record, dataset)}, with the paper's equation 13 as printed "
        "and with our penalty: pixel accuracy in per cent, that of the worst split, and the median "
        "score that u takes away for an edge between two classes."
    )
    measures = ["Worst", "Cost of an edge"]
    return Table(caption, ["Radius", "Runs", "As printed", *measures, "Penalised", *measures], rows)


def remedies(record: Record, dataset: str, dilation: int = 0) -> Table:
    """Model III with u learned in three ways, over the same trained Model I."""
    ways = {"Maximum": "published", "Stopped early": _STOPPED, "Penalised": _PENALISED}
    one: dict[str, Any] = {"method": "model3", "dataset": dataset, "dilation": dilation}
    rows = []
    for way, variant in ways.items():
        found = scores(record, **one, variant=variant)
        boundary = np.median(scores(record, **one, key="boundary", variant=variant))
        gain = paired(record, one | {"variant": variant}, one | {"variant": "published"})
        cells = ["", ""] if variant == "published" else gain.cells()[:2]
        rows.append([way, percent(found), f"{100 * found.min():.1f}", *cells, f"{boundary:.1f}"])
    radius = f" at radius {dilation}" if dilation else ""
    caption = (
        f"Model III on {names.dataset(record, dataset)}{radius}, by how u is learned from the "
        f"paper's equation 13: pixel accuracy in per cent over {len(found)} runs, the gain over "
        "the maximum, and the median score that u takes away for an edge between two classes."
    )
    header = ["Learning of u", "Accuracy", "Worst", "Gain", "95% interval", "Cost of an edge"]
    return Table(caption, header, rows)


def learning_curves(record: Record, width: float = 7.5) -> Figure:
    """Validation accuracy against the round of EM: each split, and their mean."""
    figure = Figure(figsize=(width, 1.6 + 0.2 * width), layout="constrained")
    ax, [dataset, *_] = figure.subplots(), record["classes"]
    for method in ("model1", "model2"):
        runs = select(record, dataset=dataset, method=method, variant="published")
        rounds = [int(number) for number in runs[0]["curve"]]
        curves = 100 * np.array([list(run["curve"].values()) for run in runs])
        style = look(record, method)
        ax.plot(rounds, curves.T, color=style["color"], lw=0.6, alpha=0.35)
        ax.plot(rounds, curves.mean(axis=0), lw=2, ms=4, label=names.method(method), **style)
    ax.set(xlabel="round of EM", ylabel="validation accuracy (%)", xlim=(0, None))
    ax.set_title(names.dataset(record, dataset))
    ax.legend(loc="lower right", handlelength=3)
    ax.grid(axis="y")
    return figure
