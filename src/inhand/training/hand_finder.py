"""Finds the wearer's hands, their sides and their fingers in every training frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inhand.core.errors import InputError
from inhand.core.files import fingerprint
from inhand.core.progress import track
from inhand.core.recipe import HandsRecipe, Schedule
from inhand.core.types import Array, Hand
from inhand.datasets.folders import pair_masks
from inhand.datasets.samples import read_ids
from inhand.regions.project import GRID
from inhand.stages.locate import MASK_LEVEL, as_bytes
from inhand.training.arms import grow, split_arms, sure_sides, unmarked_forearms
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus, Lesson
from inhand.training.frames import thin
from inhand.training.targets import HANDS
from inhand.video.inputs import list_pictures
from inhand.video.pictures import read_picture, resize

NO_HANDS = "no hand was found in this footage, so there is nothing to learn from"


def find_hands(corpus: Corpus, hand_sets: Sequence[Path], recipe: HandsRecipe) -> Shelf:
    """uint8 (3, H, W): the probability of a hand and, given one, of "right" and of "fingers"."""
    hands = learn_hands(corpus, hand_sets, recipe.masks)
    parts = _learn_parts(corpus, hands, recipe.sides)
    joined = Shelf(corpus.run.cache, "hands", hands.name, parts.name)
    return corpus.fill(joined, "Hands", lambda key: np.concatenate([hands[key], parts[key]]))


def borrow_hands(corpus: Corpus, guesses: Shelf) -> Shelf:
    """As `find_hands`, from a model's maps."""

    def borrow(key: str) -> Array:
        sides = guesses[key][HANDS] / 255
        anywhere = sides.sum(axis=0).clip(1e-3, 1)
        fingers = np.zeros(anywhere.shape, bool)
        for side in sides:
            for arm in sorted(split_arms(side >= 0.5), key=lambda arm: arm.mask.sum())[-1:]:
                fingers |= grow(arm.fingers, 1)
        return as_bytes(np.stack([anywhere, (sides[1] / anywhere).clip(0, 1), fingers]))

    hands = corpus.fill(Shelf(corpus.run.cache, "hands", guesses.name), "Hands", borrow)
    if not any(hands[key][2].any() for key in corpus.keys):
        raise InputError(NO_HANDS)
    return hands


def learn_hands(corpus: Corpus, hand_sets: Sequence[Path], schedule: Schedule) -> Shelf:
    """Hand probability (1, H, W), from a pathway fitted on sets that have hand masks."""
    masks = {}
    for folder in hand_sets:
        pairs = pair_masks(folder, "hands")
        # Thinned as a training folder is, so that a set given in both roles shares its features.
        pictures = thin(list_pictures(folder / "images"), corpus.pool.recipe.most_per_recording)
        chosen = [picture for picture in pictures if picture in pairs]
        for picture in track(chosen or [*pairs], "Hand masks", corpus.run.progress):
            frame = read_picture(picture)
            mask = read_ids(pairs[picture], frame.size) > 0
            masks[corpus.pool.add(frame)] = resize(as_bytes(mask), GRID)

    def target(key: str) -> Array:
        return np.stack([masks[key], as_bytes(~unmarked_forearms(masks[key] >= MASK_LEVEL))])

    keys = list(masks)
    content = [(key, fingerprint(mask.tobytes())) for key, mask in masks.items()]
    targets = corpus.fill(
        Shelf(corpus.run.cache, "hand-masks", content), "Hand masks", target, keys
    )
    corpus.add_features(keys)
    return corpus.learn(Lesson("Hands", keys, targets, "visual", schedule)).predictions


def _learn_parts(corpus: Corpus, hands: Shelf, schedule: Schedule) -> Shelf:
    """On a hand's pixels, the probabilities (2, H, W) of "right hand" and of "fingers".

    Geometry settles the easy frames. A pathway taught by those also copes with hands that touch.
    """

    def target(key: str) -> Array:
        right, fingers, known = np.zeros((3, *GRID[::-1]), bool)
        for hand, arm in sure_sides(hands[key][0] >= MASK_LEVEL).items():
            right |= arm.mask & (hand is Hand.RIGHT)
            fingers |= arm.fingers
            known |= arm.mask
        return as_bytes(np.stack([right, fingers, known, known]))

    targets = corpus.fill(Shelf(corpus.run.cache, "sides", hands.name), "Sides", target)
    keys = [key for key in corpus.keys if targets[key].any()]
    if not keys:
        raise InputError(NO_HANDS)
    lesson = Lesson("Sides and fingers", keys, targets, "spatial", schedule)
    return corpus.learn(lesson).predictions
