"""Finds bouts as the frames come, without looking ahead."""

import itertools
from dataclasses import dataclass
from typing import Literal

from inhand.core.spans import ROUNDING_S
from inhand.core.types import Hand, Span, State, automatic_name
from inhand.pipeline.analyze import name_held
from inhand.pipeline.follow import Look
from inhand.stages.hands import held_together
from inhand.stages.names import Names


@dataclass(frozen=True)
class Event:
    """A bout's start or end. It is known a little after `time_s`, when it has proved itself."""

    kind: Literal["start", "end"]
    hand: Hand
    object: str
    time_s: float


class LiveBouts:
    def __init__(self, shortest_s: float, longest_gap_s: float, names: Names | None) -> None:
        self._shortest_s, self._longest_gap_s, self._names = shortest_s, longest_gap_s, names
        self._numbers = itertools.count(1)
        self._holds: dict[Hand, Span] = {}
        self._objects: dict[Hand, str] = {}
        """Of the holds that have become bouts."""

    def see(self, look: Look) -> list[Event]:
        """Also gives the observation's hands their bouts' objects."""
        events, now = [], Span(look.frame.time_s, look.frame.end_s)
        for hand, observed in look.observation.hands.items():
            if observed.state is State.HOLDING:
                start_s = self._holds.get(hand, now).start_s
                self._holds[hand] = Span(start_s, now.end_s)
                long_enough = now.end_s - start_s >= self._shortest_s - ROUNDING_S
                if long_enough and hand not in self._objects:
                    self._objects[hand] = self._name(look, hand)
                    events.append(Event("start", hand, self._objects[hand], start_s))
            elif hand not in self._objects:  # flickers must not add up to a bout
                self._holds.pop(hand, None)
            elif now.end_s - self._holds[hand].end_s > self._longest_gap_s + ROUNDING_S:
                events.append(self._end(hand))
            observed.object = self._objects.get(hand, "")
        return events

    def finish(self) -> list[Event]:
        return [self._end(hand) for hand in list(self._objects)]

    def _end(self, hand: Hand) -> Event:
        return Event("end", hand, self._objects.pop(hand), self._holds.pop(hand).end_s)

    def _name(self, look: Look, hand: Hand) -> str:
        if self._objects and held_together(look.observation):
            return next(iter(self._objects.values()))
        if self._names:
            return name_held(self._names, look, [hand])
        return automatic_name(next(self._numbers))
