"""Gives every frame its maps, while the network runs on only some.

It runs on the beats. Where two results agree, the frames between get a blend of them. Where they do
not, it runs on the middle frame, and each half is treated in the same way.
"""

import functools
import math
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from inhand.core.spans import ROUNDING_S
from inhand.core.types import Array, Channel, Frame, Locator, Observation
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.select import slot
from inhand.stages.hands import observe
from inhand.stages.track import BEATS_PER_S

Outcome = TypeVar("Outcome")

LEAST_IOU = 0.5
SPECK = 0.003
"""The share of the picture that is added to both sides of an IoU, so that specks do not count."""
# Frames wait at their full size until their stretch is done.
LONGEST_STRETCH, MOST_STRETCH_PIXELS = 6, 25_000_000


@dataclass(frozen=True)
class Look:
    frame: Frame
    maps: Array
    observation: Observation
    on_beat: bool = False


class _Anchor:
    """A frame that the network sees once, though the stretches on both sides need it."""

    def __init__(self, frame: Frame, on_beat: bool) -> None:
        self.frame, self.on_beat = frame, on_beat
        self._lock = threading.Lock()
        self._look: Look | None = None

    def look(self, locator: Locator) -> Look:
        with self._lock:
            self._look = self._look or look_at(self.frame, locator, self.on_beat)
            return self._look


def look_at(frame: Frame, locator: Locator, on_beat: bool = False) -> Look:
    if on_beat:  # the glances want the same pixels again
        frame = replace(frame, render=functools.cache(frame.render))
    maps = locator.locate(frame)
    return Look(frame, maps, observe(frame, maps), on_beat)


def follow(
    frames: Iterable[Frame],
    locator: Locator,
    finish: Callable[[Look], Outcome],
    exact: bool = False,
    threads: int = 0,
) -> Iterator[Outcome]:
    """`finish` runs on worker threads. With `exact`, the network sees every frame."""

    def between(first: Look, middle: list[Frame], last: Look) -> list[Look]:
        if not middle or _agree(first, last):
            return [_blend(first, frame, last) for frame in middle]
        half = len(middle) // 2
        look = look_at(middle[half], locator)
        return [
            *between(first, middle[:half], look),
            look,
            *between(look, middle[half + 1 :], last),
        ]

    def work(stretch: tuple[_Anchor, list[Frame], _Anchor | None]) -> list[Outcome]:
        anchor, middle, following = stretch
        # The stretch before is likely busy with this one's own anchor, so the next comes first.
        last = following.look(locator) if following else None
        first = anchor.look(locator)
        if middle and not last:
            last = look_at(middle.pop(), locator)
            return list(map(finish, [first, *between(first, middle, last), last]))
        return list(map(finish, [first, *(between(first, middle, last) if last else ())]))

    for outcomes in map_ahead(work, _stretches(frames, exact), threads):
        yield from outcomes


def _stretches(
    frames: Iterable[Frame], exact: bool
) -> Iterator[tuple[_Anchor, list[Frame], _Anchor | None]]:
    """An anchor, the frames after it, and the next anchor if those frames lead up to it."""
    anchor: _Anchor | None = None
    middle: list[Frame] = []
    for frame in frames:
        if not anchor:
            anchor = _Anchor(frame, True)
            continue
        last = middle[-1] if middle else anchor.frame
        broken = frame.time_s - last.end_s >= ROUNDING_S
        on_beat = broken or slot(frame.time_s, BEATS_PER_S) != slot(last.time_s, BEATS_PER_S)
        longest = min(LONGEST_STRETCH, MOST_STRETCH_PIXELS // math.prod(frame.size))
        if exact or on_beat or len(middle) + 1 >= longest:
            following = _Anchor(frame, on_beat)
            yield anchor, middle, following if middle and not broken else None
            anchor, middle = following, []
        else:
            middle.append(frame)
    if anchor:
        yield anchor, middle, None


def _agree(first: Look, last: Look) -> bool:
    hands = zip(first.observation.hands.values(), last.observation.hands.values(), strict=True)
    if first.maps.shape != last.maps.shape or any(one.state != other.state for one, other in hands):
        return False
    one, other = (look.maps[: len(Channel)] >= 0.5 for look in (first, last))
    shared, either = (mask.mean(axis=(1, 2)) + SPECK for mask in (one & other, one | other))
    return bool(np.all(shared >= LEAST_IOU * either))


def _blend(first: Look, frame: Frame, last: Look) -> Look:
    share = (frame.time_s - first.frame.time_s) / (last.frame.time_s - first.frame.time_s)
    maps = first.maps + np.float32(share) * (last.maps - first.maps)
    return Look(frame, maps, observe(frame, maps))
