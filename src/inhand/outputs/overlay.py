"""A video with the masks, states and names drawn on it."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import cv2
import numpy as np

from inhand.core.types import (
    HAND_CHANNEL,
    OBJECT_CHANNEL,
    Array,
    Channel,
    Footage,
    Frame,
    Hand,
    Observation,
    Size,
    State,
)
from inhand.video.write import write_video

LONGEST_SIDE = 1280
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
HAND_COLOUR = {Hand.LEFT: (86, 180, 233), Hand.RIGHT: (230, 159, 0)}
ACTION_COLOUR = (0, 210, 140)


def write_overlay(
    path: Path, footage: Footage, observations: Iterable[Observation], rate: float
) -> None:
    """Decodes the footage again, so that the analysis need not hold on to pixels."""
    pairs = _paired(footage, observations)
    first = next(pairs)
    scale = min(1, LONGEST_SIDE / max(first[0].size))
    size = Size(*(max(2, round(length * scale / 2) * 2) for length in first[0].size))
    pictures = (
        (seen.time_s, _centred(draw(frame.rgb(_fitted(frame.size, size)), seen), size))
        for frame, seen in itertools.chain([first], pairs)
    )
    write_video(path, pictures, size, rate)


def draw(rgb: Array, observation: Observation) -> Array:
    """Fills the action-object in green, and outlines each hand and its object in its colour."""
    picture = rgb.copy()
    size = Size(picture.shape[1], picture.shape[0])
    line = max(1, round(max(size) / 640))
    if mask := observation.masks.get(Channel.ACTION_OBJECT):
        tinted = cv2.add(cv2.convertScaleAbs(picture, alpha=0.6), np.multiply(ACTION_COLOUR, 0.4))
        cv2.copyTo(tinted, mask.pixels(size).view(np.uint8), picture)
    # The left outline is wider, so that both show on an object that both hands hold.
    for (hand, observed), weight in zip(observation.hands.items(), (4, 2), strict=True):
        if observed.state is not State.UNSEEN:
            for channel, width in ((HAND_CHANNEL[hand], 1), (OBJECT_CHANNEL[hand], weight)):
                if mask := observation.masks.get(channel):
                    pixels = mask.pixels(size).view(np.uint8)
                    edges, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
                    cv2.drawContours(picture, edges, -1, HAND_COLOUR[hand], width * line)
    for hand, observed in observation.hands.items():
        _caption(picture, hand, f"{hand}: {observed.object or observed.state}")
    return picture


def _caption(picture: Array, hand: Hand, text: str) -> None:
    font, scale = cv2.FONT_HERSHEY_SIMPLEX, picture.shape[1] / 1000
    (width, height), _ = cv2.getTextSize(text, font, scale, 1)
    pad = height // 3
    left = pad if hand is Hand.LEFT else picture.shape[1] - width - 3 * pad
    cv2.rectangle(picture, (left, pad), (left + width + 2 * pad, height + 3 * pad), (20,) * 3, -1)
    corner = (left + pad, height + 2 * pad)
    cv2.putText(picture, text, corner, font, scale, HAND_COLOUR[hand], 1, cv2.LINE_AA)


def _paired(
    footage: Footage, observations: Iterable[Observation]
) -> Iterator[tuple[Frame, Observation]]:
    frames = iter(footage)
    for observation in observations:
        yield next(frame for frame in frames if frame.index == observation.frame), observation


def _fitted(picture: Size, canvas: Size) -> Size:
    scale = min(canvas.width / picture.width, canvas.height / picture.height)
    return Size(*(max(1, round(length * scale)) for length in picture))


def _centred(rgb: Array, canvas: Size) -> Array:
    rows, columns = canvas.height - rgb.shape[0], canvas.width - rgb.shape[1]
    margins = (rows // 2, rows - rows // 2, columns // 2, columns - columns // 2)
    return cv2.copyMakeBorder(rgb, *margins, cv2.BORDER_CONSTANT)
