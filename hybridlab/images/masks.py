"""Masks in files: from colours or class numbers to an array of labels, and back.

Nothing is rounded to the nearest class. A pixel is a listed class, or void, or an error.
"""

import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from hybridlab.images.reading import open_picture
from hybridlab.images.void import parse_void
from hybridlab.sites import VOID

MAX_CLASSES = 255  # a mask file has one byte for a pixel, and one value is void
VOID_NUMBER = 255  # unless a class has it


@dataclass(frozen=True, eq=False)
class Numbering:
    """How the masks of one folder say which class a pixel has. A model remembers it.

    Attributes
    ----------
    numbers : tuple of int
        Each class's number in the files.
    void : tuple of str
        The numbers and "R G B" colours that mean no label. So do transparent pixels, and 255 or
        black where no class has it.
    colours : ndarray of shape (n_classes, 3), or None
        If there are any, masks are read by colour.
    grey_channels : frozenset of int
        But a grey picture of so many channels holds numbers all the same.
    names : tuple of str
        The classes.
    """

    numbers: tuple[int, ...]
    void: tuple[str, ...] = ()
    colours: np.ndarray | None = None
    grey_channels: frozenset[int] = frozenset()
    names: tuple[str, ...] = ()

    @property
    def by_colour(self) -> bool:
        """Whether every mask is read by its colours."""
        return self.colours is not None and not self.grey_channels

    @property
    def known(self) -> set[int]:
        """Every number that a mask may hold."""
        return {*self.numbers, *parse_void(self.void)[0], VOID_NUMBER}

    def read(self, path: Path) -> np.ndarray:
        """Read a mask as (height, width) int16 labels, with `VOID` where it has none."""
        picture = self.open(path)
        if self.colours is None:
            return self._from_numbers(path, picture)
        channels = len(picture.getbands())
        if channels in self.grey_channels and picture.mode not in ("1", "P"):
            found = self.numbers_in(picture)
            if found is not None and (channels == 1 or found <= self.known):
                return self._from_numbers(path, picture)
        return self._from_colours(path, picture, self.colours)

    def open(self, path: Path) -> Image.Image:
        """Decode a mask, and undo the palette that an optimiser gives to a greyscale one."""
        picture = open_picture(path)
        if picture.info.get("booleans"):
            picture = Image.fromarray(~np.asarray(picture))
        several = picture.info.get("deep") and len(picture.getbands()) > 1
        if several and np.isin(_packed(picture), [0, 0xFFFFFF]).all():
            raise ValueError(
                f"{path} has several channels of 16 bits, whose top 8 hold only black or white. "
                "Any class numbers in it would be lost: save it with 8 bits, or with one channel"
            )
        palette = picture.getpalette() or []
        if picture.mode == "P" and palette[0::3] == palette[1::3] == palette[2::3]:
            used = np.unique(np.asarray(picture)[self.labelled(picture)])
            greys = set(np.array(palette + [0] * 768)[3 * used.astype(int)].tolist())
            is_telling = greys - {0, VOID_NUMBER} or len(palette) <= 6
            if len(greys) == len(used) and greys <= self.known and is_telling:
                return picture.convert("RGBA")
        return picture

    def numbers_in(self, picture: Image.Image) -> set[int] | None:
        """The numbers in a picture, other than those given as void; None if it is in colour."""
        labelled = self.labelled(picture)
        values = _values(picture, labelled)
        return None if values is None else set(np.unique(values[labelled]).tolist())

    def labelled(self, picture: Image.Image) -> np.ndarray:
        """Where the picture is neither transparent nor a number or colour given as void."""
        void_numbers, void_colours = parse_void(self.void)
        numbers, colours = list(void_numbers), list(void_colours)
        if picture.mode.startswith(("I", "F")):  # converting these to colours would clip them
            numbers += [257 * r for r, g, b in colours if r == g == b]
            if "transparency" in picture.info:
                numbers.append(picture.info["transparency"])
            return ~np.isin(np.asarray(picture), numbers)
        labelled = np.ones((picture.height, picture.width), dtype=bool)
        if picture.has_transparency_data:  # paint counts however thin it is
            labelled &= np.asarray(picture.convert("RGBA").getchannel("A")) > 0
        if len(picture.getbands()) > 1:
            colours += [(n, n, n) for n in numbers if n in range(256)]
        elif numbers:
            labelled &= ~np.isin(np.asarray(picture), numbers)
        if colours:
            labelled &= ~np.isin(_packed(picture), [_pack(colour) for colour in colours])
        return labelled

    def _from_colours(self, path: Path, picture: Image.Image, colours: np.ndarray) -> np.ndarray:
        labelled = self.labelled(picture)
        if picture.mode.startswith(("I", "F")):
            values = np.asarray(picture)
            if not np.isin(values[labelled], 257 * np.arange(256)).all():
                self._refuse_strangers(path, picture, values[labelled])
                raise ValueError(f"{path} holds neither class numbers nor 8-bit shades of grey")
            picture = Image.fromarray((np.where(labelled, values, 0) // 257).astype(np.uint8))
        pixels = _packed(picture)
        labels = {0: VOID} | {_pack(colour): k for k, colour in enumerate(colours.tolist())}

        found, counts = np.unique(pixels[labelled], return_counts=True)
        unlisted = ~np.isin(found, list(labels))
        if unlisted.any():
            commonest = found[unlisted][np.argsort(-counts[unlisted], kind="stable")[:3]]
            names = [f"{c & 255} {c >> 8 & 255} {c >> 16}" for c in commonest]
            suspect = f'"{names[0]}"'
            if (found % 0x010101 == 0).all() and (found & 255).max() == len(colours):
                suspect = "0"  # greys, which are class numbers that run from 1
            raise ValueError(
                f"{path} has colours that classes.txt does not list: "
                f"{_listing(names, counts[unlisted])}. {_advice(picture, unlisted, suspect)}"
            )
        return _translate(pixels, labelled, {colour: labels[colour] for colour in found.tolist()})

    def _from_numbers(self, path: Path, picture: Image.Image) -> np.ndarray:
        labelled = self.labelled(picture)
        values = _values(picture, labelled)
        if values is None:
            raise ValueError(
                f"{path} is in colour, but classes.txt gives no colours. "
                "Write each of its lines as: R G B name"
            )
        if picture.mode == "1" and self.numbers == (0, VOID_NUMBER):
            values = values * VOID_NUMBER
        found = self._refuse_strangers(path, picture, values[labelled])
        labels = {number: k for k, number in enumerate(self.numbers) if number in found}
        return _translate(values, labelled, labels)

    def _refuse_strangers(self, path: Path, picture: Image.Image, values: np.ndarray) -> set[int]:
        """Return the distinct values, or raise if any is neither a class's number nor void."""
        found, counts = np.unique(values, return_counts=True)
        unlisted = ~np.isin(found, list(self.known))
        if not unlisted.any():
            return {int(value) for value in found}
        commonest = found[unlisted][np.argsort(-counts[unlisted], kind="stable")[:3]]
        names = [str(value) for value in commonest]
        first, last = self.numbers[0], self.numbers[-1]
        suspect = "0" if first == 0 and commonest.tolist() == [last + 1] else names[0]
        raise ValueError(
            f"{path} has values that are not class numbers ({first} to {last}, or 255 for void): "
            f"{_listing(names, counts[unlisted])}. {_advice(picture, unlisted, suspect)}"
        )


def mask_picture(
    mask: np.ndarray, colours: np.ndarray | None, numbers: Sequence[int] = range(MAX_CLASSES)
) -> Image.Image:
    """An indexed picture whose values are the classes' `numbers`, and whose palette is `colours`.

    Void is transparent, so it reads the same by number as by colour. With no colours it is grey.
    """
    void = max(set(range(256)) - set(numbers))
    picture = Image.fromarray(np.array([*numbers, void], dtype=np.uint8)[mask])
    if colours is not None:
        palette = np.zeros((256, 3), dtype=np.uint8)
        palette[list(numbers[: len(colours)])] = colours
        picture.putpalette(palette.tobytes())
    if (mask == VOID).any():
        picture.info["transparency"] = void
    return picture


def mask_png(
    mask: np.ndarray, colours: np.ndarray | None, numbers: Sequence[int] = range(MAX_CLASSES)
) -> bytes:
    """The `mask_picture` as a PNG file."""
    file = io.BytesIO()
    mask_picture(mask, colours, numbers).save(file, "PNG")
    return file.getvalue()


def _values(picture: Image.Image, labelled: np.ndarray) -> np.ndarray | None:
    """The numbers in a picture of one channel, or its greys; None if it has other colours."""
    if len(picture.getbands()) == 1:
        values = np.asarray(picture)
        return (values != 0).astype(np.uint8) if picture.mode == "1" else values
    pixels = _packed(picture)
    return None if (pixels % 0x010101)[labelled].any() else (pixels & 255).astype(np.uint8)


def _pack(colour: Sequence[int]) -> int:
    """A colour as one number, with red in the lowest byte."""
    return int.from_bytes(bytes(colour), "little")


def _packed(picture: Image.Image) -> np.ndarray:
    """Every pixel's colour, as `_pack` gives it."""
    return np.asarray(picture.convert("RGBA")).view("<u4")[..., 0] & 0xFFFFFF


def _translate(values: np.ndarray, labelled: np.ndarray, labels: dict[int, int]) -> np.ndarray:
    mask = np.full(values.shape, VOID, dtype=np.int16)
    for value, label in labels.items():
        mask[values == value] = label
    mask[~labelled] = VOID
    return mask


def _listing(names: list[str], counts: np.ndarray) -> str:
    """Name the commonest values with their counts, and say how many others there are."""
    parts = []
    for name, count in zip(names, np.sort(counts)[::-1], strict=False):
        parts.append(f"{name} (1 pixel)" if count == 1 else f"{name} ({count:,} pixels)")
    n_others = len(counts) - len(names)
    return ", ".join(parts) + (f" and {n_others:,} more" if n_others else "")


def _advice(picture: Image.Image, unlisted: np.ndarray, suspect: str) -> str:
    if picture.format in ("JPEG", "MPO"):
        return "JPEG alters pixels, so export the mask again from its original, as PNG."
    if unlisted.sum() > 3:
        return "Soft brushes, resizing and JPEG all blend pixels: use a hard pencil, and PNG."
    meaning = "no label and the classes run from 1" if suspect == "0" else "no label"
    return (
        f"If {suspect} means {meaning}, add --void {suspect} (in Python, void={suspect}). "
        "Otherwise list the missing classes in classes.txt, each after its colour or its number."
    )
