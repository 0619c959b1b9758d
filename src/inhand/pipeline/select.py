"""Chooses the frames that are analysed."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from inhand.core.errors import InputError
from inhand.core.spans import ROUNDING_S, place_of
from inhand.core.types import Footage, Frame, Span, Wanted

ALWAYS = (Span(0, math.inf),)
# Keeps spans that touch apart, so that no bout runs from one trial into the next.
SEAM_S = 10 * ROUNDING_S


def select_frames(
    footage: Footage,
    rate: float | None,
    spans: Sequence[Span] = ALWAYS,
    frames: Iterable[Frame] | None = None,
) -> Iterator[Frame]:
    """The first frame in each 1/`rate` seconds, or every frame, within the ordered `spans`.

    Each lasts until the next one that is kept, or until its span ends or the footage breaks off.
    `frames` stands in for all of the footage's.
    """
    ahead = (Span(start_s - ROUNDING_S, end_s - SEAM_S) for start_s, end_s in spans)
    span = next(ahead, None)
    kept: Frame | None = None
    end_s = 0.0
    for frame in footage.frames(0, will_select(rate, spans)) if frames is None else frames:
        broken = bool(footage.unobserved) and footage.unobserved[-1].end_s >= frame.time_s
        if kept and span:
            goes_on = not broken and frame.time_s < span.end_s
            if goes_on and rate and slot(frame.time_s, rate) == slot(kept.time_s, rate):
                end_s = min(frame.end_s, span.end_s)
                continue
            end_s = min(end_s if broken else span.end_s, frame.time_s)
            yield replace(kept, duration_s=end_s - kept.time_s)
            kept = None
        while span and frame.time_s >= span.end_s:
            span = next(ahead, None)
        if not span:
            return
        if frame.time_s >= span.start_s and frame.decoded:
            kept, end_s = frame, min(frame.end_s, span.end_s)
    if kept:
        yield replace(kept, duration_s=end_s - kept.time_s)


def will_select(rate: float | None, spans: Sequence[Span]) -> Wanted:
    def wanted(time_s: float, before_s: float) -> bool:
        if (place := place_of(spans, time_s + SEAM_S)) is None:
            return False
        opens_span = before_s < spans[place].start_s
        return opens_span or not rate or slot(time_s, rate) != slot(before_s, rate)

    return wanted


def check_rate(rate: float | None, name: str = "rate") -> None:
    if rate is not None and not 0 < rate < math.inf:
        raise InputError(f"the {name} must be a number above 0, not {rate:g}")


def check_bout_lengths(shortest_s: float, longest_gap_s: float) -> None:
    for name, value in (("shortest bout", shortest_s), ("longest gap", longest_gap_s)):
        if not 0 <= value < math.inf:
            raise InputError(f"the {name} must be 0 seconds or more, not {value:g}")


def slot(time_s: float, rate: float) -> int:
    # Containers round times to the millisecond.
    return math.floor((time_s + 0.001) * rate)
