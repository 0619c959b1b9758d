"""Reads tables as devices and spreadsheets save them, and writes them so that text stays text."""

import csv
import datetime
import io
import itertools
import math
import re
import unicodedata
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from inhand.core.errors import ARCHIVE_ERRORS, InputError
from inhand.core.limits import (
    MOST_COLUMNS,
    MOST_TABLE_BYTES,
    MOST_WORKBOOK_BYTES,
    check_bytes,
    limited_lines,
)

SEPARATORS = ",;\t|"
MOST_LINES_BEFORE_HEADER = 200
SHEET_ROWS = 1_048_576
MISSING = ("", "-", "na", "n/a", "#n/a", "null", "none")
FORMULA_STARTS = tuple("=+-@\t\r")
_GROUPED = re.compile(r"-?\d{1,3}(?:(?P<space>[ '])\d{3}[\d '.,]*|(?P<mark>[.,])\d{3}[.,][\d.,]+)")
_CLOCK = re.compile(r"(?:(\d+):)?(\d+):([0-5]?\d(?:[.,]\d*)?)(?::(\d{3}))?")
_UNITS = re.compile(r"(?:([\d.,]+) ?h)? ?(?:([\d.,]+) ?m(?:in)?(?!s))? ?(?:([\d.,]+) ?s(?:ec)?)?")


@dataclass(frozen=True)
class Table:
    header: list[str]
    """In lower case."""
    titles: list[str]
    """The header as it was typed."""
    rows: Iterator[dict[str, str]]


@contextmanager
def open_table(
    path: Path, names: Sequence[str], pattern: re.Pattern[str] | None = None
) -> Iterator[Table]:
    """A text table or an xlsx workbook, from the first line that has one of the columns.

    A column's name starts with one of `names` or, if given, fits `pattern`. A `ValueError` in the
    block is reported with the line that was being read.
    """
    landmarks = pattern or re.compile("|".join(f"{re.escape(name)}.*" for name in names))
    line = 0

    def counted(rows: Iterable[list[str]]) -> Iterator[list[str]]:
        nonlocal line
        for row in rows:
            line += 1
            if len(row) > MOST_COLUMNS:
                raise ValueError(f"more than the limit of {MOST_COLUMNS:,} columns")
            yield row

    try:
        check_bytes(path, path.stat().st_size, MOST_TABLE_BYTES)
        with path.open("rb") as file:
            read = _workbook_rows if file.peek(2)[:2] == b"PK" else _text_rows
            rows = counted(read(path, file, landmarks))
            titles = next((row for row in rows if _is_header(row, landmarks)), None)
            if titles is None:
                raise InputError(f"{path}: no column is named {' or '.join(names)}")
            header = list(map(folded, titles))
            if twice := {name for name, count in Counter(header).items() if name and count > 1}:
                raise InputError(f"{path}: two columns are named {min(twice)}")
            records = (_record(header, row) for row in rows if any(map(str.strip, row)))
            yield Table(header, [" ".join(title.split()) for title in titles], records)
    except (FileNotFoundError, IsADirectoryError) as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8") from error
    except KeyError as error:
        raise InputError(f"{path}: the column {error} is missing") from error
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {line}: {error}") from error


def _record(header: list[str], row: list[str]) -> dict[str, str]:
    if any(map(str.strip, row[len(header) :])):
        raise ValueError("this row has more cells than the header; is a comma not in quotes?")
    return dict(zip(header, itertools.chain(row, itertools.repeat("")), strict=False))


def _is_header(row: list[str], landmarks: re.Pattern[str]) -> bool:
    return any(landmarks.fullmatch(folded(cell)) for cell in row)


def _text_rows(path: Path, file: IO[bytes], landmarks: re.Pattern[str]) -> Iterator[list[str]]:
    lines = limited_lines(path, io.TextIOWrapper(file, "utf-8-sig", newline=""))
    for line in itertools.islice(lines, MOST_LINES_BEFORE_HEADER):
        ranked = sorted(SEPARATORS, key=line.count, reverse=True)
        for separator in ranked:
            if _is_header(next(csv.reader([line], delimiter=separator), []), landmarks):
                rest = itertools.chain([line], lines)
                yield from csv.reader(rest, delimiter=separator, skipinitialspace=True)
                return
        yield []


def _workbook_rows(path: Path, file: IO[bytes], landmarks: re.Pattern[str]) -> Iterator[list[str]]:
    """Those of the first sheet that has the header."""
    import openpyxl

    try:
        unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
        check_bytes(path, unpacked, MOST_WORKBOOK_BYTES)
        for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()  # some programs write them wrongly
            cells = itertools.islice(sheet.iter_rows(), SHEET_ROWS)
            rows = ([_cell_text(cell) for cell in row] for row in cells)
            first = list(itertools.islice(rows, MOST_LINES_BEFORE_HEADER))
            if any(_is_header(row, landmarks) for row in first):
                yield from itertools.chain(first, rows)
                return
    except (*ARCHIVE_ERRORS, SyntaxError, TypeError, LookupError) as error:
        raise InputError(f"{path}: not a readable workbook; save it as xlsx or CSV") from error


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.timedelta):
        minutes, rest = divmod(value.total_seconds(), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{rest:06.3f}"
    if isinstance(value, datetime.time) and "s" not in cell.number_format.lower():
        # Typing 1:30 makes an hour and a half, but what the cell shows is what was meant.
        return f"{value.hour}:{value.minute:02d}"
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def folded(text: str) -> str:
    """The same for two spellings that differ in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def number(cell: str) -> float:
    """With a decimal point or comma. NaN if the cell is empty."""
    text = folded(cell).replace("\N{MINUS SIGN}", "-")
    # 1,500 alone is one and a half, but these can only have a mark between the thousands.
    if grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped["mark"] or grouped["space"], "")
    try:
        return math.nan if text in MISSING else float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{cell!r} is not a number") from None


def seconds(cell: str) -> float:
    """From 83.5, 83,5, 1:23.5, 00:01:23.500, Datavyu's 00:01:23:500 or 1m 23.5s."""
    text = folded(cell).replace("\N{MINUS SIGN}", "-").removeprefix("'")
    sign, text = -1 if text.startswith("-") else 1, text.lstrip("+-").strip()
    try:
        parts = (_CLOCK.fullmatch(text) or _UNITS.fullmatch(text)) if text else None
        values = [number(part or "0") for part in parts.groups()] if parts else [0, 0, number(text)]
    except ValueError:
        values = [math.nan]
    total = sum(value * unit for value, unit in zip(values, (3600, 60, 1, 0.001), strict=False))
    if not math.isfinite(total):
        raise ValueError(f"{cell!r} is not a time; write seconds, mm:ss.s or hh:mm:ss.s")
    return sign * total


def check_commas(path: Path, times: Iterable[str]) -> None:
    """1,090 is just over a second among 2,500 and 3,5, but may be 18 minutes among 950."""
    plain = [text for cell in times if re.fullmatch(r"[\d.,]*[1-9][\d.,]*", text := cell.strip())]
    commas = [text for text in plain if "," in text and not _GROUPED.fullmatch(text)]
    if 0 < len(commas) < len(plain) and all(re.fullmatch(r"[1-9]\d?,\d{3}", t) for t in commas):
        raise InputError(
            f"{path}: the comma in {commas[0]} could mark thousands or a fraction; use a point"
        )


def guarded(text: str) -> str:
    """Text that a spreadsheet will not take for a formula. A plain number needs no guard."""
    risky = text.lstrip("'").startswith(FORMULA_STARTS)
    return f"'{text}" if risky and not re.fullmatch(r"[+-][\d.,]*", text) else text


def unguarded(text: str) -> str:
    return text[1:] if guarded(text[1:]) == text != text[1:] else text
