"""A drawn first-person clip: a right hand takes a carton, moves it and lets go."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import cv2
import numpy as np

from inhand.core.progress import Progress, track
from inhand.core.types import Array, Size, Span

SIZE = Size(640, 360)
RATE = 30
DURATION_S = 6
HELD = Span(1.5, 4.5)

SKIN = np.array([222, 164, 136])
CARTON = Size(74, 118)
SPRITE = Size(340, 360)
GRIP = np.array([60, 90])
"""Where in a sprite the place between thumb and fingers is."""
PICK_UP, PUT_DOWN = (372, 168), (268, 176)
# (time in seconds, x, y) of the place between thumb and fingers.
HAND_PATH = np.array(
    [
        (0.3, 540, 470),
        (1.0, 500, 250),
        (HELD.start_s, *PICK_UP),
        (2.5, 350, 205),
        (3.5, 295, 200),
        (HELD.end_s, *PUT_DOWN),
        (5.0, 430, 270),
        (5.6, 520, 470),
    ]
)
# Chains of (x, y, radius) from that place, for a hand that is closed and one that is open.
FOREARM = [(250, 400, 44), (150, 200, 36), (98, 104, 24)]
PALM = [(98, 104, 24), (76, 62, 31), (70, 30, 28)]
CLOSED = [
    [(72, 78, 17), (40, 58, 13), (16, 42, 10.5), (-2, 30, 8.5)],
    [(58, 20, 11), (50, -8, 9.5), (34, -22, 8), (20, -26, 7)],
    [(70, 14, 11), (63, -18, 9.5), (46, -38, 8), (30, -44, 7)],
    [(82, 16, 10), (78, -14, 9), (64, -36, 8), (50, -48, 6.5)],
    [(92, 26, 9), (92, 0, 8), (85, -18, 7), (76, -28, 6)],
]
OPEN = [
    [(72, 78, 17), (42, 64, 13), (22, 50, 10), (8, 36, 8)],
    [(54, 20, 11), (38, -8, 9), (28, -26, 8), (21, -40, 6.5)],
    [(68, 12, 11), (58, -20, 9), (52, -41, 8), (47, -57, 6.5)],
    [(82, 14, 10), (79, -17, 8.5), (76, -37, 7.5), (74, -51, 6)],
    [(93, 24, 9), (99, 0, 7.5), (101, -14, 6.5), (102, -26, 5.5)],
]


def frames(progress: Progress) -> Iterator[tuple[float, Array]]:
    for index in track(range(DURATION_S * RATE), "Drawing", progress):
        yield index / RATE, draw(index / RATE)[0]


def draw(time_s: float) -> tuple[Array, Array]:
    """The RGB picture at a time, and the mask of the carton's visible part."""
    carton_at = _hand_place(np.clip(time_s, *HELD))
    openness = np.clip(max(HELD.start_s - time_s, time_s - HELD.end_s) / 0.3, 0, 1)
    picture, carton = _lay(_table(), _carton(), carton_at)
    picture, hand = _lay(picture, _hand(round(float(openness), 1)), _hand_place(time_s))
    return picture, carton & ~hand


@cache
def _table() -> Array:
    """The scene without hand or carton: wood, a plate and a book."""
    random = np.random.default_rng(0)
    streaks = [
        strength * cv2.resize(random.normal(size=cells), SIZE, interpolation=cv2.INTER_CUBIC)
        for strength, cells in ((0.04, (14, 3)), (0.03, (120, 8)), (0.015, (360, 200)))
    ]
    grain = np.sum(streaks, axis=0)
    wood = (np.array([150, 132, 112]) * (1 + grain[..., None])).clip(0, 255).astype(np.uint8)
    cv2.circle(wood, (112, 104), 64, (96, 84, 72), -1, cv2.LINE_AA)
    for radius, shade in ((62, 232), (42, 205), (39, 224)):
        cv2.circle(wood, (108, 98), radius, (shade, shade, shade - 4), -1, cv2.LINE_AA)
    book = cv2.boxPoints(((560, 58), (104, 70), 12)).astype(np.int32)
    for shift, colour in ((6, (96, 84, 72)), (3, (225, 220, 205)), (0, (52, 104, 78))):
        cv2.fillConvexPoly(wood, book + shift, colour, cv2.LINE_AA)
    return wood


def _hand_place(time_s: float) -> Array:
    times, x, y = HAND_PATH.T
    return np.array([np.interp(time_s, times, x), np.interp(time_s, times, y)])


@cache
def _carton() -> Array:
    face = np.full((CARTON.height, CARTON.width, 4), (30, 86, 176, 255), np.uint8)
    face[:16], face[:, :7] = (214, 222, 234, 255), (20, 58, 124, 255)
    cv2.circle(face, (40, 74), 20, (250, 196, 40, 255), -1, cv2.LINE_AA)
    cv2.putText(face, "JUICE", (13, 40), cv2.FONT_HERSHEY_DUPLEX, 0.55, (255,) * 4, 1, cv2.LINE_AA)
    centre = np.array(CARTON) / 2
    matrix = cv2.getRotationMatrix2D(centre.tolist(), 8, 1)
    matrix[:, 2] += GRIP - centre + (10, -2)
    return cv2.warpAffine(face, matrix, SPRITE)


@cache
def _hand(openness: float) -> Array:
    """Shades the height field of a string of spheres along each bone."""
    fingers = np.array(CLOSED) * (1 - openness) + np.array(OPEN) * openness
    height = np.zeros(SPRITE[::-1], np.float32)
    for chain in (FOREARM, PALM, *fingers):
        for start, end in pairwise(np.array(chain)):
            spheres = int(4 * np.linalg.norm(end - start) / end[2]) + 2
            for x, y, radius in np.linspace(start, end, spheres):
                _raise_sphere(height, x + GRIP[0], y + GRIP[1], radius)
    slope_y, slope_x = np.gradient(cv2.GaussianBlur(height, (0, 0), 1.6))
    light = (0.35 * slope_x + 0.3 * slope_y + 0.9) / np.sqrt(1 + slope_x**2 + slope_y**2)
    # Skin glows red in its own shade, so red falls off least.
    shade = (0.45 + 0.6 * light.clip(0, 1))[..., None] ** np.array([0.8, 1.05, 1.15], np.float32)
    cover = cv2.GaussianBlur((height > 0).astype(np.float32), (0, 0), 0.8)
    return np.dstack([SKIN * shade, 255 * cover]).round().astype(np.uint8)


def _raise_sphere(height: Array, x: float, y: float, radius: float) -> None:
    rows, columns = (
        np.arange(max(0, int(centre - radius)), min(length, int(centre + radius) + 2))
        for centre, length in zip((y, x), height.shape, strict=True)
    )
    dome = np.sqrt((radius**2 - (rows[:, None] - y) ** 2 - (columns - x) ** 2).clip(0))
    patch = np.ix_(rows, columns)
    height[patch] = np.maximum(height[patch], 0.8 * dome)


def _lay(picture: Array, sprite: Array, place: Array) -> tuple[Array, Array]:
    """The picture with an RGBA sprite and its shadow on it, and the sprite's mask."""
    placed = cv2.warpAffine(sprite, np.column_stack([np.eye(2), place - GRIP]), SIZE)
    cover = placed[..., 3].astype(np.float32) / 255
    shadow = 0.35 * cv2.blur(
        cv2.warpAffine(cover, np.array([[1.0, 0, 7], [0, 1, 9]]), SIZE), (17, 17)
    )
    shaded = cv2.blendLinear(picture, np.zeros_like(picture), 1 - shadow, shadow)
    colour = cv2.cvtColor(placed, cv2.COLOR_RGBA2RGB)
    return cv2.blendLinear(colour, shaded, cover, 1 - cover), cover > 0.5
