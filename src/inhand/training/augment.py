"""Makes each training picture look like another camera, room and wearer."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from inhand.core.types import MIRRORED_MAPS, Array, Channel, Size
from inhand.training.arms import SMALLEST_ARM, grow, trace_arm
from inhand.training.grips import distance_from
from inhand.training.targets import HANDS, HELD, HOLDING, KNOWN, MAIN, PLAIN_WEIGHT, WEIGHT

MIRRORED = [*MIRRORED_MAPS[: len(Channel)], WEIGHT, HOLDING, KNOWN, MAIN]
OBJECTS = [Channel.ACTION_OBJECT, *HELD]
SKIN = np.array([150, 105, 85])


@dataclass(frozen=True)
class Example:
    """Three arrays (height, width, channels) that each span the same picture."""

    rgb: Array
    """uint8."""
    planes: Array
    """float32 from 0 to 1, as `targets` orders them."""
    features: Array
    """float32: the teacher's view of each patch."""

    @property
    def hands(self) -> Array:
        left, right = (self.planes[..., side] for side in HANDS)
        return np.minimum(left + right, 1)

    @property
    def cover(self) -> Array:
        """The hands and what they handle."""
        return np.minimum(self.hands + self.planes[..., Channel.ACTION_OBJECT], 1)


def reframe(example: Example, size: Size, random: Generator, turn: float = 0.0) -> Example:
    """Zooms, turns, shifts, bends and mirrors. Planes come at stride 4, features at stride 16.

    Arms keep entering from the picture's edge. `turn` is in radians.
    """
    height, width = example.rgb.shape[:2]
    stretch = np.exp(random.uniform(-0.12, 0.12))
    zoom = np.exp(random.uniform(-0.3, 0.35))
    # The window, in the source's pixels.
    across = np.sqrt(width * height * size.width / size.height) * 0.85 / zoom
    window = np.array([across * stretch, across * size.height / size.width / stretch])
    slack = np.array([width, height]) - window
    lowness = 1 - random.uniform(0, 1) ** 3 * (slack[1] > 0)
    centre = window / 2 + slack * (random.uniform(0, 1), lowness)
    angle = turn + random.normal(0, 0.17)
    mirror = random.random() < 0.5
    rotation = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = rotation * window * (-1 if mirror else 1, 1)
    # From the output, counted from its middle, to the source; both as shares of their picture.
    shares = np.column_stack([linear, centre]) / [[width], [height]]
    fisheye = random.uniform(0, 1.0) * (random.random() < 0.3)

    def warp(source: Array, stride: int) -> Array:
        return _warp(source, shares, fisheye, Size(size.width // stride, size.height // stride))

    planes = warp(example.planes, 4)
    return Example(
        warp(example.rgb, 1),
        planes[..., MIRRORED] if mirror else planes,
        warp(example.features, 16),
    )


def move_to_scene(example: Example, scene: Example, keep_objects: bool) -> Example:
    """The hands in front of another scene, with what they hold or emptied of it."""
    planes = example.planes.copy()
    if keep_objects:
        planes[..., HELD] = (planes[..., HELD] * 5 - 2).clip(0, 1)
        planes[..., Channel.ACTION_OBJECT] = planes[..., HELD].max(axis=2)
    else:
        planes[..., [*OBJECTS, HOLDING]] = 0
        planes[..., KNOWN] = 0.1  # the fingers still look as if they held something
    planes[..., WEIGHT] = planes[..., WEIGHT].clip(min=PLAIN_WEIGHT)
    return _paste(scene, example, replace(example, planes=planes).cover, planes)


def add_clutter(example: Example, donor: Example) -> Example:
    """Lays a thing that was held elsewhere in this scene, untouched, so that looks alone fail."""
    return _add_apart(example, donor, donor.planes[..., Channel.ACTION_OBJECT] > 0.5)


def add_stranger(example: Example, donor: Example) -> Example:
    """Someone across the table, whose hands and objects are not the wearer's.

    `donor` is turned upside down, so that its arms come from the top.
    """
    return _add_apart(example, donor, donor.cover > 0.5)


def add_sleeves(example: Example, random: Generator) -> Example:
    """Covers the forearms with plain or striped cloth. Needs planes on a square grid."""
    cloth = np.zeros(example.planes.shape[:2], bool)
    length = random.uniform(0.7, 1.6)
    for side in HANDS:
        arm = example.planes[..., side] > 0.5
        if arm.mean() > SMALLEST_ARM:
            fingers = trace_arm(arm).fingers
            cloth |= grow(arm, 2) & (distance_from(fingers) > length * np.sqrt(fingers.sum()))
    cloth &= example.planes[..., Channel.ACTION_OBJECT] < 0.5
    rows = np.arange(len(example.rgb))[:, None]
    stripes = 1 + random.uniform(0, 0.6) ** 2 * np.sin(rows * random.uniform(0.2, 1.2))
    dyed = _dye(example.rgb, random, stripes)
    planes = example.planes.copy()
    planes[..., HANDS] *= ~cloth[..., None]
    return Example(_blend(example.rgb, dyed, cloth.astype(np.float32)), planes, example.features)


def add_skin_patch(example: Example, random: Generator) -> Example:
    """Gives part of the room the colour of skin, as wood and cardboard have."""
    patch = np.zeros(example.planes.shape[:2], np.float32)
    size = np.array(patch.shape[::-1])
    corners = size * (random.uniform((0, 0.3), (1, 1)) + random.normal(0, 0.17, (4, 2)))
    cv2.fillConvexPoly(patch, cv2.convexHull(corners.astype(np.int32)), 1)
    patch *= ~grow(example.cover > 0.3, 1)
    small = cv2.resize(example.rgb, size.tolist())
    skin = small[example.hands > 0.5]
    if not patch.any():
        return example
    wanted = (skin.mean(axis=0) if len(skin) else SKIN) * np.exp(random.normal(0, 0.15))
    tinted = cv2.transform(example.rgb, np.diag(wanted / (small[patch > 0].mean(axis=0) + 8)))
    return replace(example, rgb=_blend(example.rgb, tinted, patch))


def recolour_hands(example: Example, random: Generator) -> Example:
    """Other skin tones, and now and then gloves."""
    if random.random() < 0.2:
        changed = _dye(example.rgb, random)
    else:
        gains = np.exp(random.uniform(-1.2, 0.3) * np.array([0.85, 1, 1.1]))
        changed = cv2.transform(example.rgb, np.diag(gains))
    return replace(example, rgb=_blend(example.rgb, changed, example.hands))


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


def _warp(source: Array, shares: Array, fisheye: float, target: Size) -> Array:
    x, y = ((np.arange(length, dtype=np.float32) + 0.5) / length - 0.5 for length in target)
    y = y[:, None]
    bend = (1 - fisheye / 4) + fisheye * x * x + fisheye * y * y
    matrix = shares * np.array(source.shape[1::-1])[:, None]
    # OpenCV counts from pixel centres.
    maps = [(a * x + b * y) * bend + (c - 0.5) for a, b, c in matrix.tolist()]
    return cv2.remap(source, maps[0], maps[1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _dye(rgb: Array, random: Generator, pattern: Array | float = 1.0) -> Array:
    """The picture's shading in one colour."""
    shading = cv2.blur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), (3, 3))
    colour = np.exp(random.uniform(-1.5, 0.5) + random.normal(0, random.uniform(0, 0.6), 3))
    return cv2.merge([cv2.convertScaleAbs(shading * np.float32(gain * pattern)) for gain in colour])


def _add_apart(example: Example, donor: Example, thing: Array) -> Example:
    if not thing.any() or (thing & grow(example.cover > 0.3, 1)).any():
        return example
    return _paste(example, donor, thing.astype(np.float32), example.planes)


def _paste(below: Example, above: Example, cover: Array, planes: Array) -> Example:
    share = cv2.resize(cover, below.features.shape[1::-1], interpolation=cv2.INTER_AREA)[..., None]
    features = below.features + share * (above.features - below.features)
    return Example(_blend(below.rgb, above.rgb, cover), planes, features)


def _blend(below: Array, above: Array, cover: Array) -> Array:
    alpha = (cv2.resize(cover, below.shape[1::-1]) * 3 - 1).clip(0, 1)
    return cv2.blendLinear(above, below, alpha, 1 - alpha)
