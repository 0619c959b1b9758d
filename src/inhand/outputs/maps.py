"""The action-object map of each frame as a grey picture."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import cv2

from inhand.core.types import Array, Channel, Frame
from inhand.stages.locate import grey_map


class MapWriter:
    def __init__(self, folder: Path, pictures: Sequence[Path]) -> None:
        self.folder = folder
        self._stems = Counter(picture.stem.casefold() for picture in pictures)
        folder.mkdir()

    def __call__(self, frame: Frame, maps: Array) -> None:
        # OpenCV's own file writing fails silently, and on Windows for names outside ASCII.
        png = cv2.imencode(".png", grey_map(maps[Channel.ACTION_OBJECT], frame.size))[1]
        (self.folder / f"{self._name(frame)}.png").write_bytes(png.tobytes())

    def _name(self, frame: Frame) -> str:
        if not self._stems:
            return f"{frame.index:06d}"
        # a.jpg and a.png keep their extensions, so that neither map replaces the other.
        return frame.file.stem if self._stems[frame.file.stem.casefold()] == 1 else frame.file.name
