"""Describe the interface that a release promises, for test_released.py to hold it to.

To release more names, run ``python tests/released/snapshot.py`` in the checkout. It adds to
interface.json. To change a name, give its upgrade step in CHANGELOG.md and delete its line first.
"""

import inspect
import json
import pkgutil
import re
from pathlib import Path

import hybridlab

FILE = Path(__file__).with_name("interface.json")


def find(address):
    """The object at an address such as ``hybridlab.graphical:Factor.reduce``."""
    module, _, name = address.partition(":")
    first, *rest = name.split(".")
    found = getattr(__import__(module, fromlist=[first]), first)
    for attribute in rest:
        found = getattr(found, attribute)
    return found


def parameters(thing):
    """Each parameter as ``[name, kind]`` or ``[name, kind, default]``; None if not callable."""
    if not callable(thing) or not (inspect.isroutine(thing) or inspect.isclass(thing)):
        return None
    if inspect.isclass(thing) and inspect.isfunction(thing.__init__):
        listed = list(inspect.signature(thing.__init__).parameters.values())[1:]
    else:
        listed = inspect.signature(thing).parameters.values()
    return [
        [p.name, p.kind.name] + ([] if p.default is p.empty else [_default(p.default)])
        for p in listed
    ]


def _default(value):
    return re.sub(r" at 0x\w+", "", repr(value))


def _ours(thing):
    return getattr(thing, "__module__", "").startswith("hybridlab")


def _members(thing):
    if inspect.ismodule(thing):
        defined = re.findall(
            r"^(?:def |class |(?=[A-Z_\d]+[ :]))(\w+)", inspect.getsource(thing), re.M
        )
        names = [] if hasattr(thing, "__all__") else [n for n in defined if hasattr(thing, n)]
    elif inspect.isclass(thing):
        names = [name for base in thing.__mro__ if _ours(base) for name in vars(base)]
    else:
        names = []
    return [name for name in names if not re.fullmatch(r"_.*|set_\w+_request", name)]


def _promised():
    """The names in each part's ``__all__``, which are those of the API page."""
    parts = [f"hybridlab.{m.name}" for m in pkgutil.iter_modules(hybridlab.__path__) if m.ispkg]
    for part in ["hybridlab", *parts]:
        for name in getattr(pkgutil.resolve_name(part), "__all__", []):
            yield f"{part}:{name}"


def describe():
    waiting, names = list(_promised()), {}
    while waiting:
        address = waiting.pop()
        thing = find(address)
        names[address] = parameters(thing)
        waiting += [f"{address}.{member}" for member in _members(thing)]
    return names


if __name__ == "__main__":
    released = json.loads(FILE.read_text("utf-8")) if FILE.exists() else {}
    names = describe() | released
    lines = [f"{json.dumps(name)}: {json.dumps(names[name])}" for name in sorted(names)]
    FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
