"""Fits the guide, a head on the backbone's features that votes beside the student."""

import numpy as np
from numpy.random import Generator
from torch import Tensor

from inhand.core.files import fingerprint
from inhand.core.recipe import GuideRecipe
from inhand.core.types import Array, Size
from inhand.nets.guide import Guide
from inhand.nets.restore import restore_weights
from inhand.runtime.models import Model
from inhand.training.augment import MIRRORED
from inhand.training.cache import Catalogue
from inhand.training.corpus import Corpus
from inhand.training.targets import target_loss
from inhand.video.pictures import resize

SMALLEST_CROP = 0.72


def fit_guide(
    corpus: Corpus, targets: Catalogue, recipe: GuideRecipe, start: Model | None
) -> Guide:
    run, keys = corpus.run, targets.keys
    channels, side, _ = corpus.features[keys[0]].shape

    def draw(crop: Size, random: Generator) -> tuple[Array, Array]:
        key = keys[random.integers(len(keys))]
        features = corpus.features[key]
        planes = np.stack([resize(plane, Size(2 * side, 2 * side)) for plane in targets[key]])
        if random.random() < 0.5:
            features, planes = features[..., ::-1], planes[MIRRORED][..., ::-1]
        left, top = (random.integers(side - length + 1) for length in crop)
        right, bottom = left + crop.width, top + crop.height
        return features[:, top:bottom, left:right], planes[
            :, 2 * top : 2 * bottom, 2 * left : 2 * right
        ]

    def loss(guide: Guide, random: Generator) -> Tensor:
        crop = Size(*random.integers(round(SMALLEST_CROP * side), side + 1, 2))
        features, planes = zip(*(draw(crop, random) for _ in range(recipe.batch)), strict=True)
        return target_loss(guide(run.tensor(features)), run.tensor(planes) / 255)

    def build() -> Guide:
        guide = Guide(channels)
        if start:
            restore_weights(guide, start.network)
        return guide

    schedule = recipe.model_dump(exclude={"side", "share"})
    causes = (corpus.features.name, targets.name, schedule, start and start.card.sha256)
    return run.fit("Guide", fingerprint(run.random_seed, *causes), build, loss, recipe)
