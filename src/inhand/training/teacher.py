"""Targets from what the pathways, the regions and the hand finder know together."""

import numpy as np

from inhand.core.progress import track
from inhand.training.cache import Catalogue
from inhand.training.cues import Cues
from inhand.training.seeds import Seed
from inhand.training.targets import stack_target
from inhand.training.vsn import Round


def add_taught_targets(targets: Catalogue, cues: Cues, seed: Seed, last: Round) -> None:
    for key in track(cues.corpus.keys, "The student's labels", cues.corpus.run.progress):
        prediction = last.learned.predictions[key][0] / 255
        hands, held = cues.holdings.hands(key), seed.held(key, prediction)
        # The pseudo-label has the edges. The prediction adds what a held tool works on.
        found = np.maximum(last.labels[key][0] / 255, 0.7 * prediction * ~hands.mask)
        sides = hands.anywhere * np.stack([1 - hands.right, hands.right])
        # Finding nothing in a hand is weaker evidence than finding something.
        known = 0.5 + 0.5 * held.holding
        targets[key] = stack_target(found, sides, held.objects, held.weight, held.holding, known)
