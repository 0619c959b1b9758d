"""Turns pictures and clips of named things into examples, and examples into `Names`."""

import functools
import hashlib
import heapq
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.progress import Progress, silent, track
from inhand.core.types import Array, Channel, Frame, Locator
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.select import select_frames
from inhand.runtime.taught import Example, Taught, load_taught, names_file, pack_views, unpack_views
from inhand.stages.embed import Namer
from inhand.stages.glance import glance
from inhand.stages.hands import mask_grid
from inhand.stages.names import Names
from inhand.video.inputs import PICTURE_SUFFIXES
from inhand.video.pictures import read_picture
from inhand.video.read import Video

LOOKS_PER_CLIP = 24
EXAMPLES_PER_CLIP = 8


def load_names(path: str | Path, min_score: float | None, progress: Progress = silent) -> Names:
    if min_score is not None and not 0 <= min_score <= 1:
        raise InputError(f"the lowest score must lie from 0 to 1, not {min_score:g}")
    taught = load_taught(names_file(path))
    return Names(with_vectors(taught, progress), min_score)


def with_vectors(taught: Taught, progress: Progress) -> Taught:
    namer = Namer(taught.namer)

    def embedded(example: Example) -> Example:
        if example.vector is not None:
            return example
        views = unpack_views(example.views, namer.recipe.view_side)
        return replace(example, vector=namer.embed(*views))

    examples = map_ahead(embedded, track(taught.examples, "Learning the examples", progress))
    return replace(taught, examples=list(examples))


def examples_in_files(
    files: Sequence[tuple[str, Path]], locator: Locator, namer: Namer, progress: Progress
) -> Iterator[Example]:
    """From (name, picture or clip) pairs. A clip gives its best few frames."""

    def look(frame: Frame) -> tuple[float, Array]:
        frame = replace(frame, render=functools.cache(frame.render))
        maps = locator.locate(frame)
        probability = maps[Channel.ACTION_OBJECT]
        quality = glance(frame.rgb(mask_grid(maps)), probability).quality
        return quality, namer.both_views(frame, probability)

    def from_file(entry: tuple[str, Path]) -> list[Example]:
        name, file = entry
        if file.suffix.lower() in PICTURE_SUFFIXES:
            frames: Iterable[Frame] = [read_picture(file)]
        else:
            video = Video(file)
            frames = select_frames(video, LOOKS_PER_CLIP / (video.duration_s or LOOKS_PER_CLIP))
        best = heapq.nlargest(EXAMPLES_PER_CLIP, map(look, frames), key=lambda pair: pair[0])
        with file.open("rb") as content:
            source = hashlib.file_digest(content, "sha256").hexdigest()
        # Frames from before the thing was picked up would teach the room.
        good = [views for quality, views in best if quality >= best[0][0] / 2]
        return [Example(name, source, pack_views(views)) for views in good]

    for examples in map_ahead(from_file, track(files, "Finding the objects", progress)):
        yield from examples
