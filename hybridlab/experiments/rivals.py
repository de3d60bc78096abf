"""The tables that set the hybrids beside their rivals, and take a hybrid apart."""

from typing import Any

from hybridlab.experiments import names
from hybridlab.experiments.claims import Difference, Finding, gain, paired
from hybridlab.experiments.records import Record, only, scores, select, with_recorded
from hybridlab.experiments.table import Table, percent

# From the Classifier to Model III. Each rung adds one thing to the one before.
LADDER = {
    "Classifier": {"method": "classifier"},
    "+ Model I's schedule, with one topic": {"method": "model1", "variant": "one topic"},
    "+ 50 topics, learned without labels": {"method": "model1", "variant": "no label term"},
    "+ the label term: Model I": {"method": "model1"},
    "+ the CRF: Model III": {"method": "model3"},
}
_SHOWN = ("model1", "model3", "histogram", "histogram-crf", "verbeek-triggs")


def with_hybrids(record: Record) -> Record:
    """Add the book's runs of the paper's methods, where it has the same splits and labels."""
    return with_recorded(record, ["classifier", "crf", "model1", "model3"])


def _conditions(record: Record) -> list[tuple[str, dict[str, Any]]]:
    """Where the rivals were run, in words and as a dict."""
    runs = select(record, method="verbeek-triggs", labels=None)
    return names.conditions(record | {"runs": runs})


def totals(record: Record) -> Table:
    """Each rival's accuracy beside that of Models I and III."""
    both, rows = with_hybrids(record), []
    for words, one in _conditions(record):
        found = [scores(both, m, **one) if select(both, method=m, **one) else None for m in _SHOWN]
        n_runs = len(scores(both, "histogram", **one))
        rows.append([words, str(n_runs), *("" if x is None else percent(x) for x in found)])
    caption = "Pixel accuracy in per cent, mean ± standard deviation over the runs."
    return Table(caption, ["Data and labels", "Runs", *map(names.method, _SHOWN)], rows)


def against(record: Record, rival: str, hybrid: str) -> list[Finding]:
    """The claim that a hybrid beats a rival, under each set of conditions that both were run in."""
    both = with_hybrids(record)
    claim = f"{names.method(hybrid)} beats {names.method(rival)}"
    return [
        (claim, words, gain(both, hybrid, rival, **one))
        for words, one in _conditions(record)
        if select(both, method=hybrid, **one) and select(both, method=rival, **one)
    ]


def rung_gains(record: Record, dilation: int = 0) -> dict[str, Difference]:
    """What each rung after the first adds."""
    both, rungs = with_hybrids(record), _rungs(record, dilation)
    steps = zip(rungs, list(rungs)[1:], strict=False)
    return {above: paired(both, rungs[above], rungs[below]) for below, above in steps}


def ladder(record: Record, dilation: int = 0) -> Table:
    """Each rung's accuracy, and its gain over the one before."""
    both, gains, rows = with_hybrids(record), rung_gains(record, dilation), []
    for words, one in _rungs(record, dilation).items():
        cells = gains[words].cells() if words in gains else [""] * 4
        found = scores(both, **one)
        rows.append([words, str(len(found)), percent(found), *cells])
    caption = (
        f"From the Classifier to Model III on {names.dataset(record, one['dataset'])} at radius "
        f"{dilation}. Each row adds to the one above; gains are in points of pixel accuracy."
    )
    header = ["Model", "Runs", "Accuracy", "Gain", "95% interval", "Corrected", "Verdict"]
    return Table(caption, header, rows)


def _rungs(record: Record, dilation: int) -> dict[str, dict[str, Any]]:
    both, [dataset, *_] = with_hybrids(record), record["classes"]
    rungs = {
        words: one | {"dataset": dataset, "dilation": dilation} for words, one in LADDER.items()
    }
    return {words: one for words, one in rungs.items() if select(both, **one)}


def unlabelled_images(record: Record) -> Table:
    """Labelled against wholly unlabelled training images, with the gain over having none."""
    runs, rows = select(record, method="model1", labels="images", variant=None), []
    for labelled, variant in dict.fromkeys((run["amount"], run["variant"]) for run in runs):
        n_unlabelled, cells = int(variant.split()[0]) - labelled, []
        for method in ("model1", "model3"):
            one = {"method": method, "labels": "images", "amount": labelled, "variant": variant}
            found = paired(record, one, one | {"variant": f"{labelled} images"})
            cells += [
                percent(scores(record, **one)),
                *(found.cells()[:2] if n_unlabelled else ["", ""]),
            ]
        rows.append([str(labelled), str(n_unlabelled), str(found.n), *cells])
    caption = (
        f"Training images with and without labels, on {names.dataset(record, runs[0]['dataset'])}: "
        "pixel accuracy in per cent, and the points that the unlabelled images gain. Each run "
        "draws its own images."
    )
    header = ["Labelled", "Unlabelled", "Runs", "Model I", "Gain", "95% interval"]
    return Table(caption, [*header, "Model III", "Gain", "95% interval"], rows)


def shoots(record: Record) -> Table:
    """What each method loses when MSRC-9 is split by shoot. These splits cannot be paired."""
    by_shoot, at_random = only(record, datasets=["msrc9-shoots"]), with_hybrids(record)
    rows = []
    for method in names.methods(by_shoot):
        found = scores(at_random, method, dataset="msrc9"), scores(by_shoot, method)
        first, second = (Difference.of(one, "msrc9") for one in found)
        rows.append([names.method(method), *map(percent, found), *first.minus(second).cells()[:2]])
    caption = (
        f"Pixel accuracy on MSRC-9 in per cent, over {first.n} random splits and {second.n} that "
        "keep most shoots on one side, and the points lost."
    )
    return Table(caption, ["Method", "At random", "By shoot", "Loss", "95% interval"], rows)
