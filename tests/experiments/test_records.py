"""The committed records: complete, readable, and still what the code produces."""

import json
from dataclasses import asdict
from pathlib import Path

import pytest

from hybridlab.datasets import data_status
from hybridlab.experiments import EXPERIMENTS, claims, load_record, paper, scores, select
from hybridlab.experiments.catalogue import CATALOGUE, DATASETS
from hybridlab.experiments.catalogue.ladder import RUNGS
from hybridlab.experiments.departures import departures_table
from hybridlab.experiments.designs import plan
from hybridlab.experiments.records import make_record
from hybridlab.experiments.reports import report
from hybridlab.experiments.running.splits import encode
from hybridlab.experiments.running.trial import run_trial
from hybridlab.plots.style import METHOD_NAMES

# One machine repeats a score exactly. Another's rounding sends the samplers down other paths, and
# the score moves as it would with another seed.
TOLERANCE = 0.015


@pytest.mark.parametrize("name", EXPERIMENTS)
def test_a_record_holds_every_planned_trial_under_todays_settings(name):
    record = load_record(name)
    for trial in plan(name):
        if trial.features == "dino" and EXPERIMENTS[name].dino_is_optional:
            continue
        if name == "published" and trial in plan("published-table2"):
            continue  # kept apart, since released notebooks expect one data set in this record
        for variant in RUNGS if trial.variant == "ladder" else [trial.variant]:
            wanted = asdict(trial) | {"variant": variant}
            assert trial.dataset == "corel-b" or select(record, **wanted), trial
    today = make_record(name, record["runs"], {}, seed=0, quick=False)["settings"]
    assert record["settings"] == json.loads(json.dumps(today))


@pytest.mark.parametrize("name", ["published", "published-table2"])
def test_a_stored_recipe_without_early_stopping_gives_every_other_table(name):
    record = load_record(name)
    runs = [run for run in record["runs"] if run["variant"] != "published, stopped early"]
    assert set(report(record)) - set(report(record | {"runs": runs})) == {f"{name}-remedies"}


def test_the_departures_stay_plain_numbers_as_released_notebooks_read_them():
    record = load_record("departures")
    table = departures_table(record)
    gains = [float(cell) for row in table.rows for cell in row[4:] if cell]
    slic, cuts = (scores(record, "classifier", features=f)[0] for f in ("classic", "ncut"))
    assert gains[0] == pytest.approx(100 * (slic - cuts), abs=0.05)
    assert "margins reach" in table.caption


def test_dilation_leaves_the_papers_shares():
    shares = load_record("dilation")["labelled_shares"]
    for radius, printed in paper.LABELLED.items():
        assert 100 * shares[str(radius)] == pytest.approx(printed, abs=1.5)


def test_the_first_split_of_table_1_is_not_stale():
    if data_status()[0].state == "missing":
        pytest.skip("MSRC is not present")
    record, split = load_record("table1"), encode(DATASETS["msrc9"], 0, 0, {}, -1)
    for trial in plan("table1", splits=1):
        for run in run_trial(trial, split, CATALOGUE, -1):
            [recorded] = select(record, method=run["method"], split=0)
            assert run["pixel_accuracy"] == pytest.approx(recorded["pixel_accuracy"], abs=TOLERANCE)


@pytest.mark.parametrize(
    ("content", "message"),
    [('{"format_version": 2}', "newer"), ("[]", "not a result"), ('{"runs', "not a result")],
)
def test_a_foreign_or_newer_record_is_refused(tmp_path, content, message):
    (tmp_path / "table1.json").write_text(content)
    with pytest.raises(ValueError, match=message):
        load_record("table1", tmp_path)


@pytest.mark.parametrize(
    ("name", "conditions", "differing"),
    [
        ("table2", {}, "dataset"),
        ("cues", {}, "features"),
        ("scarce", {"labels": "clicks", "features": "classic"}, "amount"),
        ("scarce", {"labels": "clicks"}, "features and amount"),
        ("dilation", {"labels": "dilated"}, "amount"),
        ("first-order", {"variant": "first order"}, "gain"),
    ],
)
def test_scores_of_different_things_are_not_pooled_unasked(name, conditions, differing):
    with pytest.raises(ValueError, match=f"differ in {differing};"):
        scores(load_record(name), "model1", **conditions)
    with pytest.raises(ValueError, match=f"differ in {differing};"):
        claims.gain(load_record(name), "model1", "model1", **conditions)


def test_scores_are_pooled_when_asked_but_never_paired():
    assert len(scores(load_record("table2"), "model3", dataset=None)) == 3 + 10
    assert len(scores(load_record("dilation"), "model3", labels=None)) == 8 * 5
    with pytest.raises(ValueError, match="several runs of one split"):
        claims.gain(load_record("table2"), "model3", "crf", dataset=None)


@pytest.mark.parametrize(
    ("name", "method", "conditions", "message"),
    [
        ("controls", "classifier", {"variant": "word histogramm"}, "'word histogram'"),
        ("controls", "model2", {"variant": "word histogram"}, r"model2.*\['default'\]"),
        ("table1", "Model III", {}, "method must be.*'model3'"),
        ("table1", "model3", {"dataset": "msrc21"}, "'msrc9'"),
        ("dilation", "model3", {"dilation": 7}, "0, 5, 10"),
        ("scarce", "model3", {"features": "classic"}, "labels must be.*'clicks'"),
        ("table1", "model3", {"varient": "default"}, "'varient'.*variant"),
    ],
)
def test_scores_of_nothing_are_an_error_that_lists_what_exists(name, method, conditions, message):
    with pytest.raises((ValueError, KeyError), match=message):
        scores(load_record(name), method, **conditions)


def test_runs_come_in_order_of_split():
    record = load_record("table1")
    backwards = record | {"runs": record["runs"][::-1]}
    assert [run["split"] for run in select(backwards, method="crf")] == list(range(10))


def test_the_readme_quotes_the_records():
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    columns = [
        ("msrc9", {m: row[-1] for m, row in paper.TABLE1.items()}, "published", "table1"),
        ("msrc21", paper.TABLE2["msrc21"], "published-table2", "table2"),
    ]
    for method, name in METHOD_NAMES.items():
        cells = [name]
        for dataset, printed, recipe, defaults in columns:
            cells.append(str(printed.get(method, "")))
            for record, variant in (recipe, "published"), (defaults, "default"):
                found = scores(load_record(record), method, dataset=dataset, variant=variant)
                cells.append(f"{100 * found.mean():.1f}")
        assert f"| {' | '.join(cells)} |".replace("  ", " ") in readme
    context = load_record("context")
    nine, all21 = (scores(context, "context", dataset=d).mean() for d in ("msrc9", "msrc21"))
    assert f"| `context`, ours | | | {100 * nine:.1f} | | | {100 * all21:.1f} |" in readme
