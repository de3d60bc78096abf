"""Pictures of what the hybrid models learn and predict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hybridlab.datasets import Dataset
from hybridlab.images import EncodedImage
from hybridlab.plots.colours import display_colours
from hybridlab.plots.style import METHOD_NAMES, class_legend, show_image, show_mask
from hybridlab.plots.visual_words import word_patches
from hybridlab.sites import VOID


def three_examples(data: Dataset) -> list[int]:
    """The wide images with most cow, most of class 5 and most of class 7.

    They are chosen by their true labels, so no model's success plays a part.
    """
    return [
        int(np.argmax([np.sum(m == k) * (m.shape[1] > m.shape[0]) for m in data.masks]))
        for k in (data.classes.index("cow"), 5, 7)
    ]


def rank_by_gain(
    data: Dataset,
    sites: Sequence[EncodedImage],
    before: Sequence[np.ndarray],
    after: Sequence[np.ndarray],
) -> list[int]:
    """The images in order of how much pixel accuracy rises between two predictions, least first.

    `before` and `after` have an (n_sites, n_classes) array for every image. Upright images do not
    fit the figures, and are left out. So are those in which fewer than two classes are labelled.
    """
    gains = {}
    for d, mask in enumerate(data.masks):
        height, width = mask.shape
        if width >= height and len(np.unique(mask[mask != VOID])) >= 2:
            gains[d] = _accuracy(sites[d], mask, after[d]) - _accuracy(sites[d], mask, before[d])
    return sorted(gains, key=lambda d: gains[d])


def median_and_quartiles(ranked: Sequence[int]) -> list[int]:
    """The middle item, then those a quarter and three quarters of the way along."""
    return [ranked[quarter * len(ranked) // 4] for quarter in (2, 1, 3)]


def _accuracy(sites: EncodedImage, mask: np.ndarray, marginals: np.ndarray) -> float:
    painted = sites.paint(marginals.argmax(axis=1))
    return float(np.mean((painted == mask)[mask != VOID]))


def topic_colours(n_topics: int) -> np.ndarray:
    """An arbitrary colour for each topic, (n_topics, 3) uint8. They repeat after 60."""
    table = np.vstack([colormaps[name](range(20)) for name in ("tab20", "tab20b", "tab20c")])
    return np.rint(255 * table[np.arange(n_topics) % 60, :3]).astype(np.uint8)


def labellings_figure(
    data: Dataset,
    sites: Sequence[EncodedImage],
    shown: Sequence[int],
    marginals: Mapping[str, Sequence[np.ndarray]],
) -> Figure:
    """The `shown` images in columns, above their true labels and a row for each prediction.

    `marginals` takes a method, or any other title, to an (n_sites, n_classes) array for every
    image of `data`.
    """
    n_rows = 2 + len(marginals)
    figure = Figure(figsize=(7.6, 5.35 * n_rows / len(shown) + 0.5), layout="constrained")
    axes = figure.subplots(n_rows, len(shown), squeeze=False)
    for column, d in zip(axes.T, shown, strict=True):
        mask = data.masks[d]
        show_image(column[0], data.images[d])
        show_mask(column[1], mask, data.colours)
        for ax, predicted in zip(column[2:], marginals.values(), strict=True):
            show_mask(ax, sites[d].paint(predicted[d].argmax(axis=1)), data.colours)
            if (mask != VOID).any():
                ax.set_xlabel(f"{_accuracy(sites[d], mask, predicted[d]):.0%} correct")
    for ax, name in zip(axes[:, 0], ["Image", "Truth", *marginals], strict=True):
        ax.set_ylabel(METHOD_NAMES.get(name, name))
    class_legend(figure, data.classes, data.colours)
    return figure


def topics_figure(
    data: Dataset, sites: Sequence[EncodedImage], q: Sequence[np.ndarray], topics: Sequence[int]
) -> Figure:
    """A row for each of `topics`: ten of its patches, and the true labels of its sites.

    `q` holds each image's (n_sites, n_topics) posterior. A site belongs to its likeliest topic.
    """
    by_topic = [replace(s, words=one.argmax(axis=1)) for s, one in zip(sites, q, strict=True)]
    assigned = np.concatenate([s.words for s in by_topic])
    labels = np.concatenate([s.site_labels(m) for s, m in zip(sites, data.masks, strict=True)])

    colours = display_colours(data.colours)
    figure = Figure(figsize=(7.8, 0.55 * len(topics) + 1), layout="constrained")
    sheet, bars = figure.subplots(1, 2, width_ratios=(3, 1), sharey=True)
    for row, k in enumerate(topics):
        for column, patch in enumerate(word_patches(data.images, by_topic, k, 10)):
            box = (column + 0.03, column + 0.97, row + 0.45, row - 0.45)
            sheet.imshow(patch, extent=box, aspect="auto")
        counts = np.bincount(labels[(assigned == k) & (labels != VOID)], None, len(data.classes))
        shares = counts / max(int(counts.sum()), 1)
        bars.barh(row, shares, 0.6, shares.cumsum() - shares, color=colours / 255)
    sheet.set_yticks(range(len(topics)), [f"topic {k}" for k in topics])
    sheet.set(xlim=(0, 10), ylim=(len(topics) - 0.5, -0.5), xticks=[], frame_on=False)
    bars.set(xlabel="share of labelled sites", xlim=(0, 1))
    class_legend(figure, data.classes, data.colours, void=False)
    return figure


def show_class_table(
    ax: Axes, table: np.ndarray, classes: Sequence[str], title: str = "", spec: str = ".1f"
) -> None:
    """Draw a number for each pair of classes, on blue if it is positive and red if negative."""
    limit = float(abs(table).max()) or 1
    ax.imshow(table, cmap="RdBu", vmin=-limit, vmax=limit)
    text: dict[str, Any] = {"parse_math": False, "fontsize": 9}
    places = range(len(classes))
    ax.set_xticks(places, classes, rotation=45, ha="right", rotation_mode="anchor", **text)
    ax.set_yticks(places, classes, **text)
    ax.set(title=title, frame_on=False)
    for (row, column), value in np.ndenumerate(table):
        ink = "white" if abs(value) > 0.6 * limit else "black"
        ax.text(column, row, f"{value:z{spec}}", ha="center", va="center", color=ink, fontsize=7.5)
