"""COCO annotations. Every category but a hand's is an action-object."""

import re
import unicodedata
from collections import defaultdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from pycocotools import mask as coco
from pydantic import BaseModel, NonNegativeInt

from inhand.core.errors import InputError
from inhand.core.rle import Mask
from inhand.core.types import Array, Hand, Size
from inhand.datasets.samples import Labels, PictureFinder, Sample

SIDE_WORDS = {*Hand, "both"}


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int
    height: int


class _Category(BaseModel):
    id: int | str
    name: str


class _Runs(BaseModel):
    size: tuple[int, int]
    counts: str | list[NonNegativeInt]


class _Annotation(BaseModel, allow_inf_nan=False):
    image_id: int | str
    category_id: int | str
    segmentation: _Runs | list[list[float]] | None = None
    attributes: dict[str, Any] = {}


class _File(BaseModel):
    images: list[_Image]
    categories: list[_Category]
    annotations: list[_Annotation]


def read_coco(path: Path, content: object, pictures: PictureFinder) -> list[Sample]:
    file = _File.model_validate(content)
    words = {category.id: _words(category.name) for category in file.categories}
    is_hand = {id_: name - SIDE_WORDS in ({"hand"}, {"hands"}) for id_, name in words.items()}
    marks: dict[int | str, list[tuple[_Annotation, bool, set[Hand]]]] = defaultdict(list)
    for mark in file.annotations:
        if mark.category_id not in words:
            raise InputError(f"{path}: category {mark.category_id} is used but not listed")
        hand = is_hand[mark.category_id]
        if not mark.segmentation and not hand:
            raise InputError(f"{path}: image {mark.image_id} has a box only; masks are needed")
        said = words[mark.category_id] | _words(str(mark.attributes.get("hand", "")))
        sides = {side for side in Hand if said & {side, "both"}}
        marks[mark.image_id] += [(mark, hand, sides)] if mark.segmentation else []
    kinds = {(hand, bool(sides)) for found in marks.values() for _, hand, sides in found}

    def read(image: _Image, size: Size) -> Labels:
        if (image.width, image.height) != size:
            raise InputError(
                f"{path} gives {image.file_name} as {image.width}×{image.height}, "
                f"but the picture is {size.width}×{size.height}"
            )
        objects, *blanks = np.zeros((5, *size[::-1]), bool)
        held, hands = (
            dict(zip(Hand, blanks[:2], strict=True)),
            dict(zip(Hand, blanks[2:], strict=True)),
        )
        for mark, hand, sides in marks[image.id]:
            pixels = _pixels(path, mark, size)
            objects |= pixels & (not hand)
            for side in sides:
                (hands if hand else held)[side] |= pixels
        # Sides count only in a file that gives them throughout.
        return Labels(
            objects,
            held if (False, True) in kinds and (False, False) not in kinds else {},
            hands if (True, True) in kinds and (True, False) not in kinds else {},
        )

    return [
        Sample(pictures.find(image.file_name, path), partial(read, image)) for image in file.images
    ]


def _words(name: str) -> set[str]:
    words = re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", unicodedata.normalize("NFKC", name))
    return {word.casefold() for word in words}


def _pixels(path: Path, mark: _Annotation, size: Size) -> Array:
    shape = mark.segmentation
    if isinstance(shape, _Runs):
        whole = isinstance(shape.counts, str) or sum(shape.counts) == size.width * size.height
        if shape.size != size[::-1] or not whole:
            raise InputError(f"{path}: a mask of image {mark.image_id} has another size")
        if isinstance(shape.counts, str):
            return Mask(*shape.size, shape.counts).pixels()
        runs = coco.frPyObjects(shape.model_dump(), *shape.size)
    elif polygons := [corners for corners in shape or () if len(corners) >= 6]:
        # pycocotools walks along every edge, however far outside the picture it goes.
        near = [np.clip(corners, -max(size), 2 * max(size)).tolist() for corners in polygons]
        runs = coco.merge(coco.frPyObjects(near, *size[::-1]))
    else:
        return np.zeros(size[::-1], bool)
    return Mask(*size[::-1], runs["counts"].decode("ascii")).pixels()
