"""Puts an export in place. People go on working in exported files, so a changed one is kept."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.files import check_destination

LEDGER_FILE = ".exports"


@contextmanager
def placing(path: Path, result: Path, force: bool) -> Iterator[Path]:
    """Yields a path for a new file or folder. The result's ledger knows the earlier exports."""
    ledger, path = result / LEDGER_FILE, path.resolve()
    if path.exists() and not (path.is_dir() and not any(path.iterdir())):
        known = ledger.read_text(encoding="ascii").split() if ledger.exists() else []
        if path.is_dir() and _digest(path) not in known:
            raise InputError(f"{path} holds files that are not this export's; choose another --out")
        if path.is_file() and not force and _digest(path) not in known:
            raise InputError(f"{path} would be lost; choose another --out, or add --force")
    check_destination(path.parent).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=path.parent) as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if path.is_dir():
            # The folder itself stays, since a shell may be standing in it.
            for old in path.glob("[!.]*"):
                old.replace(Path(scratch, f".{old.name}"))
            for new in draft.iterdir():
                new.replace(path / new.name)
        else:
            draft.replace(path)
    # A result on a read-only share can still be exported.
    with suppress(OSError), ledger.open("a", encoding="ascii") as file:
        file.write(_digest(path) + "\n")


def _digest(path: Path) -> str:
    """A file by its content. A folder may be huge, so by its files' names, sizes and times."""
    if path.is_file():
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    facts = [
        (file.relative_to(path).parts, file.stat().st_size, file.stat().st_mtime_ns)
        for file in sorted(path.rglob("[!.]*"))
        if file.is_file()
    ]
    return hashlib.sha256(repr(facts).encode()).hexdigest()
