"""Brings a result's observations together with the pictures that they came from."""

import math
from collections.abc import Iterator

from inhand.core.errors import InputError
from inhand.core.types import Frame, Observation
from inhand.outputs.store import Analysis

SAME_FRAME_S = 0.0005
# Decoding on is quicker than seeking, for about this long.
FARTHEST_WITHOUT_SEEK_S = 4.0


class FrameFinder:
    """Quickest when asked in order of time."""

    def __init__(self, analysis: Analysis) -> None:
        self._source, self._footage = analysis.source, analysis.open_source()
        self._frames: Iterator[Frame] = iter(())
        self._frame: Frame | None = None

    def find(self, observation: Observation) -> Frame:
        wanted_s = observation.time_s
        here_s = self._frame.time_s - SAME_FRAME_S if self._frame else -math.inf
        if not 0 <= wanted_s - here_s <= FARTHEST_WITHOUT_SEEK_S or not self._reach(wanted_s):
            # Some containers land past the time that was asked for.
            for start_s in (wanted_s, wanted_s - 15, 0):
                self._frames, self._frame = self._footage.frames(max(0, start_s)), None
                if self._reach(wanted_s):
                    break
            else:
                raise InputError(f"{self._source} has changed since it was analysed")
        assert self._frame
        return self._frame

    def during(self, observation: Observation) -> Iterator[Frame]:
        """Its own frame, and those that were skipped after it."""
        self.find(observation)
        while self._frame and self._frame.time_s < observation.end_s - SAME_FRAME_S:
            yield self._frame
            self._frame = next(self._frames, None)

    def _reach(self, wanted_s: float) -> bool:
        while self._frame is None or self._frame.time_s < wanted_s - SAME_FRAME_S:
            self._frame = next(self._frames, None)
            if self._frame is None:
                return False
        return self._frame.time_s <= wanted_s + SAME_FRAME_S
