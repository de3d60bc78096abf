import csv
import re
import subprocess
from shutil import which

import numpy as np
import pytest

from hybridlab.experiments.table import Table, percent


def test_text_stays_text_in_every_format(tmp_path):
    Table("50% & more", ["Class", "Gain"], [["=1+1", "-2.5"], ["a|<b>_", "+0.1"]]).save(
        tmp_path / "t"
    )
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [["Class", "Gain"], ["'=1+1", "-2.5"], ["a|<b>_", "+0.1"]]
    assert "| :--- | ---: |\n| =1+1 | -2.5 |\n| a\\|\\<b\\>\\_ |" in (tmp_path / "t.md").read_text()
    latex = (tmp_path / "t.tex").read_text()
    assert (
        r"\caption{50\% \& more}\label{tab:t}" in latex
        and r"\textless{}b\textgreater{}\_ & +0.1" in latex
    )


def test_a_csv_cell_holds_one_number(tmp_path):
    rows = [["a to b", "88.9 ± 1.2", "-0.4 to 2.0"], ["c ± d", "74.2", ""]]
    Table("", ["Name", "Total", "Interval"], rows).save_csv(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        assert list(csv.reader(file)) == [
            ["Name", "Total", "Total ±", "Interval, low", "Interval, high"],
            ["a to b", "88.9", "1.2", "-0.4", "2.0"],
            ["c ± d", "74.2", "", "", ""],
        ]


def test_percent_gives_the_sample_standard_deviation():
    assert percent(np.array([0.80, 0.82, np.nan, 0.84])) == "82.0 ± 2.0"
    assert (percent(np.array([0.5])), percent(np.array([]))) == ("50.0", "")


AWKWARD = ["[x]a", "*b", "c|d", "e--f", "50%_#{}$&", "<g>", 'h"', "i!`"]


def test_latex_reads_no_cell_as_an_option_or_a_ligature():
    latex = Table("", ["Class"], [[cell] for cell in AWKWARD]).latex()
    assert not re.search(r"\\\\\s*[\[*]", latex)
    assert "|" not in latex and "--" not in latex


@pytest.mark.skipif(not (which("pdflatex") and which("pdftotext")), reason="needs TeX and Poppler")
@pytest.mark.parametrize("preamble", ["", r"\usepackage{booktabs,graphicx}"])
def test_a_real_tex_prints_cells_as_typed(tmp_path, preamble):
    table = Table("Caption", ["Class", "Gain"], [[cell, "-1.5"] for cell in AWKWARD]).latex()
    document = rf"\documentclass{{article}}{preamble}\begin{{document}}{table}\end{{document}}"
    (tmp_path / "t.tex").write_text(document)
    subprocess.run(["pdflatex", "-halt-on-error", "t.tex"], cwd=tmp_path, check=True)
    text = subprocess.check_output(["pdftotext", "t.pdf", "-"], cwd=tmp_path, text=True)
    for cell in [*AWKWARD[:4], "<g>", "−1.5"]:
        assert cell in text
