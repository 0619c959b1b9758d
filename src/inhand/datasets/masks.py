"""A labelled set: `images/`, and beside it a folder of masks with the same names."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from inhand.core.errors import InputError
from inhand.core.types import Array, Size
from inhand.video.inputs import list_pictures

DEFAULT_LISTING = "portable.txt"


@dataclass(frozen=True)
class Sample:
    picture: Path
    mask: Path

    def read_mask(self, size: Size) -> Array:
        """bool (height, width): any pixel that is not black, or not index 0 of a palette."""
        try:
            with Image.open(self.mask) as image:
                values = np.asarray(image if len(image.getbands()) == 1 else image.convert("RGB"))
        except (OSError, Image.DecompressionBombError) as error:
            raise InputError(f"{self.mask}: not a readable picture") from error
        if values.shape[:2] != size[::-1]:
            found = f"{values.shape[1]}×{values.shape[0]}"
            raise InputError(f"{self.mask} is {found}, but its picture is {size[0]}×{size[1]}")
        return np.atleast_3d(values).max(axis=2) > 0


def read_samples(folder: Path, masks: str) -> dict[str, Sample]:
    """The pictures that have a mask in `folder/masks`, by name. The others are unlabelled."""
    for part in ("images", masks):
        if not (folder / part).is_dir():
            raise InputError(f"{folder}: a labelled set needs a folder named {part}")
    labels = {mask.stem: mask for mask in list_pictures(folder / masks)}
    samples = {
        picture.stem: Sample(picture, labels[picture.stem])
        for picture in list_pictures(folder / "images")
        if picture.stem in labels
    }
    if not samples:
        raise InputError(f"{folder}: no file in {masks} has the name of a picture in images")
    return samples


def listed_samples(folder: Path, listing: str | Path | None) -> dict[str, Sample]:
    """The samples that a listing names: by default portable.txt, or all if there is none."""
    samples = read_samples(folder, "objects")
    if listing is None and not (folder / DEFAULT_LISTING).exists():
        return samples
    path = folder / (listing or DEFAULT_LISTING)
    path = path if path.exists() else Path(listing or path)
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path}: not a readable UTF-8 list of names") from error
    chosen = {}
    for line in filter(None, map(str.strip, lines)):
        name = line if line in samples else Path(line).stem
        if name not in samples:
            raise InputError(f"{path} names {line}, which has no picture or no mask")
        chosen[name] = samples[name]
    if not chosen:
        raise InputError(f"{path} names no picture")
    return chosen


def read_sequences(folder: Path) -> dict[str, str]:
    """The sequence of each picture, from VISOR's labels.json or EGTEA's boxes.json."""
    visor, egtea = folder / "labels.json", folder / "boxes.json"
    try:
        if visor.exists():
            return {
                name: row["subsequence"] for name, row in json.loads(visor.read_bytes()).items()
            }
        if egtea.exists():
            return {Path(row["image"]).stem: row["video"] for row in json.loads(egtea.read_bytes())}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        path = visor if visor.exists() else egtea
        raise InputError(f"{path}: does not give each picture's sequence") from error
    return {}
