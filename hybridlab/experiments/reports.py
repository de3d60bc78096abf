"""Which tables and figures each record gives, by the name of their files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure

from hybridlab.experiments import claims, context, departures, figures, names, rivals, tables
from hybridlab.experiments.catalogue import DATASETS
from hybridlab.experiments.records import Record, only, select
from hybridlab.experiments.table import Table
from hybridlab.plots.diagrams import model_diagrams

_DOTS = "Pixel accuracy. A dot is one run, a bar their mean, and a diamond a printed figure."
_BARS = "Pixel accuracy. A mark is the mean, and a bar one standard deviation over the runs."
_BANDS = (
    "Pixel accuracy on the test images, as training labels are taken away. A line is the mean, and "
    "a band one standard deviation over the splits."
)
_GRAPHS = (
    "The three hybrid models of He and Zemel (2008), redrawn. A site has a topic z, an appearance "
    "a, a position t and a label l. Shaded nodes are observed in training, though any label may be "
    "missing. The plates repeat over N sites, D images and K topics."
)


class Plot(NamedTuple):
    """A figure that ``draw(width)`` makes at any width in inches, its caption and its numbers."""

    draw: Callable[[float], Figure]
    caption: str
    numbers: Table | None = None


Report = dict[str, Table | Plot]


def report(record: Record) -> Report:
    """Everything that is exported from one record, with captions that stand alone."""
    return _REPORTS.get(record["experiment"], _any)(record)


def claim_reports(table1: Record, table2: Record, dilation: Record) -> Report:
    """The verdicts on the paper's claims, which take three records together."""
    [first] = table1["classes"]
    found: Report = {}
    for name in table2["classes"]:
        table = claims.claims_table(claims.ranking_claims(table2, name), tables.TITLES[name])
        found[f"claims-{name}"] = _table(table, only(table2, datasets=[name]))
    findings = (
        claims.ranking_claims(table1, first)
        + claims.robustness_claims(dilation)
        + claims.corel_claims(table1, table2)
    )
    corel = [name for name in table2["classes"] if name.startswith("corel")]
    runs = table1["runs"] + select(dilation, dilation=35)
    runs += [run for run in table2["runs"] if run["dataset"] in corel]
    used = table1 | {"runs": runs, "classes": table1["classes"] | dict.fromkeys(corel)}
    found[f"claims-{first}"] = _table(claims.claims_table(findings, tables.TITLES[first]), used)
    return found


def _table(table: Table, record: Record) -> Table:
    """The table, with a caption that says how these runs were made."""
    return replace(table, caption=f"{table.caption} {names.protocol(record)}")


def _tables(record: Record, found: dict[str, Table]) -> Report:
    return {stem: _table(table, record) for stem, table in found.items()}


def _plot(figure: Callable[..., Figure], caption: str, record: Record) -> Plot:
    return Plot(partial(figure, record), f"{caption} {names.protocol(record)}", _numbers(record))


def _numbers(record: Record) -> Table:
    """For each method and condition, the mean, the spread, each run's accuracy and the paper's."""
    n_splits, rows = 1 + max(tables.values(record, "split")), []
    for words, one in names.conditions(record):
        as_printed = one["labels"] == "full" and one["variant"] in ("default", "published")
        printed = names.printed(record, one["dataset"]) if as_printed else {}
        for method in names.methods(record):
            runs = select(record, method=method, **one)
            if not runs:
                continue
            share = 100 * sum(run["labelled_share"] for run in runs) / len(runs)
            each = {run["split"]: 100 * run["pixel_accuracy"] for run in runs}
            mean, spread = figures.mean_and_spread(record, method, one)
            numbers = [share, mean, spread, printed.get(method), *map(each.get, range(n_splits))]
            cells = ["" if x is None else f"{x:.3f}".replace("nan", "") for x in numbers]
            rows.append([words, names.method(method), *cells])
    header = ["Condition", "Method", "Training pixels labelled", "Mean", "Standard deviation"]
    header += ["Printed in the paper", *(f"Split {split}" for split in range(n_splits))]
    return Table("Pixel accuracy, in per cent.", header, rows)


def _any(record: Record, table: Callable[[Record], Table] = tables.conditions) -> Report:
    """A table and a figure of every method under every condition."""
    name = record["experiment"]
    return {
        name: _table(table(record), record),
        f"{name}-conditions": _plot(figures.conditions, _BARS, record),
    }


def _table1(record: Record) -> Report:
    return {
        "table1": _table(tables.table1(record), record),
        "table1-totals": _plot(figures.totals, _DOTS, record),
    }


def _table2(record: Record) -> Report:
    found: Report = {"table2": _table(tables.table2(record), record)}
    for name in record["classes"]:
        found[f"table2-{name}"] = _table(
            tables.by_class(record, name), only(record, datasets=[name])
        )
    return found | {"table2-totals": _plot(figures.totals, _DOTS, record)}


def _dilation(record: Record) -> Report:
    [dataset] = record["classes"]
    try:
        data = DATASETS[dataset].load()
    except FileNotFoundError:
        data = None
    panels = (
        "The pictures are one image, its superpixels, and its labels before and after dilation."
    )
    return {
        "dilation": _table(tables.dilation(record), record),
        "figure2": _plot(lambda r, w: figures.dilation(r, data, w), f"{_BANDS} {panels}", record),
        "figure2-curve": _plot(figures.dilation_curve, _BANDS, record),
    }


def _examples(record: Record) -> Report:
    found: Report = {
        "examples": _table(tables.examples(record), record),
        "figure1": Plot(model_diagrams, _GRAPHS),
    }
    for name in record["classes"]:
        caption = (
            "Model III's best, median and worst test images by pixel accuracy, of those with two "
            f"or more classes. {names.protocol(only(record, 'examples', [name]))}"
        )
        found[f"figure3-{name}"] = Plot(partial(figures.examples, record, name), caption)
    return found


def _controls(record: Record) -> Report:
    found = {
        "controls-context": tables.context(record),
        "controls-priors": tables.priors(record),
        "controls-removal": tables.removal(record),
        "controls-claims": claims.claims_table(claims.control_claims(record), tables.title(record)),
    }
    return _tables(record, found) | {
        "controls-conditions": _plot(figures.conditions, _BARS, record)
    }


def _departures(record: Record) -> Report:
    if record["format_version"] == 1:  # which tried other changes
        return _any(record)
    found = {
        "departures-u-validation": departures.learning_of_u(record),
        "departures-u-test": departures.learning_of_u(record, "pixel_accuracy"),
    }
    return _any(record, departures.changes_table) | _tables(record, found)


def _context(record: Record) -> Report:
    return _tables(record, {"context": context.beside_model3(record), **context.ladders(record)})


def _rivals(record: Record) -> Report:
    found = {
        "rivals": rivals.totals(record),
        "rivals-ladder": rivals.ladder(record),
        "rivals-ladder-35": rivals.ladder(record, 35),
        "rivals-unlabelled": rivals.unlabelled_images(record),
    }
    if select(rivals.with_hybrids(record), dataset="msrc9", method="model1"):  # the book's seed
        found["rivals-shoots"] = rivals.shoots(record)
    return _tables(record, found) | {"rivals-conditions": _plot(figures.conditions, _BARS, record)}


def _compare(record: Record) -> Report:
    [(dataset, classes)] = record["classes"].items()
    by_class = tables.table1(record) if len(classes) <= 10 else tables.by_class(record, dataset)
    found = {"compare": tables.totals(record), "compare-classes": by_class}
    plots: Report = {"compare-totals": _plot(figures.totals, _DOTS, record)}
    if len(names.methods(record)) > 1:
        found["compare-differences"] = claims.differences_table(record)
    if len(names.conditions(record)) > 1:
        found["compare-thinning"] = tables.conditions(record)
        plots["compare-curve"] = _plot(figures.thinning_curve, _BANDS, record)
    return _tables(record, found) | plots


# An experiment that is not listed here gets the report of `_any`.
_REPORTS: dict[str, Callable[[Record], Report]] = {
    "table1": _table1,
    "table2": _table2,
    "dilation": _dilation,
    "rivals": _rivals,
    "examples": _examples,
    "controls": _controls,
    "departures": _departures,
    "first-order": lambda record: _tables(record, {"first-order": tables.first_order(record)}),
    "topics": partial(_any, table=tables.topics),
    "modern": partial(_any, table=tables.modern),
    "scarce": partial(_any, table=tables.scarce),
    "context": _context,
    "compare": _compare,
}
