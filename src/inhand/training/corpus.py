"""The training frames with their cached features, and pathways fitted on those."""

import copy
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.files import fingerprint
from inhand.core.progress import track
from inhand.core.recipe import BackboneRecipe, Schedule
from inhand.core.types import Array
from inhand.regions.project import GRID
from inhand.stages.locate import as_bytes
from inhand.training.backbones import BACKBONES, Backbone
from inhand.training.cache import Catalogue, Shelf
from inhand.training.frames import FramePool
from inhand.training.loop import Run, weighted_bce


class Learned(NamedTuple):
    net: nn.Module
    predictions: Shelf
    """uint8 (outputs, H, W) for every training frame."""


class Lesson(NamedTuple):
    """What a pathway is to learn."""

    task: str
    keys: Sequence[str]
    targets: Shelf | Catalogue
    """uint8 (2 × outputs, H, W): each output's target, then each output's weight."""
    pathway: str
    """Its kind: visual, spatial or egonet."""
    schedule: Schedule
    start: Learned | None = None


class Corpus:
    def __init__(self, run: Run, pool: FramePool, keys: list[str], recipe: BackboneRecipe) -> None:
        self.run, self.pool, self.keys = run, pool, keys
        self.backbone: Backbone = BACKBONES[recipe.kind](recipe, run.device)
        self.features = Shelf(run.cache, "features", recipe)
        self.add_features(keys)

    def part(self, keys: list[str]) -> "Corpus":
        """Other frames of the pool, with the same backbone."""
        part = copy.copy(self)
        part.keys = keys
        return part

    def add_features(self, keys: Sequence[str]) -> None:
        pixels = self.pool.pixels
        self.fill(self.features, "Features", lambda key: self.backbone.features(pixels[key]), keys)

    def fill(
        self, shelf: Shelf, task: str, make: Callable[[str], Array], keys: Sequence[str] = ()
    ) -> Shelf:
        """Makes whatever the shelf lacks, for every training frame unless `keys` are given."""
        for key in track([k for k in keys or self.keys if k not in shelf], task, self.run.progress):
            shelf[key] = make(key)
        return shelf

    def learn(self, lesson: Lesson) -> Learned:
        """Fits a pathway, and applies it to every training frame."""
        net, predictions = learned = self.fit(lesson)
        self.fill(predictions, f"{lesson.task}: applying", partial(self.predict, net))
        return learned

    def fit(self, lesson: Lesson) -> Learned:
        """Leaves the predictions to be filled in."""
        run, first = self.run, lesson.keys[0]
        causes = (lesson.keys, lesson.targets.name, lesson.pathway, lesson.schedule)
        start = lesson.start and lesson.start.predictions.name
        name = fingerprint(self.features.name, run.random_seed, *causes, start)
        shape = (len(self.features[first]), lesson.pathway, len(lesson.targets[first]) // 2)

        def loss(net: nn.Module, random: np.random.Generator) -> Tensor:
            keys = random.choice(lesson.keys, lesson.schedule.batch)
            features = run.tensor([self.features[key] for key in keys])
            wanted = run.tensor([lesson.targets[key] for key in keys]) / 255
            inputs, wanted = self.backbone.vary(features, wanted, random)
            logits = self.backbone.apply(net, *inputs)
            wanted = functional.interpolate(wanted, logits.shape[2:], mode="area")
            return weighted_bce(logits, *wanted.chunk(2, dim=1)).sum()

        def build() -> nn.Module:
            return (
                copy.deepcopy(lesson.start.net) if lesson.start else self.backbone.pathway(*shape)
            )

        net = run.fit(lesson.task, name, build, loss, lesson.schedule)
        return Learned(net, Shelf(run.cache, "predictions", name))

    @torch.inference_mode()
    def apply(self, net: nn.Module, key: str) -> Tensor:
        """(1, channels, height, width): what a network makes of a frame's features."""
        return self.backbone.apply(net, self.run.tensor([self.features[key]]))

    def predict(self, net: nn.Module, key: str) -> Array:
        logits = functional.interpolate(self.apply(net, key), GRID[::-1], mode="bilinear")
        return as_bytes(logits[0].sigmoid().cpu().numpy())
