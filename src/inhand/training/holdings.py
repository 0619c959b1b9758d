"""What each hand holds: the regions in its grip, ranked again by a pathway's prediction."""

from typing import NamedTuple

import numpy as np

from inhand.core.types import Array, Hand
from inhand.regions.project import Regions
from inhand.stages.locate import as_bytes
from inhand.training.arms import grow
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus
from inhand.training.grips import Hands, grip_scores, snap_to_regions, without_hands
from inhand.training.motion import following, own_motion
from inhand.training.targets import PLAIN_WEIGHT, small_boost

# A hand whose best region scores this much is as likely to be empty as not.
EVEN_ODDS_SCORE = 0.12
SHARPNESS = 4
MOTION_WEIGHT = 1.2


class Held(NamedTuple):
    objects: Array
    """(hands, H, W) probabilities."""
    holding: Array
    """(hands,) probabilities."""
    weight: Array
    """(H, W) from 0 to 1: how much a loss should trust and stress each cell."""


class Holdings:
    def __init__(self, corpus: Corpus, coarse_hands: Shelf, regions: Shelf) -> None:
        def shelf(kind: str) -> Shelf:
            return Shelf(corpus.run.cache, kind, coarse_hands.name, regions.name)

        def sharpen(key: str) -> Array:
            planes = coarse_hands[key] / 255
            planes[0] = snap_to_regions(planes[0], Regions.unpack(regions[key]))
            return as_bytes(planes)

        def cut(key: str) -> Array:
            return without_hands(Regions.unpack(regions[key]), self.hands(key)).pack()

        def score(key: str) -> Array:
            things, hands = self.things(key), self.hands(key)
            scores = grip_scores(things, hands, corpus.features[key])
            if key in corpus.pool.moments and scores.any():
                moves = own_motion(corpus.pool.moments[key], hands)
                scores *= np.exp(MOTION_WEIGHT * following(things, hands, moves))
            return scores

        self._hands = corpus.fill(shelf("sharp-hands"), "Hand edges", sharpen)
        self._things = corpus.fill(shelf("things"), "Regions beside hands", cut)
        self._scores = corpus.fill(shelf("grips"), "Grips", score)
        self.name = self._scores.name

    def hands(self, key: str) -> Hands:
        return Hands(*self._hands[key] / 255)

    def things(self, key: str) -> Regions:
        """The regions, with the hands cut out."""
        return Regions.unpack(self._things[key])

    def held(self, key: str, prediction: Array | None) -> Held:
        return pick_held(self.hands(key), self.things(key), self._scores[key], prediction)


def pick_held(hands: Hands, things: Regions, grips: Array, prediction: Array | None) -> Held:
    """The paper's projection, with each region's mean weighed by how well it fits each grip."""
    objects = np.zeros((len(Hand), *hands.mask.shape), np.float32)
    trust, boost = np.ones((2, *hands.mask.shape), np.float32)
    holding = np.zeros(len(Hand))
    sums = None if prediction is None else things.sums(prediction)
    for row, (hand, scores) in enumerate(zip(Hand, grips, strict=True)):
        if sums is not None:
            # A mean alone would favour an object's surest part over the whole of it.
            coverage = np.minimum(sums / sums[scores > 0.02].max(initial=1), 1)
            scores = np.sqrt(scores * (sums / things.areas) * coverage**0.3)
        odds = (scores / EVEN_ODDS_SCORE) ** SHARPNESS
        picked = things.paint(odds / (odds.max(initial=0) + 1))
        # Where no region fits, the proposer may have missed a thin or dark thing.
        doubt = (1 - picked.max()) * hands.reach(hand)
        objects[row] = picked if prediction is None else np.maximum(picked, doubt * prediction)
        trust *= 1 - 0.8 * doubt
        boost = np.maximum(boost, small_boost(picked))
        holding[row] = objects[row].max()
        if prediction is not None and (fingers := hands.fingers_of(hand)).any():
            # A pathway often sees a thing at the fingers that no region outlines.
            at_fingers = np.quantile(prediction[grow(fingers, 3)], 0.95)
            holding[row] = (holding[row] + min(1, 3 * at_fingers)) / 2
    return Held(objects, holding, PLAIN_WEIGHT * trust * boost)
