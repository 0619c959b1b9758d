"""Where action-objects tend to be, before anything is known of the picture."""

import numpy as np

from inhand.core.types import Array, Size

# Section 3.1 of the paper gives the place. It gives no width, so that is ours.
CENTRE_XY = (0.6, 0.75)
SIGMA = 0.2


def gaussian(size: Size, centre_xy: tuple[float, float] = CENTRE_XY, sigma: float = SIGMA) -> Array:
    """float32 (height, width) with a peak of 1. Centre and sigma are shares of each side."""
    x, y = (
        np.exp(-(((np.arange(length) + 0.5) / length - centre) ** 2) / (2 * sigma**2))
        for length, centre in zip(size, centre_xy, strict=True)
    )
    return np.outer(y, x).astype(np.float32)
