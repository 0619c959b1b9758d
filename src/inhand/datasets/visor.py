"""EPIC-KITCHENS VISOR annotations. The action-objects are what the hands are in contact with."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from pydantic import BaseModel

from inhand.core.types import Array, Hand, Size
from inhand.datasets.samples import Labels, PictureFinder, Sample

SPARSE_SIZE, DENSE_SIZE = Size(1920, 1080), Size(854, 480)
# The published files have the misspelling.
HAND_NAMES = {"left hand": Hand.LEFT, "right hand": Hand.RIGHT, "rigth hand": Hand.RIGHT}
NO_CONTACT = ("hand-not-in-contact", "glove-not-in-contact")


class _Entity(BaseModel, allow_inf_nan=False):
    id: str | int | None = None
    name: str
    segments: list[list[tuple[float, float]]]
    in_contact_object: str | int | None = None
    on_which_hand: list[str] | None = None


class _Image(BaseModel):
    name: str


class _Frame(BaseModel):
    image: _Image
    annotations: list[_Entity]


class _File(BaseModel):
    video_annotations: list[_Frame]


def read_visor(path: Path, content: object, pictures: PictureFinder) -> list[Sample]:
    """Leaves out the frames in which a hand's contact is not settled: they are no negatives."""
    drawn_at = DENSE_SIZE if "interpolation" in path.name else SPARSE_SIZE

    def read(
        hands: dict[Hand, list[_Entity]], held: dict[Hand, list[_Entity]], size: Size
    ) -> Labels:
        objects = {hand: _fill(entities, drawn_at, size) for hand, entities in held.items()}
        return Labels(
            objects[Hand.LEFT] | objects[Hand.RIGHT],
            objects,
            {hand: _fill(entities, drawn_at, size) for hand, entities in hands.items()},
        )

    return [
        Sample(pictures.find(frame.image.name, path), partial(read, *contacts))
        for frame in _File.model_validate(content).video_annotations
        if (contacts := _contacts(frame.annotations))
    ]


def _contacts(
    entities: list[_Entity],
) -> tuple[dict[Hand, list[_Entity]], dict[Hand, list[_Entity]]] | None:
    """Each hand with its glove, and what it touches."""
    by_id = {entity.id: entity for entity in entities if entity.id is not None}
    hands: dict[Hand, list[_Entity]] = {}
    held: dict[Hand, list[_Entity]] = {}
    for hand in Hand:
        bare = [entity for entity in entities if HAND_NAMES.get(entity.name) is hand]
        gloves = [
            entity for entity in entities if hand in map(HAND_NAMES.get, entity.on_which_hand or ())
        ]
        touched = {entity.in_contact_object for entity in gloves or bare}.difference(NO_CONTACT)
        if not touched <= by_id.keys():
            return None
        hands[hand], held[hand] = bare + gloves, [by_id[id_] for id_ in by_id if id_ in touched]
    return hands, held


def _fill(entities: list[_Entity], drawn_at: Size, size: Size) -> Array:
    mask = np.zeros(size[::-1], np.uint8)
    for entity in entities:
        polygons = [
            np.rint(np.divide(corners, drawn_at).clip(-1, 2) * size).astype(np.int32)
            for corners in entity.segments
            if corners
        ]
        cv2.fillPoly(mask, polygons, 1)  # in one call, so that nested polygons make holes
    return mask > 0
