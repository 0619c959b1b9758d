"""The tables of frames, bouts and summaries. Their times are on the study's clock."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import BinaryIO

from inhand.core.files import replacing
from inhand.core.spans import place_of, total_s
from inhand.core.study import Study
from inhand.core.tables import FORMULA_STARTS, guarded
from inhand.core.types import Hand
from inhand.outputs.relations import relate
from inhand.outputs.store import Analysis
from inhand.outputs.summary import Summary, summarise

Cell = str | int | float | None

FRAME_COLUMNS = (
    *("file", "frame", "time_s"),
    *("left_state", "left_object", "right_state", "right_object"),
)
BOUT_COLUMNS = (
    *("hand", "object", "start_s", "end_s", "duration_s", "confidence"),
    *("object_id", "cut_short", "two_handed_s", "hand_over", "checked"),
)
SUMMARY_COLUMNS = tuple(field.name for field in fields(Summary))
WINDOW_COLUMNS = ("window_start_s", "window_end_s")
OWN_COLUMNS = {*FRAME_COLUMNS, *BOUT_COLUMNS, *SUMMARY_COLUMNS, *WINDOW_COLUMNS, "recording"}
"""Names that a study's column or a code may not take."""


@dataclass(frozen=True)
class Rows:
    columns: Sequence[str]
    rows: Iterable[Mapping[str, Cell]]

    def cells(self) -> Iterator[list[Cell]]:
        yield list(self.columns)
        for row in self.rows:
            yield [row.get(column) for column in self.columns]


def write_csv(path: Path, table: Rows) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        write_rows(file, table)


def write_rows(file: BinaryIO, table: Rows) -> None:
    writer = csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace"), lineterminator="\n")
    writer.writerows(map(_as_text, cells) for cells in table.cells())


def file_cell(file: Path) -> str:
    """Still the same path, and no formula."""
    text = str(file)
    return f"./{text}" if text.startswith(FORMULA_STARTS) else text


def frames_table(analysis: Analysis) -> Rows:
    def rows() -> Iterator[dict[str, Cell]]:
        for observation in analysis.observations():
            left, right = (observation.hands[hand] for hand in Hand)
            cells: tuple[Cell, ...] = (
                file_cell(observation.file),
                *(observation.frame, observation.time_s + analysis.study.offset_s),
                *(left.state, left.object, right.state, right.object),
            )
            yield dict(zip(FRAME_COLUMNS, cells, strict=True), **labels.at(observation.time_s))

    labels = _StudyColumns(analysis.study)
    return Rows([*FRAME_COLUMNS, *analysis.study.titles], rows())


def bouts_table(analysis: Analysis) -> Rows:
    rows, labels = [], _StudyColumns(analysis.study)
    for item in relate(analysis):
        bout = item.bout
        start_s, end_s = (round(time_s + analysis.study.offset_s, 4) for time_s in bout.span)
        cells = (
            *(bout.hand, bout.object, start_s, end_s, end_s - start_s, bout.confidence),
            bout.identity,
            ("", "start", "end", "both")[item.cut_start + 2 * item.cut_end],
            total_s(item.two_handed),
            ("", "takes", "gives", "both")[item.takes + 2 * item.gives],
            "yes" if bout.checked else "no",
        )
        row: dict[str, Cell] = dict(zip(BOUT_COLUMNS, cells, strict=True))
        rows.append({**bout.codes, **labels.at(bout.start_s), **row})
    columns = [*BOUT_COLUMNS, *code_names(analysis), *analysis.study.titles]
    return Rows(list(dict.fromkeys(columns)), rows)


def summary_table(analysis: Analysis) -> Rows:
    study, rows = analysis.study, []
    for window in () if analysis.settings.stills else study.windows:
        times = (window.start_s, max(window.start_s, min(window.span.end_s, analysis.duration_s)))
        labels: dict[str, Cell] = {**study.columns, **window.columns}
        for column, time_s in zip(WINDOW_COLUMNS, times, strict=True):
            labels[column] = time_s + study.offset_s
        rows += [vars(row) | labels for row in summarise(analysis, window)]
    return Rows([*SUMMARY_COLUMNS, *WINDOW_COLUMNS, *study.titles], rows)


def stacked(tables: Mapping[str, Rows]) -> Rows:
    """Several recordings' tables as one."""
    columns = dict.fromkeys(column for table in tables.values() for column in table.columns)
    rows = ({"recording": name, **row} for name, table in tables.items() for row in table.rows)
    return Rows(["recording", *columns], rows)


def code_names(analysis: Analysis) -> list[str]:
    return sorted({code for bout in analysis.bouts for code in bout.codes})


class _StudyColumns:
    def __init__(self, study: Study) -> None:
        self._spans = [window.span for window in study.windows]
        self._columns = [study.columns | window.columns for window in study.windows]

    def at(self, time_s: float) -> dict[str, str]:
        return self._columns[place_of(self._spans, time_s) or 0]


def _as_text(cell: Cell) -> str | int | None:
    if isinstance(cell, float):
        return f"{cell:.4f}"
    return guarded(cell) if isinstance(cell, str) else cell
