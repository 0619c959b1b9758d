"""Arrays on disk, named by what they were made from, so that a run can stop and go on."""

import hashlib
from pathlib import Path

import numpy as np

from inhand.core.files import fingerprint, replacing
from inhand.core.types import Array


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


class Catalogue:
    """One array for each key, for arrays whose causes have no name, such as a user's labels."""

    def __init__(self, cache: Path, kind: str) -> None:
        self._shelf = Shelf(cache, kind)
        self._entries: dict[str, str] = {}

    @property
    def keys(self) -> list[str]:
        return list(self._entries)

    @property
    def name(self) -> str:
        return fingerprint(self._entries)

    def __contains__(self, key: str) -> bool:
        return key in self._entries

    def __getitem__(self, key: str) -> Array:
        return self._shelf[self._entries[key]]

    def __setitem__(self, key: str, array: Array) -> None:
        entry = self._entries[key] = hashlib.sha256(array.tobytes()).hexdigest()[:16]
        if entry not in self._shelf:
            self._shelf[entry] = array
