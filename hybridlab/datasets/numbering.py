"""Work out a folder's `Numbering` from all its masks, or refuse if they could be read in two ways.

The painter notes the classes that it painted with in ``labels/.classes.json``, as
``{"version": 1, "classes": [name, ...]}``, so that a reordered ``classes.txt`` is noticed.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from hybridlab._files import write_atomically
from hybridlab.datasets._classes import ClassList, read_classes
from hybridlab.datasets.dataset import default_colours
from hybridlab.images.masks import VOID_NUMBER, Numbering
from hybridlab.images.void import VoidLike, parse_void, void_texts

VERSION = 1
_NOTE = "labels/.classes.json"
_BY_COLOUR = "To read masks by colour, write each line of classes.txt as: R G B name"
_BLACK = (0, 0, 0)

_Palette = dict[int, tuple[int, ...]]  # the colour of each number that a mask uses


def read_listing(root: Path, void: VoidLike, trained: Numbering | None) -> ClassList:
    """A folder's classes. A line with the number of a `trained` model's void is none, unless it
    names one of the model's classes."""
    listed = read_classes(root / "classes.txt", void)
    if trained and not void_texts(void) and not set(listed.names) <= set(trained.names):
        listed = read_classes(root / "classes.txt", trained.void)
    check_numbering(root, listed.names)
    return listed


def find_numbering(
    masks: Sequence[Path], listed: ClassList, void: VoidLike, trained: Numbering | None = None
) -> Numbering:
    """The one way to read these masks. Unless `void` is given, that of a `trained` model holds."""
    inherited = trained.void if trained and not void_texts(void) else ()
    if trained and inherited and parse_void(inherited)[0].isdisjoint(listed.numbers or ()):
        found, met = _survey(masks, listed, inherited)
        if found.by_colour == trained.by_colour:
            if not listed.numbers and met and found.numbers[-1] not in met:
                _check_needs_void(masks, listed, found)
            return found
    found, met = _survey(masks, listed, void)
    is_settled = listed.numbers or (trained and trained.numbers == found.numbers)
    if met and not is_settled and not (masks[0].parent.parent / _NOTE).exists():
        _check_last_class(masks[0].parent, found, met)
    return found


def _survey(masks: Sequence[Path], listed: ClassList, void: VoidLike) -> tuple[Numbering, set[int]]:
    """The numbering, and the numbers that the masks hold besides those given as void."""
    n_classes, void_numbers = len(listed.names), parse_void(void)[0]
    free = [n for n in range(VOID_NUMBER) if n not in void_numbers]
    if len(free) < n_classes:
        raise ValueError(f"void leaves too few numbers below 255 for {n_classes} classes")
    numbering = Numbering(
        listed.numbers or tuple(free[:n_classes]),
        void_texts(void),
        listed.colours,
        names=listed.names,
    )

    seen: list[set[int]] = []  # the numbers in each mask that holds numbers
    palettes: dict[Path, tuple[_Palette, bool]] = {}
    for path, picture, found in _contents(masks, numbering):
        if listed.colours is None:
            seen += [found] if picture.mode != "1" else []
            if picture.mode == "P":
                palettes[path] = _palette(picture, found)
        elif picture.mode not in ("1", "P") and _are_not_colours(found, numbering, listed.colours):
            channels = numbering.grey_channels | {len(picture.getbands())}
            numbering = replace(numbering, grey_channels=channels)
            seen.append(found)

    if seen and listed.colours is None and VOID_NUMBER not in numbering.numbers:
        numbering = _settle_white(masks[0].parent, numbering, seen)
    _check_palettes(palettes, numbering.numbers)
    return numbering, set().union(*seen)


def _contents(
    masks: Sequence[Path], numbering: Numbering
) -> Iterator[tuple[Path, Image.Image, set[int]]]:
    """Each mask that is grey or indexed, with its numbers."""
    for path in masks:
        with suppress(OSError, ValueError):  # a bad file is reported when its turn comes
            picture = numbering.open(path)
            if (found := numbering.numbers_in(picture)) is not None:
                yield path, picture, found


def _are_not_colours(found: set[int], numbering: Numbering, colours: np.ndarray) -> bool:
    """Whether a mask's greys make sense as class numbers, and not as the classes' colours.

    Black and white prove nothing, since they could be class 0 and void, or void and a colour.
    """
    greys = {red for red, green, blue in colours.tolist() if red == green == blue}
    others = found - {0, VOID_NUMBER} - greys
    return bool(others) and others <= set(numbering.numbers)


def _settle_white(folder: Path, numbering: Numbering, seen: list[set[int]]) -> Numbering:
    """Decide whether 255 is void, as it is beside any class but the first, or a second class."""
    beside_white = set().union(*(found for found in seen if VOID_NUMBER in found))
    if not beside_white:
        return numbering
    if beside_white - {0, VOID_NUMBER}:
        return replace(numbering, void=void_texts([*numbering.void, VOID_NUMBER]))
    if numbering.numbers == (0, 1) and set().union(*seen) <= {0, VOID_NUMBER}:
        return replace(numbering, numbers=(0, VOID_NUMBER))
    raise ValueError(
        f"some masks in {folder} hold only 0 and 255, and 255 could be a class or no label. If it "
        "is no label, add --void 255 (in Python, void=255). If it is a class, begin each line of "
        "classes.txt with its number, as in `0 background` and `255 object`"
    )


def _check_needs_void(masks: Sequence[Path], listed: ClassList, inherited: Numbering) -> None:
    """Raise if the masks also make sense without a model's void, and then mean something else."""
    try:
        plain, met = _survey(masks, listed, None)
    except ValueError:
        return
    void = parse_void(inherited.void)[0]
    if plain.numbers != inherited.numbers and met & void and met <= plain.known:
        options = " ".join(f"--void {number}" for number in sorted(void))
        other = "give --void 255" if VOID_NUMBER not in void else "number the lines of classes.txt"
        raise ValueError(
            f"the model was trained with {options}, but the masks in {masks[0].parent} also make "
            f"sense without that. Give it again if it holds for them; if not, {other}"
        )


def _check_last_class(folder: Path, numbering: Numbering, met: set[int]) -> None:
    """A line for "no label" would put each class after it one off, and leave the last unused."""
    last, name = numbering.numbers[-1], numbering.names[-1]
    if VOID_NUMBER > last >= len(numbering.numbers) and last not in met and met - {VOID_NUMBER}:
        raise ValueError(
            f"the classes pass over the void numbers, so {name!r} is {last}, which no mask in "
            f"{folder} holds. If classes.txt has a line for no label, remove it. If not, begin "
            f"each line with its number, as in `{last} {name}`"
        )


def _palette(picture: Image.Image, found: set[int]) -> tuple[_Palette, bool]:
    """The colours that an indexed mask uses, and whether its palette has no others."""
    listed = picture.getpalette() or []
    colours = {n: tuple(listed[3 * n : 3 * n + 3]) for n in found - {VOID_NUMBER}}
    if len(set(colours.values())) < len(colours):
        return {}, False  # a palette that does not tell the classes apart is no evidence
    return colours, len(listed) == 3 * len(picture.getcolors() or ())


def _check_palettes(palettes: dict[Path, tuple[_Palette, bool]], numbers: Sequence[int]) -> None:
    """Raise unless indexed masks' numbers can be trusted. Optimisers and quantisers renumber."""
    ours = dict(zip(numbers, map(tuple, default_colours(len(numbers)).tolist()), strict=True))
    theirs = {path: one for path, one in palettes.items() if not one[0].items() <= ours.items()}
    vouched = {
        entry
        for colours, is_trimmed in theirs.values()
        if not is_trimmed or (colours.keys() >= set(numbers) and colours.get(0, _BLACK) == _BLACK)
        for entry in colours.items()
    }
    first: dict[object, tuple[Path, int, tuple[int, ...]]] = {}  # by number, and by colour
    for path, (colours, _) in theirs.items():
        for number, colour in colours.items():
            for key in number, colour:
                other, *entry = first.setdefault(key, (path, number, colour))
                if entry != [number, colour]:
                    raise ValueError(
                        f"{other} and {path} disagree on which number has which colour, so their "
                        f"numbers cannot be trusted. {_BY_COLOUR}"
                    )
    for path, (colours, is_trimmed) in theirs.items():
        for number, colour in colours.items():
            moved = (colour == _BLACK and number > 0) or colour in ours.values()
            if is_trimmed and (moved or (number, colour) not in vouched):
                raise ValueError(
                    f"{path} has a palette of just its own colours, which may have been "
                    f"renumbered. {_BY_COLOUR}"
                )


def note_numbering(root: Path, classes: Sequence[str], mask_file: Path) -> None:
    """Note the classes that a mask was written with, unless its colours say which is which."""
    with Image.open(mask_file) as mask:
        by_number = mask.mode != "P" or read_classes(root / "classes.txt").colours is None
    if by_number:
        note = {"version": VERSION, "classes": list(classes)}
        write_atomically(root / _NOTE, json.dumps(note).encode())


def check_numbering(root: Path, classes: Sequence[str]) -> None:
    """Raise ValueError if a noted class has another number. Renaming and appending are fine."""
    path = root / _NOTE
    if not path.exists() or not any(path.parent.glob("*.png")):
        return
    try:
        note = json.loads(path.read_bytes())
        if note["version"] != VERSION:
            raise ValueError(f"its version is {note['version']}, not {VERSION}")
        noted = [str(name) for name in note["classes"]]
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is damaged, or from a later hybridlab: {error}") from error
    for number, name in enumerate(noted):
        if name in classes and classes.index(name) != number:
            raise ValueError(
                f"{root / 'classes.txt'} has been reordered, which would relabel the masks: they "
                f"hold class numbers, and were painted with the order {', '.join(noted)}. Put "
                "that order back, with any new classes at the end. If you have renumbered the "
                f"masks yourself, delete {path}"
            )
