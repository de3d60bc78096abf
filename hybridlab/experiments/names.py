"""What tables and figures call a record's data sets, methods and conditions."""

from collections import Counter
from typing import Any

from hybridlab.experiments import paper
from hybridlab.experiments.catalogue import DATASETS, FEATURES, METHODS
from hybridlab.experiments.records import CONDITIONS, Record, values
from hybridlab.models import METHODS as PAPER_METHODS

_FEATURES = {"classic": "all cues on SLIC", "dino": "DINOv2 on SLIC"}
_SUPERPIXELS = {"slic": "SLIC", "ncut": "normalised cuts", "ncut-long": "normalised cuts"}


def dataset(record: Record, name: str) -> str:
    """The title of one of the record's data sets."""
    if "own_data" in record:
        return record["own_data"]["title"]
    return DATASETS[name].title if name in DATASETS else name


def title(record: Record) -> str:
    """The record's data sets, in words."""
    return " and ".join(dataset(record, name) for name in values(record["runs"], "dataset"))


def method(name: str) -> str:
    """A built-in method's title, or else the name that the user chose."""
    return METHODS[name].title if name in METHODS else name


def methods(record: Record) -> list[str]:
    """Every method in the record: the built-in ones in their usual order, then the user's."""
    found = values(record["runs"], "method")
    return [name for name in METHODS if name in found] + [n for n in found if n not in METHODS]


def conditions(record: Record) -> list[tuple[str, dict[str, Any]]]:
    """Each set of conditions in the record, with words for how it differs from the others."""
    found: list[dict[str, Any]] = []
    for run in record["runs"]:
        one = {key: run[key] for key in CONDITIONS if key in run}
        if one not in found:
            found.append(one)
    varying = {key for key in CONDITIONS if len(values(found, key)) > 1}
    return [(_describe(record, one, varying), one) for one in found]


def printed(record: Record, dataset: str) -> dict[str, float]:
    """The paper's pixel accuracy for each of its methods on this data set, if it gave any."""
    return {} if "own_data" in record else paper.TOTALS.get(dataset, {})


def source(record: Record, dataset: str, method: str) -> str:
    """What a measured score is called beside a printed one."""
    if method in PAPER_METHODS and _is_variant(record):
        return "variant"
    return "reproduced" if method in PAPER_METHODS and printed(record, dataset) else "measured"


def protocol(record: Record) -> str:
    """The sentences that end an exported caption: the methods, superpixels, images and splits."""
    runs, package = record["runs"], f"hybridlab {record.get('versions', {}).get('hybridlab', '')}"
    sentences = [f"Run with {package.strip()}."]
    if theirs := [method(name) for name in methods(record) if name in PAPER_METHODS]:
        how = "as in He and Zemel (2008)"
        if _is_variant(record):
            how = (
                "a variant of He and Zemel (2008) in which, unless a row says otherwise, the "
                "predictor trains on topics that saw no labels and u is penalised"
            )
        elif record["format_version"] == 1:
            how += ", with u at the exact maximum unless a row says otherwise"
        sentences.append(f"{', '.join(theirs)}: {how}.")

    kinds = {FEATURES.get(one, {}).get("superpixels", "slic") for one in values(runs, "features")}
    cut_by = sorted({_SUPERPIXELS[kind] for kind in kinds})
    if len(cut_by) > 1:
        sentences.append("Superpixels differ: normalised cuts, or SLIC where a row says so.")
    elif cut_by == ["SLIC"] and any(printed(record, one) for one in record["classes"]):
        sentences.append("Superpixels by SLIC, where the paper has normalised cuts.")
    else:
        sentences.append(f"Superpixels by {cut_by[0]}.")
    return " ".join(sentences + [_splits(record, name) for name in record["classes"]])


def _is_variant(record: Record) -> bool:
    """Whether the paper's names stand for the variant that they did in record format 1."""
    return record["format_version"] == 1 and not record["experiment"].startswith("published")


def _splits(record: Record, name: str) -> str:
    """How a data set was divided, and how many times."""
    runs = [run for run in record["runs"] if run["dataset"] == name]
    counts = Counter((run["method"], *(run.get(key) for key in CONDITIONS)) for run in runs)
    fewest, most = min(counts.values()), max(counts.values())
    n = str(most) if fewest == most else f"{fewest} to {most}"
    known = None if "own_data" in record else DATASETS.get(name)
    plural = "s" if most > 1 else ""
    words = f"{n} split{plural}"
    if known and known.standard_split:
        words = f"{n} seed{plural} on the standard split"
    if sizes := known.sizes if known else record.get("own_data", {}).get("sizes"):
        words += " of {} images into {} training, {} validation and {} test".format(
            sum(sizes), *sizes
        )
    return f"{dataset(record, name)}: {words}."


def _describe(record: Record, one: dict[str, Any], varying: set[str]) -> str:
    words = []
    if "dataset" in varying:
        words.append(dataset(record, one["dataset"]))
    if "features" in varying and one["features"] != "ncut":
        words.append(_FEATURES.get(one["features"], one["features"]))
    if one["labels"] != "full":
        words.append(f"{one['labels']} {one['amount']:g}")
    if "variant" in varying and one["variant"] != "default":
        words.append(one["variant"])
    if "gain" in varying:
        words.append(f"gain {one['gain']:g}")
    return ", ".join(words) or "default"
