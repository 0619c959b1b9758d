"""Steadies each hand's state over time and links its frames into bouts.

Everything is set in seconds, so that the frame rate does not change the outcome. Observations
pass through with a short delay, and memory does not grow with their number.
"""

import itertools
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from inhand.core.types import Bout, Hand, Observation, State
from inhand.stages.hands import held_together, state_of

SMOOTHING_S = 0.21
"""Scores are averaged over this long before and after a frame."""
SHORTEST_BOUT_S = 0.3
LONGEST_GAP_S = 0.5
ROUNDING_S = 1e-6


def object_names() -> Iterator[str]:
    return (f"object-{number}" for number in itertools.count(1))


def smooth(observations: Iterable[Observation]) -> Iterator[Observation]:
    """Sets each state from the mean scores of the frames around it."""
    waiting: deque[Observation] = deque()
    nearby: deque[Observation] = deque()

    def settle() -> Observation:
        middle = waiting.popleft()
        while nearby[0].time_s < middle.time_s - SMOOTHING_S:
            nearby.popleft()
        for hand, observed in middle.hands.items():
            around = [observation.hands[hand] for observation in nearby]
            seen = sum(other.seen for other in around)
            # A frame that does not show the hand says nothing about what it holds.
            holding = sum(other.seen * other.holding for other in around) / (seen or 1)
            observed.state = state_of(seen / len(around), holding)
        return middle

    for observation in observations:
        while waiting and waiting[0].time_s + SMOOTHING_S < observation.time_s:
            yield settle()
        waiting.append(observation)
        nearby.append(observation)
    while waiting:
        yield settle()


@dataclass
class _OpenBout:
    start_s: float
    end_s: float
    unnamed: list[Observation]
    """Its frames so far, until it has lasted long enough to count."""
    object: str = ""
    score_sum: float = 0.0
    frames: int = 0


class BoutTracker:
    """Makes states and bouts agree: a hand is `holding` in exactly the frames of its bouts."""

    def __init__(self) -> None:
        self.bouts: list[Bout] = []
        self._open: dict[Hand, _OpenBout] = {}
        self._gaps: dict[Hand, list[Observation]] = {hand: [] for hand in Hand}
        self._names = object_names()

    def track(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        """Yields each observation once nothing later can change it. Then `bouts` is whole."""
        waiting: deque[Observation] = deque()
        for observation in observations:
            waiting.append(observation)
            for hand in Hand:
                self._step(hand, observation)
            undecided = [frames[0] for frames in self._undecided() if frames]
            settled_until = min((first.frame for first in undecided), default=observation.frame + 1)
            while waiting and waiting[0].frame < settled_until:
                yield waiting.popleft()
        for hand in list(self._open):
            self._close(hand)
        self.bouts.sort(key=lambda bout: (bout.start_s, bout.hand))
        yield from waiting

    def _undecided(self) -> list[list[Observation]]:
        return [*self._gaps.values(), *(bout.unnamed for bout in self._open.values())]

    def _step(self, hand: Hand, observation: Observation) -> None:
        bout = self._open.get(hand)
        if bout and observation.time_s - bout.end_s > LONGEST_GAP_S + ROUNDING_S:
            self._close(hand)
            bout = None
        if observation.hands[hand].state is not State.HOLDING:
            if bout:
                self._gaps[hand].append(observation)
            return
        if not bout:
            bout = self._open[hand] = _OpenBout(observation.time_s, observation.end_s, [])
        bout.unnamed += [*self._gaps[hand], observation]
        self._gaps[hand].clear()
        bout.end_s = observation.end_s
        if not bout.object and bout.end_s - bout.start_s >= SHORTEST_BOUT_S - ROUNDING_S:
            bout.object = self._shared_object(hand, bout.unnamed) or next(self._names)
        if bout.object:
            for member in bout.unnamed:
                observed = member.hands[hand]
                observed.state, observed.object = State.HOLDING, bout.object
                bout.score_sum += observed.seen * observed.holding
                bout.frames += 1
            bout.unnamed.clear()

    def _shared_object(self, hand: Hand, frames: list[Observation]) -> str:
        """The other hand's object, if this hand has taken hold of the same thing."""
        other = next((bout for side, bout in self._open.items() if side is not hand), None)
        together = sum(map(held_together, frames)) > len(frames) / 2
        return other.object if other and together else ""

    def _close(self, hand: Hand) -> None:
        bout = self._open.pop(hand)
        self._gaps[hand].clear()
        if bout.object:
            confidence = bout.score_sum / bout.frames
            self.bouts.append(Bout(hand, bout.object, bout.start_s, bout.end_s, confidence))
        for member in bout.unnamed:
            if member.hands[hand].state is State.HOLDING:
                member.hands[hand].state = State.EMPTY


def name_stills(observations: Iterable[Observation]) -> Iterator[Observation]:
    """Names the objects of pictures that have no neighbours in time."""
    names = object_names()
    for observation in observations:
        holding = [hand for hand in observation.hands.values() if hand.state is State.HOLDING]
        for hand in holding:
            shared = holding[0].object if held_together(observation) else ""
            hand.object = shared or next(names)
        yield observation
