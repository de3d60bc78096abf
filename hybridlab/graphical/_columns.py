"""From a column of data, as people have them, to a variable's states and each row's state."""

import math
from collections.abc import Hashable, Sequence
from numbers import Real
from typing import Any

import numpy as np

from hybridlab.graphical._states import state_number, tidy

MISSING = -1  # the position of a missing value. As an index it reaches a spare last row.
_GAPS = ("", "nan", "NaN", "<NA>", "NaT")  # what a gap becomes when it is turned into text


def read_column(
    variable: Hashable, values: Any, states: Sequence | None = None
) -> tuple[Sequence, np.ndarray]:
    """Return the states, and the position of each value among them.

    Unless they are given, the states are a pandas categorical's categories, in order, or else the
    values that occur, sorted. A column of only 0 and 1, or of booleans, has both states. None, NaN,
    a blank and a masked value are `MISSING`.

    >>> read_column("year", [2020, 2019, None, 2020])
    ([2019, 2020], array([ 1,  0, -1,  1]))
    """
    categories = getattr(getattr(values, "dtype", None), "categories", None)
    if states is None and categories is not None:
        states = _declared([value for value in categories.tolist() if not is_gap(value)])
    distinct, rows = _distinct(variable, values)
    present = {k: value for k, value in enumerate(distinct) if not is_gap(value, states or ())}
    if states is None:
        states = _found(variable, list(present.values()))
    positions = np.full(len(distinct), MISSING)
    for k, value in present.items():
        positions[k] = state_number(variable, value, states)
    return states, positions[rows]


def is_gap(value: Any, states: Sequence = ()) -> bool:
    """Whether a value stands for a missing one, and is not the name of one of the states."""
    text = str(value).strip()
    return value is None or (text in _GAPS and text not in states)


def unmasked(table: Any) -> Any:
    """A masked array with NaN where it is masked. Anything else is left as it is."""
    if not np.ma.isMaskedArray(table):
        return table
    return np.ma.filled(table.astype(float if table.dtype.kind in "biuf" else object), np.nan)


def _distinct(variable: Hashable, values: Any) -> tuple[list, np.ndarray]:
    """The different values, and which of them each row has."""
    column = np.asarray(unmasked(values), dtype=None if hasattr(values, "dtype") else object)
    if column.ndim != 1:
        raise ValueError(f"the column for {variable!r} must be a list of states")
    if column.dtype.kind in "biufU":
        distinct, rows = np.unique(column, return_inverse=True)
        return distinct.tolist(), rows
    seen: dict[Any, int] = {}
    rows = np.array([seen.setdefault(value, len(seen)) for value in column], dtype=np.intp)
    return list(seen), rows


def _found(variable: Hashable, values: list) -> Sequence:
    """The states of a column that has these values."""
    if not values:
        raise ValueError(f"the column for {variable!r} has no values, so nothing can be learned")
    if all(isinstance(value, str) for value in values):
        names = sorted({tidy(value) for value in values})
        spellings: dict[str, str] = {}
        for name in names:
            if len(name) > 1 and (other := spellings.setdefault(name.casefold(), name)) != name:
                raise ValueError(
                    f"the column for {variable!r} holds both {other!r} and {name!r}. Spell them "
                    "alike or, if they differ, list the states or use a pandas Categorical"
                )
        return names
    for value in values:
        if not _is_whole(value):
            raise ValueError(
                f"the column for {variable!r} holds {value!r}, but must hold only names or only "
                "whole numbers. Put measurements into bins first, as pandas.cut does"
            )
    numbers = sorted({int(value) for value in values})
    return range(2) if set(numbers) <= {0, 1} else _declared(numbers)


def _declared(values: list) -> Sequence:
    """States in a given order: a range if they count from 0, else whole numbers, else names."""
    if not all(map(_is_whole, values)):
        return list(dict.fromkeys(tidy(str(value)) for value in values))
    numbers = [int(value) for value in values]
    return range(len(numbers)) if numbers == list(range(len(numbers))) else numbers


def _is_whole(value: Any) -> bool:
    return isinstance(value, Real | np.bool_) and math.isfinite(value) and float(value) % 1 == 0
