"""The figures of summary.csv."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from inhand.core.spans import clip, difference, intersection, total_s, union
from inhand.core.study import Window
from inhand.core.types import Hand, Span
from inhand.outputs.relations import Related, relate
from inhand.outputs.store import Analysis

EITHER = "either"
"""The hand of a row in which time in both hands counts once."""
ALL = "(all)"
"""The object of a row over every object."""


@dataclass(frozen=True)
class Summary:
    """One row. A figure whose divisor is nothing is None."""

    hand: str
    object: str
    held_s: float
    share_of_observed: float | None
    bouts: int
    mean_duration_s: float | None
    median_duration_s: float | None
    bouts_per_hour: float | None
    two_handed_share: float | None
    left_right_ratio: float | None
    left_right_ratio_in_view: float | None
    share_of_in_view: float | None
    cut_short_bouts: int
    checked_bouts: int
    observed_s: float
    in_view_s: float
    out_of_view_s: float
    unobserved_s: float


def summarise(analysis: Analysis, window: Window) -> Iterator[Summary]:
    """Rows over all objects first, then each object's, the longest held first."""
    inside = [item for item in relate(analysis) if clip([window.span], item.bout.span)]
    observed = clip(analysis.observed, window.span)
    observed_s = total_s(observed)
    wanted = clip(analysis.study.wanted(), window.span)
    unobserved_s = total_s(intersection(union(analysis.unobserved), wanted))

    def held(items: Sequence[Related], hand: str) -> list[Span]:
        return union(item.bout.span for item in items if hand in (item.bout.hand, EITHER))

    # A hand is in view while it is holding, even where a short gap was bridged.
    in_view: dict[str, list[Span]] = {
        hand: union([*clip(analysis.in_view[hand], window.span), *held(inside, hand)])
        for hand in Hand
    }
    in_view[EITHER] = union(span for spans in in_view.values() for span in spans)
    seen_s = {hand: total_s(spans) for hand, spans in in_view.items()}
    unseen_s = {hand: total_s(difference(observed, spans)) for hand, spans in in_view.items()}

    by_object: dict[str, list[Related]] = {}
    for item in inside:
        by_object.setdefault(item.bout.object, []).append(item)
    ranked = sorted(by_object.items(), key=lambda pair: -total_s(held(pair[1], EITHER)))
    for name, items in [(ALL, inside), *ranked]:
        held_s = {hand: total_s(held(items, hand)) for hand in in_view}
        left, right = (_ratio(held_s[hand], seen_s[hand]) for hand in Hand)
        two_handed_s = total_s(union(span for item in items for span in item.two_handed))
        for hand in in_view:
            own = [item for item in items if hand in (item.bout.hand, EITHER)]
            if not own and items is not inside:
                continue
            durations = [item.bout.duration_s for item in own]
            both = hand == EITHER
            yield Summary(
                hand=hand,
                object=name,
                held_s=held_s[hand],
                share_of_observed=_ratio(held_s[hand], observed_s),
                bouts=len(own),
                mean_duration_s=statistics.fmean(durations) if own else None,
                median_duration_s=statistics.median(durations) if own else None,
                bouts_per_hour=_ratio(3600 * len(own), observed_s),
                two_handed_share=_ratio(two_handed_s, held_s[hand]),
                left_right_ratio=_ratio(held_s[Hand.LEFT], held_s[Hand.RIGHT]) if both else None,
                left_right_ratio_in_view=_ratio(left, right) if both else None,
                share_of_in_view=_ratio(held_s[hand], seen_s[hand]),
                cut_short_bouts=sum(item.cut_start or item.cut_end for item in own),
                checked_bouts=sum(item.bout.checked for item in own),
                observed_s=observed_s,
                in_view_s=seen_s[hand],
                out_of_view_s=unseen_s[hand],
                unobserved_s=unobserved_s,
            )


def _ratio(part: float | None, whole: float | None) -> float | None:
    return part / whole if part is not None and whole else None
