"""Reads a study sheet: a row for each recording, or for each of its time windows."""

import itertools
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from inhand.core.errors import InputError
from inhand.core.study import Study, Window
from inhand.core.tables import MISSING, check_commas, folded, open_table, seconds, unguarded
from inhand.video.inputs import Recording

_UNIT = r"(?:[ _]time)?(?:[ _]?[(\[]?(?:s|secs?|seconds|(?:hh?:)?mm:ss(?:\.s+)?)[)\]]?)?"
RECORDING = re.compile(r"recording|file|video|(?:file|video|recording)[ _]?(?:name|file|path)")
ROLES = {
    "start": re.compile(rf"(?:window[ _])?(?:start|onset|begin){_UNIT}"),
    "end": re.compile(rf"(?:window[ _])?(?:end|stop){_UNIT}"),
    "private": re.compile(r"private(?:[ _](?:spans?|times?))?" + _UNIT),
    "offset": re.compile(rf"(?:clock[ _]|time[ _])?offset{_UNIT}"),
}
# A column like these is surely meant as one of the above, and must not pass as a mere label.
NEARLY = re.compile(r"priva.*|(?:start|end|onset|offset|stop)[ _]?[(\[]?(?:ms|min|frame).*")
_TIME = r"\d[\d:]*(?:[.,]\d+)?(?: ?s\b)?"
SPAN = re.compile(rf"({_TIME}|start) ?(?:[-\u2010-\u2015\u2212]|to) ?({_TIME}(?![\d.:]| ?-)|end)")


@dataclass(frozen=True)
class _Row:
    recording: str
    window: Window
    private: list[Window]
    offset_s: float | None


def read_study(
    path: Path, recordings: Sequence[Recording], reserved: Collection[str]
) -> dict[Path, Study]:
    """Every recording needs a row, or its private spans could be missed through a typing slip.

    A column with one of the `reserved` names gets "study" before it.
    """
    with open_table(path, ["recording"], RECORDING) as table:
        roles = {"recording": next(filter(RECORDING.fullmatch, table.header))}
        for role, pattern in ROLES.items():
            if len(found := list(filter(pattern.fullmatch, table.header))) > 1:
                raise InputError(f"{path}: both {found[0]} and {found[1]} could be the {role}")
            if found:
                roles[role] = found[0]
        own = {
            name: f"study {title}" if name in reserved else unguarded(title)
            for name, title in zip(table.header, table.titles, strict=True)
            if name and name not in roles.values()
        }
        if unclear := next(filter(NEARLY.fullmatch, own), None):
            raise InputError(
                f"{path}: the column {own[unclear]} is unclear; "
                "name it start, end, private or offset, with times in seconds or mm:ss"
            )
        if "end" not in roles and roles.get("start", "").startswith("onset") and "offset" in roles:
            roles["end"] = roles.pop("offset")  # as Datavyu's users say it
        rows, times = [], []
        for cells in table.rows:
            rows.append(_row(cells, roles, own))
            times += [cells[roles[role]] for role in ("start", "end") if role in roles]
    check_commas(path, times)

    found_rows: dict[Path, list[_Row]] = {recording.path: [] for recording in recordings}
    known: dict[str, list[Path]] = {}
    for recording in recordings:
        for spelling in _spellings(recording.path):
            known.setdefault(spelling, []).append(recording.path)
    chapters = {
        spelling: recording.path
        for recording in recordings
        for chapter in recording.later_chapters
        for spelling in _spellings(chapter)
    }
    for row in rows:
        if first := chapters.get(_spelled(row.recording)):
            raise InputError(
                f"{path}: {row.recording} is a chapter of {first.name}; "
                "name that file, and count times from its start"
            )
        meant = known.get(_spelled(row.recording), [])
        if len(meant) > 1:
            raise InputError(f"{path}: {row.recording} could be {meant[0]} or {meant[1]}")
        for recording_path in meant:
            found_rows[recording_path].append(row)
    return {file: _study(path, file, rows) for file, rows in found_rows.items()}


def _row(cells: dict[str, str], roles: dict[str, str], own: dict[str, str]) -> _Row:
    said = {
        role: cells[name].strip()
        for role, name in roles.items()
        if folded(cells[name]) not in MISSING
    }
    if "recording" not in said:
        raise ValueError("this row names no recording")
    columns = {title: unguarded(cells[name].strip()) for name, title in own.items()}
    return _Row(
        unguarded(said["recording"]),
        _window(said.get("start", "start"), said.get("end", "end"), columns),
        _private(said.get("private", "")),
        seconds(said["offset"]) if "offset" in said else None,
    )


def _window(start: str, end: str, columns: dict[str, str]) -> Window:
    start_s = 0.0 if folded(start) == "start" else seconds(start)
    end_s = None if folded(end) == "end" else seconds(end)
    if start_s < 0 or (end_s is not None and end_s <= start_s):
        raise ValueError(f"{start} to {end} is not a stretch of the video")
    return Window(start_s=start_s, end_s=end_s, columns=columns)


def _private(cell: str) -> list[Window]:
    text = folded(cell)
    if re.sub(r"[\s,;|/&]|and|\bno\b", "", SPAN.sub("", text)):
        raise ValueError(f"{cell!r}: write private spans like 1:10-1:45; 12:00-end")
    return [_window(start, end, {}) for start, end in SPAN.findall(text)]


def _study(sheet: Path, file: Path, rows: list[_Row]) -> Study:
    if not rows:
        raise InputError(f"{sheet}: no row names the recording {file.name}")
    windows = sorted((row.window for row in rows), key=lambda window: window.start_s)
    if any(first.span.end_s > second.start_s for first, second in itertools.pairwise(windows)):
        raise InputError(f"{sheet}: two rows for {file.name} overlap in time")
    offsets = {row.offset_s for row in rows if row.offset_s is not None}
    if len(offsets) > 1:
        raise InputError(f"{sheet}: the rows for {file.name} have different offsets")
    shared = {
        title: value
        for title, value in windows[0].columns.items()
        if all(window.columns[title] == value for window in windows)
    }
    return Study(
        columns=shared,
        windows=[
            window.model_copy(
                update={"columns": {k: v for k, v in window.columns.items() if k not in shared}}
            )
            for window in windows
        ],
        private=[span for row in rows for span in row.private],
        offset_s=min(offsets, default=0.0),
    )


def _spelled(name: str) -> str:
    return "/".join(PurePosixPath(folded(name).replace("\\", "/")).parts).lstrip("/")


def _spellings(path: Path) -> set[str]:
    """Its name, with or without the extension, after any number of the folders above it."""
    forms = {path.absolute(), path.resolve()}
    forms |= {form.with_suffix("") for form in forms if form.is_file()}
    return {
        _spelled("/".join(form.parts[first:])) for form in forms for first in range(len(form.parts))
    }
