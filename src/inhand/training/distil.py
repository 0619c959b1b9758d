"""Teaches the small network what the pathways, the regions and the hand finder know together."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inhand.core.recipe import StudentRecipe
from inhand.core.types import Array, Channel, Size
from inhand.nets.student import MIMIC_CHANNELS, Logit, Student
from inhand.runtime.models import Model
from inhand.runtime.preprocess import input_size
from inhand.stages.locate import MASK_LEVEL
from inhand.training import augment
from inhand.training.augment import Example
from inhand.training.cache import Shelf, fingerprint
from inhand.training.corpus import Corpus
from inhand.training.export import restore_weights
from inhand.training.holdings import PLAIN_WEIGHT
from inhand.training.loop import weighted_bce

SHAPES = (Size(16, 9), Size(16, 9), Size(4, 3), Size(1, 1))
FRAMES_FOR_PCA = 200
LOSS_WEIGHTS = {
    Logit.OBJECT: 4.0,
    Logit.HAND: 2.0,
    Logit.HAND_IS_RIGHT: 0.4,
    Logit.OBJECT_IN_LEFT: 0.2,
    Logit.OBJECT_IN_RIGHT: 0.2,
}
MIMIC_WEIGHT = 1.5


def distil(corpus: Corpus, labels: Shelf, recipe: StudentRecipe, start: Model | None) -> Student:
    """`labels` holds uint8 (channels, H, W) in the order of `Channel`, then weights."""
    run = corpus.run
    examples = Examples(corpus, labels, recipe)

    def loss(student: Student, random: Generator) -> Tensor:
        size = input_size(SHAPES[random.integers(len(SHAPES))], recipe.training_area)
        batch = [examples.draw(size, random) for _ in range(recipe.batch)]
        rgb, planes, features = (
            run.tensor([getattr(example, part).transpose(2, 0, 1) for example in batch])
            for part in ("rgb", "planes", "features")
        )
        logits, hidden = student(rgb)
        unlike = 1 - functional.cosine_similarity(student.mimic(hidden), features).mean()
        return _mask_loss(logits, planes) + MIMIC_WEIGHT * unlike

    def build() -> Student:
        student = Student(recipe.encoder, recipe.pretrained)
        if start:
            restore_weights(student, start.network)
        return student

    causes = [start.card.sha256] if start else []
    name = fingerprint(
        corpus.keys, corpus.features.name, labels.name, recipe, run.random_seed, *causes
    )
    return run.fit("Student", name, build, loss, recipe)


class Examples:
    """Draws augmented examples."""

    def __init__(self, corpus: Corpus, labels: Shelf, recipe: StudentRecipe) -> None:
        self.corpus, self.labels, self.recipe = corpus, labels, recipe
        self.features = _reduced_features(corpus)
        cover = np.array(
            [(labels[key][: len(Channel)] >= MASK_LEVEL).mean(axis=(1, 2)) for key in corpus.keys]
        )
        keys = np.array(corpus.keys)
        self.scenes = keys[~cover.any(axis=1)]
        self.holding = keys[cover[:, Channel.ACTION_OBJECT] > 0]

    def draw(self, size: Size, random: Generator) -> Example:
        def view(keys: Array | list[str], loose: bool = False) -> Example:
            return augment.reframe(
                self._read(keys[random.integers(len(keys))]), size, random, loose
            )

        if len(self.scenes) and len(self.holding) and random.random() < self.recipe.moved_share:
            scene = view(self.scenes, loose=random.random() < 0.5)
            example = augment.move_to_scene(view(self.holding), scene, random.random() < 0.65)
        else:
            example = view(self.corpus.keys)
        if len(self.holding) and random.random() < self.recipe.clutter_share:
            for _ in range(2):
                example = augment.add_clutter(example, view(self.holding, loose=True))
        if random.random() < 0.35:
            example = augment.recolour_hands(example, random)
        return Example(augment.relight(example.rgb, random), example.planes, example.features)

    def _read(self, key: str) -> Example:
        planes = np.ascontiguousarray(self.labels[key].transpose(1, 2, 0), np.float32) / 255
        return Example(self.corpus.pool.pixels[key], planes, self.features[key])


def _reduced_features(corpus: Corpus) -> Shelf:
    """The backbone's main components (H, W, C): far more to learn from than the masks alone."""
    keys = corpus.keys[:: max(1, len(corpus.keys) // FRAMES_FOR_PCA)]
    sample = np.stack([corpus.features[key] for key in keys]).astype(np.float32)
    # A mean for each place takes out the backbone's sense of position, which crops would scramble.
    mean = sample.mean(axis=0)
    points = (sample - mean).transpose(0, 2, 3, 1).reshape(-1, len(mean))
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    basis = axes[:, -MIMIC_CHANNELS:] / (variances[-MIMIC_CHANNELS:].clip(min=1e-6)) ** 0.25
    reduced = Shelf(corpus.run.cache, "components", corpus.features.name, keys)
    return corpus.fill(
        reduced, "Components", lambda key: (corpus.features[key] - mean).transpose(1, 2, 0) @ basis
    )


def _mask_loss(logits: Tensor, planes: Tensor) -> Tensor:
    found, left, right, in_left, in_right, weight = planes.unbind(dim=1)
    hand, everywhere = (left + right).clamp(max=1), torch.ones_like(found)
    # Each conditional logit learns only where its condition holds.
    parts = torch.stack([found, hand, right, in_left, in_right], dim=1)
    wholes = torch.stack([everywhere, everywhere, hand, found, found], dim=1)
    trust = torch.cat([weight[:, None] / PLAIN_WEIGHT, wholes[:, 1:]], dim=1)
    losses = weighted_bce(logits, (parts / wholes.clamp(min=1e-3)).clamp(max=1), trust)
    # Dice, picture by picture, makes a small object or hand count as much as a large one.
    guess, truth = logits[:, :2].sigmoid(), parts[:, :2]
    counted = trust[:, :2].clamp(max=1)
    overlap = (counted * guess * truth).sum((2, 3))
    total = (counted * (guess**2 + truth**2)).sum((2, 3))
    dice = 1 - (2 * overlap + 8) / (total + 8)
    weights = losses.new_tensor([LOSS_WEIGHTS[logit] for logit in Logit])
    return losses @ weights + dice[:, Logit.OBJECT].mean() + 0.4 * dice[:, Logit.HAND].mean()
