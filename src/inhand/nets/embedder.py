"""The product's namer: a backbone describes the mask's window, which a transformer may refine."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.recipe import NamerRecipe
from inhand.core.types import Size
from inhand.nets.stn import Localiser, sample
from inhand.nets.warps import Affine

# The mask is mostly right, so the transformer should move the window in small steps.
OFFSET_SCALE = 0.1
TEXTURE_STAGE = 2
# Pixels outside the mask count a little, so that a wrong mask does not blind the namer.
BACKGROUND_WEIGHT = 0.02
ROOT_STEPS = 8
PART_WEIGHTS = (0.5, 0.5, 1, 1)


class Embedder(nn.Module):
    """uint8 (N, side, side, 4) views, RGB and mask, to vectors of length 1.

    A vector has four parts: the texture of an early stage, which tells one label from another,
    and the mean features of three later ones, which tell a cup from a knife.
    """

    def __init__(self, recipe: NamerRecipe, pretrained: bool) -> None:
        super().__init__()
        self.recipe = recipe
        self.localiser = Localiser(4, Affine.size)
        source = timm.create_model(recipe.backbone, pretrained=pretrained, num_classes=0)
        *stages, last = source.blocks
        self.early = nn.Sequential(source.conv_stem, source.bn1, *stages[: TEXTURE_STAGE + 1])
        self.middle = nn.Sequential(*stages[TEXTURE_STAGE + 1 :])
        first, second = recipe.blocks
        self.late = nn.ModuleList([last[:first], last[first:second]])
        self.head = nn.Sequential(source.conv_head, source.bn2)
        self.eval()
        with torch.no_grad():
            blank = torch.zeros(1, recipe.view_side, recipe.view_side, 4)
            self.widths = [part.shape[1] for part in self.parts(*self.trunk(blank))]
        self.centre = nn.Buffer(torch.zeros(sum(self.widths)))

    def train(self, mode: bool = True) -> "Embedder":
        """Batch norm keeps its pretrained statistics, which a few examples would only spoil."""
        return super().train(False)

    def forward(self, views: Tensor) -> Tensor:
        return self.embed(*self.trunk(views))

    def offsets(self, views: Tensor) -> Tensor:
        """The affine warp, less the identity. It starts at the mask's window."""
        zoom = 1 / self.recipe.surround - 1
        start = views.new_tensor([zoom, 0, 0, 0, zoom, 0], dtype=torch.float32)
        return start + OFFSET_SCALE * self.localiser(_scaled(views))

    def trunk(self, views: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """All that tuning leaves alone: the texture, the middle features and the mask."""
        window = _scaled(views)
        if self.recipe.steps:
            size = Size(self.recipe.side, self.recipe.side)
            window = sample(window, "affine", self.offsets(views), size, "bilinear")
        mask = window[:, 3:]
        early = self.early(window[:, :3])
        weighted = (early * _shares(mask, early)).flatten(2)
        root = _square_root(weighted @ early.flatten(2).mT)
        upper = torch.ones(root.shape[1:], dtype=torch.bool).triu().flatten().nonzero()[:, 0]
        return root.flatten(1)[:, upper], self.middle(early), mask

    def parts(self, texture: Tensor, features: Tensor, mask: Tensor) -> list[Tensor]:
        maps = [features]
        for blocks in self.late:
            features = blocks(features)
            maps.append(self.head(features))
        return [texture, *((grid * _shares(mask, grid)).sum((2, 3)) for grid in maps)]

    def embed(self, texture: Tensor, features: Tensor, mask: Tensor) -> Tensor:
        parts = self.parts(texture, features, mask)
        scaled = [
            weight**0.5 * functional.normalize(part - centre)
            for weight, part, centre in zip(
                PART_WEIGHTS, parts, self.centre.split(self.widths), strict=True
            )
        ]
        return functional.normalize(torch.cat(scaled, 1))


def _scaled(views: Tensor) -> Tensor:
    """Colours from -1 to 1, as the backbone expects, and the mask from 0 to 1."""
    values = views.float().permute(0, 3, 1, 2) / 255
    return torch.cat([2 * values[:, :3] - 1, values[:, 3:]], 1)


def _shares(mask: Tensor, features: Tensor) -> Tensor:
    weights = functional.avg_pool2d(mask, mask.shape[2] // features.shape[2]) + BACKGROUND_WEIGHT
    return weights / weights.sum((2, 3), keepdim=True)


def _square_root(moments: Tensor) -> Tensor:
    """By Newton and Schulz's iteration, up to scale. It keeps strong channels from ruling."""
    identity = torch.eye(moments.shape[1]).to(moments)
    root, inverse = moments / (moments * identity).sum((1, 2), keepdim=True), identity
    for _ in range(ROOT_STEPS):
        step = (3 * identity - inverse @ root) / 2
        root, inverse = root @ step, step @ inverse
    return root
