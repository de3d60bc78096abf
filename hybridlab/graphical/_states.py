"""A variable's states: ``range(k)``, or a list of k names, or of k whole numbers such as years."""

import unicodedata
from collections.abc import Hashable, Iterable, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from hybridlab._checks import check_ordered

StateNames = Mapping[Any, Sequence]


class Distribution(np.ndarray):
    """An array of probabilities that prints its states' names, and can be indexed by them.

    A number is always a position, so the state 2019 is ``p["2019"]``. Whatever is computed from it
    is an ordinary array.
    """

    states: Sequence = ()

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            index = state_number("the distribution", index, self.states)
        return self.view(np.ndarray)[index]

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array[()] if return_scalar else np.asarray(array)

    def __repr__(self) -> str:
        if not 0 < len(self.states) <= 1000:
            return repr(self.view(np.ndarray))
        pairs = zip(self.states, self.tolist(), strict=True)
        return "[" + ", ".join(f"{name}: {p:.6g}" for name, p in pairs) + "]"

    def __str__(self) -> str:
        return repr(self) if self.states else str(self.view(np.ndarray))


def named(probabilities: np.ndarray, states: Sequence) -> np.ndarray:
    """Give an array its states' names, if they have any."""
    if isinstance(states, range):
        return probabilities
    result = probabilities.view(Distribution)
    result.states = states
    return result


def check_names(states: StateNames, sizes: Mapping[Any, int] | None = None) -> dict[Any, list]:
    """Return the lists of names, leaving out ranges. They must fit ``sizes``, if that is given."""
    if not isinstance(states, Mapping):
        raise ValueError("states must be a dict that gives each variable a list of names")
    lists: dict[Any, list] = {}
    for variable, names in states.items():
        what = f"the states of {variable!r}"
        check_ordered(what, names)
        if isinstance(names, str) or not isinstance(names, Iterable):
            raise ValueError(f"{what} must be a list of names, not {names!r}")
        if sizes is not None and variable not in sizes:
            raise ValueError(f"{what} are named, but there is no such variable")
        if sizes is not None and len(names) != sizes[variable]:
            raise ValueError(
                f"variable {variable!r} has {sizes[variable]} states, not {len(names)}"
            )
        if isinstance(names, range) and names == range(len(names)):
            continue
        kind = int if all(isinstance(name, Integral) for name in names) else str
        if len(set(names)) < len(names) or not (
            kind is int or all(isinstance(name, str) for name in names)
        ):
            raise ValueError(
                f"{what} must be different strings or whole numbers, not {_listed(list(names))}"
            )
        if list(names) != list(range(len(names))):
            lists[variable] = [kind(name) for name in names]
    return lists


def merge(sources: Iterable[StateNames]) -> dict[Hashable, Sequence]:
    """Collect the variables in order of appearance, and check that the sources agree on them."""
    merged: dict[Hashable, Sequence] = {}
    for source in sources:
        for variable, states in source.items():
            known = merged.setdefault(variable, states)
            if len(known) != len(states):
                raise ValueError(
                    f"variable {variable!r} has both {len(known)} and {len(states)} states"
                )
            if isinstance(known, range):
                merged[variable] = states
            elif not isinstance(states, range) and states != known:
                raise ValueError(
                    f"the states of {variable!r} are both {_listed(known)} and {_listed(states)}"
                )
    return merged


def state_number(variable: Hashable, value: Any, states: Sequence) -> int:
    """Return the position of a state. If the states are strings, that may stand for its name."""
    counted, is_number = isinstance(states, range), isinstance(value, Real | np.bool_)
    if not counted and np.ndim(value) == 0:
        if (is_number or isinstance(value, str)) and value in states:
            return states.index(value)
        if is_number and isinstance(states[0], str) and value in range(len(states)):
            return _position(variable, value, states)
        texts = [tidy(str(name)) for name in states]
        if texts.count(text := tidy(str(value))) == 1:
            return texts.index(text)
    elif counted and np.ndim(value) == 0 and not isinstance(value, str) and value in states:
        return int(value)
    allowed = f"0 to {len(states) - 1}" if counted else _listed(states)
    raise ValueError(f"variable {variable!r} takes the values {allowed}, not {value!r}")


def tidy(name: str) -> str:
    """A name with single spaces inside it, none around it, and its accents in one encoding."""
    return unicodedata.normalize("NFC", " ".join(name.split()))


def _position(variable: Hashable, value: Any, names: Sequence[str]) -> int:
    """Read a number as a position, unless it could as well mean another of these names."""
    number, is_boolean = int(value), isinstance(value, bool | np.bool_)
    spellings = {0: ["0", "false"], 1: ["1", "true"]}.get(number, [str(number)])
    if is_boolean:
        spellings.append("yes" if value else "no")
    meant = [k for k, name in enumerate(names) if name.lower() in spellings]
    if is_boolean and len(meant) == 1:
        return meant[0]
    if is_boolean or meant not in ([], [number]):
        raise ValueError(f"{value!r} is ambiguous for {variable!r}; use one of {_listed(names)}")
    return number


def _listed(states: Sequence) -> str:
    shown = ", ".join(repr(name) for name in states[:10])
    return f"[{shown}, ...]" if len(states) > 10 else f"[{shown}]"
