"""Cuts out what the namer looks at: a window that a mask sets on the full picture."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from inhand.core.types import Array, Frame, Size
from inhand.stages.locate import as_bytes
from inhand.video.pictures import as_jpeg, resize

FAINTEST_MASK = 0.05
THUMBNAIL = Size(112, 112)
GREY = (128, 128, 128)


class Framing(NamedTuple):
    margin: float
    """What lies around a thing helps to name it, and makes up for a mask that misses some."""
    smallest_share: float


CLOSE, WIDE = Framing(1.35, 0.15), Framing(1.8, 0.25)


class Window(NamedTuple):
    """In shares of the picture's width and height."""

    centre_x: float
    centre_y: float
    width: float
    height: float


def window_of(probability: Array, picture: Size, framing: Framing = CLOSE) -> Window:
    """Around the map's main parts, between their own shape and a square, and inside the picture."""
    found = (probability >= min(0.5, 0.6 * probability.max())).astype(np.uint8)
    parts = cv2.connectedComponents(found)[1]
    weights = np.bincount(parts.ravel(), (found * probability**2).ravel())
    left, top, *sides = cv2.boundingRect((weights >= weights.max() / 2).astype(np.uint8)[parts])
    grid = np.array(probability.shape[::-1])
    pixels = sides / grid * picture
    longest = max(*pixels, framing.smallest_share * min(picture))
    size = np.minimum(
        framing.margin * np.sqrt(longest * np.maximum(pixels, longest / 4)) / picture, 1
    )
    centre = np.clip(np.add((left, top), np.divide(sides, 2)) / grid, size / 2, 1 - size / 2)
    return Window(*centre.tolist(), *size.tolist())


def cut_view(
    frame: Frame, probability: Array, side: int, surround: float, framing: Framing = CLOSE
) -> Array:
    """uint8 (side, side, 4): RGB and the map, over `surround` times the map's window.

    Where the map finds nothing, the window is the whole picture.
    """
    if probability.max() < FAINTEST_MASK:
        probability = np.ones_like(probability)
    window = window_of(probability, frame.size, framing)
    centre, spans = np.array(window[:2]), surround * np.array(window[2:])
    # The picture is shrunk no further than the view needs, which also keeps it from aliasing.
    needed = (
        min(whole, math.ceil(side / span)) for whole, span in zip(frame.size, spans, strict=True)
    )

    def cut(pixels: Array, outside: tuple[int, ...]) -> Array:
        whole = np.array(pixels.shape[1::-1])
        step = spans * whole / side
        first = centre * whole - step * (side - 1) / 2 - 0.5
        matrix = np.column_stack([np.diag(step), first])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, matrix, (side, side), flags=flags, borderValue=outside)

    rgb = cut(frame.rgb(Size(*needed)), GREY)
    return np.dstack([rgb, cut(as_bytes(probability / probability.max()), (0,))])


def thumbnail_of(view: Array) -> bytes:
    return as_jpeg(resize(view[..., :3], THUMBNAIL), quality=75)
