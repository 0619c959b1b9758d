"""Finds when a hand is in view, and when it holds one thing without a break.

Every decision is made on the beats, and the frames between them only sharpen an edge. So the frame
rate can move an edge by less than a beat, and changes nothing else.
"""

import itertools
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inhand.core.spans import ROUNDING_S
from inhand.core.types import Array, Hand, Span
from inhand.stages.track import BEATS_PER_S, Track, View

# Beats land up to a frame off their slots, and that must not tip a comparison of lengths.
SLACK_S = 0.25 / BEATS_PER_S
# The figures below were chosen on labels/bouts.csv.
DOUBT_LEVEL = 0.4
CHANGE_LEVEL = 1.2
"""How unlike the two sides of a moment must be: the sum over views, colours and the leap."""
LEAP_WEIGHT = 0.6
VIEWS_COMPARED = BEATS_COMPARED = 3
REJOIN_COSINE, REJOIN_VIEWS = 0.6, 10
STEP_RATIO, SMALLEST_STEP = 2.5, 0.15


@dataclass(frozen=True)
class Hold:
    """A bout that has no name yet."""

    hand: Hand
    span: Span
    confidence: float
    views: list[View]


class HandTrack:
    """One hand over one stretch of observed time."""

    def __init__(self, track: Track, hand: Hand, observed: Span) -> None:
        self._track, self.hand = track, hand
        frames = slice(*np.searchsorted(track.times, np.subtract(observed, ROUNDING_S)))
        beats = slice(*np.searchsorted(track.beats, (frames.start, frames.stop)))
        self._edges_s = np.append(track.times[frames], observed.end_s)
        self._seen, self._holding, self._leaps = track.scores(hand)[:, frames]
        self._beats = np.append(track.beats[beats], frames.stop) - frames.start
        self._beats_s = self._edges_s[self._beats]
        self._colours, self._beat_leaps = track.colours(hand)[beats], track.beat_leaps(hand)[beats]

    def in_view(self) -> list[Span]:
        found = np.flatnonzero(self._steadied(self._seen) >= 0.5)
        agree = self._seen >= 0.5
        return [self._sharpened(run, agree) for run in self._runs(found, 0)]

    def holds(self, shortest_s: float, longest_gap_s: float) -> Iterator[Hold]:
        sure = self._seen * self._holding
        agree = (self._seen >= 0.5) & (self._holding >= 0.5)
        free_s = 0.0
        for run in self._runs(self._holding_beats(), longest_gap_s):
            parts = self._by_object(run)
            edges = [list(self._sharpened(part, agree)) for part in parts]
            for later in range(1, len(parts)):
                if parts[later][0] == parts[later - 1][-1] + 1:
                    edges[later - 1][1] = edges[later][0] = self._swap_s(parts[later][0])
            for part, (start_s, end_s) in zip(parts, edges, strict=True):
                first_s, last_s = self._beats_s[[part[0], part[-1] + 1]].tolist()
                if last_s - first_s >= shortest_s - SLACK_S:
                    # Sharper edges must not take a bout below the shortest.
                    start_s = max(start_s, free_s)
                    free_s = max(end_s, min(start_s + shortest_s, last_s))
                    frames = slice(self._beats[part[0]], self._beats[part[-1]] + 1)
                    confidence = float(sure[frames].mean())
                    yield Hold(self.hand, Span(start_s, free_s), confidence, self._views(part))

    def _holding_beats(self) -> Array:
        seen = self._steadied(self._seen)
        # A frame that does not show the hand says nothing about what it holds.
        holding = self._steadied(self._seen * self._holding) / seen.clip(1e-6)
        clear, doubtful = ((seen >= level) & (holding >= level) for level in (0.5, DOUBT_LEVEL))
        # Doubt neither starts nor ends a hold, but between two clear beats it is no break.
        return np.array(
            [
                beat
                for run in self._runs(np.flatnonzero(doubtful), 0)
                if len(inside := run[clear[run]])
                for beat in range(inside[0], inside[-1] + 1)
            ],
            int,
        )

    def _steadied(self, scores: Array) -> Array:
        """On each beat, the mean of its own score and those of the beats next to it."""
        own = scores[self._beats[:-1]]
        near = np.diff(self._beats_s[:-1]) < 1.5 / BEATS_PER_S
        before = np.append(own[:1], np.where(near, own[:-1], own[1:]))
        after = np.append(np.where(near, own[1:], own[:-1]), own[-1:])
        return (before + own + after) / 3

    def _runs(self, beats: Array, bridged_s: float) -> list[Array]:
        gaps_s = self._beats_s[beats[1:]] - self._beats_s[beats[:-1] + 1]
        breaks = (np.diff(beats) > 1) & (gaps_s > bridged_s + SLACK_S)
        return np.split(beats, np.flatnonzero(breaks) + 1) if len(beats) else []

    def _sharpened(self, run: Array, agree: Array) -> Span:
        """Each edge moves back by as many frames as say that the change had already come."""
        before, first, last, after = self._beats[[max(0, run[0] - 1), run[0], run[-1], run[-1] + 1]]
        start_s = self._edges_s[first - agree[before + 1 : first].sum()]
        at_end = after == self._beats[-1]
        end_s = self._edges_s[after if at_end else last + 1 + agree[last + 1 : after].sum()]
        return Span(float(start_s), float(end_s))

    def _swap_s(self, beat: int) -> float:
        """When, since the beat before, one object gave way to the next."""
        first, last = self._beats[beat - 1 : beat + 1] + 1
        return float(self._edges_s[first + self._leaps[first:last].argmax()])

    def _views(self, run: Array) -> list[View]:
        views = self._track.views[self.hand]
        first, last = (
            bisect_left(views, time_s - ROUNDING_S, key=lambda view: view.time_s)
            for time_s in (self._beats_s[run[0]], self._beats_s[run[-1] + 1])
        )
        return views[first:last]

    def _by_object(self, run: Array) -> list[Array]:
        """The namer's views tell whether the object changed, and colour and place tell when."""
        views = self._views(run)
        places = np.searchsorted(self._beats_s[run], [view.time_s - ROUNDING_S for view in views])
        changes, cuts, steps = [], [], set()
        for later, (first, last) in enumerate(itertools.pairwise(places), 1):
            moments = range(first + 1, min(last + 1, len(run)))
            cue, cut = max(((self._cue(run, at), at) for at in moments), default=(-np.inf, 0))
            sides = views[max(0, later - VIEWS_COMPARED) : later], views[later:][:VIEWS_COMPARED]
            before, after = map(self._track.mean_vector, sides)
            changes.append(1 - before @ after + cue)
            cuts.append(cut)
            if cut and later > 1 and self._is_step(views[later - 2 : later + 2]):
                steps.add(cut)
        peaks = [
            cut
            for place, cut in enumerate(cuts)
            if changes[place] >= max(CHANGE_LEVEL, *changes[max(0, place - 1) : place + 2])
            or cut in steps
        ]
        first_part, *others = np.split(run, peaks)
        parts = [first_part]
        # A longer look may show that the thing only turned, or was hidden for a moment.
        for cut, part in zip(peaks, others, strict=True):
            sides = self._views(parts[-1])[-REJOIN_VIEWS:], self._views(part)[:REJOIN_VIEWS]
            alike = not all(sides) or np.dot(*map(self._track.mean_vector, sides)) >= REJOIN_COSINE
            if alike and cut not in steps:
                part = np.append(parts.pop(), part)
            parts.append(part)
        return parts

    def _is_step(self, views: list[View]) -> bool:
        """Whether two steady views give way to two others, as when look-alikes are swapped."""
        if len(views) < 4:
            return False
        vectors = np.array(list(map(self._track.vector, views)))
        apart = 1 - vectors @ vectors.T
        return apart[:2, 2:].min() >= max(SMALLEST_STEP, STEP_RATIO * max(apart[0, 1], apart[2, 3]))

    def _cue(self, run: Array, place: int) -> float:
        sides = run[max(0, place - BEATS_COMPARED) : place], run[place : place + BEATS_COMPARED]
        before, after = (self._colours[side].sum(0, dtype=float) + 1e-6 for side in sides)
        alike = before @ after / np.sqrt((before @ before) * (after @ after))
        return 1 - alike + LEAP_WEIGHT * self._beat_leaps[run[place]]
