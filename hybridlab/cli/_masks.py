"""A folder of masks, as `label` reads scribbles from one or writes its labels into one."""

from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from hybridlab.datasets._classes import ClassList
from hybridlab.datasets.dataset import default_colours
from hybridlab.datasets.folder import masks_by_stem
from hybridlab.datasets.numbering import find_numbering, read_listing
from hybridlab.images.masks import Numbering, mask_picture
from hybridlab.images.reading import list_pictures, stem_key
from hybridlab.labelling import Labeller
from hybridlab.sites import VOID


class Masks:
    """The masks in a training folder's ``labels/``, or in any other folder.

    The first are as its ``classes.txt`` says, and its classes are matched to the model's by name.
    The others have the model's colours and numbers.
    """

    def __init__(self, folder: Path, photos: list[Path], model: Labeller, void: list[str]) -> None:
        self.folder, self._photos, self._model, self._void = folder, photos, model, void
        root = folder.absolute().parent
        self._is_for_training = folder.name == "labels" and (root / "classes.txt").exists()
        self._listed = ClassList(model.classes_, model.colours_, None)
        if self._is_for_training:
            self._listed = read_listing(root, void, model.numbering_)
            if (root / "images").is_dir():
                self._photos = photos + list_pictures(root / "images")
        elif not void:
            self._listed = self._listed._replace(numbers=model.numbering_.numbers)

    @cached_property
    def files(self) -> dict[str, Path]:
        """Each mask, by the `stem_key` of its photograph."""
        return self._paired[0]

    def name_for(self, photo: Path) -> Path:
        """Where a photograph's mask is to be written."""
        if not self._is_for_training:
            return self.folder / f"{photo.stem}.png"
        usual = self.folder / f"{photo.stem}{self._paired[1]}.png"
        if (path := self.files.get(stem_key(photo), usual)).suffix.lower() != ".png":
            raise ValueError(f"{photo} has a mask already, {path}; remove it, or change --out")
        return path

    def read(self, photo: Path, shape: tuple[int, ...]) -> np.ndarray | None:
        """The scribbles on a photograph of this height and width, if it has any."""
        file = self.files.get(stem_key(photo))
        if file is None:
            return None
        mask = self._numbering.read(file)
        if mask.shape != shape:
            raise ValueError(
                f"{file} is {mask.shape[1]} x {mask.shape[0]} pixels, "
                f"but {photo} is {shape[1]} x {shape[0]}"
            )
        return self._matched(self._listed.names, self._model.classes_, "the model")[mask]

    def picture(self, mask: np.ndarray) -> Image.Image:
        """The model's labels, as this folder's masks are to hold them."""
        if not self._is_for_training:
            return mask_picture(mask, self._model.colours_, self._model.numbering_.numbers)
        names, colours, _ = self._listed
        theirs = self._matched(self._model.classes_, names, "the classes.txt beside it")[mask]
        colours = default_colours(len(names)) if colours is None else colours
        return mask_picture(theirs, colours, self._numbering.numbers)

    @cached_property
    def _paired(self) -> tuple[dict[str, Path], str]:
        problems: list[str] = []
        found = masks_by_stem(self.folder, set(map(stem_key, self._photos)), problems)
        if problems:
            raise ValueError(problems[0])
        return found

    @cached_property
    def _numbering(self) -> Numbering:
        files = list(self.files.values())
        return find_numbering(files, self._listed, self._void, self._model.numbering_)

    def _matched(self, names: tuple[str, ...], known: tuple[str, ...], by: str) -> np.ndarray:
        """Where each of the names is among those that are known. VOID picks the last entry."""
        if unknown := [name for name in names if name not in known]:
            raise ValueError(
                f"the masks in {self.folder} cannot hold {unknown[0]!r}, which {by} does not list"
            )
        return np.array([*map(known.index, names), VOID], dtype=np.int16)
