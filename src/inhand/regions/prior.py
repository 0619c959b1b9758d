"""Where action-objects tend to be, before anything is known of the picture."""

import numpy as np

from inhand.core.recipe import PRIOR_CENTRE_XY, PRIOR_SIGMA
from inhand.core.types import Array, Size


def gaussian(
    size: Size, centre_xy: tuple[float, float] = PRIOR_CENTRE_XY, sigma: float = PRIOR_SIGMA
) -> Array:
    """float32 (height, width) with a peak of 1. Centre and sigma are shares of each side."""
    x, y = (
        np.exp(-(((np.arange(length) + 0.5) / length - centre) ** 2) / (2 * sigma**2))
        for length, centre in zip(size, centre_xy, strict=True)
    )
    return np.outer(y, x).astype(np.float32)


def centre_of(mass: Array) -> tuple[float, float]:
    """A map's centre of mass, as shares of its width and height."""
    x, y = (
        float(np.average((np.arange(len(profile)) + 0.5) / len(profile), weights=profile))
        for profile in (mass.sum(axis=0), mass.sum(axis=1))
    )
    return round(x, 3), round(y, 3)
