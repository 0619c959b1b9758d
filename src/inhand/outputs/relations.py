"""What follows from bouts side by side: two-handed holds, hand-overs, and bouts cut short."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from inhand.core.spans import ROUNDING_S, overlaps, place_of
from inhand.core.types import Bout, Hand, Span
from inhand.outputs.store import Analysis

HAND_OVER_S = 1.5
"""The longest that both hands can share an object in a hand-over."""
HAND_OVER_GAP_S = 0.5


@dataclass
class Related:
    bout: Bout
    cut_start: bool
    cut_end: bool
    """Whether observing began or ended there, so that the true bout may be longer."""
    two_handed: list[Span] = field(default_factory=list)
    takes: bool = False
    gives: bool = False


def relate(analysis: Analysis) -> list[Related]:
    """In the order of the bouts."""
    related = []
    for bout in analysis.bouts:
        first_s, last_s = analysis.observed[place_of(analysis.observed, bout.start_s) or 0]
        cuts = (bout.start_s - first_s < ROUNDING_S, last_s - bout.end_s < ROUNDING_S)
        related.append(Related(bout, *cuts))
    by_thing: dict[str, dict[Hand, list[Related]]] = {}
    for item in related:
        sides = by_thing.setdefault(item.bout.thing, {hand: [] for hand in Hand})
        sides[item.bout.hand].append(item)
    for sides in by_thing.values():
        for left, right, both in _meeting(sides, 0):
            left.two_handed.append(both)
            right.two_handed.append(both)
        for one, other, _ in _meeting(sides, HAND_OVER_GAP_S):
            giver, taker = sorted((one, other), key=lambda item: item.bout.start_s)
            old, new = giver.bout, taker.bout
            passes = old.start_s + HAND_OVER_GAP_S / 2 < new.start_s
            passes &= old.end_s + HAND_OVER_GAP_S / 2 < new.end_s
            if passes and old.end_s - new.start_s <= HAND_OVER_S and not giver.cut_end:
                giver.gives = taker.takes = True
    return related


def _meeting(
    sides: dict[Hand, list[Related]], gap_s: float
) -> Iterator[tuple[Related, Related, Span]]:
    left, right = sides.values()
    spans = (
        [Span(item.bout.start_s, item.bout.end_s + gap_s) for item in side]
        for side in (left, right)
    )
    for one, other, both in overlaps(*spans):
        yield left[one], right[other], both
