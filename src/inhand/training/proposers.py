"""The ways to cut a frame into regions."""

from collections.abc import Callable
from functools import cached_property
from typing import Protocol

import numpy as np
import torch
from skimage.segmentation import felzenszwalb

from inhand.core.recipe import RegionsRecipe
from inhand.core.types import Array, Size
from inhand.nets.sam import Sam
from inhand.regions.grouping import group_regions
from inhand.regions.project import GRID, Regions
from inhand.video.pictures import resize

FEWEST_CELLS = 6


class Proposer(Protocol):
    def propose(self, rgb: Array, focus: Array) -> Regions:
        """`focus`, on `GRID`, is how much the seed wants regions at each place."""


class SamProposer:
    def __init__(self, recipe: RegionsRecipe, device: torch.device) -> None:
        self.recipe, self.device = recipe, device

    @cached_property
    def _sam(self) -> Sam:
        return Sam(self.recipe.weights, self.recipe.side, self.device)

    def propose(self, rgb: Array, focus: Array) -> Regions:
        if not focus.any():
            return _as_regions([], [])
        square = resize(brighten(rgb), Size(self.recipe.side, self.recipe.side))
        masks, quality = self._sam.segment(square, spread_points(focus, self.recipe.prompts))
        return _as_regions(list(masks), list(quality))


class SuperpixelProposer:
    """Graph-based segments at three scales. Much quicker than SAM, and much rougher."""

    def __init__(self, recipe: RegionsRecipe, device: torch.device) -> None:
        self.size = Size(recipe.side // 2, recipe.side // 2)

    def propose(self, rgb: Array, focus: Array) -> Regions:
        masks = []
        for scale in (100, 300, 900):
            segments = felzenszwalb(resize(rgb, self.size), scale, min_size=self.size.width // 3)
            masks += [segments == label for label in np.unique(segments)]
        return _as_regions(masks, [1.0] * len(masks))


class GroupingProposer:
    """The paper's kind of regions."""

    def __init__(self, recipe: RegionsRecipe, device: torch.device) -> None:
        self.most = recipe.most

    def propose(self, rgb: Array, focus: Array) -> Regions:
        return Regions(*group_regions(rgb, self.most))


PROPOSERS: dict[str, Callable[[RegionsRecipe, torch.device], Proposer]] = {
    "sam": SamProposer,
    "superpixels": SuperpixelProposer,
    "mcg": GroupingProposer,
}


def spread_points(focus: Array, most: int, closest: float = 3.0) -> Array:
    """Up to `most` (x, y) shares, far from each other, and denser where `focus` is higher."""
    cells = np.argwhere(focus > 0)[:, ::-1]
    weight = focus[focus > 0]
    distance = np.full(len(cells), float(len(focus)))
    chosen: list[Array] = []
    while len(chosen) < most and (room := distance * weight).max() >= closest:
        chosen.append(cells[room.argmax()])
        distance = np.minimum(distance, np.linalg.norm(cells - chosen[-1], axis=1))
    return (np.array(chosen) + 0.5) / focus.shape[::-1]


def brighten(rgb: Array) -> Array:
    """Lifts the shadows of a dim picture, where SAM would miss edges."""
    gamma = np.clip(np.log(0.45) / np.log(np.clip(rgb.mean() / 255, 0.01, 0.45)), 0.45, 1)
    return (255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)[rgb]


def _as_regions(masks: list[Array], quality: list[float]) -> Regions:
    cells = np.zeros((len(masks), *GRID[::-1]), bool)
    for index, mask in enumerate(masks):
        cells[index] = resize(mask.astype(np.uint8) * 255, GRID) >= 128
    large = cells.sum(axis=(1, 2)) >= FEWEST_CELLS
    return Regions(cells[large], np.array(quality, np.float32)[large]).distinct()
