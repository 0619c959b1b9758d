"""What a result folder stores, and reading it back with its corrections."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel, Field

from inhand.core.card import ModelCard
from inhand.core.defaults import LONGEST_GAP_S, SHORTEST_BOUT_S
from inhand.core.errors import InputError
from inhand.core.spans import ROUNDING_S, clip, place_of
from inhand.core.stored import RESULT_FILE, read_versioned
from inhand.core.study import Study
from inhand.core.timeline import Change, Timeline
from inhand.core.types import OBJECT_CHANNEL, Bout, Footage, Hand, Observation, Size, Span, State
from inhand.outputs.corrections import read_changes
from inhand.outputs.masks import MASKS_FILE, read_masks
from inhand.video.inputs import find_recordings
from inhand.video.pictures import DEFAULT_RATE

RESULT_FORMAT = 1


class Settings(BaseModel):
    rate: float | None = None
    stills: bool = False
    picture_rate: float | None = None
    exact: bool = False
    shortest_bout_s: float = SHORTEST_BOUT_S
    longest_gap_s: float = LONGEST_GAP_S
    names: list[str] = []
    """Those that were taught."""
    min_score: float | None = None


class Analysis(BaseModel):
    """The result for one recording. Frames stay on disk until `observations` reads them.

    Times here are on the video's own clock, whatever the study's offset.
    """

    format_version: int = RESULT_FORMAT
    folder: Path = Field(default=Path(), exclude=True)
    inhand_version: str = Field(repr=False)
    source: Path
    later_chapters: list[Path] = Field(default=[], repr=False)
    signature: str = Field(default="", repr=False)
    """Of the recording's content, by which it is known after a move."""
    causes: str = Field(default="", repr=False)
    """Changes whenever a new analysis could give another result."""
    size: Size
    frame_rate: float
    frame_count: int
    duration_s: float
    observed: list[Span] = Field(repr=False)
    unobserved: list[Span]
    """Time that could not be read. It has no rows in frames.csv."""
    in_view: dict[Hand, list[Span]] = Field(repr=False)
    found: list[Bout] = Field(repr=False)
    """The model's own bouts."""
    bouts: list[Bout] = Field(default=[], exclude=True)
    """Those, with a person's corrections."""
    study: Study = Field(repr=False)
    settings: Settings = Field(repr=False)
    model: ModelCard = Field(repr=False)
    masks_index: list[tuple[float, int]] = Field(repr=False, min_length=1)

    @property
    def complete(self) -> bool:
        return not self.unobserved

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    def corrected(self, changes: Sequence[Change]) -> "Analysis":
        timeline = Timeline(self.found, self.settings.shortest_bout_s)
        for change in changes:
            timeline.apply(change)
        # A correction may reach into time that a later analysis left out.
        bouts = [
            bout if span == bout.span else replace(bout, start_s=span.start_s, end_s=span.end_s)
            for bout in timeline.bouts
            for span in clip(self.observed, bout.span)
        ]
        bouts.sort(key=lambda bout: (bout.start_s, bout.hand))
        return self.model_copy(update={"bouts": bouts})

    def observations(self, start_s: float = 0.0) -> Iterator[Observation]:
        """The analysed frames, one at a time. A hand is `holding` in exactly those of its bouts."""
        timeline = Timeline(self.bouts)
        for observation in self.uncorrected(start_s):
            if not self.settings.stills:
                self._set_states(observation, timeline)
            _keep_held_masks(observation)
            yield observation

    def uncorrected(self, start_s: float = 0.0) -> Iterator[Observation]:
        """Each frame as the model saw it, before smoothing, bouts and corrections."""
        member = bisect_right(self.masks_index, start_s, key=lambda entry: entry[0]) - 1
        stored = read_masks(self.folder / MASKS_FILE, self.masks_index[max(0, member)][1])
        return (seen for seen in stored if seen.end_s > start_s + ROUNDING_S)

    def open_source(self) -> Footage:
        files = [self.source, *self.later_chapters]
        if gone := [file for file in files if not file.exists()]:
            raise InputError(
                f"{gone[0]}: the recording is no longer there; put it back, or analyse it again"
            )
        return find_recordings(files)[0].open(self.settings.picture_rate or DEFAULT_RATE)

    def _set_states(self, observation: Observation, timeline: Timeline) -> None:
        for hand, observed in observation.hands.items():
            if bout := timeline.at(hand, observation.time_s):
                observed.state, observed.object = State.HOLDING, bout.object
            else:
                unseen = place_of(self.in_view[hand], observation.time_s) is None
                observed.state = State.UNSEEN if unseen else State.EMPTY


def _keep_held_masks(observation: Observation) -> None:
    """A holding hand with no mask takes that of the free hand: the model had the sides swapped."""
    holding = [hand for hand in Hand if observation.hands[hand].state is State.HOLDING]
    for hand in Hand:
        if hand not in holding and (mask := observation.masks.pop(OBJECT_CHANNEL[hand], None)):
            for other in holding:
                observation.masks.setdefault(OBJECT_CHANNEL[other], mask)


def load(folder: str | Path) -> Analysis:
    """Opens the folder that `analyze` wrote for one recording."""
    if not (Path(folder) / RESULT_FILE).is_file():
        inner = sorted(Path(folder).glob(f"*/{RESULT_FILE}"))
        hint = f", such as {inner[0].parent}" if inner else ""
        raise InputError(f"{folder}: not the result folder of one recording{hint}")
    return load_uncorrected(Path(folder)).corrected(read_changes(Path(folder)))


def load_uncorrected(folder: Path) -> Analysis:
    analysis = read_versioned(folder / RESULT_FILE, Analysis, RESULT_FORMAT)
    analysis.folder = folder
    return analysis
