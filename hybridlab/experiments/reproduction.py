"""`reproduce` and `export`: from an experiment's name to its record, tables and figures."""

from importlib.util import find_spec
from pathlib import Path

from hybridlab._files import check_output
from hybridlab.datasets import dilate_void
from hybridlab.experiments.catalogue import CATALOGUE
from hybridlab.experiments.catalogue.datasets import DATASETS, fetch
from hybridlab.experiments.designs import EXPERIMENTS, PAPER_EXPERIMENTS, RADII, plan
from hybridlab.experiments.exporting import write_reports
from hybridlab.experiments.records import (
    FORMAT_VERSION,
    Record,
    load_record,
    make_record,
    values,
    write_record,
)
from hybridlab.experiments.running.entries import Run
from hybridlab.experiments.running.runner import check_run, run_trials
from hybridlab.experiments.running.splits import encode
from hybridlab.experiments.running.trial import Trial, run_trial
from hybridlab.experiments.scoring import labelled_share

_NEEDED = {"dataset", "method", "split", "labels", "amount", "variant", "pixel_accuracy"}
_QUICK = "Quick run: a small trial on generated scenes. These are not MSRC results."


def reproduce(
    name: str,
    *,
    splits: int | None = None,
    seed: int = 0,
    n_jobs: int = -1,
    quick: bool = False,
    out: str | Path = Path("results"),
    force: bool = False,
) -> dict[str, Record]:
    """Run an experiment, print its tables, and write its record, tables and figures.

    Parameters
    ----------
    name : str
        A key of `EXPERIMENTS`, or "all" for the paper's tables and figures and the controls.
    splits : int or None
        How many splits to run, up to 1,000; None for the experiment's own number.
    seed : int
        Decides the splits and every model's random numbers.
    n_jobs : int
        Processes; -1 for one on each core. The results do not depend on it.
    quick : bool
        Run a small version on generated scenes, which needs no data.
    out : path
        The folder to write to. Finished trials wait in its ``.trials``, so a run can resume.
    force : bool
        Replace files there that hybridlab did not write, or that have been edited.

    Returns
    -------
    dict
        The record of each experiment that was run.
    """
    if name not in (*EXPERIMENTS, "all"):
        raise ValueError(f"name must be one of {', '.join(EXPERIMENTS)} or all, not {name!r}")
    check_run(1 if splits is None else splits, seed, n_jobs)
    out, names = Path(out), PAPER_EXPERIMENTS if name == "all" else (name,)
    if quick:
        _protect_full_runs(names, out)
        print(_QUICK)
    for one in names:
        check_output(out / f"{one}.json", force)
    out.mkdir(parents=True, exist_ok=True)

    plans = {one: plan(one, splits, int(seed), quick) for one in names}
    for one in names:
        if EXPERIMENTS[one].dino_is_optional and not all(map(find_spec, ("torch", "transformers"))):
            print("Leaving out the DINOv2 features, which need the dino extra.")
            plans[one] = [trial for trial in plans[one] if trial.features != "dino"]
    trials = [trial for planned in plans.values() for trial in planned]
    absent = fetch({trial.dataset for trial in trials})
    for dataset in sorted(absent):
        title = DATASETS[dataset].title
        print(f"Leaving out {title}, which is absent; `hybridlab data` says more.")
    trials = [trial for trial in trials if trial.dataset not in absent]
    results = run_trials(trials, CATALOGUE, out / ".trials", n_jobs)

    records = {}
    for one, planned in plans.items():
        runs = [run for trial in planned for run in results.get(trial, [])]
        record = records[one] = _record(one, runs, int(seed), quick)
        scores_only = [_scores_only(run) for run in record["runs"]]
        write_record(record | {"runs": scores_only}, out / f"{one}.json", force)
    write_reports(records, out, force)
    print(f"\nRecords, tables and figures are in {out}.")
    if quick:
        print(_QUICK)
    return records


def export(
    name: str, folder: str | Path | None = None, *, out: str | Path, force: bool = False
) -> None:
    """Print a record's tables, and write them and its figures.

    Each table is written as Markdown, LaTeX and CSV. Each figure is written as PDF, SVG and PNG,
    6.5 inches wide and, with ``-column`` in its name, 3.25; a CSV file holds the plotted numbers,
    and LaTeX and Markdown files its caption. Nothing is trained, except that "examples" needs
    Model III's labellings: it trains one for each data set that is present.

    Parameters
    ----------
    name : str
        A key of `EXPERIMENTS`, "all" for the paper's five and the verdicts on its claims, or
        "compare" for what `compare` wrote.
    folder : path or None
        Where the record is; None for the book's own.
    out : path
        The folder to write to. What an earlier export of this name left there is removed.
    force : bool
        Replace files there that hybridlab did not write, or that have been edited.
    """
    names = PAPER_EXPERIMENTS if name == "all" else [name]
    records = {one: load_record(one, folder) for one in names}
    for one, record in records.items():
        runs = record.get("runs")
        if not isinstance(runs, list) or not runs:
            raise ValueError(f"{one}.json holds no runs of an experiment")
        whole = all(isinstance(run, dict) and set(run) >= _NEEDED for run in runs)
        if not whole or not set(record) >= {"experiment", "settings", "classes"}:
            raise ValueError(f"{one}.json is damaged: something that every record has is missing")
    if "examples" in records and records["examples"]["format_version"] == FORMAT_VERSION:
        records["examples"] = _with_labellings(records["examples"])
    write_reports(records, Path(out).expanduser(), force)


def rerun_examples(dataset: str, seed: int = 0) -> Record:
    """Train Model III as on the tables' first split, for the labellings that a record omits."""
    trial = Trial(dataset, split=0, seed=seed, method="model1", variant="examples")
    split = encode(
        DATASETS[dataset], trial.split, seed, CATALOGUE.features[trial.features], n_jobs=-1
    )
    runs = run_trial(trial, split, CATALOGUE, n_jobs=-1)
    return _record("examples", runs, seed, quick=dataset == "scenes")


def _with_labellings(record: Record) -> Record:
    """The record of examples, with a new first split for each data set that is present."""
    runs = []
    for dataset in record["classes"]:
        try:
            print(f"Training Model III on {DATASETS[dataset].load().title}, for Figure 3.")
        except FileNotFoundError:
            runs += [run for run in record["runs"] if run["dataset"] == dataset]
        else:
            runs += rerun_examples(dataset, record["settings"]["seed"])["runs"]
    return record | {"runs": runs}


def _protect_full_runs(names: tuple[str, ...], out: Path) -> None:
    for name in names:
        if (out / f"{name}.json").exists() and not load_record(name, out)["settings"]["quick"]:
            raise ValueError(f"{out} holds a full run of {name}; put a quick one elsewhere")


def _record(name: str, runs: list[Run], seed: int, quick: bool) -> Record:
    data = {dataset: DATASETS[dataset].load() for dataset in values(runs, "dataset")}
    classes = {dataset: one.classes for dataset, one in data.items()}
    record = make_record(name, runs, classes, seed=seed, quick=quick)
    dilated = [run for run in record["runs"] if run["dilation"]]
    if name == "dilation":
        masks = data[dilated[0]["dataset"]].masks  # all of them, as the paper gives its shares
        record["labelled_shares"] = {
            str(radius): round(labelled_share([dilate_void(mask, radius) for mask in masks]), 5)
            for radius in RADII
        }
    return record


def _scores_only(run: Run) -> Run:
    """A record holds no picture made from the data, since the data has its own licence."""
    if "examples" not in run:
        return run
    kept = [{k: v for k, v in one.items() if k != "prediction"} for one in run["examples"]]
    return run | {"examples": kept}
