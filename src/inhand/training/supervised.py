"""Targets from labelled pictures. A model fills in what a set does not label."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import cv2
import numpy as np

from inhand.core.progress import Progress, track
from inhand.core.types import Array, Hand, Size
from inhand.datasets.samples import Labels, Sample
from inhand.regions.project import GRID
from inhand.stages.locate import NetworkLocator
from inhand.training.arms import grow
from inhand.training.cache import Catalogue
from inhand.training.frames import FramePool
from inhand.training.targets import HANDS, HELD, PLAIN_WEIGHT, small_boost, stack_target
from inhand.video.pictures import read_picture, resize

# Finer than the pseudo-labels' grid, since these masks have thin tools.
TARGET_GRID = Size(GRID.width * 3 // 2, GRID.height * 3 // 2)


def add_labelled_targets(
    targets: Catalogue,
    samples: Sequence[Sample],
    pool: FramePool,
    helper: NetworkLocator,
    progress: Progress,
) -> None:
    for sample in track(samples, "Reading labels", progress):
        frame = read_picture(sample.picture)
        guess = cache(partial(helper.locate, frame))
        targets[pool.add(frame)] = as_target(sample.read(frame.size), guess)


def as_target(labels: Labels, guess: Callable[[], Array]) -> Array:
    """`guess` gives a model's maps of the picture."""

    def on_grid(masks: Sequence[Array] | Array) -> Array:
        return np.stack([resize(mask.astype(np.float32), TARGET_GRID) for mask in masks])

    (found,) = on_grid([labels.objects])
    if labels.hands:
        hands = on_grid([labels.hands[hand] for hand in Hand])
    else:
        hands = on_grid(guess()[HANDS]) * (1 - found)
    held = np.zeros_like(hands)
    holding, known = np.zeros((2, len(Hand)))
    for row, hand in enumerate(Hand):
        if hand in labels.held:
            (held[row],) = on_grid([labels.held[hand]])
            holding[row], known[row] = labels.held[hand].any(), 1
        elif not labels.held:
            held[row] = _touching(found, hands[row])
            holding[row] = held[row].any()
            known[row] = 0.5 * (labels.complete or holding[row])
    weight = PLAIN_WEIGHT * np.max([small_boost(thing) for thing in (found, *held)], axis=0)
    if not labels.complete:
        weight *= np.maximum(found, 1 - on_grid(guess()[HELD]).max(axis=0))
    return stack_target(found, hands, held, weight, holding, known)


def _touching(found: Array, hand: Array) -> Array:
    """The parts of a map that border on a hand."""
    _, parts = cv2.connectedComponents((found > 0.2).view(np.uint8))
    return found * np.isin(parts, parts[grow(hand > 0.5, 3) & (parts > 0)])
