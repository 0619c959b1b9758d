"""What every kind of labelled set comes down to."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from inhand.core.errors import InputError
from inhand.core.types import Array, Hand, Size
from inhand.video.inputs import PICTURE_SUFFIXES
from inhand.video.pictures import PICTURE_ERRORS, open_picture


@dataclass(frozen=True)
class Labels:
    """One picture's masks, each bool (height, width). A hand that is left out is not labelled."""

    objects: Array
    held: dict[Hand, Array] = field(default_factory=dict)
    """Blank for a hand that holds nothing."""
    hands: dict[Hand, Array] = field(default_factory=dict)
    complete: bool = True
    """False if a thing in a hand may be missing from `objects`."""


@dataclass(frozen=True)
class Sample:
    picture: Path
    read: Callable[[Size], Labels]
    """Takes the size of the upright picture."""


def read_ids(path: Path, size: Size) -> Array:
    """(height, width): a mask file's grey levels or palette indices, or its brightest channel."""
    try:
        with open_picture(path) as image:
            values = np.asarray(image if len(image.getbands()) == 1 else image.convert("RGB"))
    except PICTURE_ERRORS as error:
        raise InputError(f"{path}: not a readable picture") from error
    if values.shape[:2] != size[::-1]:
        found = f"{values.shape[1]}×{values.shape[0]}"
        raise InputError(f"{path} is {found}, but its picture is {size[0]}×{size[1]}")
    values = np.atleast_3d(values).max(axis=2)
    # JPEG leaves a faint halo around every edge.
    return values * (values >= 128) if image.format == "JPEG" else values


class PictureFinder:
    """Finds the pictures that an annotation file names, anywhere below a folder."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._by_name: dict[str, list[Path]] = {}
        for folder, _, names in os.walk(root, followlinks=True):
            for name in names:
                if Path(name).suffix.lower() in PICTURE_SUFFIXES:
                    self._by_name.setdefault(name.casefold(), []).append(Path(folder, name))

    def find(self, name: str, named_by: Path) -> Path:
        path = Path(name.replace("\\", "/"))
        found = self._by_name.get(path.name.casefold(), [])
        for likelier in (
            lambda picture: picture.parts[-len(path.parts) :] == path.parts,
            lambda picture: named_by.parent in picture.parents,
            lambda picture: picture.parent.name in named_by.stem,
        ):
            found = list(filter(likelier, found)) or found
        if len(found) != 1:
            count = "several pictures" if found else "no picture"
            raise InputError(f"{named_by} names {name}, and {self.root} has {count} of that name")
        return found[0]
