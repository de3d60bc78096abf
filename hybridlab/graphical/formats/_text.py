"""What the formats share: a file's text, and its words one at a time."""

import gzip
import math
import zlib
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

import numpy as np

from hybridlab._files import write_outputs

MAX_UNPACKED = 2**27  # bytes in a gzipped file, once unpacked


def read_text(path: str | PathLike[str]) -> str:
    """Return the text of a UTF-8 file, which may be gzipped, with every line ending in LF."""
    content = Path(path).read_bytes()
    if content.startswith(b"\x1f\x8b"):
        try:
            with gzip.open(path) as file:
                content = file.read(MAX_UNPACKED + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise ValueError(f"{path} is a damaged gzip file: {error}") from None
        if len(content) > MAX_UNPACKED:
            raise ValueError(
                f"{path} unpacks to over the limit of {MAX_UNPACKED:,} bytes; gunzip it"
            )
    if b"\0" in content:
        raise ValueError(f"{path} is not UTF-8 text or gzip: unpack it, or save it as UTF-8")
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def write_text(path: str | PathLike[str], text: str, force: bool) -> None:
    """Write UTF-8, gzipped if the path ends in ``.gz``."""
    path, content = Path(path), text.encode()
    write_outputs({path: gzip.compress(content) if path.suffix == ".gz" else content}, force)


def decimals(values: np.ndarray) -> list[str]:
    """Every digit of each entry. Some readers do not know exponents, so 1e-05 is 0.00001."""
    return [np.format_float_positional(x, trim="0") for x in values.flat]


class Words:
    """A file's words, one at a time, with what is needed to explain a wrong one."""

    def __init__(self, path: str | PathLike[str], words: Iterable[tuple[int, str]]) -> None:
        """``words`` holds each word after the number of its line."""
        self.path, self.line, self.word, self.expected = path, 0, "", ""
        self._rest = iter(words)
        self._next_line, self.ahead = next(self._rest, (0, ""))

    def next(self, expected: str) -> str:
        """Take a word. ``expected`` describes it, in case it is missing or proves wrong."""
        if not self.ahead:
            where = f"after line {self.line}" if self.line else "but it is empty"
            raise ValueError(f"{self.path} ends too soon: expected {expected}, {where}")
        self.line, self.word, self.expected = self._next_line, self.ahead, expected
        self._next_line, self.ahead = next(self._rest, (0, ""))
        return self.word

    def integer(self, expected: str, least: int = 0, most: int = 2**31) -> int:
        span = f"{least}" if least == most else f"a whole number from {least} to {most}"
        word = self.next(f"{expected} ({span})")
        if not (word.isdecimal() and len(word) < 20 and least <= int(word) <= most):
            raise self.unexpected()
        return int(word)

    def entry(self, expected: str) -> float:
        """Take a finite number that is not negative."""
        word = self.next(expected)
        try:
            value = float(word)
        except ValueError:
            raise self.unexpected() from None
        if not 0 <= value < math.inf:
            raise self.unexpected()
        return value

    def finish(self) -> None:
        if self.ahead:
            self.next("the end of the file")
            raise self.unexpected()

    def unexpected(self) -> ValueError:
        return self.error(f"expected {self.expected}, found {self.word[:30]!r}")

    def error(self, problem: str, line: int | None = None) -> ValueError:
        return ValueError(f"{self.path}, line {line or self.line}: {problem}")
