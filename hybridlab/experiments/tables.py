"""The tables of each experiment, computed from its record. Printed figures are marked as such."""

from typing import Any

import numpy as np

from hybridlab.experiments import names, paper, records
from hybridlab.experiments.catalogue import DATASETS
from hybridlab.experiments.catalogue.controls import CONTEXTS
from hybridlab.experiments.designs import BUDGETS
from hybridlab.experiments.names import title
from hybridlab.experiments.records import Record, class_accuracy, scores, select
from hybridlab.experiments.table import Table, percent
from hybridlab.labelling import Scores

TITLES = {name: source.title for name, source in DATASETS.items()}
_UNITS = "Pixel accuracy in per cent, mean ± standard deviation over the runs."


def values(record: Record, key: str) -> list[Any]:
    """The different values of a key in the record's runs, in order of first appearance."""
    return records.values(record["runs"], key)


def _methods(record: Record) -> list[str]:
    return [names.method(method) for method in names.methods(record)]


def _row(record: Record, **conditions: Any) -> list[str]:
    """The number of runs under these conditions, and each method's accuracy where it was run."""
    found = [select(record, method=method, **conditions) for method in names.methods(record)]
    accuracies = [np.array([run["pixel_accuracy"] for run in runs], float) for runs in found]
    return [str(max(map(len, found))), *map(percent, accuracies)]


def _by_class(record: Record, method: str, **conditions: Any) -> np.ndarray:
    return np.array([class_accuracy(run) for run in select(record, method=method, **conditions)])


def table1(record: Record) -> Table:
    """Accuracy by class and in total, each measured row above the printed one."""
    [(dataset, classes)] = record["classes"].items()
    printed = paper.TABLE1 if dataset == "msrc9" and names.printed(record, dataset) else {}
    measured, rows = names.methods(record), []
    for method in dict.fromkeys([*measured, *printed]):
        name = names.method(method)
        if method in measured:
            cells = [percent(column, spread=False) for column in _by_class(record, method).T]
            rows.append(
                [
                    name,
                    names.source(record, dataset, method),
                    *cells,
                    percent(scores(record, method)),
                ]
            )
            name = ""
        if method in printed:
            rows.append([name, "printed", *(f"{x:.1f}" for x in printed[method])])
    n = len(values(record, "split"))
    caption = f"Accuracy by class on {title(record)}, {n} {'split' if n == 1 else 'splits'}."
    return Table(f"{caption} {_UNITS}", ["Method", "Source", *classes, "Total"], rows)


def table2(record: Record) -> Table:
    """Accuracy on the other data sets. Corel-B is the paper's alone unless it was run."""
    methods, rows = names.methods(record), []
    quoted = [] if record["settings"]["quick"] else [*paper.TABLE2, "corel100"]
    for dataset in dict.fromkeys([*quoted, *record["classes"]]):
        name = names.dataset(record, dataset)
        if dataset in record["classes"]:
            by_class = [_by_class(record, method, dataset=dataset) for method in methods]
            source = names.source(record, dataset, methods[0])
            rows.append([name, source, *_row(record, dataset=dataset), "", ""])
            averages = [percent(np.nanmean(runs, axis=1)) for runs in by_class]
            rows.append([name, "class average", str(len(by_class[0])), *averages, "", ""])
        if dataset in paper.TABLE2:
            printed = [str(paper.TABLE2[dataset].get(method, "")) for method in methods]
            authors, best = paper.EARLIER[dataset]
            rows.append([name, "printed", "", *printed, str(best), authors])
        if dataset == "corel100":
            printed = [str(paper.COREL100.get(method, "")) for method in methods]
            earlier = str(paper.COREL100["multiscale CRF"]), "multiscale CRF"
            rows.append([name, "He et al. (2004)", "", *printed, *earlier])
    header = ["Data", "Source", "Runs", *_methods(record), "Earlier work", "By"]
    return Table(f"Accuracy on the other data sets. {_UNITS}", header, rows)


def totals(record: Record) -> Table:
    """Three measures of each method with all the labels, and then the paper's figures, if any."""
    [(dataset, classes)] = record["classes"].items()
    rows = []
    for method in names.methods(record):
        found = [Scores(classes, np.array(r["confusion"])) for r in select(record, method=method)]
        measures = np.array([[s.pixel_accuracy, s.mean_class_accuracy, s.mean_iou] for s in found])
        source = names.source(record, dataset, method)
        rows.append([names.method(method), source, str(len(found)), *map(percent, measures.T)])
    for method, printed in names.printed(record, dataset).items():
        rows.append([names.method(method), "printed", "", str(printed), "", ""])
    caption = f"Results on {title(record)}, in per cent: mean ± standard deviation over the runs."
    header = ["Method", "Source", "Runs", "Pixel accuracy", "Class average", "Mean IoU"]
    return Table(caption, header, rows)


def by_class(record: Record, dataset: str) -> Table:
    """Each method's accuracy on each class of one data set."""
    found = [_by_class(record, method, dataset=dataset) for method in names.methods(record)]
    rows = [
        [name, *(percent(runs[:, number]) for runs in found)]
        for number, name in enumerate(record["classes"][dataset])
    ]
    caption = f"Results by class on {names.dataset(record, dataset)}. {_UNITS}"
    return Table(caption, ["Class", *_methods(record)], rows)


def dilation(record: Record, dataset: str | None = None) -> Table:
    """Accuracy at each radius, with the share of the data set's pixels that keep a label."""
    dataset = dataset or values(record, "dataset")[-1]
    rows = [
        [
            radius,
            f"{100 * share:.1f}",
            str(paper.LABELLED[int(radius)]) if dataset == "msrc9" else "",
            *_row(record, dataset=dataset, dilation=int(radius)),
        ]
        for radius, share in record["labelled_shares"].items()
    ]
    header = ["Radius", "Labelled, measured", "Labelled, printed", "Runs", *_methods(record)]
    return Table(
        f"Dilating the void of the training labels on {TITLES[dataset]}. {_UNITS}", header, rows
    )


def examples(record: Record) -> Table:
    """Model III's accuracy on the test images that Figure 3 shows."""
    rows = [
        [TITLES[run["dataset"]], example["rank"], f"{100 * example['pixel_accuracy']:.1f}"]
        for run in select(record, method="model3", variant="examples", split=0)
        for example in run["examples"]
    ]
    caption = "Model III on the first split's test images that hold at least two classes."
    return Table(caption, ["Data", "Image", "Pixel accuracy"], rows)


def context(record: Record) -> Table:
    """The classifier given image-wide context, beside the hybrid models."""
    rows = [["nothing", *_row(record)]]
    rows += [[variant, *_row(record, variant=variant)] for variant in CONTEXTS]
    caption = f"Giving the baselines context on {title(record)}. {_UNITS}"
    return Table(caption, ["Added to the features", "Runs", *_methods(record)], rows)


def priors(record: Record) -> Table:
    """At the largest radius, the effect of treating all classes as equally common."""
    rows = [
        [name, *_row(record, dilation=35, variant=variant)]
        for name, variant in (("as among the labels", "default"), ("equal", "equal priors"))
    ]
    caption = f"Class priors at radius 35, on {title(record)}. {_UNITS}"
    return Table(caption, ["Class priors", "Runs", *_methods(record)], rows)


def removal(record: Record) -> Table:
    """Three ways to lose the same share of the labels."""
    rows = [
        [
            str(radius),
            labels,
            _share(record, labels, radius),
            *_row(record, labels=labels, amount=radius),
        ]
        for radius in (20, 35)
        for labels in ("dilated", "random images", "random sites")
    ]
    caption = f"Which labels are lost, on {title(record)}. {_UNITS}"
    return Table(caption, ["Radius", "Labels", "Labelled", "Runs", *_methods(record)], rows)


def _share(record: Record, labels: str, amount: float) -> str:
    shares = scores(record, "classifier", "labelled_share", labels=labels, amount=amount)
    return percent(shares, spread=False)


def conditions(record: Record) -> Table:
    """One row for each set of conditions in any record."""
    rows = [[words, *_row(record, **one)] for words, one in names.conditions(record)]
    header = ["Condition", "Runs", *_methods(record)]
    return Table(f"Results on {title(record)}. {_UNITS}", header, rows)


def first_order(record: Record) -> Table:
    """The error of equation 6 as the predictor's weights on the topics are scaled."""
    keys = ("error", "disagreement", "pixel_accuracy", "average_accuracy")
    rows = [
        [
            names.method(method),
            str(gain),
            *(percent(scores(record, method, k, variant=None, gain=gain), False) for k in keys),
        ]
        for method in values(record, "method")
        for gain in values(record, "gain")
    ]
    header = ["Error", "Labels changed", "Accuracy, first order", "Accuracy, sampled"]
    caption = (
        f"The first-order approximation on {title(record)}, in per cent. Gain 1 is the model as "
        "trained; the error is a site's mean total variation distance."
    )
    return Table(caption, ["Method", "Gain", *header], rows)


def modern(record: Record) -> Table:
    """Accuracy with pretrained features, on each data set and at each radius."""
    rows = [
        [TITLES[dataset], str(radius), *_row(record, dataset=dataset, dilation=radius)]
        for dataset, radius in dict.fromkeys((r["dataset"], r["dilation"]) for r in record["runs"])
    ]
    header = ["Data", "Radius", "Runs", *_methods(record)]
    return Table(f"With pretrained DINOv2 features. {_UNITS}", header, rows)


def scarce(record: Record) -> Table:
    """Accuracy from very few labels, with each kind of feature."""
    features_names = {"ncut": "the paper's", "classic": "the paper's, SLIC", "dino": "DINOv2, SLIC"}
    rows = [
        [
            features_names[features],
            budget,
            *_row(record, features=features, labels=labels, amount=amount),
        ]
        for features in values(record, "features")
        for budget, (labels, amount) in BUDGETS.items()
    ]
    caption = f"Very few labels, on {title(record)}. {_UNITS}"
    return Table(caption, ["Features", "Labels", "Runs", *_methods(record)], rows)


def topics(record: Record) -> Table:
    """Held-out perplexity and accuracy by the number of topics."""
    rows = [
        [
            variant.split()[0],
            f"{scores(record, 'model1', 'perplexity', variant=variant).mean():.1f}",
            percent(scores(record, "model1", "validation_accuracy", variant=variant)),
            *(percent(scores(record, method, variant=variant)) for method in ("model1", "model3")),
        ]
        for variant in values(record, "variant")
    ]
    header = [
        "K",
        "Perplexity, validation",
        "Model I, validation",
        "Model I, test",
        "Model III, test",
    ]
    return Table(f"The number of topics on {title(record)}. {_UNITS}", header, rows)
