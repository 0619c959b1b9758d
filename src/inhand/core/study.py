"""What a study sheet says of one recording."""

import math

from pydantic import BaseModel, Field

from inhand.core.spans import difference, union
from inhand.core.types import Span


class Window(BaseModel, frozen=True):
    """A stretch to analyse, such as a trial, on the video's own clock."""

    start_s: float
    end_s: float | None
    """None for the recording's end."""
    columns: dict[str, str] = {}
    """Those of the user's columns that differ between the recording's windows."""

    @property
    def span(self) -> Span:
        return Span(self.start_s, math.inf if self.end_s is None else self.end_s)


WHOLE = Window(start_s=0, end_s=None)


class Study(BaseModel, frozen=True):
    columns: dict[str, str] = {}
    windows: list[Window] = Field(default=[WHOLE], min_length=1)
    """In order, and not overlapping."""
    private: list[Window] = []
    offset_s: float = 0.0
    """What the other clock shows at the video's first frame."""

    def wanted(self) -> list[Span]:
        """Windows that touch stay apart here, so that no frame lies in two."""
        private = union(window.span for window in self.private)
        return difference((window.span for window in self.windows), private)

    @property
    def titles(self) -> list[str]:
        return [*self.columns, *self.windows[0].columns]
