"""Training recipes: a strict schema, and TOML files that overlay its defaults."""

import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
)

from inhand.core.card import Source
from inhand.core.errors import InputError

RECIPES = Path(str(files("inhand") / "recipes"))
# Section 3.1 of the paper gives the prior's place. It gives no width, so that is ours.
PRIOR_CENTRE_XY = (0.6, 0.75)
PRIOR_SIGMA = 0.2

Share = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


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
    optimiser: Literal["adamw", "sgd"] = "adamw"


class BackboneRecipe(Section):
    kind: Literal["dinov2", "vgg16"] = "dinov2"
    weights: str = "facebook/dinov2-small"
    side: Annotated[int, Field(gt=0, multiple_of=14)] = 392
    # The rest is VGG-16's.
    dilation: PositiveInt = 12
    dropout: Share = 0.5
    frozen_convolutions: bool = False
    narrowing: Literal[1, 16] = 1
    """Divides every layer's width. Such a network has no `weights`, and serves only for trials."""


class RegionsRecipe(Section):
    kind: Literal["sam", "superpixels", "mcg"] = "sam"
    weights: str = "facebook/sam2.1-hiera-tiny"
    side: Annotated[int, Field(gt=0, multiple_of=32)] = 448
    prompts: PositiveInt = 24
    most: PositiveInt = 750


class NamerRecipe(Schedule):
    """The schedule is the transformer's. With no steps there is none, which measures best."""

    steps: NonNegativeInt = 0
    batch: PositiveInt = 32
    learning_rate: PositiveFloat = 1e-3
    backbone: str = "tf_efficientnetv2_s.in21k"
    blocks: tuple[PositiveInt, PositiveInt] = (1, 2)
    """Of the backbone's last stage: the two depths that are read."""
    side: Annotated[int, Field(gt=0, multiple_of=32)] = 160
    sources: tuple[Source, ...] = ()

    @property
    def surround(self) -> float:
        """How much more than the mask's window a view shows, for the transformer to move in."""
        return 1.25 if self.steps else 1.0

    @property
    def view_side(self) -> int:
        return round(self.side * self.surround)


class StudentRecipe(Schedule):
    steps: NonNegativeInt = 2000
    learning_rate: PositiveFloat = 2e-3
    encoder: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    pretrained: bool = True
    input_area: PositiveInt = 384 * 224
    training_area: PositiveInt = 352 * 192
    moved_share: Share = 0.2
    clutter_share: Share = 0.3
    kept_share: Share = 0


class GuideRecipe(Schedule):
    steps: NonNegativeInt = 0
    side: Annotated[int, Field(gt=0, multiple_of=14)] = 280
    share: Share = 0.5


class BiasRecipe(Section):
    """Added to the logits as a model is exported."""

    object: float = 0.7
    holding: float = 0


class SeedRecipe(Section):
    kind: Literal["hands", "prior", "model"] = "hands"
    centre_xy: tuple[Share, Share] = PRIOR_CENTRE_XY
    sigma: PositiveFloat = PRIOR_SIGMA
    prior_share: Share = 0


class HandsRecipe(Section):
    masks: Schedule = Schedule(steps=400)
    sides: Schedule = Schedule(steps=300)


class RoundsRecipe(Schedule):
    steps: PositiveInt = 300
    most: PositiveInt = 3
    settled_below: Share = 0.05
    pathways: Annotated[tuple[Literal["visual", "spatial"], ...], Field(min_length=1)] = (
        "visual",
        "spatial",
    )

    def schedule(self, rounds: int = 1) -> Schedule:
        """Without what decides only which rounds follow, so that recipes share their first ones."""
        settings = self.model_dump(include=set(Schedule.model_fields))
        return Schedule(**settings | {"steps": rounds * self.steps})


class Recipe(Section):
    random_seed: Annotated[int, Field(ge=0)] = 0
    frames: FramesRecipe = FramesRecipe()
    backbone: BackboneRecipe = BackboneRecipe()
    hands: HandsRecipe = HandsRecipe()
    seed: SeedRecipe = SeedRecipe()
    regions: RegionsRecipe = RegionsRecipe()
    rounds: RoundsRecipe = RoundsRecipe()
    student: StudentRecipe = StudentRecipe()
    guide: GuideRecipe = GuideRecipe()
    bias: BiasRecipe = BiasRecipe()
    sources: tuple[Source, ...] = (Source(name="The footage given for training"),)


def load_recipe(name: str | Path) -> Recipe:
    """A recipe that ships with the package, or a file. Either gives only what it changes."""
    shipped = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = shipped.get(str(name), Path(name))
    if not path.is_file():
        raise InputError(f"{name}: no such recipe; use {', '.join(shipped)} or a TOML file")
    try:
        return with_changes(Recipe(), **tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        cause = "no such setting" if first["type"] == "extra_forbidden" else first["msg"]
        raise InputError(f"{path}: {'.'.join(map(str, first['loc']))}: {cause}") from error
    except ValueError as error:
        raise InputError(f"{path}: not TOML in UTF-8: {error}") from error


def with_changes(recipe: Recipe, /, **changes: Any) -> Recipe:
    return Recipe.model_validate(_overlay(recipe.model_dump(), changes))


def _overlay(defaults: Any, changes: Any) -> Any:
    if not (isinstance(defaults, dict) and isinstance(changes, dict)):
        return changes
    return defaults | {key: _overlay(defaults.get(key), value) for key, value in changes.items()}
