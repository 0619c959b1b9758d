"""Trains a model without object labels."""

import logging
from collections.abc import Iterable, Sequence
from importlib.util import find_spec
from pathlib import Path

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.progress import Progress, silent
from inhand.core.recipe import load_recipe
from inhand.datasets.masks import read_samples
from inhand.video.inputs import find_recordings

log = logging.getLogger(__name__)

TRAIN_EXTRA = ("torch", "timm", "transformers", "skimage", "onnx", "onnxscript")


def train(
    inputs: Iterable[str | Path] | str | Path,
    out: str | Path,
    *,
    recipe: str | Path = "hands",
    hands: Sequence[str | Path] = (),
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

    from inhand.training.device import choose_device
    from inhand.training.engine import train_model
    from inhand.training.loop import Run

    cache = Path(cache or f"{out.resolve()}.cache")
    run = Run(cache, settings.random_seed, choose_device(device), progress)
    card = train_model(run, recordings, hand_sets, settings, out)
    log.info("The model is in %s", out)
    return card
