"""What the exports of masks share: the chosen frames, and each held object in them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from inhand.core.progress import Progress
from inhand.core.timeline import Timeline
from inhand.core.types import OBJECT_CHANNEL, Array, Hand, Observation
from inhand.outputs.frames import FrameFinder
from inhand.outputs.store import Analysis
from inhand.pipeline.select import slot
from inhand.video.pictures import as_jpeg


@dataclass(frozen=True)
class Mark:
    """One object in one frame. An object that both hands hold is one mark."""

    name: str
    number: int
    """From 1, and the same for that object throughout the recording."""
    hand: str
    """left, right or both."""
    pixels: Array
    box: tuple[int, int, int, int]
    """Left, top, width and height."""


@dataclass
class Marks:
    analysis: Analysis
    rate: float | None
    pictures: bool
    progress: Progress
    objects: dict[str, tuple[int, str]] = field(default_factory=dict)
    """The number and name of each object that has been met."""
    _finder: FrameFinder | None = None

    def __iter__(self) -> Iterator[tuple[Observation, list[Mark]]]:
        timeline, last = Timeline(self.analysis.bouts), None
        for seen in self.analysis.observations():
            self.progress("Exporting", seen.time_s, self.analysis.duration_s)
            if not self.rate or slot(seen.time_s, self.rate) != last:
                last = slot(seen.time_s, self.rate or 0)
                yield seen, list(self._marks(seen, timeline))

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(name for _, name in self.objects.values()))

    def save_picture(self, seen: Observation, path: Path) -> None:
        self._finder = self._finder or FrameFinder(self.analysis)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_jpeg(self._finder.find(seen).rgb(), quality=92))

    def _marks(self, seen: Observation, timeline: Timeline) -> Iterator[Mark]:
        holders: dict[str, list[Hand]] = {}
        for hand in (hand for hand in Hand if OBJECT_CHANNEL[hand] in seen.masks):
            bout = timeline.at(hand, seen.time_s)
            holders.setdefault(bout.thing if bout else seen.hands[hand].object, []).append(hand)
        for thing, hands in holders.items():
            pixels = np.any([seen.mask(OBJECT_CHANNEL[hand]) for hand in hands], 0)
            left, top, width, height = cv2.boundingRect(pixels.view(np.uint8))
            if width:
                new = (len(self.objects) + 1, seen.hands[hands[0]].object)
                number, name = self.objects.setdefault(thing, new)
                side = "both" if len(hands) > 1 else hands[0].value
                box = (left, top, width, height)
                yield Mark(name, number, side, pixels, box)


def run_lengths(pixels: Array) -> list[int]:
    """Of a flat mask, starting with the background."""
    edges = np.flatnonzero(np.diff(pixels, prepend=False))
    return np.diff(edges, prepend=0, append=len(pixels)).tolist()
