"""Trains a model without object labels."""

import logging
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.progress import Progress, silent
from inhand.core.recipe import load_recipe
from inhand.datasets.masks import read_samples
from inhand.runtime.models import load_model
from inhand.video.inputs import find_recordings

log = logging.getLogger(__name__)

TRAIN_EXTRA = ("torch", "timm", "transformers", "skimage", "onnx", "onnxscript")


def train(
    inputs: Iterable[str | Path] | str | Path,
    out: str | Path,
    *,
    recipe: str | Path = "hands",
    hands: Sequence[str | Path] = (),
    init: str | Path | None = None,
    cache: str | Path | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> ModelCard:
    """Trains on unlabelled footage. The same call again goes on from where it stopped.

    Args:
        inputs: Videos, folders of videos and folders of pictures.
        out: The folder for the new model. A model that is already there is replaced.
        recipe: "hands", "prior", "label-free", or a TOML file.
        hands: Folders with `images/` and `hands/`. Without them the shipped model finds hands.
        init: A model whose weights the new one starts from.
        cache: For frames, features, regions and checkpoints. `out` + ".cache" unless given.
        device: "auto", "cpu" or "cuda".
        progress: Told how far the work has come.
    """
    if missing := [name for name in TRAIN_EXTRA if not find_spec(name)]:
        raise InputError(
            f"training needs the train extra ({missing[0]} is missing): "
            'run pip install ".[train]" in the inhand folder'
        )
    settings, recordings, out = load_recipe(recipe), find_recordings(inputs), Path(out)
    hand_sets = [Path(folder) for folder in hands]
    for folder in hand_sets:
        read_samples(folder, "hands")  # so that a wrong folder is refused now, not in an hour
    if out.is_file():
        raise InputError(f"{out}: this is a file, and a model needs a folder")
    start = None if init is None else load_model(init)
    if start and start.card.recipe["student"]["encoder"] != settings.student.encoder:
        raise InputError(f"{init}: this model has another encoder than the recipe names")

    from inhand.training.device import choose_device
    from inhand.training.engine import train_model
    from inhand.training.loop import Run

    # Another release may make other arrays from the same causes.
    cache = Path(cache or f"{out.resolve()}.cache") / version("inhand")
    run = Run(cache, settings.random_seed, choose_device(device), progress)
    card = train_model(run, recordings, hand_sets, start, settings, out)
    log.info("The model is in %s", out)
    return card
