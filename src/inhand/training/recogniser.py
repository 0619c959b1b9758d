"""Trains the paper's classifier from scratch, and watches it after every epoch."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inhand.core.recipe import Schedule
from inhand.core.types import Array, Size
from inhand.nets.pixels import IMAGENET_MEAN, IMAGENET_STD, normalise
from inhand.nets.stn import Recogniser
from inhand.training.cache import Shelf
from inhand.training.loop import Run

BATCH = 32
PICTURES_WATCHED = 6


@dataclass(frozen=True)
class Variant:
    transformers: int = 1
    warp: str = "affine"
    learning_rate: float = 1e-3


@dataclass(frozen=True, repr=False)
class Split:
    """uint8 (N, H, W, 3) pictures, and the number of each one's class."""

    key: str
    classes: int
    train: Array
    train_labels: Array
    test: Array
    test_labels: Array

    @property
    def watched(self) -> Array:
        return self.test[np.linspace(0, len(self.test) - 1, PICTURES_WATCHED).astype(int)]


@dataclass(frozen=True)
class Outcome:
    accuracy: Array
    """On the test pictures, after each epoch."""
    scores: Array
    """(test pictures, classes), at the end."""
    glimpses: Array
    """uint8 (3, pictures, H, W, 3): `Split.watched` after the transformers, at `shown_epochs`."""


def shown_epochs(epochs: int) -> list[int]:
    """The paper's 15, 70 and 145 of 150."""
    return [max(1, round(epochs * epoch / 150)) for epoch in (15, 70, 145)]


class _Watched(Recogniser):
    """What was seen so far is in buffers, so that a checkpoint keeps it."""

    def __init__(self, split: Split, variant: Variant, epochs: int) -> None:
        size = Size(split.train.shape[2], split.train.shape[1])
        super().__init__(size, split.classes, variant.transformers, variant.warp)
        self.accuracy = torch.nn.Buffer(torch.zeros(epochs))
        self.glimpses = torch.nn.Buffer(torch.zeros(3, split.watched.size))


def fit_recogniser(run: Run, split: Split, variant: Variant, epochs: int, task: str) -> Outcome:
    shelf = Shelf(run.cache, "recogniser", split.key, variant, epochs, run.random_seed)
    batch = min(BATCH, len(split.train))
    steps = round(len(split.train) / batch)

    def pixels(pictures: Array) -> Tensor:
        return normalise(torch.from_numpy(pictures).to(run.device).permute(0, 3, 1, 2).float())

    def loss(net: _Watched, random: np.random.Generator) -> Tensor:
        drawn = random.choice(len(split.train), batch, replace=False)
        labels = torch.from_numpy(split.train_labels[drawn]).to(run.device)
        return functional.cross_entropy(net(pixels(split.train[drawn])), labels)

    @torch.no_grad()
    def scores(net: _Watched) -> Array:
        parts = (split.test[first : first + BATCH] for first in range(0, len(split.test), BATCH))
        return torch.cat([net(pixels(part)) for part in parts]).cpu().numpy()

    @torch.no_grad()
    def watch(net: _Watched, done: int) -> None:
        epoch, into_next = divmod(done, steps)
        if not into_next:
            net.accuracy[epoch - 1] = float(np.mean(scores(net).argmax(1) == split.test_labels))
            for place in np.flatnonzero(np.equal(shown_epochs(epochs), epoch)):
                net.glimpses[place] = net.transformers(pixels(split.watched)).movedim(1, 3).ravel()

    if "scores" not in shelf:
        schedule = Schedule(
            steps=steps * epochs, batch=batch, learning_rate=variant.learning_rate, weight_decay=0
        )
        net = run.fit(
            task, shelf.name, lambda: _Watched(split, variant, epochs), loss, schedule, watch
        )
        glimpses = net.glimpses.cpu().numpy().reshape(3, *split.watched.shape)
        rgb = 255 * (glimpses * IMAGENET_STD + IMAGENET_MEAN)
        shelf["glimpses"] = rgb.round().clip(0, 255).astype(np.uint8)
        shelf["accuracy"] = net.accuracy.cpu().numpy()
        shelf["scores"] = scores(net)
        run.checkpoint(shelf.name).unlink()
    return Outcome(shelf["accuracy"], shelf["scores"], shelf["glimpses"])
