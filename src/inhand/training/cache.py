"""Arrays on disk, named by what they were made from, so that a run can stop and go on."""

import hashlib
from pathlib import Path

import numpy as np

from inhand.core.files import replacing
from inhand.core.types import Array


def fingerprint(*causes: object) -> str:
    """A short name for values that have a stable `repr`."""
    return hashlib.sha256(repr(causes).encode()).hexdigest()[:16]


class Shelf:
    """One array for each key. Other causes give another shelf, so nothing is ever stale."""

    def __init__(self, cache: Path, kind: str, *causes: object) -> None:
        self.name = f"{kind}-{fingerprint(*causes)}"
        self.folder = cache / self.name

    def __contains__(self, key: str) -> bool:
        return self._path(key).exists()

    def __getitem__(self, key: str) -> Array:
        return np.load(self._path(key))

    def __setitem__(self, key: str, array: Array) -> None:
        with replacing(self._path(key)) as draft:
            np.save(draft, array)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npy"
