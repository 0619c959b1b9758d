"""The facts that travel with a model's weights."""

from typing import Any

from pydantic import BaseModel, PositiveInt

MODEL_FORMAT = 1


class Source(BaseModel, frozen=True, extra="forbid"):
    """Something that a model learned from, and the terms that came with it."""

    name: str
    credit: str = ""
    terms: str = "Not stated"


class Download(BaseModel, frozen=True):
    """Pretrained weights that a network needs and does not hold."""

    name: str
    sha256: str


class ModelCard(BaseModel):
    format_version: int = MODEL_FORMAT
    name: str
    label_free: bool
    input_area: PositiveInt
    """Pixels in the network's input, whatever the picture's shape."""
    sha256: str
    backbone: Download | None = None
    training_frames: int
    sources: list[Source]
    recipe: dict[str, Any]
