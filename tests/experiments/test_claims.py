import numpy as np
import pytest
from scipy import stats

from hybridlab.experiments import claims, load_record, scores
from hybridlab.experiments.claims import Difference, gain
from hybridlab.models import METHODS


def record(**accuracies):
    shared = {"dataset": "msrc9", "labels": "full", "variant": "default"}
    runs = [
        shared | {"method": method, "split": split, "pixel_accuracy": value}
        for method, values in accuracies.items()
        for split, value in enumerate(values)
    ]
    return {"runs": runs[::-1]}


def test_the_interval_is_the_paired_t_interval_on_common_splits():
    a, b = np.array([0.81, 0.74, 0.90, 0.85]), np.array([0.80, 0.71, 0.88, 0.81])
    found = gain(record(model1=[*a, 0.1], classifier=b), "model1", "classifier")
    low, high = stats.ttest_rel(100 * a, 100 * b).confidence_interval()
    assert (found.mean - found.margin, found.mean + found.margin) == pytest.approx((low, high))
    assert found.corrected_margin / found.margin == pytest.approx((1 + 4 * 120 / 108) ** 0.5)


@pytest.mark.parametrize(
    ("mean", "corrected", "verdict"),
    [
        (3, 2, "holds"),
        (1.5, 2, "holds on these images"),
        (3, np.nan, "holds on these images"),
        (0.5, 2, "not settled"),
        (-1.5, 2, "fails on these images"),
        (-3, 2, "fails"),
    ],
)
def test_verdicts(mean, corrected, verdict):
    assert Difference(mean, 1, corrected, 5).verdict == verdict


def test_independent_margins_add_in_quadrature():
    assert Difference(5, 3, 6, 10).minus(Difference(1, 4, 8, 3)) == (4, 5, 10, 3)


def test_each_ranking_claim_is_about_the_methods_that_it_names():
    noise = np.random.default_rng(0).normal(0, 1e-4, (5, 4))
    planted = dict(zip(METHODS, np.c_[[0.5, 0.7, 0.6, 0.8, 0.75]] + noise, strict=True))
    findings = claims.ranking_claims(record(**planted), "msrc9")
    assert [(claim, what, found.verdict) for claim, what, found in findings] == [
        ("Topics beat the Classifier", "Model I − Classifier", "holds"),
        ("Spatial models beat Model I", "Model II − Model I", "holds"),
        ("Spatial models beat Model I", "Model III − Model I", "holds"),
        ("Lateral links beat topic neighbourhoods", "Model III − Model II", "fails"),
        ("The hybrids beat the plain CRF", "Model I − CRF", "fails"),
        ("The hybrids beat the plain CRF", "Model II − CRF", "holds"),
        ("The hybrids beat the plain CRF", "Model III − CRF", "holds"),
    ]
    rows = claims.claims_table(findings, "planted").rows
    assert [(row[2], row[-1]) for row in rows[2:4]] == [("+15.0", "holds"), ("-5.0", "fails")]


def test_the_robustness_claims_follow_from_the_losses():
    dilation = load_record("dilation")
    end = {m: 100 * scores(dilation, m, dilation=35).mean() for m in METHODS}
    loss = {m: 100 * scores(dilation, m).mean() - end[m] for m in METHODS}
    means = {what: found.mean for _, what, found in claims.robustness_claims(dilation)}
    assert means["10 − loss of Model II"] == pytest.approx(10 - loss["model2"])
    assert means["loss of CRF − loss of Model III"] == pytest.approx(loss["crf"] - loss["model3"])
    assert means["Model III − Model I"] == pytest.approx(end["model3"] - end["model1"])


def test_the_control_claims_are_the_hybrid_minus_its_control():
    controls = load_record("controls")
    means = {what: found.mean for _, what, found in claims.control_claims(controls)}
    gap = scores(controls, "model3") - scores(controls, "crf", variant="word histogram")
    assert means["Model III − CRF with word histogram"] == pytest.approx(100 * gap.mean())


def test_the_corel_claim_is_msrcs_gain_minus_corels():
    table1, table2 = load_record("table1"), load_record("table2")
    (_, _, found), *_ = claims.corel_claims(table1, table2)
    nine, corel = (
        gain(one, "model1", "classifier", dataset=name).mean
        for one, name in ((table1, "msrc9"), (table2, "corel100"))
    )
    assert found.mean == pytest.approx(nine - corel)


@pytest.mark.parametrize(
    ("mean", "margin", "text"),
    [(2.14, 2.1, "0.04 to 4.24"), (0.4, 0.403, "-0.003 to 0.803"), (2, 1, "1.0 to 3.0")],
)
def test_rounding_never_hides_which_side_of_zero_an_interval_ends(mean, margin, text):
    assert Difference(mean, margin, margin, 5).cells()[1] == text
