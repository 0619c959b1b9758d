"""A cheap look at a hand's object, to notice a change and to choose views for the namer."""

from dataclasses import dataclass

import cv2
import numpy as np

from inhand.core.types import Array

COLOUR_BINS = 100
# Lab's colour axes are cut finely near grey, where most things lie.
_CHROMA_BIN = np.digitize(np.arange(256), [118, 126, 134, 146])
CLEAR_AREA = 0.02
HALF_SHARP = 6.0


@dataclass(frozen=True, slots=True)
class Glance:
    colours: Array
    """uint8 (COLOUR_BINS,): 255 × the root of each colour's share of the object."""
    quality: float
    """From 0 to 1: a sure, large and sharp object scores high."""


def glance(rgb: Array, probability: Array) -> Glance:
    """`probability` is the object's map, at any size."""
    small = cv2.resize(rgb, probability.shape[::-1], interpolation=cv2.INTER_AREA)
    lab: Array = cv2.cvtColor(small, cv2.COLOR_RGB2LAB)
    bins = lab[..., 0] // 64 * 25 + _CHROMA_BIN[lab[..., 1]] * 5 + _CHROMA_BIN[lab[..., 2]]
    weights = np.square(probability, dtype=np.float64) ** 2 + 1e-12
    weights /= weights.sum()
    shares = np.bincount(bins.ravel(), weights.ravel(), COLOUR_BINS)
    edges = cv2.convertScaleAbs(cv2.Laplacian(rgb[..., 1], cv2.CV_16S))
    sharp = np.vdot(weights, cv2.resize(edges, small.shape[1::-1], interpolation=cv2.INTER_AREA))
    large = min(1, np.mean(probability >= probability.max() / 2) / CLEAR_AREA) ** 0.5
    quality = np.vdot(weights, probability) * large * (sharp + 1) / (sharp + HALF_SHARP)
    return Glance((255 * np.sqrt(shares)).astype(np.uint8), float(quality))
