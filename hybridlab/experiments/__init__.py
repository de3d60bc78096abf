"""The paper's experiments, ours and yours: running them, and reporting what they recorded.

``running/`` is the protocol, and ``catalogue/`` has an entry for each data set, method and variant
that it can be given. `reproduce` and `compare` run trials and write a record. Tables, figures and
claims are made from a record alone, and `export` writes them out.
"""

from hybridlab.experiments.classroom import load_classroom
from hybridlab.experiments.comparison import compare, split_indices
from hybridlab.experiments.designs import EXPERIMENTS
from hybridlab.experiments.records import class_accuracy, load_record, scores, select
from hybridlab.experiments.reproduction import export, reproduce

__all__ = [
    "EXPERIMENTS",
    "class_accuracy",
    "compare",
    "export",
    "load_classroom",
    "load_record",
    "reproduce",
    "scores",
    "select",
    "split_indices",
]
