"""The frozen networks whose features the pathways learn from."""

from functools import cached_property
from typing import Protocol

import torch
from torch import nn

from inhand.core.recipe import BackboneRecipe
from inhand.core.types import Array, Size
from inhand.nets.dino import Dino
from inhand.nets.pathway import Pathway
from inhand.nets.pixels import as_batch
from inhand.video.pictures import resize


class Backbone(Protocol):
    """A network cut in two: layers that never change, and so are cached, and layers that learn."""

    def features(self, rgb: Array) -> Array:
        """(channels, height, width), of one shape for every picture."""

    def pathway(self, channels: int, spatial: bool, outputs: int = 1) -> nn.Module:
        """A new network from features to logits. A spatial one also sees coordinates."""


class DinoBackbone:
    def __init__(self, recipe: BackboneRecipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device

    @cached_property
    def _dino(self) -> Dino:
        return Dino(self.recipe.weights).to(self.device).eval()

    @torch.inference_mode()
    def features(self, rgb: Array) -> Array:
        square = resize(rgb, Size(self.recipe.side, self.recipe.side))
        return self._dino(as_batch(square, self.device))[0].half().cpu().numpy()

    def pathway(self, channels: int, spatial: bool, outputs: int = 1) -> nn.Module:
        return Pathway(channels, spatial, outputs)


BACKBONES = {"dinov2": DinoBackbone}
