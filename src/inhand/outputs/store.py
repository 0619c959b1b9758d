"""What a result folder stores, and reading it back."""

import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field

from inhand.core.card import ModelCard
from inhand.core.rle import Mask
from inhand.core.stored import RESULT_FILE, read_versioned
from inhand.core.types import Bout, Channel, Hand, HandObservation, Observation, Size, Span, State

RESULT_FORMAT = 1
MASKS_FILE = "masks.jsonl.gz"


class Settings(BaseModel):
    rate: float | None = None
    stills: bool = False
    picture_rate: float | None = None


class Analysis(BaseModel):
    """The result for one recording. Frames stay on disk until `observations` reads them."""

    format_version: int = RESULT_FORMAT
    folder: Path = Field(default=Path(), exclude=True)
    inhand_version: str = Field(repr=False)
    source: Path
    frame_count: int
    duration_s: float
    unobserved: list[Span]
    """Time that could not be read. It has no rows in frames.csv."""
    bouts: list[Bout]
    settings: Settings = Field(repr=False)
    model: ModelCard = Field(repr=False)

    @property
    def complete(self) -> bool:
        return not self.unobserved

    def observations(self) -> Iterator[Observation]:
        """Every analysed frame, with its states and masks, one at a time."""
        with gzip.open(self.folder / MASKS_FILE, "rt", encoding="ascii") as lines:
            yield from map(_from_line, lines)


def load(folder: str | Path) -> Analysis:
    """Opens the folder that `analyze` wrote for one recording."""
    analysis = read_versioned(Path(folder) / RESULT_FILE, Analysis, RESULT_FORMAT)
    analysis.folder = Path(folder)
    return analysis


def as_line(observation: Observation) -> str:
    record = {
        "file": str(observation.file),
        "frame": observation.frame,
        "time_s": round(observation.time_s, 6),
        "duration_s": round(observation.duration_s, 6),
        "size": observation.size,
        "hands": {
            hand: {
                "seen": round(observed.seen, 3),
                "holding": round(observed.holding, 3),
                "state": observed.state,
                "object": observed.object,
            }
            for hand, observed in observation.hands.items()
        },
        "masks": {
            channel.name.lower(): {"size": [mask.height, mask.width], "counts": mask.counts}
            for channel, mask in observation.masks.items()
        },
    }
    return json.dumps(record, separators=(",", ":")) + "\n"


def _from_line(line: str) -> Observation:
    record = json.loads(line)
    hands = {
        Hand(hand): HandObservation(**fields | {"state": State(fields["state"])})
        for hand, fields in record["hands"].items()
    }
    masks = {
        Channel[name.upper()]: Mask(rle["size"][0], rle["size"][1], rle["counts"])
        for name, rle in record["masks"].items()
    }
    return Observation(
        Path(record["file"]),
        record["frame"],
        record["time_s"],
        record["duration_s"],
        Size(*record["size"]),
        hands,
        masks,
    )
