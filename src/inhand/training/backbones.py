"""The pretrained networks that the pathways stand on."""

import copy
from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.recipe import BackboneRecipe
from inhand.core.types import Array, Size
from inhand.nets import vgg
from inhand.nets.dino import Dino
from inhand.nets.pathway import Pathway, coordinates
from inhand.nets.pixels import as_batch
from inhand.runtime.openvino import has_bfloat16
from inhand.video.pictures import resize

# The paper augments as Krizhevsky et al. do, who crop 224 pixels out of 256.
CROP_SHARE = 0.875
LIGHT_SPREAD = 0.1


class Backbone(Protocol):
    """A network cut in two: layers that never change, and so are cached, and layers that learn."""

    def features(self, rgb: Array) -> Array:
        """(channels, height, width), of one shape for every picture."""

    def pathway(self, channels: int, kind: str, outputs: int = 1) -> nn.Module:
        """A new network from features to logits. All but a visual one also see coordinates."""

    def vary(
        self, features: Tensor, wanted: Tensor, random: Generator
    ) -> tuple[list[Tensor], Tensor]:
        """A batch after augmentation: a pathway's inputs, and the targets."""

    def apply(self, net: nn.Module, *inputs: Tensor) -> Tensor:
        """The network's output, in float32."""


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

    def pathway(self, channels: int, kind: str, outputs: int = 1) -> nn.Module:
        return Pathway(channels, kind != "visual", outputs)

    def vary(
        self, features: Tensor, wanted: Tensor, random: Generator
    ) -> tuple[list[Tensor], Tensor]:
        return [features], wanted

    def apply(self, net: nn.Module, *inputs: Tensor) -> Tensor:
        return net(*inputs)


class VggBackbone:
    """The paper's. Unless its convolutions are frozen, the features are the pixels themselves.

    A picture with six channels has depth, height and grey after its RGB.
    """

    def __init__(self, recipe: BackboneRecipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device
        cells = recipe.side / vgg.STRIDE
        self.size = Size(*(vgg.STRIDE * max(4, round(cells * part / 7)) for part in (8, 6)))

    def classifier(self) -> nn.Sequential:
        return vgg.imagenet_vgg(self.recipe.weights, self.recipe.narrowing)

    @cached_property
    def halves(self) -> tuple[nn.Sequential, nn.Sequential]:
        """The layers that are cached, and those that learn."""
        lower, upper = vgg.large_fov(self.classifier(), self.recipe.dilation, self.recipe.dropout)
        if not self.recipe.frozen_convolutions:
            lower, upper = nn.Sequential(), lower + upper
        for half in (lower, upper):
            half.to(self.device, memory_format=torch.channels_last).eval()  # type: ignore[call-overload]
        return lower, upper

    @torch.no_grad()
    def features(self, rgb: Array) -> Array:
        pictures = [resize(part, self.size) for part in np.dsplit(rgb, rgb.shape[2] // 3)]
        if not self.recipe.frozen_convolutions:
            return np.dstack(pictures).transpose(2, 0, 1)
        batch = torch.cat([as_batch(picture, self.device) for picture in pictures])
        return self.apply(self.halves[0], batch).flatten(0, 1).half().cpu().numpy()

    def pathway(self, channels: int, kind: str, outputs: int = 1) -> nn.Module:
        stream = self.halves[1]
        if kind != "egonet":
            return vgg.Fcn(copy.deepcopy(stream), kind == "spatial", outputs)
        streams = channels // next(stream.parameters()).shape[1]
        return vgg.EgoNet([copy.deepcopy(stream) for _ in range(streams)], outputs)

    def vary(
        self, features: Tensor, wanted: Tensor, random: Generator
    ) -> tuple[list[Tensor], Tensor]:
        """Crops and, where the features are pixels, mirrors and relights. X and Y go along."""
        cells = np.array(self.size[::-1]) // vgg.STRIDE
        crop = (CROP_SHARE * cells).astype(int)
        wanted = functional.interpolate(wanted, cells.tolist(), mode="area")
        examples = []
        for example in zip(features, coordinates(wanted), wanted, strict=True):
            corner = random.integers(cells - crop + 1)
            parts = [_cropped(part, corner, crop, cells[0]) for part in example]
            if not self.recipe.frozen_convolutions:
                gains = np.exp(random.normal(0, LIGHT_SPREAD, (len(parts[0]), 1, 1)))
                parts[0] = parts[0] * parts[0].new_tensor(gains)
                parts = [part.flip(2) for part in parts] if random.random() < 0.5 else parts
            examples.append(parts)
        *inputs, wanted = (torch.stack(parts) for parts in zip(*examples, strict=True))
        return inputs, wanted

    def apply(self, net: nn.Module, *inputs: Tensor) -> Tensor:
        quicker = self.device.type == "cuda" or has_bfloat16()
        with torch.autocast(self.device.type, torch.bfloat16, quicker):
            return net(*inputs).float()


def _cropped(part: Tensor, corner: Array, cells: Array, rows: int) -> Tensor:
    """`corner` and `cells` count on a grid with so many `rows`, which may be coarser."""
    scale = part.shape[1] // rows
    (top, left), (bottom, right) = corner * scale, (corner + cells) * scale
    return part[:, top:bottom, left:right]


BACKBONES: dict[str, Callable[[BackboneRecipe, torch.device], Backbone]] = {
    "dinov2": DinoBackbone,
    "vgg16": VggBackbone,
}
