"""Makes each training picture look like another camera, room and wearer."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from inhand.core.types import Array, Channel, Size
from inhand.training.arms import grow
from inhand.training.holdings import PLAIN_WEIGHT

WEIGHT = len(Channel)
MIRRORED = [
    Channel.ACTION_OBJECT,
    Channel.RIGHT_HAND,
    Channel.LEFT_HAND,
    Channel.RIGHT_OBJECT,
    Channel.LEFT_OBJECT,
    WEIGHT,
]
HANDS = [Channel.LEFT_HAND, Channel.RIGHT_HAND]
OBJECTS = [Channel.ACTION_OBJECT, Channel.LEFT_OBJECT, Channel.RIGHT_OBJECT]


@dataclass(frozen=True)
class Example:
    """Three arrays (height, width, channels) that each span the same picture."""

    rgb: Array
    """uint8."""
    planes: Array
    """float32 probabilities, in the order of `Channel`, and then each pixel's weight."""
    features: Array
    """float32: the teacher's view of each patch."""

    @property
    def hands(self) -> Array:
        return self.planes[..., HANDS].sum(axis=2).clip(0, 1)


def reframe(example: Example, size: Size, random: Generator, loose: bool = False) -> Example:
    """Zooms, turns, shifts and mirrors, and gives planes at stride 4 and features at stride 16.

    Arms keep entering from the picture's edge, unless `loose`.
    """
    height, width = example.rgb.shape[:2]
    stretch = np.exp(random.uniform(-0.12, 0.12))
    zoom = np.exp(random.uniform(-0.3, 0.35))
    # The window, in the source's pixels.
    across = np.sqrt(width * height * size.width / size.height) * 0.85 / zoom
    window = np.array([across * stretch, across * size.height / size.width / stretch])
    slack = np.array([width, height]) - window
    lowness = random.uniform(0, 1) if loose else 1 - random.uniform(0, 1) ** 3 * (slack[1] > 0)
    centre = window / 2 + slack * (random.uniform(0, 1), lowness)
    angle = random.uniform(-np.pi, np.pi) if loose else random.normal(0, 0.14)
    mirror = random.random() < 0.5
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * window * (-1 if mirror else 1, 1)
    # From the output to the source, both as shares of their picture.
    shares = np.column_stack([linear, centre - linear @ (0.5, 0.5)]) / [[width], [height]]

    planes = _warp(example.planes, shares, size, 4)
    return Example(
        _warp(example.rgb, shares, size, 1),
        planes[..., MIRRORED] if mirror else planes,
        _warp(example.features, shares, size, 16),
    )


def move_to_scene(example: Example, scene: Example, keep_objects: bool) -> Example:
    """The hands in front of another scene, with what they hold or emptied of it."""
    planes = example.planes.copy()
    if keep_objects:
        planes[..., OBJECTS] = (planes[..., OBJECTS] * 5 - 2).clip(0, 1)
    else:
        planes[..., OBJECTS] = 0
    planes[..., WEIGHT] = planes[..., WEIGHT].clip(min=PLAIN_WEIGHT)
    cover = (example.hands + planes[..., Channel.ACTION_OBJECT]).clip(0, 1)
    return _paste(scene, example, cover, planes)


def add_clutter(example: Example, donor: Example) -> Example:
    """Lays a thing that was held elsewhere in this scene, untouched, so that looks alone fail."""
    thing = donor.planes[..., Channel.ACTION_OBJECT] > 0.5
    busy = grow((example.hands > 0.3) | (example.planes[..., Channel.ACTION_OBJECT] > 0.3), 1)
    if not thing.any() or (thing & busy).any():
        return example
    return _paste(example, donor, thing.astype(np.float32), example.planes)


def recolour_hands(example: Example, random: Generator) -> Example:
    """Other skin tones, and now and then a glove."""
    if random.random() < 0.25:
        gains = random.uniform(0.25, 1.5, 3)
    else:
        gains = np.exp(random.uniform(-1.0, 0.3) * np.array([0.85, 1, 1.1]))
    changed = cv2.transform(example.rgb, np.diag(gains))
    return Example(_blend(example.rgb, changed, example.hands), example.planes, example.features)


def relight(rgb: Array, random: Generator) -> Array:
    """Other light, colour, sharpness and noise."""
    mean = np.array(cv2.mean(rgb)[:3]) + 1
    # Much of the training footage is dim or tinted, so the draws centre on plain daylight.
    gains = (mean.mean() / mean) ** random.uniform(0, 1) * np.exp(random.normal(0, 0.08, 3))
    grey = np.full((3, 3), 1 / 3)
    colour = grey + np.exp(random.uniform(-0.6, 0.5)) * (np.eye(3) - grey)
    if random.random() < 0.15:
        colour = colour[random.permutation(3)]
    rgb = cv2.transform(rgb, colour * gains)

    level = np.clip(mean.mean() / 255, 0.05, 0.95)
    gamma = (np.log(0.45) / np.log(level)) ** random.uniform(0, 1) * np.exp(random.normal(0, 0.15))
    exposure = random.uniform(0.3, 0.7) if random.random() < 0.15 else random.uniform(0.85, 1.35)
    curve = 255 * exposure * np.linspace(0, 1, 256) ** gamma
    rgb = cv2.LUT(rgb, curve.clip(0, 255).astype(np.uint8))

    chance = random.random()
    if chance < 0.15:
        streak = np.zeros((9, 9), np.float32)
        x, y = random.integers(-4, 5, 2).tolist()
        cv2.line(streak, (4 - x, 4 - y), (4 + x, 4 + y), 1)
        rgb = cv2.filter2D(rgb, -1, streak / streak.sum())
    elif chance < 0.5:
        sharpen = random.uniform(-1, 1.5)
        rgb = cv2.addWeighted(rgb, 1 + sharpen, cv2.GaussianBlur(rgb, (5, 5), 1.2), -sharpen, 0)
    if random.random() < 0.2:
        spread = int(random.integers(2, 12))
        noise = random.integers(-spread, spread + 1, rgb.shape, np.int16)
        rgb = cv2.add(rgb, noise, dtype=cv2.CV_8U)
    return rgb


def _warp(source: Array, shares: Array, size: Size, stride: int) -> Array:
    target = Size(size.width // stride, size.height // stride)
    matrix = shares * np.array(source.shape[1::-1])[:, None] / (*target, 1)
    matrix[:, 2] += matrix[:, :2].sum(axis=1) / 2 - 0.5  # OpenCV counts from pixel centres
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(source, matrix, target, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _paste(below: Example, above: Example, cover: Array, planes: Array) -> Example:
    share = cv2.resize(cover, below.features.shape[1::-1], interpolation=cv2.INTER_AREA)[..., None]
    features = below.features + share * (above.features - below.features)
    return Example(_blend(below.rgb, above.rgb, cover), planes, features)


def _blend(below: Array, above: Array, cover: Array) -> Array:
    alpha = (cv2.resize(cover, below.shape[1::-1]) * 3 - 1).clip(0, 1)
    return cv2.blendLinear(above, below, alpha, 1 - alpha)
