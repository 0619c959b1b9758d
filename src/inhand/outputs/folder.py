"""Chooses a recording's result folder, and fills it only when the result is whole."""

import itertools
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.stored import RESULT_FILE
from inhand.outputs.store import load_uncorrected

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


def publish(draft: Path, folder: Path) -> None:
    """Moves a draft's files into place, and leaves corrections and a user's own files alone."""
    # These would describe an earlier run.
    if (folder / MAPS_FOLDER).exists():
        shutil.rmtree(folder / MAPS_FOLDER)
    (folder / OVERLAY_FILE).unlink(missing_ok=True)
    for file in sorted(draft.iterdir(), key=lambda file: file.name == RESULT_FILE):
        file.replace(folder / file.name)


def earlier_folder(out: Path, name: str, source: Path) -> Path | None:
    """That of the last analysis of `source`, if there was one."""
    numbered = re.compile(re.escape(name) + r"(-[0-9]+)?")
    named = (folder for folder in sorted(out.iterdir()) if numbered.fullmatch(folder.name))
    return next((folder for folder in named if _is_result_of(folder, source)), None)


def new_folder(out: Path, name: str) -> Path:
    """`out/name`, or `name-2` and so on where that belongs to something else."""
    for number in itertools.count(1):
        folder = out / (name if number == 1 else f"{name}-{number}")
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
    raise AssertionError


def _is_result_of(folder: Path, source: Path) -> bool:
    try:
        return load_uncorrected(folder).source == source
    except InputError:
        return False
