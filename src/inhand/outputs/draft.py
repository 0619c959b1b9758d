"""A result in the making: hidden, held by one run at a time, and kept if that run is stopped."""

import gzip
import logging
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from inhand.core.errors import InputError
from inhand.core.files import fingerprint, replacing, write_text
from inhand.core.stored import RESULT_FILE
from inhand.outputs.folder import free_folder
from inhand.outputs.maps import MAPS_FOLDER
from inhand.outputs.overlay import OVERLAY_FILE
from inhand.pipeline.pieces import Piece

log = logging.getLogger(__name__)

WORK_FOLDER = ".inhand"
CAUSES_FILE, TARGET_FILE = "causes", "target"


class Draft:
    def __init__(self, out: Path, folder: Path) -> None:
        self._out = out
        self.scratch = folder
        self.result = folder / "result"
        """Filled as the result folder will be."""

    def begin(self, causes: str) -> None:
        """Keeps an earlier run's pieces only if they were made from the same."""
        file = self.scratch / CAUSES_FILE
        if not file.exists() or file.read_text(encoding="utf-8") != causes:
            self.discard()
            write_text(file, causes)
        self.result.mkdir(exist_ok=True)
        for left_over in self.result.glob(".*"):
            left_over.unlink()

    def pieces(self) -> Iterator[Piece]:
        """Those saved so far, from the first on."""
        number = 0
        with suppress(OSError, EOFError, ValueError, zlib.error):
            while True:
                yield Piece.model_validate_json(gzip.decompress(self._piece(number).read_bytes()))
                number += 1

    def save(self, piece: Piece) -> None:
        with replacing(self._piece(piece.number)) as file:
            file.write_bytes(gzip.compress(piece.model_dump_json().encode(), 1))

    def publish(self, earlier: Path | None, name: str) -> Path:
        """Once the target is written down, a later run can finish the move."""
        work = self.scratch.parent
        with hold(self._out, "folders"):
            promised = {file.read_text(encoding="utf-8") for file in work.glob(f"*/{TARGET_FILE}")}
            folder = earlier or free_folder(self._out, name, promised)
            write_text(self.scratch / TARGET_FILE, folder.name)
            self.finish_publishing()
        return folder

    def finish_publishing(self) -> None:
        """Leaves corrections and a user's files alone. `RESULT_FILE` goes first and comes last."""
        if not (self.scratch / TARGET_FILE).exists():
            return
        folder = self._out / (self.scratch / TARGET_FILE).read_text(encoding="utf-8")
        cleared = self.scratch / "cleared"
        if (self.result / RESULT_FILE).exists():
            folder.mkdir(exist_ok=True)
            if not cleared.exists():
                for stale in (RESULT_FILE, OVERLAY_FILE):
                    (folder / stale).unlink(missing_ok=True)
                _remove_maps(folder / MAPS_FOLDER)
                cleared.touch()
            for file in sorted(self.result.iterdir(), key=lambda file: file.name == RESULT_FILE):
                _move(file, folder / file.name)
        self.discard()

    def discard(self) -> None:
        # Half a draft must not pass for one whose pieces can be used.
        for marker in (CAUSES_FILE, TARGET_FILE):
            (self.scratch / marker).unlink(missing_ok=True)
        if self.scratch.exists():
            shutil.rmtree(self.scratch)

    def _piece(self, number: int) -> Path:
        return self.scratch / f"piece-{number}.json.gz"


@contextmanager
def open_draft(out: Path, source: Path) -> Iterator[Draft]:
    name = fingerprint(source)
    with hold(out, name, f"{source}: another run is analysing this; waiting for it"):
        draft = Draft(out, out / WORK_FOLDER / name)
        draft.finish_publishing()
        try:
            yield draft
        except InputError:
            if not any(draft.scratch.glob("piece-1.*")):
                draft.discard()
            raise


@contextmanager
def hold(out: Path, name: str, waiting: str = "") -> Iterator[None]:
    """A lock that the system lets go of when its process dies."""
    lock = FileLock(out / WORK_FOLDER / f"{name}.lock")
    with ExitStack() as held:
        try:
            (out / WORK_FOLDER).mkdir(parents=True, exist_ok=True)
            held.enter_context(lock.acquire(blocking=False))
        except Timeout:
            if waiting:
                log.info("%s", waiting)
            held.enter_context(lock)
        except (PermissionError, NotADirectoryError, FileExistsError) as error:
            raise InputError(f"{out}: cannot write results here ({error.strerror})") from error
        yield


def _remove_maps(folder: Path) -> None:
    for file in folder.glob("*.png"):
        file.unlink()
    with suppress(OSError):  # it is missing, or a user's own files are in it
        folder.rmdir()


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for file in source.iterdir():
            file.replace(target / file.name)
    else:
        source.replace(target)
