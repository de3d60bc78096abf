import pytest

from hybridlab.experiments import context, load_record, scores


@pytest.fixture(scope="module")
def record():
    return load_record("context")


def test_each_run_is_paired_with_the_recorded_run_of_model_3(record):
    rows = context.beside_model3(record).rows
    [theirs, ours] = [row for row in rows if row[0] == "MSRC-9 at radius 35"]
    context_model = scores(record, "context", dilation=35)
    model3 = scores(load_record("dilation"), "model3", dilation=35)[: len(context_model)]
    gaps = context_model - model3
    assert theirs[1] == "Model III" and theirs[3].startswith(f"{100 * model3.mean():.1f}")
    assert "superpixels differ" in context.beside_model3(record).caption
    assert ours[6] == f"{100 * gaps.mean():+.1f}"


def test_runs_with_another_seed_have_other_splits_and_are_not_paired(record):
    other = record | {"runs": [run | {"seed": 1} for run in record["runs"]]}
    rows = context.beside_model3(other).rows
    assert {(row[1], row[6]) for row in rows} == {("Context model", "")}


def test_the_rungs_add_up_to_the_whole_gain(record):
    where = {"dataset": "msrc21", "features": "classic", "split": 0}
    whole = scores(record, "context", **where) - scores(record, "context", variant="site", **where)
    gains = context.rung_gains(record, **where).values()
    assert sum(gain.mean for gain in gains) == pytest.approx(100 * whole.mean())
    assert len(context.ladders(record)) == 2
