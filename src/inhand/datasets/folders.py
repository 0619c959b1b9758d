"""Labelled sets that keep masks as pictures: plain folders, and EgoHOS."""

from functools import partial
from pathlib import Path

import numpy as np

from inhand.core.errors import InputError
from inhand.core.types import Hand, Size
from inhand.datasets.samples import Labels, Sample, read_ids
from inhand.video.inputs import list_pictures

HAND_IDS = {Hand.LEFT: 1, Hand.RIGHT: 2}
# From 3 up, EgoHOS has what the left hand, the right and both touch, then what those things touch.
EGOHOS_HELD = {Hand.LEFT: (3, 5), Hand.RIGHT: (4, 5)}
EGOHOS_LAST = 8


def pair_masks(folder: Path, masks: str, pictures: str = "images") -> dict[Path, Path]:
    """The mask of each picture that has one. The others are unlabelled."""
    for part in (pictures, masks):
        if not (folder / part).is_dir():
            raise InputError(f"{folder}: a labelled set needs a folder named {part}")
    by_name = _by_name(folder / masks)
    pairs = {
        picture: by_name[picture.stem]
        for picture in list_pictures(folder / pictures)
        if picture.stem in by_name
    }
    if not pairs:
        raise InputError(f"{folder}: no file in {masks} has the name of a picture in {pictures}")
    return pairs


def read_mask_folders(folder: Path) -> list[Sample]:
    held = {hand: _by_name(folder / f"objects_{hand}") for hand in Hand}
    # A set that tells no sides for its objects may use any value for its hands.
    hands = _by_name(folder / "hands") if any(held.values()) else {}
    nouns_only = (folder / "boxes.json").exists()  # as in EGTEA

    def read(mask: Path, size: Size) -> Labels:
        name = mask.stem
        sides = read_ids(hands[name], size) if name in hands else None
        sided = sides is not None and sides.max() <= len(Hand)
        return Labels(
            read_ids(mask, size) > 0,
            {hand: read_ids(held[hand][name], size) > 0 for hand in Hand if name in held[hand]},
            {hand: np.equal(sides, id_) for hand, id_ in HAND_IDS.items() if sided},  # type: ignore[arg-type]
            complete=not nouns_only,
        )

    pairs = pair_masks(folder, "masks" if (folder / "masks").is_dir() else "objects")
    return [Sample(picture, partial(read, mask)) for picture, mask in pairs.items()]


def read_egohos(folder: Path) -> list[Sample]:
    def read(label: Path, size: Size) -> Labels:
        ids = read_ids(label, size)
        if ids.max() > EGOHOS_LAST:
            raise InputError(f"{label} holds {ids.max()}, but EgoHOS labels end at {EGOHOS_LAST}")
        return Labels(
            ids > max(HAND_IDS.values()),
            {hand: np.isin(ids, held) for hand, held in EGOHOS_HELD.items()},
            {hand: ids == id_ for hand, id_ in HAND_IDS.items()},
        )

    pairs = pair_masks(folder, "label", "image")
    return [Sample(picture, partial(read, label)) for picture, label in pairs.items()]


def _by_name(folder: Path) -> dict[str, Path]:
    return {mask.stem: mask for mask in list_pictures(folder)} if folder.is_dir() else {}
