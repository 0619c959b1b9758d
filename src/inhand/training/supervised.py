"""Targets from labelled pictures. A model fills in what a set does not label."""

from collections.abc import Callable, Sequence
from functools import cache, partial

import cv2
import numpy as np

from inhand.core.progress import Progress, track
from inhand.core.recipe import RoundsRecipe
from inhand.core.types import Array, Frame, Hand, Size
from inhand.datasets.samples import Labels, Sample
from inhand.regions.project import GRID
from inhand.stages.locate import NetworkLocator, as_bytes
from inhand.training.arms import grow
from inhand.training.cache import Catalogue
from inhand.training.corpus import Corpus, Lesson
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


def mask_lesson(
    task: str,
    corpus: Corpus,
    samples: Sequence[Sample],
    helper: NetworkLocator,
    pathway: str,
    recipe: RoundsRecipe,
    prepare: Callable[[Frame], Frame] = lambda frame: frame,
) -> Lesson:
    """Plain masks for a pathway, with the steps that the visual one has in three rounds."""
    targets = Catalogue(corpus.run.cache, "targets")
    for sample in track(samples, "Reading labels", corpus.run.progress):
        frame = read_picture(sample.picture)
        labels = sample.read(frame.size)
        (found,) = _on_grid([labels.objects])
        known = _known(labels, found, partial(helper.locate, frame))
        targets[corpus.pool.add(prepare(frame))] = as_bytes(np.stack([found, known]))
    corpus.add_features(targets.keys)
    return Lesson(task, targets.keys, targets, pathway, recipe.schedule(rounds=2))


def as_target(labels: Labels, guess: Callable[[], Array]) -> Array:
    """`guess` gives a model's maps of the picture."""
    (found,) = _on_grid([labels.objects])
    if labels.hands:
        hands = _on_grid([labels.hands[hand] for hand in Hand])
    else:
        hands = _on_grid(guess()[HANDS]) * (1 - found)
    held = np.zeros_like(hands)
    holding, known = np.zeros((2, len(Hand)))
    for row, hand in enumerate(Hand):
        if hand in labels.held:
            (held[row],) = _on_grid([labels.held[hand]])
            holding[row], known[row] = labels.held[hand].any(), 1
        elif not labels.held:
            held[row] = _touching(found, hands[row])
            holding[row] = held[row].any()
            known[row] = 0.5 * (labels.complete or holding[row])
    weight = PLAIN_WEIGHT * np.max([small_boost(thing) for thing in (found, *held)], axis=0)
    return stack_target(found, hands, held, weight * _known(labels, found, guess), holding, known)


def _known(labels: Labels, found: Array, guess: Callable[[], Array]) -> Array:
    """Where a set marks only the action's noun, other things in a hand are not background."""
    if labels.complete:
        return np.ones_like(found)
    return np.maximum(found, 1 - _on_grid(guess()[HELD]).max(axis=0))


def _on_grid(masks: Sequence[Array] | Array) -> Array:
    return np.stack([resize(mask.astype(np.float32), TARGET_GRID) for mask in masks])


def _touching(found: Array, hand: Array) -> Array:
    """The parts of a map that border on a hand."""
    _, parts = cv2.connectedComponents((found > 0.2).view(np.uint8))
    return found * np.isin(parts, parts[grow(hand > 0.5, 3) & (parts > 0)])
