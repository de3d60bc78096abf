"""Which tables and figures each record gives, by the name of their files."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from matplotlib.figure import Figure

from hybridlab.experiments import claims, context, figures, names, published, rivals, tables
from hybridlab.experiments.catalogue import DATASETS
from hybridlab.experiments.departures import departures_table
from hybridlab.experiments.records import Record, curve_of, select, with_recorded
from hybridlab.experiments.table import Table


class Plot(NamedTuple):
    """A figure that ``draw(width)`` makes at any width in inches, and the numbers in it."""

    draw: Callable[[float], Figure]
    numbers: Table | None = None


Report = dict[str, Table | Plot]


def report(record: Record) -> Report:
    """Everything that is exported from one record."""
    return _REPORTS.get(record["experiment"], _any)(record)


def claim_reports(table1: Record, table2: Record, dilation: Record) -> Report:
    """The verdicts on the paper's claims, which take three records together."""
    [first] = table1["classes"]
    findings = {name: claims.ranking_claims(table2, name) for name in table2["classes"]}
    findings[first] = (
        claims.ranking_claims(table1, first)
        + claims.robustness_claims(dilation)
        + claims.corel_claims(table1, table2)
    )
    return {
        f"claims-{name}": claims.claims_table(found, tables.TITLES[name])
        for name, found in findings.items()
    }


def _plot(figure: Callable[..., Figure], record: Record) -> Plot:
    return Plot(partial(figure, record), _numbers(record))


def _numbers(record: Record) -> Table:
    """For each method and condition, the mean, the spread, each run's accuracy and the paper's."""
    n_splits, rows = 1 + max(tables.values(record, "split")), []
    for words, one in names.conditions(record):
        printed = names.printed(record, one["dataset"]) if one["labels"] == "full" else {}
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
    return {name: table(record), f"{name}-conditions": _plot(figures.conditions, record)}


def _table1(record: Record) -> Report:
    return {"table1": tables.table1(record), "table1-totals": _plot(figures.totals, record)}


def _table2(record: Record) -> Report:
    return {
        "table2": tables.table2(record),
        **{f"table2-{name}": tables.by_class(record, name) for name in record["classes"]},
        "table2-totals": _plot(figures.totals, record),
    }


def _dilation(record: Record) -> Report:
    [dataset] = record["classes"]
    try:
        data = DATASETS[dataset].load()
    except FileNotFoundError:
        data = None
    return {
        "dilation": tables.dilation(record),
        "figure2": Plot(partial(figures.dilation, record, data), _numbers(record)),
        "figure2-curve": _plot(figures.dilation_curve, record),
    }


def _examples(record: Record) -> Report:
    found: Report = {"examples": tables.examples(record), "figure1": Plot(figures.diagrams)}
    for name in record["classes"]:
        found[f"figure3-{name}"] = Plot(partial(figures.examples, record, name))
    return found


def _controls(record: Record) -> Report:
    findings = claims.control_claims(record)
    return {
        "controls-context": tables.context(record),
        "controls-unlabelled": tables.unlabelled(record),
        "controls-priors": tables.priors(record),
        "controls-removal": tables.removal(record),
        "controls-claims": claims.claims_table(findings, tables.title(record)),
        "controls-conditions": _plot(figures.conditions, record),
    }


def _modern(record: Record) -> Report:
    return {
        "modern": tables.modern(record),
        "modern-dilation": tables.dilation(record),
        "modern-curve": _plot(figures.dilation_curve, record),
    }


def _context(record: Record) -> Report:
    return {"context": context.beside_model3(record), **context.ladders(record)}


def _published(record: Record) -> Report:
    [first, *others] = record["classes"]
    found: Report = {
        "published": tables.conditions(published.headline(record)),
        "published-table1": tables.table1(published.headline(record, first)),
        "published-changes": published.changes(record),
        "published-penalty": published.penalty(record),
        **_remedies("published-remedies", record, first, dilation=35),
        "published-learning": Plot(partial(published.learning_curves, record)),
    }
    if others:
        found |= _published_table2(record, others)
    if "labelled_shares" in record:
        curve = curve_of(published.headline(record))
        found["published-curve"] = _plot(figures.dilation_curve, curve)
    return found


def _published_table2(record: Record, datasets: list[str] | None = None) -> Report:
    datasets = datasets or list(record["classes"])
    return {
        "published-table2": tables.table2(published.headline(record, *datasets)),
        **_remedies("published-table2-remedies", record, datasets[0]),
    }


def _remedies(name: str, record: Record, dataset: str, dilation: int = 0) -> Report:
    """The table of early stopping, unless the record lacks those runs, as a stored one may."""
    stopped = select(record, dataset=dataset, dilation=dilation, variant="published, stopped early")
    return {name: published.remedies(record, dataset, dilation)} if stopped else {}


def _rivals(record: Record) -> Report:
    curve = with_recorded(curve_of(record), ["model3"])
    found: Report = {
        "rivals": rivals.totals(record),
        "rivals-curve": _plot(figures.dilation_curve, curve),
        "rivals-ladder": rivals.ladder(record),
        "rivals-ladder-35": rivals.ladder(record, 35),
        "rivals-unlabelled": rivals.unlabelled_images(record),
    }
    if select(rivals.with_hybrids(record), dataset="msrc9", method="model1"):  # the book's seed
        found["rivals-shoots"] = rivals.shoots(record)
    return found


def _compare(record: Record) -> Report:
    [(dataset, classes)] = record["classes"].items()
    by_class = tables.table1(record) if len(classes) <= 10 else tables.by_class(record, dataset)
    found: Report = {
        "compare": tables.totals(record),
        "compare-classes": by_class,
        "compare-totals": _plot(figures.totals, record),
    }
    if len(names.methods(record)) > 1:
        found["compare-differences"] = claims.differences_table(record)
    if len(names.conditions(record)) > 1:
        found["compare-thinning"] = tables.conditions(record)
        found["compare-curve"] = _plot(figures.thinning_curve, record)
    return found


# An experiment that is not listed here gets the report of `_any`.
_REPORTS: dict[str, Callable[[Record], Report]] = {
    "table1": _table1,
    "table2": _table2,
    "dilation": _dilation,
    "published": _published,
    "published-table2": _published_table2,
    "rivals": _rivals,
    "examples": _examples,
    "controls": _controls,
    "departures": partial(_any, table=departures_table),
    "first-order": lambda record: {"first-order": tables.first_order(record)},
    "topics": partial(_any, table=tables.topics),
    "modern": _modern,
    "scarce": partial(_any, table=tables.scarce),
    "context": _context,
    "compare": _compare,
}
