"""The recording as pictures and outlines, a second at a time.

A browser's own player would refuse HEVC and folders of frames, and would show private spans.
"""

import itertools
import threading
from typing import Any

import cv2
import numpy as np

from inhand.core.rle import Mask
from inhand.core.types import Size
from inhand.outputs.frames import FrameFinder
from inhand.outputs.pages import data_address
from inhand.outputs.store import Analysis
from inhand.video.pictures import as_jpeg, fitted

LARGEST = Size(854, 720)
MOST_FRAMES_PER_OBSERVATION = 60


class Film:
    def __init__(self) -> None:
        self._finder: FrameFinder | None = None
        self._lock = threading.Lock()

    def second(self, analysis: Analysis, second: int) -> list[dict[str, Any]]:
        """The frames of the observations that start in one second."""
        shown = []
        ahead = itertools.takewhile(
            lambda seen: seen.time_s < second + 1, analysis.uncorrected(second)
        )
        with self._lock:
            self._finder = self._finder or FrameFinder(analysis)
            for seen in (seen for seen in ahead if seen.time_s >= second):
                size = min(seen.size, fitted(seen.size, LARGEST))
                outlines = {part.name.lower(): _outlines(mask) for part, mask in seen.masks.items()}
                for frame in itertools.islice(
                    self._finder.during(seen), MOST_FRAMES_PER_OBSERVATION
                ):
                    picture = data_address(as_jpeg(frame.rgb(size), quality=80))
                    shown.append({"time_s": frame.time_s, "picture": picture, "outlines": outlines})
        return shown


def _outlines(mask: Mask) -> list[list[list[float]]]:
    """In shares of the picture's width and height."""
    pixels = np.ascontiguousarray(mask.pixels()).view(np.uint8)
    edges, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    corners = (cv2.approxPolyDP(edge, 0.8, True)[:, 0] + 0.5 for edge in edges)
    return [(points / (mask.width, mask.height)).round(3).tolist() for points in corners]
