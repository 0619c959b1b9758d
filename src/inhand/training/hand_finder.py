"""Finds the wearer's hands, their sides and their fingers in every training frame."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from inhand.core.card import Source
from inhand.core.errors import InputError
from inhand.core.progress import track
from inhand.core.recipe import HandsRecipe, Schedule
from inhand.core.types import HAND_CHANNEL, Array, Hand
from inhand.datasets.masks import read_samples
from inhand.regions.project import GRID
from inhand.runtime.models import load_model
from inhand.stages.locate import MASK_LEVEL, NetworkLocator, as_bytes, grey_map
from inhand.training.arms import sure_sides, unmarked_forearms
from inhand.training.cache import Shelf, fingerprint
from inhand.training.corpus import Corpus, Lesson
from inhand.video.inputs import list_pictures
from inhand.video.pictures import array_frame, read_picture, resize

SHIPPED_HAND_FINDER = "label-free"


def find_hands(corpus: Corpus, hand_sets: Sequence[Path], recipe: HandsRecipe) -> Shelf:
    """uint8 (3, H, W): the probability of a hand and, given one, of "right" and of "fingers"."""
    hands = _learn_hands(corpus, hand_sets, recipe.masks) if hand_sets else _borrow_hands(corpus)
    parts = _learn_parts(corpus, hands, recipe.sides)
    joined = Shelf(corpus.run.cache, "hands", hands.name, parts.name)
    return corpus.fill(joined, "Hands", lambda key: np.concatenate([hands[key], parts[key]]))


def hand_sources(hand_sets: Sequence[Path]) -> list[Source]:
    """The terms that a model takes over when the shipped model finds its hands."""
    return [] if hand_sets else load_model(SHIPPED_HAND_FINDER).card.sources


def _learn_hands(corpus: Corpus, hand_sets: Sequence[Path], schedule: Schedule) -> Shelf:
    """Hand probability (1, H, W), from a pathway fitted on sets that have hand masks."""
    masks = {}
    for folder in hand_sets:
        samples = read_samples(folder, "hands")
        # Thinned as a training folder is, so that a set given in both roles shares its features.
        pictures = corpus.pool.thin(list_pictures(folder / "images"))
        chosen = [samples[picture.stem] for picture in pictures if picture.stem in samples]
        for sample in track(chosen or [*samples.values()], "Hand masks", corpus.run.progress):
            frame = read_picture(sample.picture)
            masks[corpus.pool.add(frame)] = resize(as_bytes(sample.read_mask(frame.size)), GRID)

    def target(key: str) -> Array:
        return np.stack([masks[key], as_bytes(~unmarked_forearms(masks[key] >= MASK_LEVEL))])

    keys = list(masks)
    content = [(key, fingerprint(mask.tobytes())) for key, mask in masks.items()]
    targets = corpus.fill(
        Shelf(corpus.run.cache, "hand-masks", content), "Hand masks", target, keys
    )
    corpus.add_features(keys)
    return corpus.learn(
        Lesson("Hands", keys, targets, spatial=False, schedule=schedule)
    ).predictions


def _borrow_hands(corpus: Corpus) -> Shelf:
    """Hand probability (1, H, W), from the shipped model."""
    locator = NetworkLocator(load_model(SHIPPED_HAND_FINDER))

    def find(key: str) -> Array:
        maps = locator.locate(array_frame(corpus.pool.pixels[key]))
        return grey_map(maps[list(HAND_CHANNEL.values())].sum(axis=0).clip(0, 1), GRID)[np.newaxis]

    return corpus.fill(Shelf(corpus.run.cache, "hands", locator.card.sha256), "Hands", find)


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
        raise InputError("no hand was found in this footage, so there is nothing to learn from")
    lesson = Lesson("Sides and fingers", keys, targets, spatial=True, schedule=schedule)
    return corpus.learn(lesson).predictions
