"""Measures a model against labels."""

from pathlib import Path

from inhand.baselines.priors import PriorLocator
from inhand.core.progress import Progress, silent
from inhand.core.types import Locator
from inhand.datasets.sets import read_sequences, read_set
from inhand.evaluation.curves import write_curves
from inhand.evaluation.evaluate import Scores, score_locator
from inhand.runtime.models import load_model
from inhand.stages.locate import NetworkLocator


def evaluate(
    labelled: str | Path,
    *,
    model: str | Path = "fast",
    listing: str | Path | None = None,
    out: str | Path | None = None,
    progress: Progress = silent,
) -> Scores:
    """Scores the action-object map against a set's masks.

    Args:
        labelled: A folder with `images/` and `objects/`, or a COCO, VISOR or EgoHOS set.
        model: A shipped model's name, a model's folder, or "prior" for the paper's Gaussian.
        listing: A file of names to score. By default portable.txt, or every mask without one.
        out: A folder for the figures and curves. Nothing is written without it.
        progress: Told how far the work has come.
    """
    folder = Path(labelled)
    samples = read_set(folder, listing)
    locator: Locator = PriorLocator() if model == "prior" else NetworkLocator(load_model(model))
    scores = score_locator(locator, samples, read_sequences(folder), progress)
    if out is not None:
        write_curves(scores, f"{Path(model).name} on {folder.resolve().name}", Path(out))
    return scores
