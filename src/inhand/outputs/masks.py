"""masks.jsonl.gz: a line for each frame, with the model's own scores and masks."""

import gzip
import itertools
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from inhand.core.errors import ARCHIVE_ERRORS, InputError
from inhand.core.rle import Mask
from inhand.core.types import Channel, Hand, HandObservation, Observation, Size
from inhand.stages.hands import state_of

MASKS_FILE = "masks.jsonl.gz"
FRAMES_PER_MEMBER = 256

_HANDS = {hand.value: hand for hand in Hand}
_CHANNELS = {channel.name.lower(): channel for channel in Channel}


def write_masks(path: Path, observations: Iterable[Observation]) -> list[tuple[float, int]]:
    """Returns the time and file position of each gzip member, where reading can begin."""
    index, remaining = [], iter(observations)
    with path.open("wb") as file:
        while member := list(itertools.islice(remaining, FRAMES_PER_MEMBER)):
            index.append((member[0].time_s, file.tell()))
            file.write(gzip.compress("".join(map(_as_line, member)).encode("ascii"), 4, mtime=0))
    return index


def read_masks(path: Path, position: int = 0) -> Iterator[Observation]:
    try:
        with path.open("rb") as file:
            file.seek(position)
            with gzip.open(file, "rt", encoding="ascii") as lines:
                yield from map(_from_line, lines)
    except (*ARCHIVE_ERRORS, TypeError, IndexError, AttributeError, OverflowError) as error:
        raise InputError(f"{path}: missing or damaged; delete it and analyse again") from error


def _as_line(observation: Observation) -> str:
    record = {
        "file": str(observation.file),
        "frame": observation.frame,
        "time_s": round(observation.time_s, 7),
        "duration_s": round(observation.duration_s, 7),
        "size": observation.size,
        "hands": {
            hand: {"seen": observed.seen, "holding": observed.holding}
            | ({"object": observed.object} if observed.object else {})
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
        _HANDS[hand]: HandObservation(**fields, state=state_of(fields["seen"], fields["holding"]))
        for hand, fields in record["hands"].items()
    }
    masks = {
        _CHANNELS[name]: Mask(rle["size"][0], rle["size"][1], rle["counts"])
        for name, rle in record["masks"].items()
    }
    return Observation(
        Path(record["file"]),
        record["frame"],
        float(record["time_s"]),
        float(record["duration_s"]),
        Size(*record["size"]),
        hands,
        masks,
    )
