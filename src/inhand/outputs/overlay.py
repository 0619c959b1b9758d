"""A video with the masks, states and names drawn on it."""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from inhand.core.progress import Progress
from inhand.core.types import (
    HAND_CHANNEL,
    OBJECT_CHANNEL,
    Array,
    Channel,
    Frame,
    Hand,
    Observation,
    Size,
    State,
)
from inhand.outputs.caption import caption
from inhand.outputs.frames import FrameFinder
from inhand.outputs.store import Analysis
from inhand.pipeline.ahead import map_ahead
from inhand.video.pictures import fitted
from inhand.video.write import write_video

OVERLAY_FILE = "overlay.mp4"
LONGEST_SIDE = 1280
# From Okabe and Ito's palette, which colour-blind readers can tell apart.
HAND_COLOUR = {Hand.LEFT: (86, 180, 233), Hand.RIGHT: (230, 159, 0)}
ACTION_COLOUR = (0, 210, 140)


def write_overlay(path: Path, analysis: Analysis, progress: Progress) -> None:
    """Decodes the footage again, so that the analysis need not hold on to pixels."""
    scale = min(1, LONGEST_SIDE / max(analysis.size))
    size = Size(*(max(2, round(length * scale / 2) * 2) for length in analysis.size))

    def frames() -> Iterator[tuple[Observation, Frame]]:
        finder = FrameFinder(analysis)
        for seen in analysis.observations():
            progress(f"{analysis.source.name} overlay", seen.time_s, analysis.duration_s)
            yield seen, finder.find(seen)

    def drawn(pair: tuple[Observation, Frame]) -> tuple[float, Array]:
        seen, frame = pair
        return seen.time_s, _centred(draw(frame.rgb(fitted(seen.size, size)), seen), size)

    rate = min(analysis.frame_rate, analysis.settings.rate or math.inf)
    write_video(path, map_ahead(drawn, frames()), size, rate, "superfast")


def draw(rgb: Array, observation: Observation) -> Array:
    """Fills the action-object in green, and outlines each hand and its object in its colour."""
    picture = rgb.copy()
    size = Size(picture.shape[1], picture.shape[0])
    line = max(1, round(max(size) / 640))
    if mask := observation.masks.get(Channel.ACTION_OBJECT):
        pixels = mask.pixels(size).view(np.uint8)
        left, top, width, height = cv2.boundingRect(pixels)
        box = np.s_[top : top + height + 1, left : left + width + 1]
        tinted = cv2.add(
            cv2.convertScaleAbs(picture[box], alpha=0.6), np.multiply(ACTION_COLOUR, 0.4)
        )
        cv2.copyTo(tinted, pixels[box], picture[box])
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
    rows, columns = picture.shape[:2]
    edge = columns // 200
    strip = caption(text, HAND_COLOUR[hand], max(6, columns // 40))[
        : max(0, rows - edge), : columns // 2 - edge
    ]
    left = edge if hand is Hand.LEFT else columns - edge - strip.shape[1]
    picture[edge : edge + len(strip), left : left + strip.shape[1]] = strip


def _centred(rgb: Array, canvas: Size) -> Array:
    rows, columns = canvas.height - rgb.shape[0], canvas.width - rgb.shape[1]
    margins = (rows // 2, rows - rows // 2, columns // 2, columns - columns // 2)
    return cv2.copyMakeBorder(rgb, *margins, cv2.BORDER_CONSTANT)
