"""Sets of time, as ordered lists of spans that do not overlap."""

import math
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from inhand.core.types import Span

ROUNDING_S = 1e-6


def union(spans: Iterable[Span], bridged_s: float = 0.0) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start_s - joined[-1].end_s <= bridged_s + ROUNDING_S:
            joined[-1] = Span(joined[-1].start_s, max(joined[-1].end_s, span.end_s))
        else:
            joined.append(span)
    return joined


def clip(spans: Sequence[Span], window: Span) -> list[Span]:
    """The parts of `spans` inside `window`."""
    parts = []
    place = bisect_right(spans, window.start_s + ROUNDING_S, key=lambda span: span.end_s)
    while place < len(spans) and spans[place].start_s < window.end_s - ROUNDING_S:
        start_s, end_s = spans[place]
        parts.append(Span(max(start_s, window.start_s), min(end_s, window.end_s)))
        place += 1
    return parts


def intersection(first: Sequence[Span], second: Iterable[Span]) -> list[Span]:
    return [part for window in second for part in clip(first, window)]


def difference(spans: Iterable[Span], removed: Sequence[Span]) -> list[Span]:
    parts: list[Span] = []
    for span in spans:
        edges = [span.start_s, *(edge for hole in clip(removed, span) for edge in hole), span.end_s]
        parts += map(Span, edges[::2], edges[1::2])
    return [part for part in parts if part.end_s - part.start_s > ROUNDING_S]


def overlaps(first: Sequence[Span], second: Sequence[Span]) -> Iterator[tuple[int, int, Span]]:
    """The places of each pair that shares time, and that time."""
    one = other = 0
    while one < len(first) and other < len(second):
        starts, ends = zip(first[one], second[other], strict=True)
        if min(ends) - max(starts) > ROUNDING_S:
            yield one, other, Span(max(starts), min(ends))
        one, other = (one + 1, other) if ends[0] < ends[1] else (one, other + 1)


def place_of(spans: Sequence[Span], time_s: float) -> int | None:
    """Of the span that holds a time. A span holds its start and not its end."""
    place = bisect_right(spans, time_s + ROUNDING_S, key=lambda span: span.start_s) - 1
    return place if place >= 0 and time_s < spans[place].end_s - ROUNDING_S else None


def total_s(spans: Iterable[Span]) -> float:
    return math.fsum(end_s - start_s for start_s, end_s in spans)
