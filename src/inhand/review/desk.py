"""One result under review: takes changes, and keeps the tables up with them."""

import logging
import threading
import unicodedata
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from inhand.core.errors import InhandError, InputError
from inhand.core.spans import clip
from inhand.core.stored import RESULT_FILE
from inhand.core.tables import folded
from inhand.core.timeline import Change
from inhand.core.types import Bout, automatic_name, automatic_number
from inhand.outputs.corrections import CORRECTIONS_FILE, read_changes, save_change
from inhand.outputs.pages import colour_of, timeline_of
from inhand.outputs.results import write_batch, write_results
from inhand.outputs.store import Analysis, load
from inhand.outputs.tables import OWN_COLUMNS

log = logging.getLogger(__name__)

QUIET_S = 1.0
SHORTEST_S = 0.002
LONGEST_TEXT = 200


class OutOfDate(InhandError):
    """The page shows an older state than the disk has."""


class Desk:
    """Safe to call from several threads."""

    analysis: Analysis
    _changes: list[Change]
    _revision: str

    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._load()
        if self.analysis.settings.stills:
            raise InputError(f"{folder}: stills have no bouts to review")
        self._stale, self._closing = threading.Event(), threading.Event()
        # The last review may have been killed before it had written the tables.
        self._owed = (folder / CORRECTIONS_FILE).exists()
        self._writer = threading.Thread(target=self._write_when_quiet, daemon=True)
        self._writer.start()
        self._stale.set()

    def state(self) -> dict[str, Any]:
        with self._lock:
            if self._revision != self._on_disk():
                self._load()
            return self._summary() | {
                "timeline": timeline_of(self.analysis, []),
                "frame_s": 1 / self.analysis.frame_rate,
                "names": self.analysis.settings.names,
                "bouts": list(map(_shown, self.analysis.bouts)),
            }

    def change(self, revision: str, change: Change | None) -> dict[str, Any]:
        """None undoes the last one. Returns the bouts that went, and those that came."""
        with self._lock:
            if not revision == self._revision == self._on_disk():
                raise OutOfDate("This result was changed elsewhere, and has been loaded again.")
            if change:
                change = Change(cleared=change.cleared, added=list(map(self._valid, change.added)))
            elif not self._changes:
                raise InputError("There is nothing to undo.")
            save_change(self._folder, change)
            self._changes = [*self._changes, change] if change else self._changes[:-1]
            before = {_key(bout): bout for bout in self.analysis.bouts}
            self.analysis, self._revision = self.analysis.corrected(self._changes), self._on_disk()
            after = {_key(bout): bout for bout in self.analysis.bouts}
            self._owed = True
            self._stale.set()
            return self._summary() | {
                "gone": [key for key, bout in before.items() if after.get(key) != bout],
                "come": [_shown(bout) for key, bout in after.items() if before.get(key) != bout],
            }

    def close(self) -> None:
        self._closing.set()
        self._stale.set()
        self._writer.join()

    def _summary(self) -> dict[str, Any]:
        used = (automatic_number(bout.identity) for bout in self.analysis.found)
        highest = max([0, *used, *(automatic_number(bout.object) for bout in self.analysis.bouts)])
        return {
            "revision": self._revision,
            "changes": len(self._changes),
            "new_name": automatic_name(highest + 1),
        }

    def _valid(self, bout: Bout) -> Bout:
        name, codes = _tidy(bout.object), {_tidy(k): _tidy(v) for k, v in bout.codes.items()}
        parts = clip(self.analysis.observed, bout.span)
        if not parts or min(bout.duration_s, parts[-1].end_s - parts[0].start_s) < SHORTEST_S:
            raise InputError("A bout must end after it starts, in time that was observed.")
        if not name:
            raise InputError("An object needs a name.")
        taken = {"", *OWN_COLUMNS, *map(folded, self.analysis.study.titles)}
        if clash := [code for code in codes if folded(code) in taken]:
            raise InputError(f"A code needs a name that no column has, not {clash[0]!r}.")
        return replace(
            bout,
            object=name,
            identity=name if automatic_number(name) else bout.identity,
            start_s=parts[0].start_s,
            end_s=parts[-1].end_s,
            codes={code: value for code, value in codes.items() if value},
        )

    def _load(self) -> None:
        self._revision = self._on_disk()
        self.analysis, self._changes = load(self._folder), read_changes(self._folder)

    def _on_disk(self) -> str:
        return str([self._stamp(name) for name in (RESULT_FILE, CORRECTIONS_FILE)])

    def _stamp(self, name: str) -> tuple[int, int]:
        path = self._folder / name
        return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else (0, 0)

    def _write_when_quiet(self) -> None:
        while self._owed or not self._closing.is_set():
            self._stale.wait()
            while self._stale.is_set() and not self._closing.is_set():
                self._stale.clear()
                self._closing.wait(QUIET_S)
            if self._owed:
                self._owed = False
                try:
                    written = None
                    # A new analysis may arrive meanwhile, and its tables must not be undone.
                    while written != (stamp := self._stamp(RESULT_FILE)):
                        analysis, written = load(self._folder), stamp
                        write_results(analysis, analysis.name)
                    write_batch(self._folder.resolve().parent, create=False)
                except (InhandError, OSError) as error:
                    log.error(
                        "The corrections are saved, but the tables are not up to date: %s", error
                    )


def _tidy(text: str) -> str:
    if len(text) > LONGEST_TEXT:
        raise InputError(f"Names and codes may have {LONGEST_TEXT} characters at most.")
    return unicodedata.normalize("NFC", " ".join(text.split()))


def _shown(bout: Bout) -> dict[str, Any]:
    return asdict(bout) | {"key": _key(bout), "thing": bout.thing, "colour": colour_of(bout.object)}


def _key(bout: Bout) -> str:
    return f"{bout.hand} {bout.start_s}"
