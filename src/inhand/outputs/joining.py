"""Joins a recording's pieces into one run of observations."""

import itertools
from collections.abc import Iterable, Iterator

from inhand.core.spans import union
from inhand.core.types import Observation, Size, Span, automatic_name
from inhand.outputs.maps import MapFiler
from inhand.pipeline.analyze import name_objects
from inhand.pipeline.pieces import Piece
from inhand.stages.track import Track
from inhand.video.inputs import Recording


class Joiner:
    """Its fields are complete once `observations` has run out."""

    def __init__(
        self, recording: Recording, track: Track | None, numbered: bool, maps: MapFiler | None
    ) -> None:
        """With `numbered`, every object in every frame gets a number of its own."""
        self.frames, self.end_s = 0, 0.0
        self.size: Size | None = None
        self.unobserved: list[Span] = []
        self._as_given = dict(zip(recording.absolute.files, recording.files, strict=True))
        self._track, self._maps = track, maps
        self._numbered = numbered

    def observations(self, pieces: Iterable[Piece]) -> Iterator[Observation]:
        frames_before, numbers = 0, itertools.count(1)
        for piece in pieces:
            if self._track:
                piece.seen.add_to(self._track)
            for observation in piece.seen.observations:
                observation.frame += frames_before
                observation.file = self._as_given.get(observation.file, observation.file)
                if self._numbered:
                    name_objects(observation, lambda _: automatic_name(next(numbers)))
                if self._maps:
                    self._maps.file(observation, frames_before)
                self.frames, self.end_s = self.frames + 1, observation.end_s
                self.size = self.size or observation.size
                yield observation
            frames_before += piece.shown
            self.unobserved = union([*self.unobserved, *piece.unobserved])
