"""Picks the training frames out of videos and picture folders."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import cv2
import numpy as np

from inhand.core.files import fingerprint
from inhand.core.progress import Progress, track
from inhand.core.recipe import FramesRecipe
from inhand.core.types import Array, Footage, Frame, Size
from inhand.training.cache import Shelf
from inhand.video.inputs import Recording
from inhand.video.pictures import read_picture

T = TypeVar("T")

NEIGHBOURS_S = (-0.45, -0.2, 0.2, 0.45)
MOTION_SIZE = Size(224, 224)
# Over a longer stretch, a jump to a key frame is quicker than decoding it all.
LONGEST_DECODED_S = 6.0


class FramePool:
    """The chosen frames, as RGB arrays under keys that depend on their pixels alone."""

    def __init__(self, cache: Path, recipe: FramesRecipe) -> None:
        self.recipe = recipe
        self.pixels = Shelf(cache, "frames")
        self.moments = Shelf(cache, "moments", NEIGHBOURS_S, MOTION_SIZE)
        """For a video's frame, in grey: the frame itself and then its neighbours in time."""
        self.origins: dict[str, tuple[Recording, float]] = {}
        """The recording that each key came from, and the time in it."""
        self._choices = Shelf(cache, "chosen", recipe)

    def add_recordings(self, recordings: Sequence[Recording], progress: Progress) -> list[str]:
        return self.add_counted([(each, self.count(each)) for each in recordings], progress)

    def add_counted(self, wanted: Sequence[tuple[Recording, int]], progress: Progress) -> list[str]:
        keys = []
        for recording, count in track(wanted, "Choosing frames", progress):
            keys += self.add_recording(recording, count)
        return list(dict.fromkeys(keys))

    def count(self, recording: Recording) -> int:
        """How many frames the recipe takes from a recording."""
        if recording.pictures:
            return min(len(recording.pictures), self.recipe.most_per_recording)
        duration_s = recording.open().duration_s
        count = round(duration_s / self.recipe.every_s) if duration_s else math.inf
        return int(min(max(count, self.recipe.fewest_per_video), self.recipe.most_per_recording))

    def add_recording(self, recording: Recording, count: int) -> list[str]:
        """Adds up to `count` frames, evenly spread."""
        files = recording.files
        source = fingerprint(
            [(file.resolve(), file.stat().st_size, file.stat().st_mtime) for file in files], count
        )
        if source not in self._choices:
            chosen = list(self._choose(recording, count))
            self._choices[source] = np.array(chosen, [("key", "U16"), ("time_s", float)])
        times = dict(self._choices[source].tolist())
        self.origins |= {key: (recording, time_s) for key, time_s in times.items()}
        return list(times)

    def add(self, frame: Frame) -> str:
        scale = min(1, self.recipe.side / math.sqrt(frame.size.width * frame.size.height))
        rgb = frame.rgb(Size(*(max(1, round(length * scale)) for length in frame.size)))
        key = hashlib.sha256(rgb.tobytes()).hexdigest()[:16]
        if key not in self.pixels:
            self.pixels[key] = rgb
        return key

    def _choose(self, recording: Recording, count: int) -> Iterator[tuple[str, float]]:
        if recording.pictures:
            for picture in thin(recording.pictures, count):
                yield self.add(read_picture(picture)), 0.0
            return
        video = recording.open()
        step_s = video.duration_s / count if video.duration_s else self.recipe.every_s
        for frame, neighbours in _moments(video, (np.arange(count) + 0.5) * step_s):
            key = self.add(frame)
            self.moments[key] = np.stack([_grey(shown) for shown in (frame, *neighbours)])
            yield key, frame.time_s


def thin(items: Sequence[T], most: int) -> list[T]:
    """An even sample."""
    count = min(len(items), most)
    return [items[place * len(items) // count] for place in range(count)]


def _moments(video: Footage, times_s: Array) -> Iterator[tuple[Frame, list[Frame]]]:
    """The frame shown at each time, and those shown at `NEIGHBOURS_S` from it."""
    frames, recent = iter(video), list[Frame]()
    for time_s in times_s:
        start_s, end_s = time_s + NEIGHBOURS_S[0], time_s + NEIGHBOURS_S[-1]
        if video.duration_s and start_s - (recent[-1].time_s if recent else 0) > LONGEST_DECODED_S:
            frames, recent = video.frames(skip_to_s=start_s), []
        while (not recent or _end_s(recent[-1]) <= end_s) and (frame := next(frames, None)):
            recent = [*(earlier for earlier in recent if _end_s(earlier) > start_s), frame]
        if not recent or _end_s(recent[-1]) <= time_s:
            return
        middle, *neighbours = (
            next((frame for frame in recent if _end_s(frame) > time_s + offset_s), recent[-1])
            for offset_s in (0, *NEIGHBOURS_S)
        )
        yield middle, neighbours


def _end_s(frame: Frame) -> float:
    return frame.time_s + frame.duration_s


def _grey(frame: Frame) -> Array:
    return cv2.cvtColor(frame.rgb(MOTION_SIZE), cv2.COLOR_RGB2GRAY)
