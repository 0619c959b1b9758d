"""Runs a namer: from a frame and an object's map to a vector that describes the object."""

import functools

import numpy as np

from inhand.core.recipe import NamerRecipe
from inhand.core.types import Array, Frame
from inhand.runtime.models import Model
from inhand.runtime.openvino import Runner
from inhand.stages.views import WIDE, cut_view


class Namer:
    """Safe to call from several threads at once."""

    def __init__(self, model: Model) -> None:
        self._network = model.network
        self.recipe = NamerRecipe(**model.card.recipe)

    def view(self, frame: Frame, probability: Array) -> Array:
        return cut_view(frame, probability, self.recipe.view_side, self.recipe.surround)

    def both_views(self, frame: Frame, probability: Array) -> Array:
        """A picture has only one moment to show, so it gets a second look, wider and mirrored."""
        wide = cut_view(frame, probability, self.recipe.view_side, self.recipe.surround, WIDE)
        return np.stack([self.view(frame, probability), wide[:, ::-1]])

    def embed(self, *views: Array) -> Array:
        """Their mean: float32, of length 1."""
        total = np.sum([self._runner.run(view) for view in views], 0)
        return total / np.linalg.norm(total)

    @functools.cached_property
    def _runner(self) -> Runner:
        return Runner(self._network)
