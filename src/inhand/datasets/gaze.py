"""Where the wearer looked, from eye trackers' exports, on the video's own clock."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inhand.core.errors import InputError
from inhand.core.types import Array
from inhand.datasets.trackers import EGTEA_CLIP, read_export
from inhand.video.inputs import Recording
from inhand.video.read import Video

log = logging.getLogger(__name__)

GLANCE_S = 0.1
"""Gaze counts for a frame if it holds still for this long before and after."""
STEADY_SHARE = 0.04
# What each device calls its gaze file and its scene video. Neon's videos have no one name.
DEVICE_FILES = {
    "gaze.csv": "",
    "gaze_positions.csv": "world",
    "gazedata.gz": "scenevideo",
    "livedata.json.gz": "fullstream",
}
TABLE_SUFFIXES = (".csv", ".tsv", ".txt")


@dataclass(frozen=True)
class Gaze:
    samples: Array
    """(N, 3) in order of time: seconds, then x and y as shares of the picture from its top left."""

    def at(self, time_s: float) -> Array | None:
        """The (x, y) that the wearer was looking at, unless the eyes were moving or lost."""
        first, last = np.searchsorted(self.samples[:, 0], [time_s - GLANCE_S, time_s + GLANCE_S])
        points = self.samples[first:last, 1:]
        if len(points) < 2 or points.std(axis=0).max() > STEADY_SHARE:
            return None
        return np.median(points, axis=0)


def read_gazes(recordings: Sequence[Recording], sources: Iterable[Path]) -> dict[Path, Gaze]:
    """By video. `sources` are gaze files, or folders with some."""
    videos = [recording.path for recording in recordings if not recording.pictures]
    gazes = {video: read_gaze(file, Video(video)) for video, file in _pair(videos, sources).items()}
    if gazes:
        log.info("Found gaze for %d of %d videos", len(gazes), len(videos))
    return gazes


def read_gaze(path: Path, video: Video) -> Gaze:
    rows = read_export(path, video)
    rows = rows[np.isfinite(rows[:, 0]) & ((rows[:, 1:] > 0) & (rows[:, 1:] < 1)).all(axis=1)]
    if not len(rows):
        raise InputError(f"{path}: holds no gaze inside the picture and the time of {video.path}")
    return Gaze(rows[np.argsort(rows[:, 0])])


def _pair(videos: Sequence[Path], sources: Iterable[Path]) -> dict[Path, Path]:
    pairs: dict[Path, Path] = {}
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: no such file or folder")
        files = [
            file
            for file in (source.resolve().rglob("*") if source.is_dir() else [source.resolve()])
            if file.name in DEVICE_FILES or file.suffix.lower() in TABLE_SUFFIXES
        ]
        found = {video: file for video in videos if (file := _gaze_of(video.resolve(), files))}
        if source.is_file() and len(videos) == 1:
            found = {videos[0]: source}
        if not found:
            raise InputError(
                f"{source}: no gaze file here belongs to one of the videos; "
                "keep the device's names and folders, or give each file its video's name"
            )
        pairs |= found
    return pairs


def _gaze_of(video: Path, files: list[Path]) -> Path | None:
    def beside(file: Path) -> bool:
        # Pupil Player writes to exports/000, exports/001 and so on.
        return file.parent == video.parent or file.parent.parent == video.parent / "exports"

    clip = EGTEA_CLIP.fullmatch(video.stem)
    named = [file for file in files if file.stem == (clip["session"] if clip else video.stem)]
    devices = [file for file in files if DEVICE_FILES.get(file.name) in ("", video.stem)]
    if near := list(filter(beside, named)) or list(filter(beside, devices)):
        return max(near)  # the newest export
    return named[0] if len(named) == 1 else None
