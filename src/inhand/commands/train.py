"""Trains a model, on unlabelled footage, labelled pictures or both."""

import logging
from importlib.metadata import version
from pathlib import Path

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.extras import require_extra
from inhand.core.files import check_destination
from inhand.core.progress import Progress, silent
from inhand.core.recipe import load_recipe
from inhand.datasets.folders import pair_masks
from inhand.datasets.gaze import read_gazes
from inhand.datasets.sets import read_set, training_part
from inhand.runtime.models import load_model, save_model
from inhand.video.inputs import Paths, as_paths, find_recordings

log = logging.getLogger(__name__)


def train(
    inputs: Paths,
    out: str | Path,
    *,
    recipe: str | Path | None = None,
    labels: Paths = (),
    hands: Paths = (),
    gaze: Paths = (),
    init: str | Path | None = None,
    cache: str | Path | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> ModelCard:
    """Trains a model. The same call again goes on from where it stopped.

    Args:
        inputs: Unlabelled videos, folders of videos and folders of pictures. May be empty.
        out: The folder for the new model. A model that is already there is replaced.
        recipe: A shipped recipe's name, or a TOML file. "tune" with `init`, and "hands" without.
        labels: Labelled sets: mask folders, COCO, VISOR or EgoHOS. No other object label is read.
        hands: Folders with `images/` and `hands/`. Without them a model finds the hands.
        gaze: Eye trackers' exports for the videos, or folders that hold them.
        init: A model whose weights the new one starts from.
        cache: For frames, features, regions and checkpoints. `out` + ".cache" unless given.
        device: "auto", "cpu" or "cuda".
        progress: Told how far the work has come.
    """
    require_extra("train", "training")
    settings = load_recipe(recipe or ("hands" if init is None else "tune"))
    recordings, out, hand_sets = find_recordings(inputs), check_destination(out), as_paths(hands)
    labelled = [
        sample for path in as_paths(labels) for sample in read_set(training_part(path)).values()
    ]
    if not recordings and not labelled:
        raise InputError("there is nothing to train on; give footage, --labels or both")
    for folder in hand_sets:
        pair_masks(folder, "hands")  # so that a wrong folder is refused now, not in an hour
    gazes = read_gazes(recordings, as_paths(gaze))
    start = None if init is None else load_model(init)
    if start and start.card.recipe["student"]["encoder"] != settings.student.encoder:
        raise InputError(f"{init}: this model has another encoder than the recipe names")
    if not start and not settings.student.steps:
        raise InputError("this recipe does not train the student, so it needs --init")

    from inhand.training.device import choose_device
    from inhand.training.engine import Job, train_model
    from inhand.training.frames import FramePool
    from inhand.training.loop import Run

    # Another release may make other arrays from the same causes.
    cache = Path(cache or f"{out.resolve()}.cache") / version("inhand")
    run = Run(cache, settings.random_seed, choose_device(device), progress)
    pool = FramePool(cache, settings.frames)
    job = Job(settings, out, start, labelled, hand_sets, gazes)
    model = train_model(run, pool, pool.add_recordings(recordings, progress), job)
    save_model(model)
    log.info(
        "The model is in %s, and the cache, with frames of the footage, in %s", out, cache.parent
    )
    return model.card
