"""The networks as they are exported: from a picture's bytes to probabilities."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.recipe import Recipe
from inhand.core.types import Size
from inhand.nets.dino import Dino
from inhand.nets.guide import Guide
from inhand.nets.logits import as_maps
from inhand.nets.student import Student


class Deployed(nn.Module):
    """uint8 (N, H, W, 3) RGB to the maps of `as_maps`, at stride 4."""

    def __init__(self, student: Student, recipe: Recipe) -> None:
        super().__init__()
        self.student, self.recipe = student, recipe

    def forward(self, rgb: Tensor) -> Tensor:
        logits = self.logits(rgb.float().permute(0, 3, 1, 2))
        return as_maps(logits, self.recipe.bias.object, self.recipe.bias.holding)

    def logits(self, pixels: Tensor) -> Tensor:
        return self.student(pixels)[0]


class PaperDeployed(Deployed):
    """The last pathway gives the map (section 3.6). A student adds the hands."""

    def __init__(self, student: Student, pathway: nn.Module, size: Size, recipe: Recipe) -> None:
        super().__init__(student, recipe)
        self.pathway, self.size = pathway, size

    def forward(self, rgb: Tensor) -> Tensor:
        maps, pixels = super().forward(rgb), rgb.float().permute(0, 3, 1, 2)
        logits = self.pathway(functional.interpolate(pixels, self.size[::-1], mode="bilinear"))
        found = functional.interpolate(logits, maps.shape[2:], mode="bilinear").sigmoid()
        return torch.cat([found, maps[:, 1:]], dim=1)


class Guided(Deployed):
    """The backbone knows things better, and the student knows edges better, so both vote."""

    def __init__(self, student: Student, guide: Guide, recipe: Recipe) -> None:
        super().__init__(student, recipe)
        self.dino, self.guide = Dino(recipe.backbone.weights), guide

    def logits(self, pixels: Tensor) -> Tensor:
        fine, side = super().logits(pixels), self.recipe.guide.side
        features = self.dino(functional.interpolate(pixels, (side, side), mode="bilinear"))
        # The guide learned from a finer grid than the backbone has time for here.
        cells = features.shape[2] * self.recipe.backbone.side // side
        features = functional.interpolate(features, (cells, cells), mode="bilinear")
        coarse = functional.interpolate(self.guide(features), fine.shape[2:], mode="bilinear")
        return fine + self.recipe.guide.share * (coarse - fine)
