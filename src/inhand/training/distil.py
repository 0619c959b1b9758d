"""Teaches the small network its targets, and the backbone's view of each picture."""

import numpy as np
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from inhand.core.files import fingerprint
from inhand.core.recipe import StudentRecipe
from inhand.core.types import Array, Channel, Size
from inhand.nets.restore import restore_weights
from inhand.nets.student import MIMIC_CHANNELS, Student
from inhand.runtime.models import Model
from inhand.runtime.preprocess import input_size
from inhand.stages.locate import MASK_LEVEL
from inhand.training import augment
from inhand.training.augment import Example
from inhand.training.cache import Catalogue, Shelf
from inhand.training.corpus import Corpus
from inhand.training.targets import target_loss

SHAPES = (Size(16, 9), Size(16, 9), Size(4, 3), Size(1, 1))
FRAMES_FOR_PCA = 200
MIMIC_WEIGHT = 1.0
STRANGER_SHARE = 0.1
SLEEVE_SHARE = 0.15
RECOLOURED_SHARE = 0.3
SKIN_PATCH_SHARE = 0.25


def distil(
    corpus: Corpus, targets: Catalogue, recipe: StudentRecipe, start: Model | None
) -> Student:
    run = corpus.run

    def build() -> Student:
        student = Student(recipe.encoder, recipe.pretrained)
        if start:
            restore_weights(student, start.network)
        return student

    if not recipe.steps:
        return build().eval()
    examples = Examples(corpus, targets, recipe)

    def loss(student: Student, random: Generator) -> Tensor:
        size = input_size(SHAPES[random.integers(len(SHAPES))], recipe.training_area)
        batch = [examples.draw(size, random) for _ in range(recipe.batch)]
        rgb, planes, features = (
            run.tensor([getattr(example, part).transpose(2, 0, 1) for example in batch])
            for part in ("rgb", "planes", "features")
        )
        logits, hidden = student(rgb)
        unlike = 1 - functional.cosine_similarity(student.mimic(hidden), features).mean()
        return target_loss(logits, planes) + MIMIC_WEIGHT * unlike

    taught = recipe.model_dump(exclude={"input_area", "kept_share"})
    causes = (corpus.features.name, targets.name, taught, start and start.card.sha256)
    student = run.fit("Student", fingerprint(run.random_seed, *causes), build, loss, recipe)
    if start and recipe.kept_share:
        blend(student, build(), recipe.kept_share)
    return student


def blend(student: Student, start: Student, share: float) -> None:
    """Moves the weights part of the way back, which holds up better on footage unlike the new."""
    for (name, weight), old in zip(
        student.state_dict().items(), start.state_dict().values(), strict=True
    ):
        if weight.is_floating_point() and not name.startswith("mimic"):
            weight.lerp_(old.to(weight.device), share)


class Examples:
    """Draws augmented examples."""

    def __init__(self, corpus: Corpus, targets: Catalogue, recipe: StudentRecipe) -> None:
        self.corpus, self.targets, self.recipe = corpus, targets, recipe
        self.features = _reduced_features(corpus)
        self.keys = np.array(targets.keys)
        shown = np.array(
            [targets[key][: len(Channel)].max(axis=(1, 2)) >= MASK_LEVEL for key in self.keys]
        )
        self.scenes = self.keys[~shown.any(axis=1)]
        self.holding = self.keys[shown[:, Channel.ACTION_OBJECT]]

    def draw(self, size: Size, random: Generator) -> Example:
        def view(keys: Array, turn: float = 0.0) -> Example:
            example = self._read(keys[random.integers(len(keys))])
            if not turn and random.random() < SLEEVE_SHARE:
                example = augment.add_sleeves(example, random)
            return augment.reframe(example, size, random, turn)

        def sometimes(share: float) -> bool:
            return len(self.holding) > 0 and random.random() < share

        if len(self.scenes) and sometimes(self.recipe.moved_share):
            scene = view(self.scenes, random.uniform(-1, 1))
            example = augment.move_to_scene(view(self.holding), scene, random.random() < 0.7)
        else:
            example = view(self.keys)
        if sometimes(self.recipe.clutter_share):
            example = augment.add_clutter(
                example, view(self.holding, random.uniform(-np.pi, np.pi))
            )
        if sometimes(STRANGER_SHARE):
            example = augment.add_stranger(example, view(self.holding, np.pi))
        if random.random() < RECOLOURED_SHARE:
            example = augment.recolour_hands(example, random)
        if random.random() < SKIN_PATCH_SHARE:
            example = augment.add_skin_patch(example, random)
        return Example(augment.relight(example.rgb, random), example.planes, example.features)

    def _read(self, key: str) -> Example:
        planes = self.targets[key].transpose(1, 2, 0).copy() * np.float32(1 / 255)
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
