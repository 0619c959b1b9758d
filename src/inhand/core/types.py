"""The values that pass between the stages."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from inhand.core.rle import Mask

Array = NDArray[Any]

UNKNOWN = "unknown"
"""The name of an object that was not taught."""
WINDOW_TIER = "window"
"""In a coding, the tier or behaviour that marks the time that was coded."""


class Size(NamedTuple):
    width: int
    height: int


class Hand(StrEnum):
    """One of the wearer's hands."""

    LEFT = "left"
    RIGHT = "right"


class State(StrEnum):
    HOLDING = "holding"
    EMPTY = "empty"
    UNSEEN = "unseen"


class Channel(IntEnum):
    """The maps that a locator network predicts, in order."""

    ACTION_OBJECT = 0
    LEFT_HAND = 1
    RIGHT_HAND = 2
    LEFT_OBJECT = 3
    RIGHT_OBJECT = 4


HAND_CHANNEL = {Hand.LEFT: Channel.LEFT_HAND, Hand.RIGHT: Channel.RIGHT_HAND}
OBJECT_CHANNEL = {Hand.LEFT: Channel.LEFT_OBJECT, Hand.RIGHT: Channel.RIGHT_OBJECT}
HOLDING_CHANNEL = {Hand.LEFT: len(Channel), Hand.RIGHT: len(Channel) + 1}
"""Two flat maps after those of `Channel`: whether each hand, if in view, holds something."""
MIRRORED_MAPS = [0, 2, 1, 4, 3, 6, 5]
"""The order of all those maps once left and right are swapped."""


@dataclass(frozen=True, slots=True)
class Frame:
    """One upright picture. Pixels are made on request, straight at the size that is wanted."""

    file: Path
    index: int
    time_s: float
    duration_s: float
    size: Size
    render: Callable[[Size], Array]
    decoded: bool = True
    """False for a frame that was not `Wanted`: it has its time, but not its own pixels."""

    @property
    def end_s(self) -> float:
        return self.time_s + self.duration_s

    def rgb(self, size: Size | None = None) -> Array:
        """uint8 (height, width, 3), at the frame's own size unless another is given."""
        return self.render(size or self.size)


class Span(NamedTuple):
    start_s: float
    end_s: float


Wanted = Callable[[float, float], bool]
"""Given a frame's time and that of the frame before it, whether its pixels will be needed."""


class Footage(Protocol):
    """Frames in order of time. As they are read, `unobserved` gains the spans that were lost."""

    rate: float
    duration_s: float | None
    unobserved: list[Span]
    seeks_exactly: bool
    """After a skip, the frames have the times and pixels that they have without one."""

    def __iter__(self) -> Iterator[Frame]: ...

    def frames(self, skip_to_s: float = 0.0, wanted: Wanted | None = None) -> Iterator[Frame]:
        """From about `skip_to_s` on. After a skip, only the frames' times can be relied on."""


class Locator(Protocol):
    def locate(self, frame: Frame) -> Array:
        """float32 (channels, height, width) probabilities on a grid that spans the picture.

        The channels follow `Channel` and `HOLDING_CHANNEL`; a baseline may give only the first.
        Safe to call from several threads at once.
        """


@dataclass(slots=True)
class HandObservation:
    """One hand in one frame. The two scores run from 0 to 1."""

    seen: float
    holding: float
    state: State
    object: str = ""


@dataclass(slots=True)
class Observation:
    """All that is kept of one frame. `masks` leaves out the channels where nothing was found."""

    file: Path
    frame: int
    time_s: float
    duration_s: float
    size: Size
    hands: dict[Hand, HandObservation]
    masks: dict[Channel, Mask]

    @property
    def end_s(self) -> float:
        return self.time_s + self.duration_s

    def mask(self, channel: Channel = Channel.ACTION_OBJECT) -> Array:
        """bool (height, width) at the upright picture's size."""
        if channel not in self.masks:
            return np.zeros(self.size[::-1], bool)
        return self.masks[channel].pixels(self.size)


@dataclass(frozen=True, slots=True)
class Bout:
    """One hand with one object, without a break."""

    hand: Hand
    object: str
    start_s: float
    end_s: float
    confidence: float = 1.0
    identity: str = ""
    """The object's automatic name, which tells one `UNKNOWN` thing from another."""
    checked: bool = False
    codes: dict[str, str] = field(default_factory=dict)

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def span(self) -> Span:
        return Span(self.start_s, self.end_s)

    @property
    def thing(self) -> str:
        """The same for bouts of one object."""
        return self.identity if self.object == UNKNOWN and self.identity else self.object


def automatic_name(number: int) -> str:
    return f"object-{number}"


def automatic_number(name: str) -> int:
    """0 for a name that a person gave."""
    found = re.fullmatch(r"object-([0-9]{1,9})", name)
    return int(found[1]) if found else 0
