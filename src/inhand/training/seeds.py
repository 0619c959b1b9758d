"""Where the first pseudo-labels come from, and how a prediction becomes the next ones."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from inhand.core.recipe import Recipe
from inhand.core.types import Array
from inhand.regions.prior import gaussian
from inhand.regions.project import GRID, Regions
from inhand.training.arms import grow
from inhand.training.cache import Shelf, fingerprint
from inhand.training.corpus import Corpus
from inhand.training.grips import Hands, distance_from
from inhand.training.hand_finder import find_hands
from inhand.training.holdings import Holdings
from inhand.training.proposers import PROPOSERS


class Cues:
    """What is known of the frames before any pathway learns objects, made on demand."""

    def __init__(self, corpus: Corpus, recipe: Recipe, hand_sets: Sequence[Path]) -> None:
        self.corpus, self.recipe, self.hand_sets = corpus, recipe, hand_sets
        self.seed: Seed = SEEDS[recipe.seed.kind](self)

    @cached_property
    def hands(self) -> Shelf:
        return find_hands(self.corpus, self.hand_sets, self.recipe.hands)

    @cached_property
    def regions(self) -> Shelf:
        corpus, recipe = self.corpus, self.recipe.regions
        proposer = PROPOSERS[recipe.kind](recipe, corpus.run.device)

        def propose(key: str) -> Array:
            return proposer.propose(corpus.pool.pixels[key], self.seed.focus(key)).pack()

        shelf = Shelf(corpus.run.cache, "regions", recipe, self.seed.focus_name())
        return corpus.fill(shelf, "Regions", propose)

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings(self.corpus, self.hands, self.regions)


class Seed(Protocol):
    def focus(self, key: str) -> Array:
        """How much regions are wanted at each cell of `GRID`."""

    def focus_name(self) -> str:
        """Changes whenever `focus` would."""

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        """A pseudo-label and its weights on `GRID`: the first one, or from a pathway's map."""

    def label_name(self) -> str:
        """Changes whenever `label` would."""


class PriorSeed:
    """The paper's: a Gaussian below the centre. It cannot say that nothing is held."""

    def __init__(self, cues: Cues) -> None:
        self.cues = cues
        self.prior = gaussian(GRID, cues.recipe.seed.centre_xy, cues.recipe.seed.sigma)

    def focus(self, key: str) -> Array:
        return np.ones_like(self.prior)

    def focus_name(self) -> str:
        return "everywhere"

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        regions = Regions.unpack(self.cues.regions[key])
        label = regions.project(self.prior if prediction is None else prediction)
        return label / max(label.max(), 1e-6), np.ones_like(label)

    def label_name(self) -> str:
        return fingerprint(self.cues.recipe.seed, self.cues.regions.name)


class HandSeed:
    """The regions in the grip of the wearer's hands."""

    def __init__(self, cues: Cues) -> None:
        self.cues = cues

    def focus(self, key: str) -> Array:
        hands = Hands(*self.cues.hands[key] / 255)
        fingers = hands.mask & (hands.fingers >= 0.5)
        if fingers.sum() < 8:
            return np.zeros(fingers.shape)
        beside_fingers = np.clip(1.15 - distance_from(fingers) / 16, 0, 1) * ~grow(hands.mask, 1)
        # A few regions on the arms themselves give their edges.
        return np.maximum(beside_fingers, 0.3 * ~grow(~hands.mask, 2))

    def focus_name(self) -> str:
        return self.cues.hands.name

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        held = self.cues.holdings.held(key, prediction)
        return held.objects.max(axis=0), held.weight

    def label_name(self) -> str:
        return self.cues.holdings.name


SEEDS: dict[str, Callable[[Cues], Seed]] = {"prior": PriorSeed, "hands": HandSeed}
