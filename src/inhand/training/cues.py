"""What is known of the frames before any pathway learns objects, made on demand."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from inhand.core.recipe import Recipe
from inhand.core.types import MIRRORED_MAPS, Array
from inhand.datasets.gaze import Gaze
from inhand.regions.prior import gaussian
from inhand.regions.project import GRID
from inhand.runtime.models import Model
from inhand.stages.locate import NetworkLocator, grey_map
from inhand.training.arms import grow
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus
from inhand.training.grips import Hands, distance_from
from inhand.training.hand_finder import borrow_hands, find_hands
from inhand.training.holdings import Holdings
from inhand.training.proposers import PROPOSERS
from inhand.video.pictures import array_frame


@dataclass
class Cues:
    corpus: Corpus
    recipe: Recipe
    helper: Model
    hand_sets: Sequence[Path]
    gaze: Mapping[Path, Gaze]

    @cached_property
    def prior(self) -> Array:
        return gaussian(GRID, self.recipe.seed.centre_xy, self.recipe.seed.sigma)

    @cached_property
    def guesses(self) -> Shelf:
        """The helper's maps, as uint8 on `GRID`."""
        locator = NetworkLocator(self.helper)

        def guess(key: str) -> Array:
            maps = _locate_mirrored_too(locator, self.corpus.pool.pixels[key])
            return np.stack([grey_map(plane, GRID) for plane in maps])

        shelf = Shelf(self.corpus.run.cache, "guesses", self.helper.card.sha256)
        return self.corpus.fill(shelf, "First guesses", guess)

    @cached_property
    def hands(self) -> Shelf:
        if self.hand_sets:
            return find_hands(self.corpus, self.hand_sets, self.recipe.hands)
        return borrow_hands(self.corpus, self.guesses)

    @cached_property
    def glances(self) -> dict[str, tuple[int, int]]:
        """The (row, column) of `GRID` that the wearer looked at, where that is known."""
        cells = {}
        for key, (recording, time_s) in self.corpus.pool.origins.items():
            gaze = self.gaze.get(recording.path)
            if gaze and (point := gaze.at(time_s)) is not None:
                cells[key] = tuple((point * GRID).astype(int)[::-1].tolist())
        return cells

    @cached_property
    def regions(self) -> Shelf:
        corpus, recipe = self.corpus, self.recipe.regions
        proposer = PROPOSERS[recipe.kind](recipe, corpus.run.device)

        def propose(key: str) -> Array:
            return proposer.propose(corpus.pool.pixels[key], self._focus(key)).pack()

        # Not named after the hands: any finder's fingers serve, and this is the dearest step.
        causes = (recipe, self.recipe.seed.kind == "prior", self.glances)
        return corpus.fill(Shelf(corpus.run.cache, "regions", *causes), "Regions", propose)

    @cached_property
    def holdings(self) -> Holdings:
        return Holdings(self.corpus, self.hands, self.regions)

    def _focus(self, key: str) -> Array:
        """How much regions are wanted at each cell of `GRID`."""
        focus = np.ones(GRID[::-1]) if self.recipe.seed.kind == "prior" else self._by_fingers(key)
        if key in self.glances:
            focus[self.glances[key]] = 2
        return focus

    def _by_fingers(self, key: str) -> Array:
        hands = Hands(*self.hands[key] / 255)
        fingers = hands.mask & (hands.fingers >= 0.5)
        if fingers.sum() < 8:
            return np.zeros(fingers.shape)
        beside_fingers = np.clip(1.15 - distance_from(fingers) / 16, 0, 1) * ~grow(hands.mask, 1)
        # A few regions on the arms themselves give their edges.
        return np.maximum(beside_fingers, 0.3 * ~grow(~hands.mask, 2))


def _locate_mirrored_too(locator: NetworkLocator, rgb: Array) -> Array:
    """The mean of two views errs less than either, so a model can learn from it."""
    plain, mirrored = (locator.locate(array_frame(view)) for view in (rgb, rgb[:, ::-1].copy()))
    return (plain + mirrored[MIRRORED_MAPS, :, ::-1]) / 2
