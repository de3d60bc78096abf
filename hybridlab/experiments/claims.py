"""The paper's empirical claims, each as a difference with an interval and a verdict.

Two methods are compared on the same splits, so the differences are paired and get Student's t
interval. That interval says how the difference varies between splits of these images. Splits
share images, so for new images it is too narrow: Nadeau and Bengio's correction widens it, by
adding n_test / n_train to the 1 / n_splits that multiplies the variance. Runs on a standard
split differ only by seed, so there no correction can speak for new images.
"""

from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

from hybridlab.experiments import names
from hybridlab.experiments.catalogue.controls import CONTEXTS
from hybridlab.experiments.catalogue.datasets import DATASETS
from hybridlab.experiments.records import Record, scores, select, select_alike
from hybridlab.experiments.table import Table
from hybridlab.experiments.tables import TITLES, values
from hybridlab.plots.style import METHOD_NAMES


class Difference(NamedTuple):
    """A mean difference in points of accuracy, and the half-widths of its 95% intervals."""

    mean: float
    margin: float
    corrected_margin: float
    n: int

    @classmethod
    def of(
        cls, differences: np.ndarray, dataset: str, test_to_train: float | None = None
    ) -> "Difference":
        """From one difference of fractions for each split. One split gives no interval.

        ``test_to_train``, for the correction, is by default that of the data set so named.
        """
        if test_to_train is None:
            test_to_train = DATASETS[dataset].test_to_train if dataset in DATASETS else np.nan
        points, n = 100 * differences, len(differences)
        scale = stats.t.ppf(0.975, n - 1) * points.std(ddof=1) if n > 1 else np.nan
        return cls(points.mean(), scale / n**0.5, scale * (1 / n + test_to_train) ** 0.5, n)

    def minus(self, other: "Difference") -> "Difference":
        """The difference of two independent differences; their margins add in quadrature."""
        margins = np.hypot(self[1:3], other[1:3])
        return Difference(self.mean - other.mean, margins[0], margins[1], min(self.n, other.n))

    @property
    def verdict(self) -> str:
        """What the intervals say of the claim that the difference is above zero."""
        if not abs(self.mean) > self.margin:
            return "not settled"
        verdict = "holds" if self.mean > 0 else "fails"
        return verdict if abs(self.mean) > self.corrected_margin else f"{verdict} on these images"

    def with_margin(self) -> str:
        """The mean, and the margin of the ordinary interval if there is one."""
        return f"{self.mean:+z.1f}" + ("" if np.isnan(self.margin) else f" ± {self.margin:.1f}")

    def cells(self) -> list[str]:
        """The columns of a table of claims."""
        intervals = [
            "" if np.isnan(margin) else _interval(self.mean - margin, self.mean + margin)
            for margin in (self.margin, self.corrected_margin)
        ]
        return [f"{self.mean:+z.1f}", *intervals, self.verdict]


def _interval(low: float, high: float) -> str:
    """One decimal, or up to three if that is needed to show on which side of zero an end lies."""
    digits = 1
    while digits < 3 and any(end != 0 and round(end, digits) == 0 for end in (low, high)):
        digits += 1
    return f"{low:z.{digits}f} to {high:z.{digits}f}"


def paired(
    record: Record, first: dict[str, Any], second: dict[str, Any], key: str = "pixel_accuracy"
) -> Difference:
    """The runs that meet the ``first`` conditions minus the ``second``, on their common splits."""
    a, b = _by_split(record, first), _by_split(record, second)
    gaps = [a[split][key] - b[split][key] for split in a if split in b]
    if not gaps:
        raise ValueError("these runs have no split in common")
    test_to_train = record.get("own_data", {}).get("test_to_train")
    return Difference.of(np.array(gaps), next(iter(a.values()))["dataset"], test_to_train)


def _by_split(record: Record, conditions: dict[str, Any]) -> dict[int, dict[str, Any]]:
    runs = select_alike(record, **conditions)
    by_split = {run["split"]: run for run in runs}
    if len(by_split) < len(runs):
        raise ValueError(f"{conditions} picks several runs of one split, which cannot be paired")
    return by_split


def gain(record: Record, method: str, over: str, **conditions: Any) -> Difference:
    """One method minus another under the same conditions."""
    return paired(record, {"method": method, **conditions}, {"method": over, **conditions})


Finding = tuple[str, str, Difference]  # the claim, what was measured, and the result

_RANKINGS = [
    ("Topics beat the Classifier", "model1", "classifier"),
    ("Spatial models beat Model I", "model2", "model1"),
    ("Spatial models beat Model I", "model3", "model1"),
    ("Lateral links beat topic neighbourhoods", "model3", "model2"),
    ("The hybrids beat the plain CRF", "model1", "crf"),
    ("The hybrids beat the plain CRF", "model2", "crf"),
    ("The hybrids beat the plain CRF", "model3", "crf"),
]
_HYBRIDS = ("model1", "model2", "model3")


def ranking_claims(record: Record, dataset: str) -> list[Finding]:
    """The claims that one method beats another, on one data set."""
    return [
        (claim, f"{METHOD_NAMES[a]} − {METHOD_NAMES[b]}", gain(record, a, b, dataset=dataset))
        for claim, a, b in _RANKINGS
    ]


def robustness_claims(dilation: Record) -> list[Finding]:
    """The claims about the loss from radius 0 to radius 35."""
    [dataset] = values(dilation, "dataset")
    loss = {m: scores(dilation, m) - scores(dilation, m, dilation=35) for m in METHOD_NAMES}
    findings = [
        ("The loss is under 10 points", f"10 − loss of {METHOD_NAMES[m]}", 0.1 - loss[m])
        for m in _HYBRIDS
    ] + [
        (
            "Model III is the most robust",
            f"loss of {METHOD_NAMES[m]} − loss of Model III",
            loss[m] - loss["model3"],
        )
        for m in ("model1", "model2", "classifier", "crf")
    ]
    findings += [  # the kinder reading of "most robust"
        (
            "Model III is best at radius 35",
            f"Model III − {METHOD_NAMES[m]}",
            scores(dilation, "model3", dilation=35) - scores(dilation, m, dilation=35),
        )
        for m in ("model1", "model2", "crf")
    ]
    return [(claim, what, Difference.of(gaps, dataset)) for claim, what, gaps in findings]


def corel_claims(table1: Record, table2: Record) -> list[Finding]:
    """The claim that topics and smoothing matter less on Corel than on MSRC-9."""
    return [
        (
            "Context matters less on Corel",
            f"{METHOD_NAMES[a]} − {METHOD_NAMES[b]}: MSRC-9 − {TITLES[corel]}",
            gain(table1, a, b).minus(gain(table2, a, b, dataset=corel)),
        )
        for corel in values(table2, "dataset")
        if corel.startswith("corel")
        for a, b in (("model1", "classifier"), ("model2", "model1"), ("model3", "model1"))
    ]


def control_claims(controls: Record) -> list[Finding]:
    """What the paper's argument needs, but its experiments do not test."""
    return [
        (
            "The hybrid is more than image-wide context",
            f"{METHOD_NAMES[a]} − {METHOD_NAMES[b]} with {variant}",
            paired(controls, {"method": a}, {"method": b, "variant": variant}),
        )
        for a, b in (("model1", "classifier"), ("model3", "crf"))
        for variant in CONTEXTS
    ]


def claims_table(findings: list[Finding], data: str) -> Table:
    """The findings as a table, with the verdict that each interval gives."""
    caption = f"Claims on {data}. Differences are in points; above zero supports the claim."
    header = ["Claim", "Measured", "Difference", "95% interval", "Corrected", "Verdict"]
    return Table(
        caption, header, [[claim, what, *found.cells()] for claim, what, found in findings]
    )


def differences_table(record: Record) -> Table:
    """Every method minus each earlier one, under each set of conditions in any record."""
    rows = []
    for described, conditions in names.conditions(record):
        present = [m for m in names.methods(record) if select(record, method=m, **conditions)]
        for earlier, later in combinations(present, 2):
            what = f"{names.method(later)} − {names.method(earlier)}"
            rows.append([described, what, *gain(record, later, earlier, **conditions).cells()])
    caption = (
        f"Paired differences in points of pixel accuracy, on {names.title(record)}. The verdict is "
        "on the claim that the first method is better. The corrected interval allows for the "
        "images that splits share; neither allows for the number of comparisons."
    )
    header = ["Condition", "Measured", "Difference", "95% interval", "Corrected", "Verdict"]
    return Table(caption, header, rows)
