"""Eye trackers' exports, as rows of seconds on the video's clock, x and y."""

import gzip
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from inhand.core.errors import ARCHIVE_ERRORS, InputError
from inhand.core.limits import limited_lines, parse_json
from inhand.core.tables import Table, number, open_table
from inhand.core.types import Array, Size
from inhand.video.read import Video

LEAST_CONFIDENCE = 0.6
NEON_SIZE = Size(1600, 1200)
EGTEA_SIZE, EGTEA_RATE = Size(1280, 960), 24
EGTEA_CLIP = re.compile(r"(?P<session>.+)-(?P<start_ms>\d+)-\d+-F\d+-F\d+")


def read_export(path: Path, video: Video) -> Array:
    """(N, 3), with x and y as shares of the picture from its top left. Some rows may be NaN."""
    if path.suffix.lower() in (".gz", ".json"):
        return _read_json_lines(path)
    with open_table(path, list(TABLE_READERS)) as table:
        kind = next(start for start in TABLE_READERS if _column(table, start) in table.header)
        return TABLE_READERS[kind](table, path, video)


def _read_neon(table: Table, path: Path, video: Video) -> Array:
    with open_table(_beside("world_timestamps.csv", video.path, path), ["timestamp [ns]"]) as world:
        frames_ns = [_nanoseconds(row) for row in world.rows]
    origin = min(frames_ns, default=0)
    rows = _as_rows(
        (_nanoseconds(row) - origin, number(row["gaze x [px]"]), number(row["gaze y [px]"]))
        for row in table.rows
        if row.get("worn", "").strip().lower() not in ("0", "0.0", "0,0", "false")
        and np.isnan(number(row.get("blink id", "")))
    )
    return _by_frames(rows / (1, *NEON_SIZE), np.subtract(frames_ns, origin), video)


def _read_core(table: Table, path: Path, video: Video) -> Array:
    rows = _as_rows(
        (number(row["gaze_timestamp"]), number(row["norm_pos_x"]), 1 - number(row["norm_pos_y"]))
        for row in table.rows
        if number(row["confidence"]) >= LEAST_CONFIDENCE
    )
    return _by_frames(rows, np.load(_beside("world_timestamps.npy", video.path, path)), video)


def _read_begaze(table: Table, path: Path, video: Video) -> Array:
    def time_s(frame: str) -> float:
        *clock, count = map(number, frame.split(":"))
        return float(np.polyval(clock, 60)) + count / EGTEA_RATE

    eye = "b" if "b por x [px]" in table.header else "l"
    rows = _as_rows(
        (time_s(row["frame"]), number(row[f"{eye} por x [px]"]), number(row[f"{eye} por y [px]"]))
        for row in table.rows
        if row.get(f"{eye} event info", "").strip().lower() not in ("saccade", "blink")
    )
    clip = EGTEA_CLIP.fullmatch(video.path.stem)
    return rows / (1, *EGTEA_SIZE) - (int(clip["start_ms"]) / 1000 if clip else 0, 0, 0)


def _read_pro_lab(table: Table, path: Path, video: Video) -> Array:
    columns = [
        _column(table, name) for name in ("recording timestamp", "gaze point x", "gaze point y")
    ]
    rows = _as_rows(
        [number(row[column]) for column in columns]
        for row in table.rows
        if row.get("sensor", "eye tracker").strip().lower() == "eye tracker"
    )
    # The header need not give the unit, but trackers sample every few milliseconds.
    in_microseconds = len(rows) > 1 and np.nanmedian(np.abs(np.diff(rows[:, 0]))) > 200
    return rows / (1e6 if in_microseconds else 1e3, *next(iter(video)).size)


TABLE_READERS: dict[str, Callable[[Table, Path, Video], Array]] = {
    "gaze x [px]": _read_neon,
    "norm_pos_x": _read_core,
    "b por x": _read_begaze,
    "l por x": _read_begaze,
    "gaze point x": _read_pro_lab,
}


def _read_json_lines(path: Path) -> Array:
    """Tobii Glasses 3 stamps gaze by the video's clock; Glasses 2 ties its own clock to that."""
    samples, ties = [], []
    try:
        for line in _json_lines(path):
            if "gaze2d" in (line.get("data") or ()):
                samples.append((line["timestamp"], *line["data"]["gaze2d"]))
            elif "gp" in line and not line.get("s"):
                samples.append((line["ts"] / 1e6, *line["gp"]))
            elif "vts" in line:
                ties.append((line["ts"] - line["vts"]) / 1e6)
        return _as_rows(samples) - (np.median(ties or [0]), 0, 0)
    except (*ARCHIVE_ERRORS, TypeError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: not gaze data from Tobii Glasses, or damaged") from error


def _json_lines(path: Path) -> Iterator[Any]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding="utf-8-sig") as file:
        yield from (parse_json(path, line) for line in limited_lines(path, file) if line.strip())


def _by_frames(rows: Array, stamps: Array, video: Video) -> Array:
    """From a device's clock to the video's, given the device's stamp for each frame."""
    times_s = video.frame_times()
    # Recorders may leave the last frames without a stamp, or the last stamps without a frame.
    count = min(len(stamps), len(times_s))
    if count < 0.98 * max(len(stamps), len(times_s)):
        raise InputError(
            f"{video.path} has {len(times_s)} frames, but {len(stamps)} world timestamps"
        )
    rows[:, 0] = np.interp(rows[:, 0], stamps[:count], times_s[:count], np.nan, np.nan)
    return rows


def _beside(name: str, video: Path, gaze: Path) -> Path:
    for path in (video.with_name(name), gaze.with_name(name)):
        if path.is_file():
            return path
    raise InputError(f"{gaze} needs {name} beside the video")


def _nanoseconds(row: dict[str, str]) -> int:
    if not (cell := row["timestamp [ns]"].strip()).isdecimal():
        raise ValueError(f"{cell!r} is not whole nanoseconds; use the file as it was exported")
    return int(cell)


def _column(table: Table, start: str) -> str:
    return next((name for name in table.header if name.startswith(start)), start)


def _as_rows(samples: Iterable[Sequence[float]]) -> Array:
    return np.fromiter(samples, np.dtype((float, 3)))
