"""The UAI file format, in which inference competitions and other libraries exchange networks.

A file is a list of words and numbers, with line breaks anywhere: ``MARKOV`` or ``BAYES``; the
number of variables and their cardinalities; the number of factors and, for each, its number of
variables and their indices; then each table's size and entries, the last variable changing fastest.
"""

import math
import re
from collections.abc import Iterable, Iterator
from os import PathLike

import numpy as np

from hybridlab._checks import check_integer
from hybridlab.graphical.bayesian import RowError, check_rows
from hybridlab.graphical.factor import MAX_ENTRIES, Factor
from hybridlab.graphical.formats._text import Words, decimals, read_text, write_text
from hybridlab.graphical.network import MarkovNetwork

_OTHER_ORDER = "Save the network as BIF or XMLBIF, in which the order is beyond doubt"


def read_uai(path: str | PathLike[str]) -> MarkovNetwork:
    """Read a network, whose variables are 0..n-1, from a UAI file, which may be gzipped.

    The conditional tables of a ``BAYES`` file become factors. A line that begins with ``c`` is a
    comment, as is anything after ``#``. A malformed file raises ValueError with the line at fault.
    So do files from pgmpy and pyAgrum whose entries are not in the format's order.
    """
    text = read_text(path)
    words = _words(path, _lines(text))
    if (kind := words.next("MARKOV or BAYES").upper()) not in ("MARKOV", "BAYES"):
        raise words.unexpected()
    n = words.integer("the number of variables")
    sizes = [words.integer(f"the cardinality of variable {i}", 1, MAX_ENTRIES) for i in range(n)]
    scopes = []
    for f in range(words.integer("the number of factors")):
        scope: list[int] = []
        for _ in range(words.integer(f"the number of variables in factor {f}", 0, min(n, 64))):
            scope.append(words.integer(f"a further variable of factor {f}", 0, n - 1))
            if scope[-1] in scope[:-1]:
                raise words.unexpected()
        scopes.append(scope)
    if _is_in_pyagrums_order(text, kind, scopes):
        raise ValueError(
            f"{path} has pyAgrum's comments, and pyAgrum does not write a table's entries in the "
            f"format's order. {_OTHER_ORDER}; or remove the comments, if the order is right"
        )
    factors = []
    for f, scope in enumerate(scopes):
        shape = [sizes[i] for i in scope]
        size = math.prod(shape)
        words.integer(f"the size of table {f}", size, size)
        values = [words.entry(f"a finite, non-negative entry of table {f}") for _ in range(size)]
        factors.append(Factor(scope, np.reshape(values, shape)))
        if kind == "BAYES" and scope:
            try:
                check_rows(scope, factors[-1].values, factors[-1].states)
            except RowError as error:
                raise words.error(
                    f"{error}, so the entries may be in another order, as pgmpy writes them. "
                    f"{_OTHER_ORDER}; or write MARKOV for BAYES, if these are just factors"
                ) from None
    words.finish()
    try:
        return MarkovNetwork(factors, dict(enumerate(sizes)))
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def read_evidence(path: str | PathLike[str], *, case: int | None = None) -> dict[int, int]:
    """Read a UAI evidence file, as the dict that ``marginals`` takes.

    The file gives the number of observed variables, then each variable and its value:
    ``2 0 1 3 0`` is ``{0: 1, 3: 0}``, and ``0`` is no evidence. An older layout gives the number of
    cases first, and then each case in that form. A file that fits both is read in the older layout
    only if each case has a line to itself. Comments and gzip are as in :func:`read_uai`.

    Parameters
    ----------
    path : str or path
    case : int, optional
        Which case to return, counting from 0. It is required if the file has several.
    """
    lines = list(_lines(read_text(path)))
    words = _words(path, lines)
    n_cases = words.integer("the number of cases", 1) if _counts_its_cases(lines) else 1
    cases = []
    for _ in range(n_cases):
        evidence = {}
        for _ in range(words.integer("the number of observed variables")):
            variable = words.integer("an observed variable")
            if variable in evidence:
                raise words.error(f"variable {variable} is observed twice")
            evidence[variable] = words.integer(f"the value of variable {variable}")
        cases.append(evidence)
    words.finish()
    if case is None and n_cases > 1:
        raise ValueError(
            f"{path} holds {n_cases} cases; choose one with case=0 to case={n_cases - 1}"
        )
    return cases[0 if case is None else check_integer("case", case, 0, n_cases - 1)]


def write_uai(network: MarkovNetwork, path: str | PathLike[str], *, force: bool = False) -> None:
    """Write a network as a ``MARKOV`` file, with every digit of every entry.

    The format has no names. Variables named 0..n-1 keep their numbers; any others are numbered
    in the order of ``network.variables``. A path that ends in ``.gz`` is gzipped. A file that
    hybridlab did not write, or that has been edited, is replaced only with ``force``.
    """
    sizes, numbers = network.cardinalities, range(len(network.variables))
    names = numbers if set(sizes) == set(numbers) else network.variables
    number = {name: i for i, name in enumerate(names)}
    lines: list[list] = [["MARKOV"], [len(names)], [sizes[name] for name in names]]
    lines.append([len(network.factors)])
    lines += [[len(f.variables), *(number[name] for name in f.variables)] for f in network.factors]
    for factor in network.factors:
        lines += [[], [factor.values.size], decimals(factor.values)]
    write_text(path, "".join(" ".join(map(str, line)) + "\n" for line in lines), force)


def _is_in_pyagrums_order(text: str, kind: str, scopes: list[list[int]]) -> bool:
    """Whether pyAgrum wrote this, and some table has enough variables for the order to differ."""
    widest = max(map(len, scopes), default=0)
    if kind == "MARKOV":
        return widest > 1 and "# nbr Factors" in text
    return widest > 2 and len(re.findall(r"\d {3}# ", text)) == len(scopes)


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the number and the words of each line that is not blank or a comment."""
    for number, line in enumerate(text.splitlines(), 1):
        words = line.partition("#")[0].split()
        if words and not words[0].startswith(("c", "C")):
            yield number, words


def _words(path: str | PathLike[str], lines: Iterable[tuple[int, list[str]]]) -> Words:
    return Words(path, ((number, word) for number, words in lines for word in words))


def _counts_its_cases(lines: list[tuple[int, list[str]]]) -> bool:
    """Whether an evidence file has the older layout."""

    def is_one_case(words: list[str]) -> bool:
        return len(words) % 2 == 1 and words[0] == str(len(words) // 2)

    rows = [words for _, words in lines]
    if not rows or rows[0][0] == "0":
        return False
    if rows[0] == [str(len(rows) - 1)] and all(is_one_case(row) for row in rows[1:]):
        return True
    return not is_one_case([word for row in rows for word in row])
