"""Chooses a recording's result folder, and fills it only when the result is whole."""

import itertools
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.stored import RESULT_FILE
from inhand.outputs.store import load

MAPS_FOLDER = "maps"
OVERLAY_FILE = "overlay.mp4"


@contextmanager
def draft_folder(out: Path) -> Iterator[Path]:
    """A hidden folder beside the results, which is gone afterwards."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        draft = tempfile.TemporaryDirectory(prefix=".draft-", dir=out)
    except OSError as error:
        raise InputError(f"{out}: cannot write results here ({error.strerror})") from error
    with draft as folder:
        yield Path(folder)


def publish(draft: Path, out: Path, name: str, source: Path) -> Path:
    """Moves a draft's files into the folder of `source`, and leaves a user's own files alone."""
    folder = _claim(out, name, source)
    # These would describe an earlier run.
    if (folder / MAPS_FOLDER).exists():
        shutil.rmtree(folder / MAPS_FOLDER)
    (folder / OVERLAY_FILE).unlink(missing_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == RESULT_FILE):
        file.replace(folder / file.name)
    return folder


def _claim(out: Path, name: str, source: Path) -> Path:
    """`out/name`, or `name-2` and so on where that belongs to something else."""
    for number in itertools.count(1):
        folder = out / (name if number == 1 else f"{name}-{number}")
        try:
            folder.mkdir()
        except FileExistsError:
            if not _is_result_of(folder, source):
                continue
        return folder
    raise AssertionError


def _is_result_of(folder: Path, source: Path) -> bool:
    try:
        return load(folder).source == source
    except InputError:
        return False
