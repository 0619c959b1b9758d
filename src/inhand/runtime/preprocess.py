"""The size at which a picture enters a network."""

import math

from inhand.core.types import Size

# The network halves the picture five times.
STRIDE = 32
MOST_ELONGATED = 16


def input_size(picture: Size, area: int) -> Size:
    """About `area` pixels, in the shape nearest to the picture's. Nothing is cropped or padded."""
    aspect = min(max(picture) / min(picture), MOST_ELONGATED)
    short = max(1, round(math.sqrt(area / aspect) / STRIDE))
    long = round(short * aspect)
    if picture.width >= picture.height:
        return Size(long * STRIDE, short * STRIDE)
    return Size(short * STRIDE, long * STRIDE)
