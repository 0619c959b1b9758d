"""The action-object map of each frame as a grey picture."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2

from inhand.core.types import Array, Channel, Frame, Observation
from inhand.pipeline.pieces import piece_at
from inhand.stages.locate import grey_map

MAPS_FOLDER = "maps"


def save_map(scratch: Path, frame: Frame, maps: Array) -> None:
    """Under its number in its piece, since its own is not known until the pieces are joined."""
    # OpenCV's own file writing fails silently, and on Windows for names outside ASCII.
    png = cv2.imencode(".png", grey_map(maps[Channel.ACTION_OBJECT], frame.size))[1]
    _saved(scratch, frame.time_s, frame.index).write_bytes(png.tobytes())


class MapFiler:
    """Moves saved maps to their final names."""

    def __init__(self, scratch: Path, result: Path, pictures: Sequence[Path]) -> None:
        self._scratch, self._folder = scratch, result / MAPS_FOLDER
        self._stems = Counter(picture.stem.casefold() for picture in pictures)
        self._folder.mkdir(exist_ok=True)

    def file(self, observation: Observation, frames_before: int) -> None:
        saved = _saved(self._scratch, observation.time_s, observation.frame - frames_before)
        final = self._folder / f"{self._name(observation)}.png"
        if saved.exists() or not final.exists():  # a run that was stopped may have moved it
            saved.replace(final)

    def _name(self, observation: Observation) -> str:
        if not self._stems:
            return f"{observation.frame:06d}"
        # a.jpg and a.png keep their extensions, so that neither map replaces the other.
        file = observation.file
        return file.stem if self._stems[file.stem.casefold()] == 1 else file.name


def _saved(scratch: Path, time_s: float, index: int) -> Path:
    return scratch / f"map-{piece_at(time_s)}-{index}.png"
