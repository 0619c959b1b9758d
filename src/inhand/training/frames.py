"""Picks the training frames out of videos and picture folders."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from inhand.core.progress import Progress, track
from inhand.core.recipe import FramesRecipe
from inhand.core.types import Frame, Size
from inhand.training.cache import Shelf, fingerprint
from inhand.video.inputs import Recording
from inhand.video.pictures import read_picture

T = TypeVar("T")


class FramePool:
    """The chosen frames, as RGB arrays under keys that depend on their pixels alone."""

    def __init__(self, cache: Path, recipe: FramesRecipe) -> None:
        self.recipe = recipe
        self.pixels = Shelf(cache, "frames")
        self._choices = Shelf(cache, "choices", recipe)

    def add_recordings(self, recordings: Sequence[Recording], progress: Progress) -> list[str]:
        keys = []
        for recording in track(recordings, "Choosing frames", progress):
            files = recording.pictures or (recording.path,)
            source = fingerprint(
                [(f.resolve(), f.stat().st_size, f.stat().st_mtime) for f in files]
            )
            if source not in self._choices:
                self._choices[source] = np.array([self.add(f) for f in self._choose(recording)])
            keys += self._choices[source].tolist()
        return list(dict.fromkeys(keys))

    def add(self, frame: Frame) -> str:
        scale = min(1, self.recipe.side / math.sqrt(frame.size.width * frame.size.height))
        rgb = frame.rgb(Size(*(max(1, round(length * scale)) for length in frame.size)))
        key = hashlib.sha256(rgb.tobytes()).hexdigest()[:16]
        if key not in self.pixels:
            self.pixels[key] = rgb
        return key

    def thin(self, items: Sequence[T]) -> list[T]:
        """An even sample of a folder's pictures."""
        count = min(len(items), self.recipe.most_per_recording)
        return [items[place * len(items) // count] for place in range(count)]

    def _choose(self, recording: Recording) -> Iterator[Frame]:
        if recording.pictures:
            yield from map(read_picture, self.thin(recording.pictures))
            return
        video = recording.open()
        step_s = self.recipe.every_s
        if video.duration_s:
            count = max(round(video.duration_s / step_s), self.recipe.fewest_per_video)
            step_s = video.duration_s / min(count, self.recipe.most_per_recording)
        due_s = step_s / 2
        for frame in video:
            if frame.time_s + frame.duration_s > due_s:
                due_s += step_s
                yield frame
