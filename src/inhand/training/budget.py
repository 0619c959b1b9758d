"""Chooses as many frames as this machine can label in the time given."""

import time
from collections.abc import Sequence

import numpy as np

from inhand.core.progress import Progress, silent
from inhand.core.recipe import BackboneRecipe
from inhand.training.backbones import BACKBONES
from inhand.training.frames import FramePool
from inhand.training.loop import Run
from inhand.video.inputs import Recording

TRIAL_FRAMES = 4
FEWEST_FRAMES = 8
# Labelling a frame costs about this many passes of the backbone; most of it is SAM.
PASSES_PER_FRAME = 3.6


def affordable_frames(
    run: Run,
    pool: FramePool,
    recordings: Sequence[Recording],
    recipe: BackboneRecipe,
    seconds: float,
) -> list[str]:
    counts = [pool.count(recording) for recording in recordings]
    started = time.monotonic()
    trial = _spread(pool, recordings, counts, TRIAL_FRAMES, silent)
    if not trial:
        return []
    reading_s = (time.monotonic() - started) / len(trial)
    backbone = BACKBONES[recipe.kind](recipe, run.device)
    passes_s = []
    for key in [*trial, trial[0]]:  # the first pass also loads the network
        started = time.monotonic()
        backbone.features(pool.pixels[key])
        passes_s.append(time.monotonic() - started)
    affordable = seconds / (reading_s + PASSES_PER_FRAME * np.median(passes_s[1:]))
    return _spread(pool, recordings, counts, max(FEWEST_FRAMES, int(affordable)), run.progress)


def _spread(
    pool: FramePool,
    recordings: Sequence[Recording],
    counts: list[int],
    most: int,
    progress: Progress,
) -> list[str]:
    """Thins all recordings alike, down to `most` frames in all."""
    shares = np.diff(np.rint(np.cumsum([0, *counts]) * min(1, most / sum(counts)))).astype(int)
    wanted = [pair for pair in zip(recordings, shares.tolist(), strict=True) if pair[1]]
    return pool.add_counted(wanted, progress)
