"""Where the first pseudo-labels come from, and how a prediction becomes the next ones."""

from collections.abc import Callable
from typing import Protocol

import numpy as np

from inhand.core.files import fingerprint
from inhand.core.types import HOLDING_CHANNEL, Array, Channel
from inhand.regions.project import CELLS, Regions
from inhand.training.cues import Cues
from inhand.training.holdings import Held
from inhand.training.targets import HELD, PLAIN_WEIGHT

# A region with more of the picture than this is likelier a wall or a table than what is looked at.
LARGEST_LOOKED_AT = 0.15


class Seed(Protocol):
    name: str
    """Changes whenever the labels would."""

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        """A pseudo-label and its weights on `GRID`: the first one, or from a pathway's map."""

    def held(self, key: str, prediction: Array | None) -> Held:
        """What each hand holds."""


class HandSeed:
    """The regions in the grip of the wearer's hands."""

    def __init__(self, cues: Cues) -> None:
        self.cues = cues
        self.name = fingerprint(cues.recipe.seed, cues.holdings.name)

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        held = self.held(key, prediction)
        return held.objects.max(axis=0), held.weight

    def held(self, key: str, prediction: Array | None) -> Held:
        if prediction is not None and (share := self.cues.recipe.seed.prior_share):
            prediction = prediction * (1 - share + share * self.cues.prior)
        return self.cues.holdings.held(key, prediction)


class PriorSeed:
    """The paper's: a Gaussian below the centre. It cannot say that nothing is held."""

    def __init__(self, cues: Cues) -> None:
        self.cues = cues
        self.name = fingerprint(cues.recipe.seed, cues.regions.name)

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        regions = Regions.unpack(self.cues.regions[key])
        label = regions.project(self.cues.prior if prediction is None else prediction)
        return label / max(label.max(), 1e-6), np.ones_like(label)

    def held(self, key: str, prediction: Array | None) -> Held:
        held = self.cues.holdings.held(key, prediction)
        return held._replace(objects=np.minimum(held.objects, self.label(key, prediction)[0]))


class ModelSeed(HandSeed):
    """A trained model's guess, corrected by the regions in the hands' grip."""

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        label, weight = super().label(key, prediction)
        guess = self.cues.guesses[key][Channel.ACTION_OBJECT] / 255
        return (label + guess) / 2, weight

    def held(self, key: str, prediction: Array | None) -> Held:
        guess = self.cues.guesses[key] / 255
        found = guess[Channel.ACTION_OBJECT]
        belief = found if prediction is None else (found + prediction) / 2
        held = super().held(key, belief)
        # A model that has learned from labelled states knows them better than the regions do.
        holding = 0.8 * guess[list(HOLDING_CHANNEL.values()), 0, 0] + 0.2 * held.holding
        return Held((held.objects + guess[HELD]) / 2, holding, held.weight)


class GazeSeed:
    """Adds the thing that the wearer looks at to another seed's labels, touched or not."""

    def __init__(self, cues: Cues, other: Seed) -> None:
        self.cues, self.other = cues, other
        self.name = fingerprint(other.name, cues.glances)

    def label(self, key: str, prediction: Array | None) -> tuple[Array, Array]:
        label, weight = self.other.label(key, prediction)
        if key not in self.cues.glances:
            return label, weight
        looked_at = pick_looked_at(self.cues.holdings.things(key), self.cues.glances[key])
        return np.maximum(label, looked_at), np.maximum(weight, PLAIN_WEIGHT * looked_at)

    def held(self, key: str, prediction: Array | None) -> Held:
        return self.other.held(key, prediction)


def pick_looked_at(things: Regions, cell: tuple[int, int]) -> Array:
    """The best region under the gaze, as float (H, W). Blank if there is only a surface."""
    row, column = cell
    fits = things.masks[:, row, column] & (things.areas < LARGEST_LOOKED_AT * CELLS)
    scores = fits * things.quality * things.areas**0.1  # a whole thing before its part
    return things.paint(fits & (scores == scores.max(initial=0)))


SEEDS: dict[str, Callable[[Cues], Seed]] = {
    "prior": PriorSeed,
    "hands": HandSeed,
    "model": ModelSeed,
}


def make_seed(cues: Cues) -> Seed:
    seed = SEEDS[cues.recipe.seed.kind](cues)
    return GazeSeed(cues, seed) if cues.gaze else seed
