"""Turns the paths that a user gives into recordings."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.files import fingerprint
from inhand.core.stored import RESULT_FILE
from inhand.core.types import Footage
from inhand.video.chapters import Chapters, group_chapters
from inhand.video.pictures import DEFAULT_RATE, Pictures
from inhand.video.read import Video

Paths = Iterable[str | Path] | str | Path

SIGNED_BYTES = 2**20
MASK_FOLDERS = ("objects", "masks", "hands")
# HEIC cannot be read. It is listed so that a phone's pictures are reported, not passed over.
PICTURE_SUFFIXES = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp", ".tif", ".tiff", ".avif", ".heic"),
}
VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".ts", ".mpg", ".mpeg"),
    *(".wmv", ".flv", ".ogv", ".mxf", ".3gp", ".dv", ".h264", ".h265", ".hevc"),
}


@dataclass(frozen=True)
class Recording:
    """A video file, a camera's chapter files, or the pictures of one folder."""

    path: Path
    pictures: tuple[Path, ...] = ()
    later_chapters: tuple[Path, ...] = ()

    @property
    def files(self) -> tuple[Path, ...]:
        return self.pictures or (self.path, *self.later_chapters)

    @property
    def name(self) -> str:
        return self.path.resolve().name if self.path.is_dir() else self.path.stem

    @cached_property
    def absolute(self) -> "Recording":
        """For a process with another working folder. Links keep their own names."""
        path, pictures, chapters = (
            tuple(file.parent.resolve() / file.name for file in files)
            for files in ([self.path], self.pictures, self.later_chapters)
        )
        return Recording(path[0], pictures, chapters)

    def stamps(self) -> list[tuple[Path, int, int]]:
        """Changes when any file does."""
        found = ((file, file.stat()) for file in self.absolute.files)
        return [(file, status.st_size, status.st_mtime_ns) for file, status in found]

    def signature(self) -> str:
        """Stays the same when the files are moved or copied."""
        try:
            with self.files[0].open("rb") as file:
                start = hashlib.sha256(file.read(SIGNED_BYTES)).hexdigest()
        except OSError as error:
            raise InputError(f"{self.files[0]}: {error.strerror}") from error
        return fingerprint(start, [file.stat().st_size for file in self.files])

    def open(self, picture_rate: float = DEFAULT_RATE, on_gpu: bool = False) -> Footage:
        if self.pictures:
            return Pictures(self.pictures, picture_rate)
        return Chapters(self.files, on_gpu) if self.later_chapters else Video(self.path, on_gpu)


def as_paths(given: Paths) -> list[Path]:
    return [Path(path) for path in ([given] if isinstance(given, str | Path) else given)]


def find_recordings(inputs: Paths) -> list[Recording]:
    """A folder gives every video in and below it or, if there is none, its folders of frames."""
    found: dict[Path, Recording] = {}
    for path in as_paths(inputs):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if path.is_dir():
            recordings = _in_folder(path)
            if not recordings:
                raise InputError(f"{path}: this folder holds no videos or pictures")
        else:
            recordings = [Recording(path, (path,) * (path.suffix.lower() in PICTURE_SUFFIXES))]
        for recording in recordings:
            found.setdefault(recording.path.resolve(), recording)
    by_path = {recording.path: recording for recording in found.values()}
    return [
        replace(by_path[first], later_chapters=tuple(later))
        for first, *later in group_chapters(list(by_path))
    ]


def list_pictures(folder: Path) -> list[Path]:
    return _with_suffix(_entries(folder), PICTURE_SUFFIXES)


def list_folders(folder: Path) -> list[Path]:
    return [entry for entry in _entries(folder) if entry.is_dir()]


def list_media(folder: Path, suffixes: set[str] = PICTURE_SUFFIXES | VIDEO_SUFFIXES) -> list[Path]:
    """In and below a folder."""
    below = (file for inner in list_folders(folder) for file in list_media(inner, suffixes))
    return [*_with_suffix(_entries(folder), suffixes), *below]


def _in_folder(folder: Path) -> list[Recording]:
    # Neither a labelled set's masks nor a result's maps and overlay are footage.
    if (folder / "images").is_dir() and any((folder / masks).is_dir() for masks in MASK_FOLDERS):
        return _in_folder(folder / "images")
    entries = _entries(folder)
    inner = [entry for entry in entries if entry.is_dir() and not (entry / RESULT_FILE).exists()]
    below = [recording for entry in inner for recording in _in_folder(entry)]
    videos = [Recording(video) for video in _with_suffix(entries, VIDEO_SUFFIXES)]
    videos += [recording for recording in below if not recording.pictures]
    pictures = tuple(_with_suffix(entries, PICTURE_SUFFIXES))
    return videos or ([Recording(folder, pictures)] if pictures else below)


def _entries(folder: Path) -> list[Path]:
    visible = (entry for entry in folder.iterdir() if not entry.name.startswith("."))
    return sorted(visible, key=_natural_order)


def _with_suffix(entries: list[Path], suffixes: set[str]) -> list[Path]:
    return [entry for entry in entries if entry.suffix.lower() in suffixes and entry.is_file()]


def _natural_order(path: Path) -> tuple[list[str | int], str]:
    """Puts take_2 before take_10."""
    parts = re.split(r"([0-9]+)", path.name.casefold())
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], path.name
