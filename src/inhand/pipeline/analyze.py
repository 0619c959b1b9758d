"""The frame loop: footage in, one observation for each analysed frame out."""

import functools
import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from inhand.core.spans import ROUNDING_S
from inhand.core.types import (
    OBJECT_CHANNEL,
    Array,
    Frame,
    Hand,
    Locator,
    Observation,
    State,
    automatic_name,
)
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.select import slot
from inhand.pipeline.viewer import Viewer
from inhand.stages.embed import Namer
from inhand.stages.glance import Glance, glance
from inhand.stages.hands import held_together, mask_grid, observe
from inhand.stages.names import Names
from inhand.stages.track import BEATS_PER_S, Track

OnMaps = Callable[[Frame, Array], None] | None
"""Runs on worker threads."""


def observe_video(
    frames: Iterable[Frame], locator: Locator, namer: Namer, track: Track, on_maps: OnMaps
) -> Iterator[Observation]:
    """Yields each frame's own verdict, and fills `track`, from which the bouts come."""

    def look(
        work: tuple[Frame, bool],
    ) -> tuple[Observation, tuple[Frame, Array, dict[Hand, Glance]] | None]:
        frame, on_beat = work
        # The locator and the glances want the same pixels.
        shared = replace(frame, render=functools.cache(frame.render))
        observation, maps = _locate(shared, locator, on_maps)
        if not on_beat:
            return observation, None
        glances = {
            hand: glance(shared.rgb(mask_grid(maps)), maps[OBJECT_CHANNEL[hand]])
            for hand in _holding(observation)
        }
        return observation, (frame, maps, glances)

    with Viewer(namer, track) as viewer:
        for observation, beat in map_ahead(look, _with_beats(frames)):
            track.add(observation, beat[2] if beat else None)
            if beat:
                viewer.offer(*beat)
            yield observation


def observe_stills(
    frames: Iterable[Frame], locator: Locator, names: Names | None, on_maps: OnMaps
) -> Iterator[Observation]:
    """Names what each picture shows or, without `names`, numbers it."""

    def look(frame: Frame) -> Observation:
        observation, maps = _locate(frame, locator, on_maps)
        if not names:
            return observation
        for hands in _by_object(observation):
            probability = maps[[OBJECT_CHANNEL[hand] for hand in hands]].max(0)
            name, _ = names.name(names.namer.embed(*names.namer.both_views(frame, probability)))
            for hand in hands:
                observation.hands[hand].object = name
        return observation

    numbers = itertools.count(1)
    for observation in map_ahead(look, frames):
        for hands in () if names else _by_object(observation):
            name = automatic_name(next(numbers))
            for hand in hands:
                observation.hands[hand].object = name
        yield observation


def _with_beats(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    last: Frame | None = None
    for frame in frames:
        yield (
            frame,
            last is None
            or slot(frame.time_s, BEATS_PER_S) != slot(last.time_s, BEATS_PER_S)
            or frame.time_s - last.end_s >= ROUNDING_S,
        )
        last = frame


def _locate(frame: Frame, locator: Locator, on_maps: OnMaps) -> tuple[Observation, Array]:
    maps = locator.locate(frame)
    if on_maps:
        on_maps(frame, maps)
    return observe(frame, maps), maps


def _holding(observation: Observation) -> list[Hand]:
    return [hand for hand, observed in observation.hands.items() if observed.state is State.HOLDING]


def _by_object(observation: Observation) -> list[list[Hand]]:
    hands = _holding(observation)
    return [hands] if len(hands) == 2 and held_together(observation) else [[hand] for hand in hands]
