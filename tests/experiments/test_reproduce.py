import json
import os
import subprocess
import sys
import time
from dataclasses import replace
from importlib import metadata

import psutil
import pytest

from hybridlab.experiments import EXPERIMENTS, export, load_record, reproduce, scores, select
from hybridlab.experiments.catalogue import DATASETS, VARIANTS
from hybridlab.experiments.catalogue.ladder import RUNGS
from hybridlab.experiments.designs import Block, Experiment
from hybridlab.experiments.reproduction import rerun_examples
from hybridlab.experiments.running import fingerprints, runner
from hybridlab.experiments.running.entries import Source, Variant
from hybridlab.models import METHODS


def quick(name, out, **options):
    return reproduce(name, **{"quick": True, "n_jobs": 1, "out": out} | options)


def test_a_quick_table_says_what_it_is(tiny, tmp_path, capsys):
    quick("table1", tmp_path, splits=2)
    printed = capsys.readouterr().out
    assert "not MSRC" in printed and "printed" not in printed and "reproduced" not in printed
    record = load_record("table1", tmp_path)
    assert {"settings", "versions", "commit"} <= set(record)
    found = {
        (run["dataset"], run["method"], run["split"], run["dilation"]) for run in record["runs"]
    }
    assert found == {("scenes", method, split, 0) for method in METHODS for split in (0, 1)}
    assert all(0 < run["pixel_accuracy"] < 1 for run in record["runs"])
    for name in ("table1.md", "table1.csv", "table1.tex", "table1-totals.png", "table1-totals.pdf"):
        assert (tmp_path / name).stat().st_size > 100


def test_an_interrupted_run_resumes_with_identical_results(tiny, tmp_path, monkeypatch):
    whole = quick("table1", tmp_path / "whole")["table1"]["runs"]
    calls, run_trial = [], runner.run_trial

    def interrupted_once(trial, *arguments):
        calls.append(trial.method)
        if len(calls) == 3:
            raise KeyboardInterrupt
        return run_trial(trial, *arguments)

    monkeypatch.setattr(runner, "run_trial", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        quick("table1", tmp_path)
    assert quick("table1", tmp_path)["table1"]["runs"] == whole
    assert calls == ["classifier", "model1", "model2", "model2"]

    cut, flipped, _ = (tmp_path / ".trials").iterdir()
    cut.write_bytes(cut.read_bytes()[:50])
    content = bytearray(flipped.read_bytes())
    content[60] ^= 1
    flipped.write_bytes(content)
    assert quick("table1", tmp_path)["table1"]["runs"] == whole
    assert len(calls) == 6


@pytest.mark.parametrize("change", ["nothing", "code", "library", "label", "pixel", "split"])
def test_a_trial_is_reused_only_if_nothing_has_changed(
    tiny, use_scenes, tmp_path, monkeypatch, change
):
    package = tmp_path / "package"
    package.mkdir()
    (package / "sites.py").write_text("VOID = -1")
    monkeypatch.setattr(fingerprints, "_PACKAGE", package)
    monkeypatch.setattr("hybridlab.experiments.reproduction.write_reports", lambda *_: None)
    quick("examples", tmp_path)

    images, masks = [x.copy() for x in tiny.images], [x.copy() for x in tiny.masks]
    if change == "code":
        (package / "sites.py").write_text("VOID = -2")
    if change == "library":
        version = metadata.version
        monkeypatch.setattr(metadata, "version", lambda x: "99" if x == "numpy" else version(x))
    if change == "label":
        masks[-1][0, 0] = (masks[-1][0, 0] + 1) % 9
    if change == "pixel":
        images[-1][0, 0, 0] ^= 1
    source = use_scenes(replace(tiny, images=images, masks=masks))
    if change == "split":
        monkeypatch.setitem(DATASETS, "scenes", source._replace(n_test=19))
    quick("examples", tmp_path)
    assert len(list((tmp_path / ".trials").iterdir())) == (1 if change == "nothing" else 2)


def test_the_checksum_of_the_code_covers_the_whole_package():
    assert (fingerprints._PACKAGE / "sites.py").exists()


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_workers_end_with_the_command(tmp_path):
    command = ["reproduce", "examples", "--quick", "--splits", "50", "--jobs", "2", "--out"]
    with subprocess.Popen([sys.executable, "-m", "hybridlab", *command, tmp_path]) as parent:
        while not list(tmp_path.glob(".trials/*.gz")):
            assert parent.poll() is None
            time.sleep(0.1)
        workers = psutil.Process(parent.pid).children()
        parent.terminate()

    def running(worker):
        try:
            return worker.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(running, workers)) and time.monotonic() < deadline:
        time.sleep(0.1)
    left = list(filter(running, workers))
    for worker in left:
        worker.kill()
    assert len(workers) >= 2 and not left


def test_a_data_set_a_variant_and_an_experiment_are_one_entry_each(tiny, tmp_path, monkeypatch):
    small = {"n_superpixels": 40, "n_words": 20}
    monkeypatch.setitem(DATASETS, "new", Source("New set", lambda: tiny, n_test=5, encoder=small))
    monkeypatch.setitem(VARIANTS, "one unit", Variant(settings={"n_hidden": 1, "n_rounds": 2}))
    blocks = [Block("new", 2, ["classifier"], {"variant": v}) for v in ("default", "one unit")]
    monkeypatch.setitem(EXPERIMENTS, "units", Experiment("hidden units", lambda: blocks))
    record = reproduce("units", n_jobs=1, out=tmp_path)["units"]
    assert all(scores(record, "classifier", variant="one unit") < scores(record, "classifier"))
    table = (tmp_path / "units.md").read_text()
    assert "New set" in table and "| one unit | 2 |" in table


def test_all_gives_every_figure_and_the_claims_but_records_no_picture(tiny, tmp_path):
    quick("all", tmp_path)
    for stem in ("figure1", "figure2", "figure3-scenes"):
        assert (tmp_path / f"{stem}.png").exists() and (tmp_path / f"{stem}.pdf").exists()
    assert "not settled" in (tmp_path / "claims-scenes.md").read_text()  # one split settles nothing
    [_, run] = json.loads((tmp_path / "examples.json").read_text())["runs"]
    best, median, worst = run["examples"]
    assert best["pixel_accuracy"] >= median["pixel_accuracy"] >= worst["pixel_accuracy"]
    assert set(best) == {"rank", "test_image", "pixel_accuracy"}

    [_, again] = rerun_examples("scenes")["runs"]
    assert again["confusion"] == run["confusion"] and "prediction" in again["examples"][0]
    assert (
        select(load_record("table1", tmp_path), method="model3")[0]["confusion"] == run["confusion"]
    )


def test_export_draws_figure_3_if_the_data_is_present(tiny, tmp_path):
    quick("examples", tmp_path)
    export("examples", tmp_path, out=tmp_path / "again")
    for name in "figure3-scenes.png", "examples.csv":
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / name).read_bytes()


@pytest.mark.parametrize(
    "name",
    [
        "rivals",
        "departures",
        "scribbles",
        "first-order",
        "topics",
        "cues",
    ],
)
def test_each_further_experiment_runs(tiny, tmp_path, name):
    runs = quick(name, tmp_path)[name]["runs"]
    assert len({run["pixel_accuracy"] for run in runs}) > 2
    assert (tmp_path / f"{name}.md").read_text().count("\n|") > 3


def test_the_context_experiment_runs_without_the_dino_extra(tiny, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("hybridlab.experiments.reproduction.find_spec", lambda name: None)
    record = quick("context", tmp_path)["context"]
    assert "Leaving out the DINOv2 features" in capsys.readouterr().out
    assert {run["features"] for run in record["runs"]} == {"classic"}
    assert {run["variant"] for run in record["runs"]} == set(RUNGS)
    assert len({run["pixel_accuracy"] for run in record["runs"]}) > 5
    assert {run["variant"] for run in record["runs"] if run["settings"]["estimate_priors"]} == {
        "default"
    }


def test_bad_options_are_refused(tmp_path):
    with pytest.raises(ValueError, match=", ".join(EXPERIMENTS)):
        quick("table3", tmp_path)
    for options in ({"splits": 0}, {"splits": 10**9}, {"splits": 1.5}, {"seed": -1}, {"n_jobs": 0}):
        with pytest.raises(ValueError, match=f"{next(iter(options))} must be"):
            quick("table1", tmp_path, **options)


def test_a_quick_run_does_not_replace_a_full_one(tmp_path):
    full = json.dumps(load_record("table1"))
    (tmp_path / "table1.json").write_text(full)
    with pytest.raises(ValueError, match="holds a full run"):
        quick("all", tmp_path)
    assert (tmp_path / "table1.json").read_text() == full
