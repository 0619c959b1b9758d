"""thumbnails.zip: a small JPEG from the best view of each of the model's bouts."""

import zipfile
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path

from inhand.core.errors import ARCHIVE_ERRORS, InputError
from inhand.core.types import Bout, Hand

THUMBNAILS_FILE = "thumbnails.zip"


def write_thumbnails(folder: Path, thumbnails: Iterable[tuple[Hand, float, bytes]]) -> None:
    with zipfile.ZipFile(folder / THUMBNAILS_FILE, "w") as archive:
        for hand, time_s, jpeg in thumbnails:
            archive.writestr(zipfile.ZipInfo(f"{hand}/{time_s:.3f}.jpg"), jpeg)


def read_thumbnails(folder: Path, bouts: Iterable[Bout]) -> list[bytes | None]:
    """Found by hand and time, so that they still fit after a correction."""
    path = folder / THUMBNAILS_FILE
    try:
        return _read(path, bouts)
    except ARCHIVE_ERRORS as error:
        raise InputError(f"{path}: missing or damaged; delete it and analyse again") from error


def _read(path: Path, bouts: Iterable[Bout]) -> list[bytes | None]:
    with zipfile.ZipFile(path) as archive:
        stored = sorted(
            (name.split("/")[0], float(Path(name).stem), name) for name in archive.namelist()
        )
        found = []
        for bout in bouts:
            first, last = (bisect_left(stored, (bout.hand, time_s - 0.001)) for time_s in bout.span)
            found.append(archive.read(stored[first][2]) if first < last else None)
        return found
