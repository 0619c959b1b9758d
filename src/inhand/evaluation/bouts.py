"""Scores bouts against hand states that are labelled at moments."""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from inhand.core.spans import place_of
from inhand.core.types import Bout, Hand, State


class Label(NamedTuple):
    """`state` may be none of `State`, and is then not scored. `clip` tells joined clips apart."""

    clip: str
    time_s: float
    hand: str
    state: str
    object: str


def count_bouts(bouts: Sequence[Bout], labels: Sequence[Label]) -> Counter[str]:
    """Counts for one recording, which add up over many and which `bout_figures` reads."""
    counts: Counter[str] = Counter()
    named: list[tuple[str, str]] = []
    moments: list[tuple[str, str]] = []
    at_once: dict[float, list[tuple[str, str | None]]] = {}
    for hand in Hand:
        own = [bout for bout in bouts if bout.hand is hand]
        spans = [bout.span for bout in own]
        placed = [
            (label, place_of(spans, label.time_s))
            for label in sorted(labels, key=lambda label: label.time_s)
            if label.hand == hand
        ]
        for (_, name), run in itertools.groupby(
            placed, lambda pair: (pair[0].clip, pair[0].object)
        ):
            if name:
                met = len({place for _, place in run} - {None})
                counts.update(stretches=1, whole=met == 1, missed=met == 0)
        for place, run in itertools.groupby(placed, lambda pair: pair[1]):
            scored = [label for label, _ in run if label.state in list(State)]
            if place is not None and scored:
                names = Counter(label.object for label in scored if label.object)
                counts.update(bouts=1, mixed=len(names) > 1, idle=2 * names.total() < len(scored))
                named += [(name, own[place].identity) for name, _ in names.most_common(1)]
                moments += [(name, own[place].identity) for name in names.elements()]
        for label, place in placed:
            if label.object:
                said = None if place is None else own[place].identity
                at_once.setdefault(label.time_s, []).append((label.object, said))
    for (name, said), (other_name, other_said) in (both for both in at_once.values() if both[1:]):
        labelled, found = name == other_name, said is not None and said == other_said
        counts.update(two_handed=labelled, found_two=found, right_two=labelled and found)
    for unit, pairs in (("bout", named), ("moment", moments)):
        counts[f"{unit} pairs right"] = _pairs(pairs)
        counts[f"{unit} pairs"] = sum(map(_pairs, zip(*pairs, strict=True)))
    return counts


def bout_figures(counts: Counter[str]) -> dict[str, float]:
    ratios = {
        "stretches that are one bout": (counts["whole"], "stretches"),
        "stretches with no bout": (counts["missed"], "stretches"),
        "bouts over two objects": (counts["mixed"], "bouts"),
        "bouts on an empty or unseen hand": (counts["idle"], "bouts"),
        "two-handed precision": (counts["right_two"], "found_two"),
        "two-handed recall": (counts["right_two"], "two_handed"),
        "same-object F1, pairs of bouts": (2 * counts["bout pairs right"], "bout pairs"),
        "same-object F1, pairs of moments": (2 * counts["moment pairs right"], "moment pairs"),
    }
    return {name: part / (counts[whole] or 1) for name, (part, whole) in ratios.items()}


def _pairs(keys: Iterable[object]) -> int:
    return sum(count * (count - 1) // 2 for count in Counter(keys).values())
