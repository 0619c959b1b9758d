"""Each hand's bouts in order of time, and the changes that a person makes to them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import replace

from pydantic import BaseModel

from inhand.core.spans import ROUNDING_S, difference
from inhand.core.types import Bout, Hand, Span


class Change(BaseModel, frozen=True, allow_inf_nan=False):
    """Said in times, not in bouts, so that it still means the same after a new analysis."""

    cleared: list[tuple[Hand, Span]] = []
    added: list[Bout] = []
    """Each takes the place of whatever its hand held then."""


class Timeline:
    """What a change leaves of one of the model's bouts is dropped if it is under `shortest_s`."""

    def __init__(self, bouts: Iterable[Bout] = (), shortest_s: float = 0.0) -> None:
        ordered = sorted(bouts, key=lambda bout: bout.start_s)
        self.hands = {hand: [bout for bout in ordered if bout.hand is hand] for hand in Hand}
        self._shortest_s = shortest_s

    @property
    def bouts(self) -> list[Bout]:
        both = (bout for own in self.hands.values() for bout in own)
        return sorted(both, key=lambda bout: (bout.start_s, bout.hand))

    def at(self, hand: Hand, time_s: float) -> Bout | None:
        own = self.hands[hand]
        place = bisect_right(own, time_s + ROUNDING_S, key=lambda bout: bout.start_s) - 1
        return own[place] if place >= 0 and time_s < own[place].end_s - ROUNDING_S else None

    def apply(self, change: Change) -> None:
        for hand, span in change.cleared:
            self._put(hand, span, [])
        for bout in change.added:
            self._put(bout.hand, bout.span, [bout])

    def _put(self, hand: Hand, span: Span, bouts: list[Bout]) -> None:
        own = self.hands[hand]
        first = bisect_right(own, span.start_s + ROUNDING_S, key=lambda bout: bout.end_s)
        last = bisect_left(own, span.end_s - ROUNDING_S, key=lambda bout: bout.start_s)
        left_over = [
            replace(bout, start_s=start_s, end_s=end_s)
            for bout in own[first:last]
            for start_s, end_s in difference([bout.span], [span])
            if bout.checked or end_s - start_s >= self._shortest_s
        ]
        own[first:last] = sorted(left_over + bouts, key=lambda bout: bout.start_s)
