"""A paper's experiments, on the user's copy of a data set."""

import logging
from importlib.metadata import version
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.extras import require_extra
from inhand.core.files import check_destination
from inhand.core.progress import Progress, silent
from inhand.datasets.named import read_named_set

log = logging.getLogger(__name__)


def reproduce(
    paper: str,
    data: str | Path,
    out: str | Path,
    *,
    budget: str = "cpu",
    device: str = "auto",
    progress: Progress = silent,
) -> Path:
    """Runs a paper's experiments, and returns their `results.md`. The same call again resumes.

    Args:
        paper: "stn", the spatial-transformer recogniser.
        data: A set with `train/` and `dev/` or `test/`, or in the GTEA or Intel layout.
        out: The folder for the tables, the figures and the finished runs.
        budget: "smoke", "cpu" or "full".
        device: "auto", "cpu" or "cuda".
        progress: Told how far the work has come.
    """
    if paper != "stn":
        raise InputError(f"{paper}: no such paper; use stn")
    require_extra("train", "reproducing a paper")
    data, out = Path(data), check_destination(out)
    named = read_named_set(data)

    from inhand.experiments.stn import BUDGETS, run_experiments
    from inhand.experiments.stn_report import write_report
    from inhand.training.device import choose_device
    from inhand.training.loop import Run

    if budget not in BUDGETS:
        raise InputError(f"{budget}: no such budget; use {', '.join(BUDGETS)}")
    run = Run(out / "runs" / version("inhand"), 0, choose_device(device), progress)
    experiments = run_experiments(run, named, BUDGETS[budget])
    results = write_report(out, data.resolve().name, BUDGETS[budget], experiments)
    log.info("The results are in %s", results)
    return results
