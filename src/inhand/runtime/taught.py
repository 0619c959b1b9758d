"""A names file: the taught examples, their vectors and, after tuning, a namer of its own."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image
from pydantic import BaseModel

from inhand.core.card import ModelCard
from inhand.core.errors import ARCHIVE_ERRORS, InputError
from inhand.core.files import replacing
from inhand.core.stored import parse_versioned
from inhand.core.types import Array
from inhand.runtime.models import NAMER, NETWORK_FILE, Model, checksum, load_model

NAMES_FORMAT = 1
FILE_IN_FOLDER = "names.inhand"
MOST_EXAMPLES = 5_000
MOST_UNPACKED_BYTES = 1_000_000_000


@dataclass(frozen=True)
class Example:
    name: str
    source: str
    """A checksum that the examples from one picture, clip or bout share."""
    views: bytes
    """The namer's views side by side, as a WebP picture."""
    vector: Array | None = None
    """None until the namer in use has seen the views."""


class Limits(NamedTuple):
    """What an object must reach to get a name."""

    score: float
    nearness: float


@dataclass(frozen=True)
class Taught:
    namer: Model
    examples: list[Example]
    limits: Limits | None = None
    """Set before tuning, since a namer that has learned the examples overrates itself on them."""


class _Index(BaseModel):
    format_version: int = NAMES_FORMAT
    namer: ModelCard
    examples: list[tuple[str, str]]
    limits: Limits | None = None


def names_file(path: str | Path) -> Path:
    return Path(path, FILE_IN_FOLDER) if Path(path).is_dir() else Path(path)


def load_taught(path: Path) -> Taught:
    if not path.is_file():
        raise InputError(f"{path}: no such names file; make one with inhand teach")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise ValueError
            index = parse_versioned(path, archive.read("names.json"), _Index, NAMES_FORMAT)
            if not 0 < len(index.examples) <= MOST_EXAMPLES:
                raise ValueError
            if NETWORK_FILE in archive.namelist():
                namer = Model(path, index.namer, archive.read(NETWORK_FILE))
            else:
                namer = load_model(NAMER)
            vectors = np.load(io.BytesIO(archive.read("vectors.npy"))).astype(np.float32)
            # The vectors of an earlier release's namer mean nothing to this one.
            fits = checksum(namer.network) == index.namer.sha256
            examples = [
                Example(*fields, archive.read(f"views/{place}.webp"), vector if fits else None)
                for place, (fields, vector) in enumerate(zip(index.examples, vectors, strict=True))
            ]
    except ARCHIVE_ERRORS as error:
        raise InputError(f"{path}: damaged, or not a names file from inhand teach") from error
    return Taught(namer, examples, index.limits)


def save_taught(path: Path, taught: Taught) -> None:
    examples = [(example.name, example.source) for example in taught.examples]
    index = _Index(namer=taught.namer.card, examples=examples, limits=taught.limits)
    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        archive.writestr("names.json", index.model_dump_json(indent=1))
        with archive.open("vectors.npy", "w") as file:
            np.save(file, np.array([example.vector for example in taught.examples], np.float16))
        for place, example in enumerate(taught.examples):
            archive.writestr(f"views/{place}.webp", example.views)
        if taught.namer.folder != NAMER:
            archive.writestr(NETWORK_FILE, taught.namer.network)


def pack_views(views: Array) -> bytes:
    """uint8 (N, side, side, 4). The mask goes in the alpha channel, and hides nothing."""
    packed = io.BytesIO()
    options = {"quality": 92, "alpha_quality": 70, "exact": True, "method": 0}
    Image.fromarray(np.hstack(list(views))).save(packed, "WEBP", **options)
    return packed.getvalue()


def unpack_views(packed: bytes, side: int) -> Array:
    with Image.open(io.BytesIO(packed), formats=["WEBP"]) as image:
        count = image.width // image.height
        # Pillow's own resizing would multiply the colours by the mask.
        strip = cv2.resize(np.asarray(image.convert("RGBA")), (count * side, side))
    return np.array(np.hsplit(strip, count))
