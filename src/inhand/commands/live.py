"""Results frame by frame, while the footage is still being made."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from inhand.core.defaults import LONGEST_GAP_S, SHORTEST_BOUT_S
from inhand.core.types import Array, Frame, Observation
from inhand.pipeline.follow import look_at
from inhand.pipeline.live import Event, LiveBouts
from inhand.pipeline.select import check_bout_lengths, check_rate
from inhand.pipeline.teach import load_names
from inhand.runtime.models import load_model
from inhand.stages.locate import NetworkLocator
from inhand.video.feed import Source, newest_frames


@dataclass(frozen=True)
class Moment:
    observation: Observation
    """The frame's own states and masks. A hand in a bout has that bout's `object`."""
    events: list[Event]
    frame: Frame

    def rgb(self) -> Array:
        return self.frame.rgb()


def live(
    source: Source,
    *,
    model: str | Path = "fast",
    names: str | Path | None = None,
    rate: float | None = None,
    shortest_bout: float = SHORTEST_BOUT_S,
    longest_gap: float = LONGEST_GAP_S,
) -> Iterator[Moment]:
    """Yields a `Moment` for the newest frame, and drops frames rather than fall behind.

    If bouts are under way when the source ends, the last frame comes once more, with their ends.

    Args:
        source: A camera's number, a stream's address, a video file, or RGB arrays, each alone or
            as (seconds, array). No frame of a list is dropped.
        model: A shipped model's name, or a model's folder.
        names: A file from `teach`. Without it, each bout's object gets a new number.
        rate: Frames a second, for arrays without times. By default they are timed as they come.
        shortest_bout: In seconds: the shortest hold that counts.
        longest_gap: In seconds: the longest break that is bridged.
    """
    check_rate(rate)
    check_bout_lengths(shortest_bout, longest_gap)
    locator = NetworkLocator(load_model(model))
    bouts = LiveBouts(shortest_bout, longest_gap, load_names(names, None) if names else None)
    return _moments(newest_frames(source, rate), locator, bouts)


def _moments(
    frames: Iterator[Frame], locator: NetworkLocator, bouts: LiveBouts
) -> Iterator[Moment]:
    look = None
    for frame in frames:
        look = look_at(frame, locator)
        yield Moment(look.observation, bouts.see(look), frame)
    if look and (events := bouts.finish()):
        yield Moment(look.observation, events, look.frame)
