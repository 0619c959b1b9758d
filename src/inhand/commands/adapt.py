"""Tunes a model to unlabelled footage, within a set time."""

import logging
import math
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.extras import require_extra
from inhand.core.files import check_destination
from inhand.core.progress import Progress, silent
from inhand.datasets.gaze import read_gazes
from inhand.outputs.sheet import write_sheet
from inhand.runtime.models import load_model, save_model
from inhand.stages.locate import NetworkLocator
from inhand.video.inputs import Paths, as_paths, find_recordings

log = logging.getLogger(__name__)

# For exporting the network and drawing the sheet.
FINISHING_S = 35


@dataclass(frozen=True)
class Adaptation:
    card: ModelCard
    sheet: Path
    """Frames of the footage as the two models see them."""


def adapt(
    inputs: Paths,
    out: str | Path,
    *,
    minutes: float = 15,
    init: str | Path = "fast",
    gaze: Paths = (),
    device: str = "auto",
    progress: Progress = silent,
) -> Adaptation:
    """Makes a model that suits this footage, without labels.

    Args:
        inputs: Videos, folders of videos and folders of pictures.
        out: The folder for the new model. A model that is already there is replaced.
        minutes: The most that it should take. More time buys more frames and more steps.
        init: The model to adapt.
        gaze: Eye trackers' exports for the videos, or folders that hold them.
        device: "auto", "cpu" or "cuda".
        progress: Told how far the work has come.
    """
    deadline = time.monotonic() + 60 * minutes - FINISHING_S
    require_extra("train", "adapting")
    if not 0 < minutes < math.inf:
        raise InputError(f"the time must be more than 0 minutes, not {minutes}")
    recordings, out, start = find_recordings(inputs), check_destination(out), load_model(init)
    if not recordings:
        raise InputError("there is no footage to adapt to")
    gazes = read_gazes(recordings, as_paths(gaze))

    from inhand.training.adaptation import adapt_model
    from inhand.training.device import choose_device
    from inhand.training.loop import Run

    # The cache holds frames of private footage. It lies beside the model, where there is room.
    beside = out.resolve()
    beside.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(".cache", f"{beside.name}.", beside.parent) as cache:
        run = Run(Path(cache), 0, choose_device(device), progress, deadline)
        model, frames = adapt_model(run, recordings, gazes, start, out)
    save_model(model)
    # Not in the model's folder, which may be passed on.
    sheet = beside.with_name(f"{beside.name}.before-after.jpg")
    write_sheet(sheet, frames, NetworkLocator(start), NetworkLocator(model))
    log.info("The model is in %s. See what changed in %s", out, sheet)
    return Adaptation(model.card, sheet)
