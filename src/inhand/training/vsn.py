"""Alternating cross-pathway supervision (section 3.4): each pathway labels for the other."""

import itertools
import logging
from dataclasses import dataclass

import numpy as np

from inhand.core.recipe import RoundsRecipe
from inhand.core.types import Array
from inhand.stages.locate import as_bytes
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus, Learned, Lesson
from inhand.training.seeds import Seed

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Round:
    pathway: str
    learned: Learned
    labels: Shelf
    """What the next round would learn from: uint8 (2, H, W), the pseudo-label and its weights."""
    change: float
    """The share of the pseudo-labels' mass that this round moved."""


def run_rounds(corpus: Corpus, seed: Seed, recipe: RoundsRecipe) -> list[Round]:
    """One pathway learns in each round, going on from its own earlier weights."""
    labels = pseudo_labels(corpus, seed, None)
    latest: dict[str, Learned] = {}
    rounds: list[Round] = []
    for number, pathway in zip(range(1, recipe.most + 1), itertools.cycle(recipe.pathways)):
        task = f"Round {number}, {pathway} pathway"
        lesson = Lesson(task, corpus.keys, labels, pathway, recipe.schedule(), latest.get(pathway))
        latest[pathway] = corpus.learn(lesson)
        previous, labels = labels, pseudo_labels(corpus, seed, latest[pathway].predictions)
        change = _change(corpus, previous, labels)
        rounds.append(Round(pathway, latest[pathway], labels, change))
        log.info("%s: the pseudo-labels changed by %.0f%%", task, 100 * change)
        if change < recipe.settled_below:
            break
    return rounds


def pseudo_labels(corpus: Corpus, seed: Seed, predictions: Shelf | None) -> Shelf:
    def label(key: str) -> Array:
        prediction = predictions[key][0] / 255 if predictions else None
        return as_bytes(np.stack(seed.label(key, prediction)))

    shelf = Shelf(corpus.run.cache, "labels", seed.name, predictions and predictions.name)
    return corpus.fill(shelf, "Pseudo-labels", label)


def _change(corpus: Corpus, before: Shelf, after: Shelf) -> float:
    shared = either = 0
    for key in corpus.keys:
        old, new = before[key][0], after[key][0]
        shared += int(np.minimum(old, new).sum())
        either += int(np.maximum(old, new).sum())
    return 1 - shared / either if either else 0.0
