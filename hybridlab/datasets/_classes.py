"""Read ``classes.txt``: a line ``R G B name`` for each class, or numbered or bare names."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hybridlab.images.masks import MAX_CLASSES
from hybridlab.images.void import VoidLike, parse_void

_MAX_BYTES = 100_000
_NUMBER = r"""["']?([-+]?[0-9]+(?:\.[0-9]*)?(?:[eE][-+]?[0-9]+)?)["']?"""
_COLOURED = re.compile(rf"{_NUMBER}[\s,;]+{_NUMBER}[\s,;]+{_NUMBER}(?:[\s,;]+(.*))?")
_INDEX = r'(?P<quote>"?)(?P<number>[0-9]+)(?:\.0)?(?P=quote)'
_NUMBER_FIRST = re.compile(rf"{_INDEX}(?:[.)]?[\s,;:=|]+(?:- )?|[-_.)](?=\D))(?P<name>\S.*)")
_NUMBER_LAST = re.compile(rf"(?P<name>\S.*?)[\s,;:=|(]+{_INDEX}\)?")
_NO_LABEL = re.compile(r"_*(void|ignored?|unlabell?ed|no[ _]?(label|data))_*", re.IGNORECASE)
_OTHER_COLOUR = re.compile(r"(?<!\w)([0-9.]+[\s,;|]+){2}[0-9.]+(?!\w)|#[0-9a-fA-F]{6}\b")
_WORD = r'"?(pixel|value|index|id|number|code|class(es)?|labels?|category|names?|list)"?'
_HEADING = re.compile(rf"{_WORD}([\s,;_]*{_WORD})*|.*:|\[.*\]", re.IGNORECASE)
_QUOTE = "If the name is meant as it stands, put it in double quotes."
_FORM = "Write a line `R G B name` for each class, such as `0 128 0 grass`, or names alone."


class ClassList(NamedTuple):
    """The classes' names, and their colours (n_classes, 3) or their numbers if those are given."""

    names: tuple[str, ...]
    colours: np.ndarray | None
    numbers: tuple[int, ...] | None


def read_classes(path: Path, void: VoidLike = None) -> ClassList:
    """Read the file. A line that is numbered with one of the `void` values is not a class."""
    if not path.is_file():
        raise FileNotFoundError(f"{path} does not exist. {_FORM}")
    if path.stat().st_size > _MAX_BYTES:
        raise ValueError(f"{path} is over the limit of {_MAX_BYTES:,} bytes. {_FORM}")
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        raise ValueError(f"{path} is not UTF-8 text; save it again with that encoding") from error

    lines, numbers = _take_numbers(path, _class_lines(text), parse_void(void)[0])
    names: dict[str, int] = {}  # the line that gave each
    colours: dict[tuple[int, ...], int] = {}
    for number, line in lines.items():
        where = f"{path}, line {number}"
        name, colour = _parse(line, where)
        if name == "__ignore__":  # labelme lists it, but gives it no number
            continue
        if names and (colour is not None) != bool(colours):
            bare = number if colours else next(iter(names.values()))
            raise ValueError(f"{path}, line {bare} has no colour, but other lines do. {_FORM}")
        if name in names:
            raise ValueError(f"{where} repeats the name {name!r} of line {names[name]}")
        if colour in colours:
            raise ValueError(f"{where} repeats the colour of line {colours[colour]}")
        names[name] = number
        if colour is not None:
            colours[colour] = number
    if not names:
        raise ValueError(f"{path} lists no classes. {_FORM}")
    if len(names) > MAX_CLASSES:
        raise ValueError(f"{path} lists {len(names)} classes; the limit is {MAX_CLASSES}")
    rgb = np.array(list(colours), dtype=np.uint8) if colours else None
    if not any('"' in line for line in lines.values()):
        first = next(iter(names))
        if colours and all(_NUMBER_FIRST.fullmatch(name) for name in names):
            raise ValueError(
                f"{path}: each line has four numbers, as {first!r} shows. {_FORM} {_QUOTE}"
            )
        if not colours and not numbers and _HEADING.fullmatch(first):
            raise ValueError(f"{path}: if {first!r} is a heading, remove it. {_QUOTE}")
    return ClassList(tuple(names), rgb, numbers)


def _take_numbers(
    path: Path, lines: dict[int, str], void: set[int]
) -> tuple[dict[int, str], tuple[int, ...] | None]:
    """If every line is a name and a number, return the names in the numbers' order, and those."""
    rows = list(lines.items())
    if len(rows) > 1 and _HEADING.fullmatch(rows[0][1]):
        rows = rows[1:]
    if any(_OTHER_COLOUR.search(line) or _COLOURED.fullmatch(line) for _, line in rows):
        return lines, None
    for pattern in _NUMBER_FIRST, _NUMBER_LAST:
        matches = {n: match for n, line in rows if (match := pattern.fullmatch(line))}
        names = {match["name"] for match in matches.values()}
        if max(2, len(rows) / 2) <= len(names) == len(matches) < len(rows):
            bare = next(n for n, _ in rows if n not in matches)
            raise ValueError(f"{path}, line {bare} has no number, but most lines do. {_QUOTE}")
        if rows and len(names) == len(rows):  # "grade 1" and "grade 2" are just names
            by_number = {int(match["number"]): n for n, match in matches.items()}
            numbers = tuple(
                k
                for k, n in sorted(by_number.items())
                if k not in void and not _NO_LABEL.fullmatch(matches[n]["name"])
            )
            if len(by_number) < len(rows) or max(numbers, default=0) > 255:
                raise ValueError(f"{path}: the numbers must differ, and be up to 255. {_QUOTE}")
            return {by_number[k]: matches[by_number[k]]["name"] for k in numbers}, numbers
    return lines, None


def quote(name: str) -> str:
    """A class's name as `read_classes` needs it written."""
    if _NUMBER_FIRST.fullmatch(name) or name.startswith('"'):
        return '"' + name.replace('"', '""') + '"'
    return name


def _class_lines(text: str) -> dict[int, str]:
    """The lines by their numbers, less blank ones and comments."""
    lines = [" ".join(line.split()).strip(",; ") for line in text.split("\n")]
    # Among names alone, "#1" may be a class, so there a comment needs its space.
    comment = "#" if any(_COLOURED.fullmatch(line) for line in lines) else "# "
    numbered = enumerate(lines, start=1)
    return {
        n: line for n, line in numbered if line not in ("", "#") and not line.startswith(comment)
    }


def _parse(line: str, where: str) -> tuple[str, tuple[int, ...] | None]:
    if any(unicodedata.category(character) == "Cc" for character in line):
        raise ValueError(f"{where} has control characters; save the file as plain UTF-8 text")
    name, colour = line, None
    if match := _COLOURED.fullmatch(line):
        *numbers, name = match.groups("")
        if not all(float(x) in range(256) for x in numbers):
            raise ValueError(f"{where}: {' '.join(numbers)} is not three integers from 0 to 255")
        colour = tuple(int(float(x)) for x in numbers)
    if quoted := re.fullmatch(r'"(.*)"', name):  # as a spreadsheet saves it
        name = quoted[1].replace('""', '"').strip()
    elif colour and re.match(r"255[\s,;]+\S", name):
        raise ValueError(f"{where} has four numbers; leave out the opacity. {_FORM} {_QUOTE}")
    elif not colour and _OTHER_COLOUR.search(name):
        raise ValueError(f"{where} seems to give a colour in another form. {_FORM} {_QUOTE}")
    elif not colour and re.match(r"#\D", name):
        raise ValueError(f"{where}: if {name!r} is a comment, put a space after the #. {_QUOTE}")
    if not name:
        raise ValueError(f"{where} has no name. {_FORM}")
    return unicodedata.normalize("NFC", name), colour
