"""From a record to files of tables and figures that are fit to submit."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from hybridlab.experiments.records import Record
from hybridlab.experiments.reports import Plot, Report, claim_reports, report
from hybridlab.experiments.table import Table, save_caption
from hybridlab.plots.style import STYLE

_WIDTHS = {"": 6.5, "-column": 3.25}  # inches: a page's text, and one of two columns
_PRINT: dict[Any, Any] = STYLE | {
    "pdf.fonttype": 42,  # TrueType; publishers refuse Matplotlib's usual Type 3
    "savefig.dpi": 300,
    "font.size": 8,
    "axes.titlesize": 8.5,
    "legend.fontsize": 7.5,
    "lines.markersize": 5,
}


def write_reports(records: dict[str, Record], out: Path) -> None:
    """Write what each record gives, and the claims if the three that they need are here."""
    out.mkdir(parents=True, exist_ok=True)
    for items in _reports(records):
        for stem, item in items.items():
            if isinstance(item, Table):
                print(f"\n{item}")
                item.save(out / stem)
            else:
                _save(item, out, stem)


def _reports(records: dict[str, Record]) -> Iterator[Report]:
    yield from map(report, records.values())
    three = [records[name] for name in ("table1", "table2", "dilation") if name in records]
    if len(three) == 3 and len({record["format_version"] for record in three}) > 1:
        print("\nLeaving out the claims: these records are of different versions of the method.")
    elif len(three) == 3:
        yield claim_reports(*three)


def _save(plot: Plot, out: Path, stem: str) -> None:
    # A plot of numbers may hold the user's names, in which $ begins no formula.
    with rc_context(_PRINT | {"text.parse_math": plot.numbers is None}):
        for suffix, width in _WIDTHS.items():
            figure = plot.draw(width)
            for ending in ("png", "pdf", "svg"):
                figure.savefig(out / f"{stem}{suffix}.{ending}")
                figure.set_layout_engine("none")  # laid out once
    save_caption(out / stem, plot.caption)
    if plot.numbers:
        plot.numbers.save_csv(out / f"{stem}.csv")
