"""Depth pictures, as the depth, height and grey that EgoNet's second stream sees."""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from inhand.core.types import Array, Frame, Size
from inhand.datasets.samples import read_ids
from inhand.video.pictures import resize

NEAREST_MM = 200
PLANE_TRIALS, PLANE_POINTS, ON_PLANE = 100, 2000, 0.02


def depth_file(picture: Path) -> Path:
    """16-bit millimetres, and 0 where nothing was measured. It need not exist."""
    return picture.parent.parent / "depth" / f"{picture.stem}.png"


def with_depth(frame: Frame) -> Frame:
    """A frame with three more channels."""
    depth_mm = read_ids(depth_file(frame.file), frame.size).astype(np.float32)
    measured = depth_mm > 0
    nearness = measured * NEAREST_MM / depth_mm.clip(min=NEAREST_MM)
    planes = [255 * nearness, 255 * measured * _height(nearness)]
    grey = cv2.cvtColor(frame.rgb(), cv2.COLOR_RGB2GRAY)
    extra = np.dstack([*planes, grey]).round().astype(np.uint8)

    def render(size: Size) -> Array:
        return np.dstack([frame.rgb(size), resize(extra, size)])

    return replace(frame, render=render)


def _height(nearness: Array) -> Array:
    """Above the largest plane in view, as a share of the camera's own height.

    One over the depth is linear in the pixel's place on any plane, whatever the lens.
    """
    places = np.dstack([*np.indices(nearness.shape), np.ones(nearness.shape)])
    if not nearness.any():
        return nearness
    random = np.random.default_rng(0)
    some = random.choice(np.flatnonzero(nearness), PLANE_POINTS)
    points, values = places.reshape(-1, 3)[some], nearness.ravel()[some]
    triples = random.integers(PLANE_POINTS, size=(PLANE_TRIALS, 3))
    planes = (np.linalg.pinv(points[triples]) @ values[triples, None])[..., 0]
    best = planes[(np.abs(planes @ points.T / values - 1) < ON_PLANE).sum(axis=1).argmax()]
    return (1 - places @ best / nearness.clip(min=1e-6)).clip(0, 1)
