"""A table of text that can be printed, shown in a notebook, or saved in three formats."""

import csv
import io
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from string import Template

import numpy as np

_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*-"},  # no option, star or ligature
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r'\texttt{"}',
    "\n": " ",
    "−": "$-$",
    "±": r"$\pm$",
}
# Each \providecommand stands in for a package that the document may not have loaded.
_LATEX_TABLE = Template(r"""\begin{table} % fitted to the page by \usepackage{booktabs,graphicx}
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}
\providecommand{\bottomrule}{\hline}\providecommand{\resizebox}[3]{#3}
\centering\small\setlength{\tabcolsep}{4pt}
\caption{$caption}$label\smallskip
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%
\begin{tabular}{@{}$columns@{}}
\toprule
$header \\
\midrule
$rows \\
\bottomrule
\end{tabular}}
\end{table}
""")
_LATEX_FIGURE = Template(r"""\begin{figure} % needs \usepackage{graphicx}
\centering
\includegraphics[width=\linewidth]{$stem.pdf}
\caption{$caption}\label{fig:$stem}
\end{figure}
""")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?( (±|to) [+-]?\d+(\.\d+)?)?")


@dataclass(frozen=True)
class Table:
    """A caption, a header and rows, all already formatted."""

    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        pad = [str.rjust if numeric else str.ljust for numeric in self._numeric()]
        text = ["  ".join(p(c, w) for p, c, w in zip(pad, x, widths, strict=True)) for x in lines]
        return "\n".join([self.caption, "", text[0], "-" * len(text[0]), *text[1:]])

    def _repr_markdown_(self) -> str:
        rule = ["---:" if numeric else ":---" for numeric in self._numeric()]
        lines = [map(_markdown, self.header), rule, *(map(_markdown, row) for row in self.rows)]
        body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
        return f"*{_markdown(self.caption)}*\n\n{body}"

    def latex(self, label: str = "") -> str:
        """A ``table`` environment. It uses booktabs and graphicx, but compiles without them."""
        sides = ["r" if numeric else "l" for numeric in self._numeric()]

        def line(cells: Sequence[str], width: int, align: str) -> str:
            pairs = zip(cells, sides, strict=True)
            return " & ".join(_latex_cell(cell, width, align, side) for cell, side in pairs)

        return _LATEX_TABLE.substitute(
            caption=self.caption.translate(str.maketrans(_LATEX)),
            label=rf"\label{{{label}}}" if label else "",
            columns="".join(sides),
            header=line(self.header, 12, "b"),
            rows=" \\\\\n".join(line(row, 24, "t") for row in self.rows),
        )

    def files(self, stem: str) -> dict[str, bytes]:
        """The table as Markdown, LaTeX and CSV, by file name."""
        texts = {"md": self._repr_markdown_(), "tex": self.latex(f"tab:{stem}"), "csv": self.csv()}
        return {f"{stem}.{ending}": text.encode() for ending, text in texts.items()}

    def csv(self) -> str:
        """One number to a cell, and text such that a spreadsheet reads it as UTF-8 text."""
        columns = []
        for (name, *cells), numeric in zip(self._columns(), self._numeric(), strict=True):
            columns += _numbers(name, cells) if numeric else [[name, *cells]]
        file = io.StringIO()
        csv.writer(file).writerows(map(_as_text, row) for row in zip(*columns, strict=True))
        return "\ufeff" + file.getvalue()

    def _columns(self) -> list[tuple[str, ...]]:
        return list(zip(self.header, *self.rows, strict=True))

    def _numeric(self) -> list[bool]:
        columns = self._columns()
        return [all(_NUMBER.fullmatch(cell) for cell in column[1:] if cell) for column in columns]


def caption_files(stem: str, caption: str) -> dict[str, bytes]:
    """The LaTeX and the Markdown that show the figure ``stem`` above its caption, by file name."""
    latex = _LATEX_FIGURE.substitute(stem=stem, caption=caption.translate(str.maketrans(_LATEX)))
    markdown = f"![]({stem}.png)\n\n*{_markdown(caption)}*\n"
    return {f"{stem}.tex": latex.encode(), f"{stem}.md": markdown.encode()}


def _markdown(text: str) -> str:
    return re.sub(r"([\\|*_`$<>\[\]&~])", r"\\\1", " ".join(text.splitlines()))


def _numbers(name: str, cells: Sequence[str]) -> list[list[str]]:
    """A column with its heading, or two if cells such as "3 ± 1" or "2 to 4" hold two numbers."""
    for between, headings in (
        (" ± ", (name, f"{name} ±")),
        (" to ", (f"{name}, low", f"{name}, high")),
    ):
        if any(between in cell for cell in cells):
            first, _, second = zip(*(cell.partition(between) for cell in cells), strict=True)
            return [[headings[0], *first], [headings[1], *second]]
    return [[name, *cells]]


def _latex_cell(cell: str, width: int, align: str, side: str) -> str:
    """A cell that prints as typed, broken into lines of about ``width`` characters."""
    if _NUMBER.fullmatch(cell):
        return cell.replace("-", "−").translate(str.maketrans(_LATEX))
    lines = textwrap.wrap(cell, width, break_long_words=False, break_on_hyphens=False)
    text = r" \\ ".join(line.translate(str.maketrans(_LATEX)) for line in lines)
    if len(lines) <= 1:
        return text
    return rf"\begin{{tabular}}[{align}]{{@{{}}{side}@{{}}}}{text}\end{{tabular}}"


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from reading a cell as a formula."""
    is_formula = re.match(r"\s*[=+@-]", cell) and not re.fullmatch(r"[+-][\d.]+", cell)
    return f"'{cell}" if is_formula else cell


def percent(fractions: np.ndarray, spread: bool = True) -> str:
    """The mean in per cent, with the standard deviation if there are several; empty if none."""
    fractions = fractions[~np.isnan(fractions)]
    if len(fractions) == 0:
        return ""
    mean = f"{100 * fractions.mean():.1f}"
    return f"{mean} ± {100 * fractions.std(ddof=1):.1f}" if spread and len(fractions) > 1 else mean
