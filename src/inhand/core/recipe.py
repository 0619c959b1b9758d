"""Training recipes: a strict schema, and TOML files that overlay its defaults."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from inhand.core.errors import InputError

RECIPES = Path(str(files("inhand") / "recipes"))
Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class FramesRecipe(Section):
    side: PositiveInt = 448
    every_s: PositiveFloat = 2.5
    fewest_per_video: PositiveInt = 4
    most_per_recording: PositiveInt = 700


class Schedule(Section):
    steps: PositiveInt
    batch: PositiveInt = 16
    learning_rate: PositiveFloat = 3e-3
    weight_decay: Annotated[float, Field(ge=0)] = 0.05


class BackboneRecipe(Section):
    kind: Literal["dinov2"] = "dinov2"
    weights: str = "facebook/dinov2-small"
    side: Annotated[int, Field(gt=0, multiple_of=14)] = 392


class RegionsRecipe(Section):
    kind: Literal["sam", "superpixels"] = "sam"
    weights: str = "facebook/sam2.1-hiera-tiny"
    side: Annotated[int, Field(gt=0, multiple_of=32)] = 448
    prompts: PositiveInt = 24
