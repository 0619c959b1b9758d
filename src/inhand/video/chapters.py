"""A recording that its camera split into several files."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.spans import union
from inhand.core.types import Frame, Span, Wanted
from inhand.video.read import Video

NAMINGS = [
    re.compile(pattern + r"\.(?:mp4|mov)", re.IGNORECASE)
    for pattern in (
        r"(?P<kind>G[HX])(?P<chapter>\d\d)(?P<take>\d{4})",  # GoPro, from the HERO6 on
        r"(?P<kind>G)(?:OPR|P(?P<chapter>\d\d))(?P<take>\d{4})",  # earlier GoPros
        r"(?P<kind>DJI)_(?P<take>\d{4})_(?P<chapter>\d{3})",
    )
]


def group_chapters(paths: Sequence[Path]) -> list[list[Path]]:
    """Each recording's files in order. A missing chapter, of unknown length, starts a new one."""
    takes: dict[object, list[tuple[int, Path]]] = {}
    for path in paths:
        found = next(filter(None, (naming.fullmatch(path.name) for naming in NAMINGS)), None)
        take = (path.absolute().parent, found["kind"].upper(), found["take"]) if found else path
        takes.setdefault(take, []).append((int((found and found["chapter"]) or 0), path))
    return [
        [path for _, (_, path) in run]
        for chapters in takes.values()
        for _, run in itertools.groupby(enumerate(sorted(chapters)), lambda at: at[1][0] - at[0])
    ]


class Chapters:
    """`Footage` on one clock, on which each file starts where the one before it ends."""

    def __init__(self, files: Sequence[Path], on_gpu: bool = False) -> None:
        self._videos: list[Video] = []
        for file in files:
            try:
                video = Video(file, on_gpu)
                if not video.duration_s:
                    raise InputError(f"{file}: its length is not known")
                self._videos.append(video)
            except InputError as error:
                if file != files[-1]:
                    remedy = "move it away to analyse the other chapters"
                    raise InputError(f"{error}; {remedy}") from error
        lengths_s = (video.duration_s or 0 for video in self._videos)
        self._starts_s = [0.0, *itertools.accumulate(lengths_s)]
        # A flat battery leaves the last file without its index. Its size tells what was lost.
        sizes = [max(1, file.stat().st_size) for file in files]
        self._whole_s = self._starts_s[-1] * (sum(sizes) / sum(sizes[: len(self._videos)]))
        self.duration_s: float | None = self._whole_s
        self.rate = self._videos[0].rate
        self.seeks_exactly = all(video.seeks_exactly for video in self._videos)
        self.unobserved: list[Span] = []

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, skip_to_s: float = 0.0, wanted: Wanted | None = None) -> Iterator[Frame]:
        self.unobserved = []
        indices = itertools.count()
        for video, edges_s in zip(self._videos, itertools.pairwise(self._starts_s), strict=True):
            if edges_s[1] > skip_to_s:
                for frame in self._chapter(video, Span(*edges_s), skip_to_s, wanted):
                    yield replace(frame, index=next(indices))
        if self._whole_s > self._starts_s[-1]:
            self.unobserved = union([*self.unobserved, Span(self._starts_s[-1], self._whole_s)])

    def _chapter(
        self, video: Video, span: Span, skip_to_s: float, wanted: Wanted | None
    ) -> Iterator[Frame]:
        earlier, start_s = self.unobserved, span.start_s

        def note_losses() -> None:
            later = (
                Span(lost.start_s + start_s, lost.end_s + start_s) for lost in video.unobserved
            )
            self.unobserved = [*earlier, *later]

        shifted = wanted and (lambda time_s, before_s: wanted(time_s + start_s, before_s + start_s))
        try:
            for frame in video.frames(max(0, skip_to_s - start_s), shifted):
                note_losses()
                if frame.time_s + start_s < span.end_s:
                    yield replace(frame, time_s=frame.time_s + start_s)
            note_losses()
        except InputError:
            self.unobserved = [*earlier, span]
