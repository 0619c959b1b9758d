"""Sets with one name for each picture: class folders, EGTEA, GTEA and Intel's objects."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.limits import read_json
from inhand.core.types import Frame
from inhand.video.inputs import find_recordings, list_folders, list_pictures
from inhand.video.pictures import read_picture
from inhand.video.read import Video

GTEA_CLASSES = ["cheese", "chocolate", "coffee", "honey", "hotdog", "peanut", "tea"]
GTEA_LINE = re.compile(r"\s*(<[^<>]*>)?\s*<([^<>,]+)[^<>]*>\s*\(\s*(\d{1,7})\s*-\s*(\d{1,7})\s*\)")


@dataclass(frozen=True)
class Shot:
    """A picture, or with `frame` one frame of a video."""

    file: Path
    name: str
    frame: int | None = None


@dataclass(frozen=True)
class NamedSet:
    train: list[Shot]
    test: list[Shot]
    seven: list[str] = field(default_factory=list)
    """The names that are, or stand in for, the paper's seven GTEA classes."""


def read_named_set(folder: Path) -> NamedSet:
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    tests = [folder / part for part in ("dev", "test") if (folder / part).is_dir()]
    if (folder / "train/boxes.json").is_file() and tests:
        train, test = _egtea(folder / "train"), _egtea(tests[0])
        commonest = Counter(shot.name for shot in train + test).most_common(7)
        named = NamedSet(train, test, [name for name, _ in commonest])
    elif (folder / "train").is_dir() and tests:
        named = NamedSet(_class_folders(folder / "train"), _class_folders(tests[0]))
    elif labels := sorted(folder.glob("labels/*.mat")):
        named = _intel(folder, labels)
    else:
        named = _gtea(folder)
    if len({shot.name for shot in named.train}) < 2 or not named.test:
        raise InputError(
            f"{folder}: needs two or more names in train/ and dev/ or test/, "
            "or the GTEA or Intel layout with two or more people or recordings"
        )
    return named


def read_frames(shots: Sequence[Shot]) -> Iterator[Frame]:
    """In the order of `shots`, which must be that of time within a video."""
    for file, group in groupby(shots, lambda shot: shot.file):
        frames = None
        for shot in group:
            if shot.frame is None:
                yield read_picture(file)
                continue
            frames = frames or iter(Video(file))
            found = next((frame for frame in frames if frame.index == shot.frame), None)
            if found is None:
                raise InputError(f"{file} ends before frame {shot.frame + 1}, which has a label")
            yield found


def _class_folders(folder: Path) -> list[Shot]:
    return [Shot(file, part.name) for part in list_folders(folder) for file in list_pictures(part)]


def _egtea(folder: Path) -> list[Shot]:
    """The active box's noun, for the stills in portable.txt if there is one."""
    listing, boxes = folder / "portable.txt", folder / "boxes.json"
    listed = set(listing.read_text(encoding="utf-8-sig").split()) if listing.exists() else None
    try:
        return [
            Shot(folder / "images" / still["image"], nouns[0])
            for still in read_json(boxes)
            if listed is None or Path(still["image"]).stem in listed
            if (nouns := [box["noun"] for box in still["boxes"] if box["active"]])
        ]
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{boxes}: not a list of stills with boxes and nouns") from error


def _intel(folder: Path, labels: list[Path]) -> NamedSet:
    """The later half of the sequences is for testing."""
    from scipy.io import loadmat, matlab

    sequences = []
    by_name = {file.stem: file for file in labels}
    for sequence in (part for part in list_folders(folder) if part.name in by_name):
        file, pictures = by_name[sequence.name], list_pictures(sequence)
        try:
            classes = loadmat(file)["L"].ravel().astype(int)
        except (ValueError, KeyError, NotImplementedError, matlab.MatReadError) as error:
            raise InputError(f"{file}: not a MATLAB file with the variable L") from error
        if len(classes) != len(pictures):
            raise InputError(f"{file} labels {len(classes)} frames, not {len(pictures)}")
        pairs = zip(pictures, classes, strict=True)
        sequences.append([Shot(picture, str(number)) for picture, number in pairs if number])
    half = (len(sequences) + 1) // 2
    return NamedSet(_joined(sequences[:half]), _joined(sequences[half:]))


def _gtea(folder: Path) -> NamedSet:
    """Each video or folder of frames has a text file of its name. The last person is tested."""
    labels = {file.stem: file for file in folder.rglob("*.txt")}
    people: dict[str, list[Shot]] = {}
    for recording in find_recordings(folder):
        if recording.name in labels:
            names = sorted(_gtea_names(labels[recording.name]).items())
            pictures = recording.pictures
            people.setdefault(recording.name.split("_")[0], []).extend(
                [Shot(pictures[frame], name) for frame, name in names if frame < len(pictures)]
                if pictures
                else [Shot(recording.path, name, frame) for frame, name in names]
            )
    shots = list(people.values())
    found = {shot.name for shot in _joined(shots)}
    seven = GTEA_CLASSES if found.issuperset(GTEA_CLASSES) else []
    return NamedSet(_joined(shots[:-1]), _joined(shots[-1:]), seven)


def _gtea_names(file: Path) -> dict[int, str]:
    """By frame from 0: an action's first noun or, outside actions, the object that is named."""
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    lines = [match.groups() for line in text.splitlines() if (match := GTEA_LINE.match(line))]
    return {
        frame: noun.strip().lower()
        for _, noun, first, last in sorted(lines, key=lambda line: bool(line[0]))
        for frame in range(max(0, int(first) - 1), int(last))
    }


def _joined(parts: list[list[Shot]]) -> list[Shot]:
    return [shot for part in parts for shot in part]
