"""How far two accounts of one recording agree."""

import itertools
import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from inhand.core.spans import ROUNDING_S, clip, overlaps, place_of, total_s, union
from inhand.core.tables import folded
from inhand.core.timeline import Timeline
from inhand.core.types import Array, Bout, Hand, Span, automatic_number

RESAMPLES = 2000
# Neighbouring moments are far from independent, so whole blocks are resampled.
BLOCK_S, FEWEST_BLOCKS, MOST_BLOCKS = 30.0, 10, 2000
SAME_BOUT_IOU = 0.5
# Coding tools keep whole milliseconds.
SHORTEST_DISAGREEMENT_S = 0.002

Figures = dict[str, float | int | None]


class Piece(NamedTuple):
    """A stretch in which neither account changes. None is "not holding"."""

    hand: Hand
    span: Span
    block: int
    first: str | None
    second: str | None


@dataclass(frozen=True)
class Agreement:
    """Precision and edge errors are those of the first account, with the second as the truth."""

    scored: Mapping[Hand, list[Span]]
    first: list[Bout]
    second: list[Bout]
    kappas: dict[str, Figures]
    bouts: Figures
    disagreements: list[Piece]

    def figures(self) -> dict[str, object]:
        def rounded(figures: Figures) -> Figures:
            return {key: value and round(value, 3) for key, value in figures.items()}

        scored_s = total_s(union(span for spans in self.scored.values() for span in spans))
        by_time = {name: rounded(figures) for name, figures in self.kappas.items()}
        return {"scored_s": round(scored_s, 3), **by_time, "bouts": rounded(self.bouts)}


def measure_agreement(
    first: Sequence[Bout], second: Sequence[Bout], scored: Mapping[Hand, list[Span]], seed: int
) -> Agreement:
    ours, theirs = (
        [
            replace(bout, start_s=span.start_s, end_s=span.end_s)
            for bout in bouts
            for span in clip(scored[bout.hand], bout.span)
            if span.end_s - span.start_s >= SHORTEST_DISAGREEMENT_S
        ]
        for bouts in (first, second)
    )
    # Numbers such as object-3 cannot be held against a person's names.
    kinds = [
        {bool(automatic_number(b.object)) for b in side if b.object} for side in (ours, theirs)
    ]
    named = bool(kinds[0] & kinds[1])
    pieces = list(_pieces(ours, theirs, scored))
    holding = [p._replace(first=_held(p.first), second=_held(p.second)) for p in pieces]
    objects = [p._replace(first=_spelling(p.first), second=_spelling(p.second)) for p in pieces]
    kappas = {"holding": _kappa(holding, seed)}
    for hand in Hand:
        kappas[f"holding, {hand} hand"] = _kappa([p for p in holding if p.hand is hand], seed)
    if named:
        kappas["object"] = _kappa(objects, seed)
    judged = zip(pieces, objects if named else holding, strict=True)
    differing = [piece for piece, verdict in judged if verdict.first != verdict.second]
    bouts = _bout_figures(ours, theirs, scored, named)
    return Agreement(scored, ours, theirs, kappas, bouts, _joined(differing))


def _held(name: str | None) -> str | None:
    return None if name is None else "held"


def _spelling(name: str | None) -> str | None:
    """Without case, spaces and the marks that BORIS forbids."""
    return name and re.sub(r"[\s_()\[\]|/,;`'~-]", "", folded(name))


def _pieces(
    first: list[Bout], second: list[Bout], scored: Mapping[Hand, list[Span]]
) -> Iterator[Piece]:
    whole = union(span for spans in scored.values() for span in spans)
    whole_s = total_s(whole)
    block_s = max(min(BLOCK_S, whole_s / FEWEST_BLOCKS), whole_s / MOST_BLOCKS)
    starts_s = [
        start_s
        for span in whole
        for start_s in np.linspace(
            *span, math.ceil((span.end_s - span.start_s) / block_s - 1e-3) + 1
        )[:-1]
    ]
    timelines = Timeline(first), Timeline(second)
    for hand in Hand:
        spans = [*scored[hand], *(bout.span for line in timelines for bout in line.hands[hand])]
        edges_s = sorted({*map(float, starts_s), *itertools.chain(*spans)})
        for span in itertools.starmap(Span, itertools.pairwise(edges_s)):
            middle_s = sum(span) / 2
            if place_of(scored[hand], middle_s) is not None:
                found = (line.at(hand, middle_s) for line in timelines)
                names = (bout.object if bout else None for bout in found)
                yield Piece(hand, span, bisect_right(starts_s, middle_s), *names)


def _kappa(pieces: list[Piece], seed: int) -> Figures:
    """Cohen's, weighted by time, with the middle 95% of a bootstrap over blocks."""
    if not pieces:
        return dict.fromkeys(("kappa", "low", "high", "agreement"))
    said = {name for piece in pieces for name in piece[3:]}
    kinds = {name: place for place, name in enumerate(sorted(said, key=str))}
    blocks = np.unique([piece.block for piece in pieces], return_inverse=True)[1]
    count = blocks.max() + 1
    agreed_s, used_s = np.zeros(count), np.zeros((2, count, len(kinds)))
    for block, (_, span, _, first, second) in zip(blocks, pieces, strict=True):
        length_s = span.end_s - span.start_s
        agreed_s[block] += length_s * (first == second)
        used_s[0, block, kinds[first]] += length_s
        used_s[1, block, kinds[second]] += length_s

    def kappas(weights: Array) -> Array:
        ours, theirs = weights @ used_s
        whole_s = ours.sum(1)
        observed, chance = weights @ agreed_s / whole_s, (ours * theirs).sum(1) / whole_s**2
        defined = chance < 1 - 1e-9
        return (observed - chance)[defined] / (1 - chance[defined])

    drawn = np.random.default_rng(seed).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    point, spread = kappas(np.ones((1, count))), kappas(drawn)
    low, high = np.percentile(spread, [2.5, 97.5]).tolist() if len(spread) else (None, None)
    return {
        "kappa": float(point[0]) if len(point) else None,
        "low": low,
        "high": high,
        "agreement": float(agreed_s.sum() / used_s[0].sum()),
    }


def _bout_figures(
    first: list[Bout], second: list[Bout], scored: Mapping[Hand, list[Span]], named: bool
) -> Figures:
    pairs: list[tuple[Bout, Bout]] = []
    for hand in Hand:
        ours, theirs = (Timeline(side).hands[hand] for side in (first, second))
        for one, other, both in overlaps(*([b.span for b in side] for side in (ours, theirs))):
            shared_s = both.end_s - both.start_s
            # Above one half, no bout can match twice.
            if shared_s > SAME_BOUT_IOU * (
                ours[one].duration_s + theirs[other].duration_s - shared_s
            ):
                pairs.append((ours[one], theirs[other]))
    figures: Figures = {
        "first": len(first),
        "second": len(second),
        "matched": len(pairs),
        "precision": len(pairs) / len(first) if first else None,
        "recall": len(pairs) / len(second) if second else None,
    }
    if named:
        same = sum(_spelling(one.object) == _spelling(other.object) for one, other in pairs)
        figures["same_name"] = same / len(pairs) if pairs else None
    for edge, title in enumerate(("start", "end")):
        limits = {hand: {span[edge] for span in scored[hand]} for hand in Hand}
        # An edge of the scored time is no one's judgement.
        errors_s = [
            one.span[edge] - other.span[edge]
            for one, other in pairs
            if not limits[one.hand] & {one.span[edge], other.span[edge]}
        ]
        for name, statistic in (
            ("median_error_s", lambda errors: np.median(np.abs(errors))),
            ("error_95_s", lambda errors: np.percentile(np.abs(errors), 95)),
            ("bias_s", np.mean),
        ):
            figures[f"{title}_{name}"] = float(statistic(errors_s)) if errors_s else None
    return figures


def _joined(pieces: list[Piece]) -> list[Piece]:
    joined: list[Piece] = []
    for piece in pieces:
        last = joined[-1] if joined else None
        same = last and (last.hand, *last[3:]) == (piece.hand, *piece[3:])
        if last and same and piece.span.start_s - last.span.end_s < ROUNDING_S:
            joined[-1] = last._replace(span=Span(last.span.start_s, piece.span.end_s))
        else:
            joined.append(piece)
    lasting = [piece for piece in joined if total_s([piece.span]) >= SHORTEST_DISAGREEMENT_S]
    return sorted(lasting, key=lambda piece: piece.span)
