"""Fits a training job to a user's footage and to the time at hand."""

import logging
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.recipe import Recipe, load_recipe, with_changes
from inhand.core.types import Frame
from inhand.datasets.gaze import Gaze
from inhand.regions.prior import centre_of
from inhand.runtime.models import Model
from inhand.training.budget import affordable_frames
from inhand.training.corpus import Corpus
from inhand.training.engine import TOO_SHORT, Job, train_model
from inhand.training.frames import FramePool, thin
from inhand.training.loop import Run
from inhand.video.inputs import Recording
from inhand.video.pictures import array_frame

log = logging.getLogger(__name__)

LABELLING_SHARE = 0.5
# Showing each frame more often than this only teaches it by heart.
ROUND_VIEWS, STUDENT_VIEWS = 8, 40
SHEET_FRAMES = 12


def adapt_model(
    run: Run, recordings: Sequence[Recording], gaze: Mapping[Path, Gaze], start: Model, out: Path
) -> tuple[Model, list[Frame]]:
    """The new model, and some frames with hands in them."""
    recipe = _recipe_for(start.card)
    job = Job(recipe, out, start, gaze=gaze)
    pool = FramePool(run.cache, recipe.frames)
    seconds = LABELLING_SHARE * (run.deadline - time.monotonic())
    if not (keys := affordable_frames(run, pool, recordings, recipe.backbone, seconds)):
        raise InputError(TOO_SHORT)

    hands = job.cues(Corpus(run, pool, keys, recipe.backbone)).hands
    with_hands = [key for key in keys if hands[key][2].any()]
    centre_xy = centre_of(np.mean([hands[key][2] for key in with_hands], axis=0))
    log.info("The hands work around %.0f%% across and %.0f%% down", *np.multiply(centre_xy, 100))
    recipe = with_changes(
        recipe,
        seed={"centre_xy": centre_xy},
        rounds={
            "steps": min(recipe.rounds.steps, 20 + len(keys) * ROUND_VIEWS // recipe.rounds.batch)
        },
        student={"steps": len(keys) * STUDENT_VIEWS // recipe.student.batch},
    )
    model = train_model(run, pool, keys, replace(job, recipe=recipe))
    return model, [array_frame(pool.pixels[key]) for key in thin(with_hands, SHEET_FRAMES)]


def _recipe_for(start: ModelCard) -> Recipe:
    inherited, recipe = start.recipe, load_recipe("adapt")
    # A label-free model knows nothing that the hands and regions cannot tell better.
    seed = "hands" if start.label_free else "model"
    # Labels from a model's maps carry its biases, so only the kept weights need them again.
    needed = 1 if start.label_free else recipe.student.kept_share
    return with_changes(
        recipe,
        seed={"kind": seed},
        backbone=inherited["backbone"],
        regions=inherited["regions"],
        student={key: inherited["student"][key] for key in ("encoder", "input_area")},
        bias={name: needed * bias for name, bias in inherited["bias"].items()},
    )
