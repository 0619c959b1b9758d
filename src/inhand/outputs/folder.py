"""Chooses a recording's result folder."""

import itertools
import re
from pathlib import Path

from inhand.core.errors import InputError
from inhand.outputs.store import Analysis, load_uncorrected


def earlier_folder(out: Path, name: str, source: Path, signature: str) -> Path | None:
    """That of the last analysis of `source`, even if the recording has moved since."""
    numbered = re.compile(re.escape(name) + r"(-[0-9]+)?")
    folders = sorted(folder for folder in out.iterdir() if numbered.fullmatch(folder.name))
    earlier = list(filter(None, map(_result_in, folders)))
    same = [each for each in earlier if each.source == source]
    moved = [each for each in earlier if each.signature == signature and not each.source.exists()]
    return next((each.folder for each in same + moved), None)


def free_folder(out: Path, name: str, promised: set[str]) -> Path:
    """`out/name`, or `name-2` and so on where that belongs to something else."""
    names = (name if number == 1 else f"{name}-{number}" for number in itertools.count(1))
    taken = {each.casefold() for each in promised}
    return next(
        out / each for each in names if not (out / each).exists() and each.casefold() not in taken
    )


def _result_in(folder: Path) -> Analysis | None:
    try:
        return load_uncorrected(folder)
    except InputError:
        return None
