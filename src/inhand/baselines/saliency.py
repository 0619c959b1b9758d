"""Two models of where people look, as `Locator`s."""

from collections.abc import Iterable, Iterator
from functools import cache

import cv2
import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

from inhand.core.types import Array, Frame, Size
from inhand.regions.project import GRID
from inhand.video.pictures import resize

PICTURE = Size(256, 192)
GRAPH = Size(32, 24)
# Shares of the graph's width, as in the authors' release.
ACTIVATION_SIGMA, NORMALISATION_SIGMA, BLUR_SIGMA = 0.15, 0.06, 0.02
JUDD_GRID = Size(64, 48)
POINTS_PER_CLASS = 10
COLOUR_BINS = 8


class Gbvs:
    """Graph-Based Visual Saliency (Harel, Koch and Perona, 2007).

    Both of its Markov chains are reversible, so their equilibria are sums and need no iteration.
    """

    def locate(self, frame: Frame) -> Array:
        channels = [
            np.mean([_concentrated(_activation(plane)) for plane in planes], axis=0)
            for planes in _channels(frame.rgb(PICTURE), GRAPH)
        ]
        summed = np.sum(channels, axis=0).reshape(GRAPH[::-1])
        return _stretched(cv2.GaussianBlur(summed, (0, 0), BLUR_SIGMA * GRAPH.width))


class Judd:
    """A linear SVM on low-level features and place (Judd, Ehinger, Durand and Torralba, 2009).

    It learns from masks in place of fixations, and has no horizon, face, person or car detector.
    """

    def __init__(self, examples: Iterable[tuple[Frame, Array]]) -> None:
        random = np.random.default_rng(0)
        points, labels = [], []
        for frame, mask in examples:
            features, inside = _judd_features(frame), resize(mask, JUDD_GRID).ravel() >= 0.5
            for label in np.unique(inside):
                points.append(random.choice(features[inside == label], POINTS_PER_CLASS))
                labels += [label] * POINTS_PER_CLASS
        self.svm = make_pipeline(StandardScaler(), LinearSVC(dual=False))
        self.svm.fit(np.concatenate(points), labels)

    def locate(self, frame: Frame) -> Array:
        margins = self.svm.decision_function(_judd_features(frame)).reshape(JUDD_GRID[::-1])
        return _stretched(cv2.GaussianBlur(margins, (0, 0), BLUR_SIGMA * JUDD_GRID.width))


def _channels(rgb: Array, size: Size) -> Iterator[list[Array]]:
    """Itti and Koch's intensity, colour and orientation, each as flat maps from three scales."""
    scales = [cv2.pyrDown(rgb.astype(np.float32) / 255)]
    scales += [half := cv2.pyrDown(scales[0]), cv2.pyrDown(half)]
    greys = [picture.mean(axis=2) for picture in scales]
    opponents = np.array([[1, -1, 0], [-0.5, -0.5, 1]], np.float32)
    colours = [
        picture @ axis / (picture.max(axis=2) + 0.1) for picture in scales for axis in opponents
    ]
    bars = [
        np.hypot(*(cv2.filter2D(grey, -1, kernel) for kernel in pair))
        for grey in greys
        for pair in _gabors()
    ]
    for planes in (greys, colours, bars):
        yield [resize(plane, size).ravel() for plane in planes]


@cache
def _gabors() -> list[list[Array]]:
    """An even and an odd filter for each of four directions."""
    kernels = [
        [cv2.getGaborKernel((9, 9), 2, angle, 2 * np.pi, 1, phase) for phase in (0, np.pi / 2)]
        for angle in np.arange(4) * np.pi / 4
    ]
    return [[kernel - kernel.mean() for kernel in pair] for pair in kernels]


@cache
def _nearness(sigma: float) -> Array:
    cells = np.indices(GRAPH[::-1], np.float32).reshape(2, -1)
    squares = np.square(cells[:, None] - cells[:, :, None]).sum(axis=0)
    return np.exp(-squares / (2 * (sigma * GRAPH.width) ** 2))


def _activation(plane: Array) -> Array:
    """Mass gathers where a cell is unlike the cells near it."""
    return np.einsum("ij,ij->i", np.abs(plane[:, None] - plane), _nearness(ACTIVATION_SIGMA))


def _concentrated(activation: Array) -> Array:
    """Mass flows to the more active cells nearby."""
    mass = activation * (_nearness(NORMALISATION_SIGMA) @ activation)
    return mass / (mass.sum() + 1e-12)


def _judd_features(frame: Frame) -> Array:
    """(cells, features), each scaled to no mean and unit spread within the picture."""
    rgb = frame.rgb(PICTURE)
    greys, colours, bars = _channels(rgb, JUDD_GRID)
    conspicuity = [sum(map(_contrast, planes)) for planes in (greys, colours, bars)]
    centred = np.array(bars) - np.mean(bars, axis=1, keepdims=True)
    # Torralba's saliency: how rare a cell's filter responses are in this picture.
    rarity = np.log1p((np.linalg.pinv(np.cov(centred)) @ centred * centred).sum(axis=0).clip(0))
    small = resize(rgb, JUDD_GRID)
    values = small.reshape(-1, 3).T
    chances = [_frequency(channel // (256 // COLOUR_BINS)) for channel in values]
    for width in (1, 3, 5, 9, 17):
        bins = cv2.medianBlur(small, width).reshape(-1, 3) // (256 // COLOUR_BINS)
        chances.append(_frequency(bins @ COLOUR_BINS ** np.arange(3)))
    y, x = (np.indices(JUDD_GRID[::-1]).reshape(2, -1).T / JUDD_GRID[::-1] - 0.5).T
    features = np.array([*bars, *conspicuity, rarity, *values, *chances, y, np.hypot(x, y)]).T
    return (features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)


def _contrast(plane: Array) -> Array:
    surround = cv2.GaussianBlur(plane.reshape(JUDD_GRID[::-1]), (0, 0), JUDD_GRID.width / 8)
    return np.abs(plane - surround.ravel())


def _frequency(bins: Array) -> Array:
    return np.bincount(bins)[bins] / len(bins)


def _stretched(scores: Array) -> Array:
    scores = resize(scores.astype(np.float32), GRID)
    return (scores - scores.min())[np.newaxis] / (np.ptp(scores) + 1e-12)
