"""The frame loop: footage in, one settled observation for each analysed frame out."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

from inhand.core.types import OBJECT_CHANNEL, Array, Footage, Frame, Locator, Observation, State
from inhand.pipeline.ahead import map_ahead
from inhand.stages.bouts import BoutTracker, name_stills, smooth
from inhand.stages.hands import observe


def observe_footage(
    footage: Footage,
    locator: Locator,
    tracker: BoutTracker | None,
    rate: float | None = None,
    on_maps: Callable[[Frame, Array], None] | None = None,
) -> Iterator[Observation]:
    """Without a `tracker` the frames are unrelated stills. `on_maps` runs on worker threads."""

    def look(frame: Frame) -> Observation:
        maps = locator.locate(frame)
        if on_maps:
            on_maps(frame, maps)
        return observe(frame, maps)

    observations = map_ahead(look, at_rate(footage, rate))
    settled = tracker.track(smooth(observations)) if tracker else name_stills(observations)
    for observation in settled:
        for hand, observed in observation.hands.items():
            if observed.state is not State.HOLDING:
                observation.masks.pop(OBJECT_CHANNEL[hand], None)
        yield observation


def at_rate(footage: Footage, rate: float | None) -> Iterator[Frame]:
    """The first frame in each 1/`rate` seconds, or every frame.

    Each lasts until the next one that is kept, or until the footage ends or breaks off.
    """
    kept: Frame | None = None
    end_s = 0.0
    for frame in footage:
        broken = bool(footage.unobserved) and footage.unobserved[-1].end_s >= frame.time_s
        if kept and not broken:
            end_s = frame.time_s
            if rate and _slot(frame, rate) == _slot(kept, rate):
                end_s += frame.duration_s
                continue
        if kept:
            yield replace(kept, duration_s=min(end_s, frame.time_s) - kept.time_s)
        kept, end_s = frame, frame.time_s + frame.duration_s
    if kept:
        yield replace(kept, duration_s=end_s - kept.time_s)


def _slot(frame: Frame, rate: float) -> int:
    # Containers round times to the millisecond.
    return math.floor((frame.time_s + 0.001) * rate)
