"""The ``void`` argument: the numbers and colours in a mask file that mean no label."""

import re
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

Colour = tuple[int, ...]
VoidLike = int | str | Iterable[Any] | None


def parse_void(void: VoidLike) -> tuple[set[int], set[Colour]]:
    """Sort one value, or several, into numbers and colours.

    Three numbers in a tuple or an array are one colour. In a list or a set they are three numbers.

    >>> parse_void([0, "224 224 192"])
    ({0}, {(224, 224, 192)})
    """
    if void is None:
        return set(), set()
    is_colour = isinstance(void, tuple | np.ndarray) and _is_three_numbers(list(void))
    if is_colour or isinstance(void, str) or not isinstance(void, Iterable):
        void = [void]
    values = [_parse_one(value) for value in void]
    return {v[0] for v in values if len(v) == 1}, {v for v in values if len(v) == 3}


def void_texts(void: VoidLike) -> tuple[str, ...]:
    """The same values as strings, which is how a model stores them."""
    numbers, colours = parse_void(void)
    return *map(str, sorted(numbers)), *(" ".join(map(str, rgb)) for rgb in sorted(colours))


def _is_three_numbers(values: list[Any]) -> bool:
    return len(values) == 3 and all(isinstance(value, Integral) for value in values)


def _parse_one(value: Any) -> tuple[int, ...]:
    parts = value.replace(",", " ").split() if isinstance(value, str) else np.ravel(value)
    if all(re.fullmatch(r"-?[0-9]{1,20}", str(part)) for part in parts):
        numbers = tuple(int(part) for part in parts)
        if len(numbers) == 1 or (len(numbers) == 3 and min(numbers) >= 0 and max(numbers) <= 255):
            return numbers
    raise ValueError(
        f'void must be a whole number, or a colour "R G B" with each from 0 to 255, not {value!r}'
    )
