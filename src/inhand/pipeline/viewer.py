"""Shows the namer the best view of each hand's object in each second of holding."""

from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

from inhand.core.types import OBJECT_CHANNEL, Array, Frame, Hand
from inhand.pipeline.select import slot
from inhand.runtime.openvino import pictures_at_once
from inhand.stages.embed import Namer
from inhand.stages.glance import Glance
from inhand.stages.track import Sighting
from inhand.stages.views import thumbnail_of

VIEWS_PER_S = 1


@dataclass(frozen=True)
class _Candidate:
    hand: Hand
    quality: float
    frame: Frame
    probability: Array


class Viewer:
    """A context, at the end of which `sightings` is complete."""

    def __init__(self, namer: Namer) -> None:
        self._namer = namer
        self.sightings: list[Sighting] = []
        self._best: dict[Hand, _Candidate] = {}
        self._pool = ThreadPoolExecutor(pictures_at_once())
        self._running: deque[Future[Sighting]] = deque()

    def __enter__(self) -> "Viewer":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with self._pool:
            if not failure:
                for hand in list(self._best):
                    self._show(hand)
                self._collect(0)

    def offer(self, frame: Frame, maps: Array, glances: dict[Hand, Glance]) -> None:
        """Takes each beat in turn. `glances` has the hands that hold something."""
        period = slot(frame.time_s, VIEWS_PER_S)
        for hand, best in list(self._best.items()):
            if hand not in glances or slot(best.frame.time_s, VIEWS_PER_S) != period:
                self._show(hand)
        for hand, glance in glances.items():
            if hand not in self._best or glance.quality > self._best[hand].quality:
                self._best[hand] = _Candidate(
                    hand, glance.quality, frame, maps[OBJECT_CHANNEL[hand]]
                )
        self._collect(2 * pictures_at_once())

    def _show(self, hand: Hand) -> None:
        self._running.append(self._pool.submit(self._describe, self._best.pop(hand)))

    def _describe(self, best: _Candidate) -> Sighting:
        view = self._namer.view(best.frame, best.probability)
        vector = self._namer.embed(view).astype("f2").tobytes()
        return Sighting(best.hand, best.frame.time_s, best.quality, vector, thumbnail_of(view))

    def _collect(self, left_running: int) -> None:
        while len(self._running) > left_running:
            self.sightings.append(self._running.popleft().result())
