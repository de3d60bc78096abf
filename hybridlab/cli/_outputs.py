"""Where the commands may write. An input is never replaced, and nor is a mask that you painted."""

import io
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from hybridlab._files import try_writing
from hybridlab.datasets.folder import ImageFolder
from hybridlab.images.reading import open_picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SIGNATURE = "hybridlab pixels"


class Inputs:
    """The files that a command reads, known by identity so that no link or spelling hides one."""

    def __init__(self, files: Iterable[Path], folder: ImageFolder | None = None) -> None:
        self._folders = []
        if folder:
            self._folders = [folder.root / "images", folder.root / "labels"]
            pictures = (file for pair in folder.files for file in pair if file)
            files = [*files, *pictures, folder.root / "classes.txt"]
        self._files = {_identity(file) for file in files if os.path.exists(file)}

    def protect(self, out: Path) -> None:
        """Raise if `out` is an input, or would pass for one. Not even ``--force`` allows that."""
        real = Path(os.path.realpath(out))
        if real.exists() and _identity(real) in self._files:
            raise ValueError(f"{out} is one of the inputs, so it will not be overwritten")
        if any(out.parent.resolve() == folder.resolve() for folder in self._folders):
            raise ValueError(f"{out} would be among the inputs; choose a place outside that folder")


def _identity(path: Path) -> tuple[int, int]:
    """What two names of one file have in common."""
    status = path.stat()
    return status.st_dev, status.st_ino


def check_writable(folder: Path) -> None:
    """Fail now, and not after the work is done, if `folder` cannot be made or written to."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise ValueError(f"{existing} is a file, but a folder is needed there")
    try:
        try_writing(existing)
    except OSError as error:
        raise ValueError(f"cannot write in {existing}: {error.strerror}") from error


def is_signed(path: Path) -> bool:
    """Whether this is a `signed_png` whose pixels nobody has edited."""
    try:
        picture = open_picture(path)
    except ValueError:
        return False
    return picture.info.get(_SIGNATURE) == _checksum(np.asarray(picture))


def figure_file(figure: "Figure", kind: str) -> bytes:
    """A figure as the content of a "png", "pdf" or "svg" file."""
    content = io.BytesIO()
    figure.savefig(content, format=kind, dpi=120, bbox_inches="tight")
    return content.getvalue()


def signed_png(picture: Image.Image) -> bytes:
    """A picture as a PNG file that carries a checksum of its pixels."""
    notes, content = PngInfo(), io.BytesIO()
    notes.add_text(_SIGNATURE, _checksum(np.asarray(picture)))
    picture.save(content, "PNG", pnginfo=notes)
    return content.getvalue()


def _checksum(pixels: np.ndarray) -> str:
    return f"{zlib.crc32(pixels.astype(np.uint8).tobytes()):08x}"
