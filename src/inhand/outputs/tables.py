"""frames.csv and bouts.csv."""

import csv
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from inhand.core.types import Bout, Hand, Observation

FRAME_COLUMNS = (
    *("file", "frame", "time_s"),
    *("left_state", "left_object", "right_state", "right_object"),
)
BOUT_COLUMNS = ("hand", "object", "start_s", "end_s", "duration_s", "confidence")


@contextmanager
def table(path: Path, columns: Iterable[str]) -> Iterator[Any]:
    """A `csv.writer` whose header is already written."""
    with path.open("w", newline="", encoding="utf-8", errors="backslashreplace") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(columns)
        yield writer


def frame_row(observation: Observation) -> list[object]:
    row: list[object] = [_as_text(observation.file), observation.frame, f"{observation.time_s:.4f}"]
    for hand in Hand:
        row += [observation.hands[hand].state, observation.hands[hand].object]
    return row


def write_bouts(path: Path, bouts: Iterable[Bout]) -> None:
    with table(path, BOUT_COLUMNS) as writer:
        for bout in bouts:
            start_s, end_s = round(bout.start_s, 4), round(bout.end_s, 4)
            times = (f"{time_s:.4f}" for time_s in (start_s, end_s, end_s - start_s))
            writer.writerow([bout.hand, bout.object, *times, f"{bout.confidence:.3f}"])


def _as_text(file: Path) -> str:
    """The same path, spelled so that a spreadsheet cannot take it for a formula."""
    text = str(file)
    return f"./{text}" if text[0] in "=+-@\t\r" else text
