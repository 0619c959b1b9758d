"""Learns names from examples, and names the objects in pictures."""

import logging
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.extras import require_extra
from inhand.core.files import check_destination
from inhand.core.progress import Progress, silent, track
from inhand.core.types import Channel
from inhand.outputs.examples import examples_in_result, is_from
from inhand.outputs.results import find_results
from inhand.outputs.store import load
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.teach import examples_in_files, load_names, with_vectors
from inhand.runtime.models import NAMER, load_model
from inhand.runtime.taught import (
    MOST_EXAMPLES,
    Example,
    Taught,
    load_taught,
    names_file,
    save_taught,
)
from inhand.stages.embed import Namer
from inhand.stages.locate import NetworkLocator
from inhand.video.inputs import PICTURE_SUFFIXES, Paths, as_paths, list_folders, list_media
from inhand.video.pictures import read_picture

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Named:
    file: Path
    name: str
    score: float
    """Of the likeliest taught name, from 0 to 1, also when the answer is "unknown"."""


def teach(
    examples: Paths,
    out: str | Path,
    *,
    tune: bool = False,
    model: str | Path = "fast",
    device: str = "auto",
    progress: Progress = silent,
) -> dict[str, int]:
    """Adds examples to a names file, and returns how many each name in it now has.

    Args:
        examples: Folders that hold a folder of pictures or clips for each name, or results that
            were reviewed.
        out: The names file. What it already holds is kept.
        tune: Also train the namer's network on all the examples. Needs the train extra.
        model: The model that finds the handled object in each example.
        device: Where tuning runs: "auto", "cpu" or "cuda".
        progress: Told how far the work has come.
    """
    if tune:
        require_extra("train", "--tune")
    path, folders = names_file(out), as_paths(examples)
    check_destination(path.parent)
    results = [load(result) for folder in folders for result in find_results(folder)]
    files = [entry for folder in folders if not find_results(folder) for entry in _files(folder)]
    taught = load_taught(path) if path.exists() else Taught(load_model(NAMER), [])
    _check_count(len(files))

    namer = Namer(taught.namer)
    new = list(examples_in_files(files, NetworkLocator(load_model(model)), namer, progress))
    new += [
        example for result in results for example in examples_in_result(result, namer, progress)
    ]
    if not new:
        raise InputError("no bout with a mask has been named by a person; use inhand review first")
    # A picture or a recording that is taught again replaces what it taught before.
    again = {example.source for example in new}
    kept = [
        example
        for example in taught.examples
        if example.source not in again and not any(is_from(example, result) for result in results)
    ]
    taught = replace(taught, examples=kept + _without_copies(new))
    _check_count(len(taught.examples))
    if tune:
        from inhand.training.device import choose_device
        from inhand.training.tuning import tune_namer

        taught = tune_namer(taught, choose_device(device), progress)
    save_taught(path, with_vectors(taught, progress))
    counts = Counter(example.name for example in taught.examples)
    log.info("%s: done (names: %d, examples: %d)", path, len(counts), counts.total())
    return dict(sorted(counts.items()))


def name(
    pictures: Paths,
    names: str | Path,
    *,
    min_score: float | None = None,
    model: str | Path = "fast",
    progress: Progress = silent,
) -> list[Named]:
    """Names the handled object in each picture, or calls it "unknown".

    Args:
        pictures: Picture files, or folders of them.
        names: A file from `teach`.
        min_score: The lowest score that gets a name. By default it is set from the examples.
        model: The model that finds the handled object.
        progress: Told how far the work has come.
    """
    files = [file for path in as_paths(pictures) for file in _pictures(path)]
    taught, locator = load_names(names, min_score, progress), NetworkLocator(load_model(model))

    def named(file: Path) -> Named:
        frame = read_picture(file)
        views = taught.namer.both_views(frame, locator.locate(frame)[Channel.ACTION_OBJECT])
        return Named(file, *taught.name(taught.namer.embed(*views)))

    return list(map_ahead(named, track(files, "Naming", progress)))


def _files(folder: Path) -> list[tuple[str, Path]]:
    if not folder.is_dir() or not (parts := list_folders(folder)):
        raise InputError(
            f"{folder}: needs a folder of pictures or clips for each name, or a result"
        )
    files = []
    for part in parts:
        if not (found := list_media(part)):
            raise InputError(f"{part}: this name's folder holds no picture or clip")
        # macOS spells accents in file names as separate marks.
        files += [(unicodedata.normalize("NFC", part.name), file) for file in found]
    return files


def _pictures(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    if not (found := list_media(path, PICTURE_SUFFIXES)):
        raise InputError(f"{path}: this folder holds no pictures")
    return found


def _without_copies(examples: list[Example]) -> list[Example]:
    return list({(example.name, example.views): example for example in examples}.values())


def _check_count(examples: int) -> None:
    if examples > MOST_EXAMPLES:
        raise InputError(f"that makes {examples} examples, and the most is {MOST_EXAMPLES}")
