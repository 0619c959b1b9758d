"""Tells which holds of a recording are of one object."""

from collections.abc import Iterator, Sequence

import numpy as np

from inhand.core.spans import overlaps
from inhand.core.types import Array, Hand, Span
from inhand.stages.hands import SAME_OBJECT_IOU
from inhand.stages.holds import Hold
from inhand.stages.track import Track

BEST_VIEWS = 20
# The mean cosine between a hold and an object's earlier holds. Chosen on labels/bouts.csv.
SAME_LEVEL = 0.64
TOGETHER_SHARE = 0.4
SHORTEST_APART_S = 1.0
OBJECTS_REMEMBERED = 1000


def describe(track: Track, holds: Sequence[Hold]) -> Array | None:
    """One vector from the best views, or None if there is no view."""
    views = [view for hold in holds for view in hold.views]
    best = sorted(views, key=lambda view: -view.quality)[:BEST_VIEWS]
    return track.mean_vector(best) if best else None


def find_objects(track: Track, holds: Sequence[Hold]) -> list[list[list[int]]]:
    """Objects, each a list of grasps, each the places of one hold or of holds made together.

    Long grasps found the objects, and shorter ones join them. Two things that the hands hold
    apart at one time are never one object.
    """
    grasp_of = {place: [place] for place in range(len(holds))}
    rivals: dict[int, list[int]] = {place: [] for place in grasp_of}
    for left, right, both in _simultaneous(holds):
        if _share_together(track, both) < TOGETHER_SHARE:
            if both.end_s - both.start_s >= SHORTEST_APART_S:
                rivals[left].append(right)
                rivals[right].append(left)
        elif grasp_of[left] is not grasp_of[right]:
            smaller, larger = sorted((grasp_of[left], grasp_of[right]), key=len)
            larger += smaller
            grasp_of.update(dict.fromkeys(smaller, larger))
    grasps = [grasp for place, grasp in grasp_of.items() if grasp[0] == place]
    grasps.sort(key=lambda grasp: -sum(len(holds[place].views) for place in grasp))

    objects: list[list[list[int]]] = []
    object_of: dict[int, int] = {}
    means = np.zeros((0, 0), np.float32)
    for grasp in grasps:
        number = len(objects)
        if (vector := describe(track, [holds[place] for place in grasp])) is not None:
            if not means.size:
                means = np.zeros((OBJECTS_REMEMBERED, len(vector)), np.float32)
            likeness = np.append(means[:number] @ vector, SAME_LEVEL)
            for rival in (object_of.get(other) for place in grasp for other in rivals[place]):
                if rival is not None and rival < len(likeness) - 1:
                    likeness[rival] = -1
            if (best := int(likeness.argmax())) < len(likeness) - 1:
                number = best
        if number == len(objects):
            objects.append([])
        objects[number].append(grasp)
        object_of.update(dict.fromkeys(grasp, number))
        if vector is not None and number < OBJECTS_REMEMBERED:
            means[number] += (vector - means[number]) / len(objects[number])
    return objects


def _simultaneous(holds: Sequence[Hold]) -> Iterator[tuple[int, int, Span]]:
    sides = [[place for place, hold in enumerate(holds) if hold.hand is hand] for hand in Hand]
    for left, right, both in overlaps(*([holds[place].span for place in side] for side in sides)):
        yield sides[0][left], sides[1][right], both


def _share_together(track: Track, span: Span) -> float:
    beats = np.searchsorted(track.beats, np.searchsorted(track.times, span))
    together = track.overlaps[slice(*beats)] >= SAME_OBJECT_IOU
    return together.mean() if len(together) else 0.0
