"""Writing files so that a half-written one never passes for a whole one."""

import hashlib
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from inhand.core.errors import InputError


def fingerprint(*causes: object) -> str:
    """A short name for values that have a stable `repr`."""
    return hashlib.sha256(repr(causes).encode()).hexdigest()[:16]


def check_destination(out: str | Path) -> Path:
    """Refuses a wrong place for a folder before the work, not after it."""
    folder = Path(out)
    if any(part.is_file() for part in (folder, *folder.parents)):
        raise InputError(f"{folder}: a file is in the way, and a folder is needed")
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path with the same suffix, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.getpid()}-{threading.get_native_id()}-{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
