"""The paper's action-object priors as `Locator`s."""

from collections.abc import Callable, Iterable

import numpy as np

from inhand.core.types import Array, Frame
from inhand.regions.prior import gaussian
from inhand.regions.project import GRID, Regions


class PriorLocator:
    def locate(self, frame: Frame) -> Array:
        return gaussian(frame.size)[np.newaxis]


class ProjectedPrior:
    """The first pseudo-label."""

    def __init__(self, regions: Callable[[Frame], Regions]) -> None:
        self.regions = regions

    def locate(self, frame: Frame) -> Array:
        projected = self.regions(frame).project(gaussian(GRID))
        return projected[np.newaxis] / projected.max()


class TrainedPrior:
    """The mean of the training masks."""

    def __init__(self, masks: Iterable[Array]) -> None:
        summed = sum(masks, np.zeros(GRID[::-1], np.float32))
        self.map = summed[np.newaxis] / max(summed.max(), 1e-6)

    def locate(self, frame: Frame) -> Array:
        return self.map
