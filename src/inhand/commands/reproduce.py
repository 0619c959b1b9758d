"""A paper's experiments, on the user's copy of a data set."""

import logging
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from inhand.core.errors import InputError
from inhand.core.extras import require_extra
from inhand.core.files import check_destination
from inhand.core.progress import Progress, silent
from inhand.datasets.named import read_named_set
from inhand.datasets.sets import measuring_part, read_set, training_part
from inhand.video.inputs import Paths, as_paths, find_recordings

if TYPE_CHECKING:
    from inhand.training.loop import Run

log = logging.getLogger(__name__)

BUDGETS = ("smoke", "cpu", "full")


def reproduce(
    paper: str,
    data: str | Path,
    out: str | Path,
    *,
    unlabelled: Paths = (),
    test: Paths = (),
    budget: str = "cpu",
    device: str = "auto",
    progress: Progress = silent,
) -> Path:
    """Runs a paper's experiments, and returns their `results.md`. The same call again resumes.

    Args:
        paper: "vsn", the Visual-Spatial Network, or "stn", the spatial-transformer recogniser.
        data: A set with `train/` and `dev/` or `test/`. For "stn", also the GTEA or Intel layout.
        out: The folder for the tables, the figures and the finished runs.
        unlabelled: For "vsn": more videos and folders to learn from without labels.
        test: For "vsn": more labelled sets to measure on.
        budget: "smoke", "cpu" or "full".
        device: "auto", "cpu" or "cuda".
        progress: Told how far the work has come.
    """
    unlabelled, test = as_paths(unlabelled), as_paths(test)
    if paper not in ("vsn", "stn"):
        raise InputError(f"{paper}: no such paper; use vsn or stn")
    if budget not in BUDGETS:
        raise InputError(f"{budget}: no such budget; use {', '.join(BUDGETS)}")
    if paper == "stn" and (unlabelled or test):
        raise InputError("--unlabelled and --test are for vsn alone")
    require_extra("train", "reproducing a paper")
    data, out = Path(data), check_destination(out)

    from inhand.training.device import choose_device
    from inhand.training.loop import Run

    run = Run(out / "runs" / version("inhand"), 0, choose_device(device), progress)
    if paper == "vsn":
        results = _vsn(run, data, out, budget, unlabelled, test)
    else:
        results = _stn(run, data, out, budget)
    log.info("The results are in %s", results)
    return results


def _vsn(
    run: "Run", data: Path, out: Path, budget: str, unlabelled: list[Path], test: list[Path]
) -> Path:
    from inhand.experiments.vsn import BUDGETS, run_experiments
    from inhand.experiments.vsn_bench import Bench
    from inhand.experiments.vsn_report import write_report

    paths = dict.fromkeys(path.resolve() for path in (measuring_part(data), *test))
    tests = {_title(path): list(read_set(path).values()) for path in paths}
    if len(tests) < len(paths):
        raise InputError("two of the test sets have the same name")
    train = list(read_set(training_part(data)).values())
    chosen = BUDGETS[budget]
    bench = Bench(run, chosen.recipe, train, tests, find_recordings(unlabelled), chosen.most_frames)
    sources = [_title(path.resolve()) for path in (training_part(data), *unlabelled)]
    return write_report(out, sources, chosen, run_experiments(bench, chosen))


def _stn(run: "Run", data: Path, out: Path, budget: str) -> Path:
    from inhand.experiments.stn import BUDGETS, run_experiments
    from inhand.experiments.stn_report import write_report

    experiments = run_experiments(run, read_named_set(data), BUDGETS[budget])
    return write_report(out, data.resolve().name, BUDGETS[budget], experiments)


def _title(path: Path) -> str:
    return "/".join(path.parts[-2:]) if path.name in ("train", "dev", "test") else path.name
