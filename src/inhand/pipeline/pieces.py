"""Cuts a recording into pieces that come out the same whether made in a row or each alone.

A piece is what a stopped run resumes from, and what a GPU or a cluster spreads.
"""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from pydantic import BaseModel

from inhand.core.spans import clip, intersection, union
from inhand.core.types import Footage, Frame, Span
from inhand.pipeline.analyze import Seen
from inhand.pipeline.select import select_frames, slot, will_select
from inhand.stages.track import BEATS_PER_S

PIECE_S = 50
MARGIN_S = 2.0


class Piece(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    """Its frames are numbered from its own start."""

    number: int
    seen: Seen
    shown: int
    """The frame numbers that it takes up, analysed or not."""
    unobserved: list[Span]
    is_last: bool


def piece_at(time_s: float) -> int:
    """Each starts on a beat."""
    return slot(time_s, BEATS_PER_S) // (PIECE_S * BEATS_PER_S)


def cut_pieces(
    footage: Footage,
    rate: float | None,
    spans: Sequence[Span],
    observe: Callable[[Iterator[Frame]], Seen],
    first: int = 0,
    stop: int | None = None,
) -> Iterator[Piece]:
    """The pieces from `first` up to `stop`, or to the end of the footage or of the `spans`."""
    # Which frame is chosen, and how long it lasts, depends on those around it.
    margin_s = MARGIN_S + (1 / rate if rate else 0)
    read = Span(first * PIECE_S - margin_s, math.inf if stop is None else stop * PIECE_S + margin_s)
    shown: Counter[int] = Counter()
    frames = _numbered(_frames_of(footage, read, rate, spans), shown)
    chosen = select_frames(footage, rate, spans, frames)
    groups = itertools.groupby(chosen, lambda frame: piece_at(frame.time_s))
    group = next((each for each in groups if each[0] >= first), None)
    for number in itertools.count(first) if stop is None else range(first, stop):
        seen = Seen()
        if group and group[0] == number:
            seen, group = observe(group[1]), next(groups, None)
        is_last = max(shown, default=0) <= number
        own = Span(number * PIECE_S, math.inf if is_last else (number + 1) * PIECE_S)
        lost = intersection(clip(union(footage.unobserved), own), spans)
        yield Piece(number=number, seen=seen, shown=shown[number], unobserved=lost, is_last=is_last)
        if is_last:
            return


def _frames_of(
    footage: Footage, read: Span, rate: float | None, spans: Sequence[Span]
) -> Iterator[Frame]:
    """From a frame before the span, if there is one, up to the first one after it."""
    wanted = will_select(rate, clip(spans, read))
    frames: Iterator[Frame] = iter(())
    if read.start_s > 0 and footage.seeks_exactly:
        frames = footage.frames(read.start_s, wanted)
    landed = next(frames, None)
    if landed and landed.time_s < read.start_s + MARGIN_S / 2:
        frames = itertools.chain([landed], frames)
    else:
        frames = footage.frames(0, wanted)
    for frame in frames:
        yield frame
        if frame.time_s >= read.end_s:
            return


def _numbered(frames: Iterator[Frame], shown: Counter[int]) -> Iterator[Frame]:
    current, first_index, next_index = 0, 0, 0
    for frame in frames:
        if (number := piece_at(frame.time_s)) != current:
            current, first_index = number, next_index
        next_index = frame.index + 1
        shown[number] = next_index - first_index
        yield replace(frame, index=frame.index - first_index)
