"""From a record to files of tables and figures that are fit to submit."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from matplotlib import rc_context

from hybridlab._files import check_output, write_outputs
from hybridlab.experiments.records import Record
from hybridlab.experiments.reports import Plot, Report, claim_reports, report
from hybridlab.experiments.table import Table, caption_files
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


def write_reports(records: dict[str, Record], out: Path, force: bool = False) -> None:
    """Write what each record gives, and the claims if the three that they need are here."""
    groups: dict[str, dict[Path, bytes]] = {}
    for name, items in _reports(records):
        files: dict[str, bytes] = {}
        for stem, item in items.items():
            if isinstance(item, Table):
                print(f"\n{item}")
                files |= item.files(stem)
            else:
                files |= _plot_files(item, stem)
        groups[name] = {out / file: content for file, content in files.items()}
        for path in groups[name]:
            check_output(path, force)
    for name, group in groups.items():
        write_outputs(group, force, group=name)


def _reports(records: dict[str, Record]) -> Iterator[tuple[str, Report]]:
    for name, record in records.items():
        yield name, report(record)
    three = [records[name] for name in ("table1", "table2", "dilation") if name in records]
    if len(three) == 3 and len({record["format_version"] for record in three}) > 1:
        print("\nLeaving out the claims: these records are of different versions of the method.")
    elif len(three) == 3:
        yield "claims", claim_reports(*three)


def _plot_files(plot: Plot, stem: str) -> dict[str, bytes]:
    files = caption_files(stem, plot.caption)
    # A plot of numbers may hold the user's names, in which $ begins no formula.
    with rc_context(_PRINT | {"text.parse_math": plot.numbers is None}):
        for suffix, width in _WIDTHS.items():
            figure = plot.draw(width)
            for ending in ("png", "pdf", "svg"):
                content = io.BytesIO()
                figure.savefig(content, format=ending)
                files[f"{stem}{suffix}.{ending}"] = content.getvalue()
                figure.set_layout_engine("none")  # laid out once
    if plot.numbers:
        files[f"{stem}.csv"] = plot.numbers.csv().encode()
    return files
