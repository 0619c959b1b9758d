"""What is kept of a recording until its end, when the bouts are found."""

from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from typing import BinaryIO, NamedTuple

import numpy as np

from inhand.core.spans import ROUNDING_S
from inhand.core.types import Array, Hand, Observation, Span
from inhand.stages.glance import COLOUR_BINS
from inhand.stages.hands import leap, object_overlap

BEATS_PER_S = 5
"""Bouts are decided on these frames alone, which copies at 15, 30 and 60 fps have in common."""


class Sighting(NamedTuple):
    """One look of the namer at a hand's object."""

    hand: Hand
    time_s: float
    quality: float
    vector: bytes
    """float16."""
    thumbnail: bytes


@dataclass(frozen=True, slots=True)
class View:
    """A `Sighting` whose data lie on disk."""

    time_s: float
    quality: float
    place: int
    vector_bytes: int
    thumbnail_bytes: int


class Track:
    """A few numbers for each frame, and more for each beat. `spool` is an empty scratch file."""

    def __init__(self, spool: BinaryIO) -> None:
        self.observed: list[Span] = []
        self.views: dict[Hand, list[View]] = {hand: [] for hand in Hand}
        self._spool = spool
        self._times = array("d")
        self._scores = array("f")
        self._beats = array("i")
        self._overlaps = array("f")
        self._colours = bytearray()
        self._beat_leaps = array("f")
        self._last: Observation | None = None
        self._last_beat: Observation | None = None

    def add(self, observation: Observation, colours: dict[Hand, bytes] | None) -> None:
        """`colours` is given on a beat, for the hands that hold something."""
        if colours is not None:
            self._beats.append(len(self._times))
            self._overlaps.append(object_overlap(observation))
            for hand in Hand:
                self._beat_leaps.append(leap(self._last_beat or observation, observation, hand))
                self._colours += colours.get(hand, bytes(COLOUR_BINS))
            self._last_beat = observation
        self._times.append(observation.time_s)
        for hand, observed in observation.hands.items():
            moved = leap(self._last or observation, observation, hand)
            self._scores.extend((observed.seen, observed.holding, moved))
        self._last = observation
        goes_on = self.observed and observation.time_s - self.observed[-1].end_s < ROUNDING_S
        start_s = self.observed.pop().start_s if goes_on else observation.time_s
        self.observed.append(Span(start_s, observation.end_s))

    def add_view(self, sighting: Sighting) -> None:
        hand, time_s, quality, vector, thumbnail = sighting
        place = self._spool.seek(0, 2)
        self._spool.write(vector + thumbnail)
        self.views[hand].append(View(time_s, quality, place, len(vector), len(thumbnail)))

    def vector(self, view: View) -> Array:
        self._spool.seek(view.place)
        return np.frombuffer(self._spool.read(view.vector_bytes), np.float16).astype(np.float32)

    def mean_vector(self, views: Sequence[View]) -> Array:
        """Of length 1, leaning to the better views."""
        total = np.sum([(view.quality + 0.01) * self.vector(view) for view in views], 0)
        return total / np.linalg.norm(total)

    def thumbnail(self, view: View) -> bytes:
        self._spool.seek(view.place + view.vector_bytes)
        return self._spool.read(view.thumbnail_bytes)

    @property
    def times(self) -> Array:
        return np.asarray(self._times)

    @property
    def beats(self) -> Array:
        """The places of the beats among the frames."""
        return np.asarray(self._beats)

    @property
    def overlaps(self) -> Array:
        """On each beat, how far the two hands' objects coincide."""
        return np.asarray(self._overlaps)

    def scores(self, hand: Hand) -> Array:
        """(3, frames): in view, holding if so, and the leap from the frame before."""
        return np.asarray(self._scores).reshape(-1, 2, 3)[:, list(Hand).index(hand)].T

    def beat_leaps(self, hand: Hand) -> Array:
        return np.asarray(self._beat_leaps)[list(Hand).index(hand) :: 2]

    def colours(self, hand: Hand) -> Array:
        """On each beat; zero where the hand held nothing."""
        colours = np.frombuffer(self._colours, np.uint8).reshape(-1, 2, COLOUR_BINS)
        return colours[:, list(Hand).index(hand)]
