"""The figures of each experiment, drawn from its record."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hybridlab.datasets import Dataset, dilate_void, scribble
from hybridlab.experiments import names
from hybridlab.experiments.catalogue import DATASETS, FEATURES
from hybridlab.experiments.records import Record, scores, select, values
from hybridlab.experiments.running.splits import divide
from hybridlab.images import Encoder
from hybridlab.labelling import Labeller
from hybridlab.plots.style import METHOD_COLOURS, PALETTE, class_legend, show_image, show_mask
from hybridlab.plots.visual_words import show_superpixels

# No two methods share a marker and a dash, so curves can be told apart in greyscale.
_MARKERS = "os^vDPX*<>"
_DASHES = [(1, 1.2), (4, 1.5), (5, 1.5, 1, 1.5), (2, 1.2), (), (7, 2), (4, 1, 1, 1, 1, 1)]
_NARROW = 5  # inches; a narrower figure stacks its panels


def look(record: Record, method: str) -> dict[str, Any]:
    """A method's colour, marker and dashes. The paper's five always have the same."""
    order = list(dict.fromkeys([*METHOD_COLOURS, *names.methods(record)]))
    colours = [*METHOD_COLOURS.values(), *PALETTE[4:6], "#222832", "#8c510a"]
    i = order.index(method)
    return {
        "color": colours[i % len(colours)],
        "marker": _MARKERS[i % len(_MARKERS)],
        "dashes": _DASHES[i % len(_DASHES)],
    }


def totals(record: Record, width: float = 7.5) -> Figure:
    """Every run's accuracy, their mean, and the figure that the paper printed, if any."""
    datasets, methods = values(record["runs"], "dataset"), names.methods(record)
    n_rows, n_columns = (len(datasets), 1) if width < _NARROW else (1, len(datasets))
    height = n_rows * (0.8 + min(width / 20, 0.42) * len(methods)) + 0.4
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(n_rows, n_columns, sharey=True, squeeze=False).ravel()
    key: dict[str, Line2D] = {}
    for ax, dataset in zip(axes, datasets, strict=True):
        printed = names.printed(record, dataset)
        for y, method in enumerate(methods):
            found = 100 * scores(record, method, dataset=dataset)
            colour, ys = look(record, method)["color"], np.full(len(found), y)
            [run] = ax.plot(found, ys, "o", color=colour, alpha=0.45, mew=0)
            [mean] = ax.plot(found.mean(), y, "|", color=colour, ms=2.5 * width, mew=0.4 * width)
            key = {"one run": run, "mean": mean} | key
            if method in printed:
                [key["printed"]] = ax.plot(printed[method], y, "D", color="black", mfc="none")
        ax.set(xlabel="pixel accuracy (%)", title=names.dataset(record, dataset))
        ax.set_yticks(range(len(methods)), map(names.method, methods))
        ax.set_ylim(len(methods) - 0.5, -0.5)
        ax.grid(axis="x")
    _legend(figure, list(key.values()), list(key), columns=3)
    return figure


def conditions(record: Record, width: float = 7.5) -> Figure:
    """Each method's mean accuracy ± one standard deviation, in a row for each set of conditions."""
    rows, methods = names.conditions(record), names.methods(record)
    figure = Figure(figsize=(width, 1.2 + 0.34 * len(rows)), layout="constrained")
    ax = figure.subplots()
    for number, method in enumerate(methods):
        offset = 0.7 * ((number + 0.5) / len(methods) - 0.5)
        for y, (_, one) in enumerate(rows):
            if select(record, method=method, **one):
                mean, spread = mean_and_spread(record, method, one)
                ax.errorbar(mean, y + offset, xerr=spread, ms=4, lw=1, **look(record, method))
    for y in range(0, len(rows), 2):
        ax.axhspan(y - 0.5, y + 0.5, color="0.95", lw=0, zorder=0)
    ax.set_yticks(range(len(rows)), [words.replace(", ", ",\n", 1) for words, _ in rows])
    ax.set(xlabel="pixel accuracy (%)", ylim=(len(rows) - 0.5, -0.5))
    ax.grid(axis="x")
    figure.suptitle(names.title(record), fontsize="medium")
    handles = [Line2D([], [], ms=5, **look(record, method)) for method in methods]
    for handle in handles:
        handle.set_linestyle("none")
    _legend(figure, handles, [names.method(m) for m in methods], 3 if width < _NARROW else 5)
    return figure


def mean_and_spread(record: Record, method: str, conditions: dict[str, Any]) -> tuple[float, float]:
    """The mean and standard deviation of the pixel accuracy, in per cent. One run has no spread."""
    found = 100 * scores(record, method, **conditions)
    return found.mean(), found.std(ddof=1) if len(found) > 1 else np.nan


def draw_curves(ax: Axes, record: Record, x: Any, conditions: list[dict[str, Any]]) -> None:
    """Each method's mean accuracy under each set of conditions, ± one standard deviation."""
    for method in names.methods(record):
        if select(record, method=method, **conditions[0]):
            mean, spread = np.transpose([mean_and_spread(record, method, c) for c in conditions])
            style = look(record, method)
            ax.plot(x, mean, ms=4, lw=1.5, label=names.method(method), **style)
            ax.fill_between(x, mean - spread, mean + spread, color=style["color"], alpha=0.13, lw=0)
    ax.set(ylabel="pixel accuracy (%)")
    ax.grid(axis="y")


def draw_dilation(ax: Axes, record: Record) -> None:
    """Figure 2's curve. The paper's own is not drawn, because it does not print the values."""
    dataset, shares = values(record["runs"], "dataset")[-1], record["labelled_shares"]
    radii = [int(radius) for radius in shares]
    draw_curves(ax, record, radii, [{"dataset": dataset, "dilation": radius} for radius in radii])
    ax.set_xticks(radii, [f"{radius}\n{100 * share:.1f}" for radius, share in shares.items()])
    ax.set_xlabel("radius of dilation (px), and pixels labelled (%)")
    ax.set_title(names.dataset(record, dataset))
    ax.legend(loc="lower left", handlelength=3, ncols=2, columnspacing=1, labelspacing=0.3)


def dilation_curve(record: Record, width: float = 7.5) -> Figure:
    """Figure 2's curve alone."""
    figure = Figure(figsize=(width, 1.8 + 0.25 * width), layout="constrained")
    draw_dilation(figure.subplots(), record)
    return figure


def thinning_curve(record: Record, width: float = 7.5) -> Figure:
    """Accuracy against the share of training pixels that have a label, from `compare`."""
    methods = names.methods(record)
    rows = [one for _, one in names.conditions(record)]
    shares = [100 * scores(record, methods[0], "labelled_share", **one).mean() for one in rows]
    order = np.argsort(shares)
    figure = Figure(figsize=(width, 2.1 + 0.25 * width), layout="constrained")
    ax = figure.subplots()
    draw_curves(ax, record, np.sort(shares), [rows[i] for i in order])
    ax.set(xlabel="training pixels labelled (%)", title=names.title(record))
    ax.invert_xaxis()
    _legend(figure, ax.lines, [names.method(m) for m in methods], 2 if width < _NARROW else 4)
    return figure


def dilation(record: Record, data: Dataset | None, width: float = 9.5) -> Figure:
    """Figure 2: the curve, an image's superpixels, and its labels before and after dilation."""
    if width < _NARROW:
        figure = Figure(figsize=(width, 1.85 * width), layout="constrained")
        axes = figure.subplot_mosaic("CC;ab;cd", height_ratios=[2.2, 1, 1])
    else:
        figure = Figure(figsize=(width, 0.5 * width), layout="constrained")
        axes = figure.subplot_mosaic("CCab;CCcd", width_ratios=[1.2, 1.2, 1, 1])
    draw_dilation(axes["C"], record)
    if data is None:
        for panel in "abcd":
            _say(axes[panel], f"This panel needs the\nphotographs of {names.title(record)}")
        return figure
    shown = int(np.argmax([len(np.unique(dilate_void(mask, 20))) for mask in data.masks]))
    image, mask = data.images[shown], data.masks[shown]
    [features] = values(record["runs"], "features")
    [encoded] = Encoder(**FEATURES[features], n_words=1, random_state=0).fit_transform([image])
    cut_by = "normalised cuts" if features == "ncut" else "SLIC"
    show_image(axes["a"], image, "image")
    show_superpixels(axes["b"], image, encoded.segments, cut_by, linewidth=0.2)
    show_mask(axes["c"], mask, data.colours, "labels")
    show_mask(axes["d"], dilate_void(mask, 20), data.colours, "at radius 20")
    class_legend(figure, data.classes, data.colours, masks=[mask])
    return figure


def examples(record: Record, dataset: str, width: float = 7.5) -> Figure:
    """Figure 3. Only runs that were just made hold the predictions that it shows."""
    run = select(record, dataset=dataset, method="model3", variant="examples")[0]
    titles = [f"{one['rank']}: {one['pixel_accuracy']:.1%}" for one in run["examples"]]
    figure = Figure(figsize=(width, 1 + 0.65 * width), layout="constrained")
    figure.suptitle(names.dataset(record, dataset))
    if "prediction" not in run["examples"][0]:
        advice = "These panels need the photographs.\n`hybridlab reproduce examples` draws them."
        _say(figure.subplots(), "\n".join([*titles, "", advice]))
        return figure
    data = DATASETS[dataset].load()
    test = data.subset(divide(DATASETS[dataset], data, run["split"], run["seed"])[2])
    shown = []
    for column, example, title in zip(
        figure.subplots(3, 3).T, run["examples"], titles, strict=True
    ):
        i = example["test_image"]
        show_image(column[0], test.images[i], title)
        show_mask(column[1], test.masks[i], data.colours, "truth")
        show_mask(column[2], example["prediction"], data.colours, "Model III")
        shown += [test.masks[i], example["prediction"]]
    class_legend(figure, data.classes, data.colours, masks=shown)
    return figure


def overview(data: Dataset, method: str = "context") -> Figure:
    """The book's question: train on scribbles over most of ``data``, and label its last images.

    The README's picture is ``overview(make_scenes(35))``, saved as overview.jpg.
    """
    train, test = data.subset(slice(-5)), data.subset(slice(-5, None))
    scribbles = [scribble(mask, 0.02, seed) for seed, mask in enumerate(train.masks)]
    labeller = Labeller(method, n_jobs=-1, random_state=0)
    labeller.fit(train.images, scribbles, data.classes)

    def most_varied(part: Dataset) -> list[int]:
        variety = [len(np.unique(m)) * (m.shape[1] > m.shape[0]) for m in part.masks]
        return np.argsort(np.negative(variety), kind="stable")[:2].tolist()

    figure = Figure(figsize=(9, 3.75), dpi=150, layout="constrained")
    for row, i, j in zip(figure.subplots(2, 4), most_varied(train), most_varied(test), strict=True):
        show_image(row[0], train.images[i])
        show_mask(row[1], scribbles[i], data.colours)
        show_image(row[2], test.images[j])
        show_mask(row[3], labeller.predict([test.images[j]])[0], data.colours)
    titles = "A training image", "All the labels it has", "A new image", "Its labelling"
    for ax, title in zip(figure.axes, titles, strict=False):
        ax.set_title(title)
    class_legend(figure, data.classes, data.colours)
    return figure


def _legend(figure: Figure, handles: Sequence[Any], labels: list[str], columns: int) -> None:
    figure.legend(handles, labels, loc="outside lower center", ncols=columns, columnspacing=1)


def _say(ax: Axes, text: str) -> None:
    ax.text(0.5, 0.5, text, ha="center", va="center", fontsize="small", in_layout=False)
    ax.set(xticks=[], yticks=[], facecolor="0.95")
    ax.spines[:].set_visible(False)
