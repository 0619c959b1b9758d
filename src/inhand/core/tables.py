"""Reads delimited text as devices and spreadsheets save it."""

import csv
import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from inhand.core.errors import InputError

SEPARATORS = ",;\t|"
MOST_LINES_BEFORE_HEADER = 200
MISSING = ("", "-", "na", "n/a", "#n/a", "null", "none")


@dataclass(frozen=True)
class Table:
    header: list[str]
    """In lower case."""
    rows: Iterator[dict[str, str]]


@contextmanager
def open_table(path: Path, landmarks: Sequence[str]) -> Iterator[Table]:
    """The header is the first line with a column whose name starts with one of `landmarks`.

    A `ValueError` in the block is reported with the line that was being read.
    """
    with path.open(newline="", encoding="utf-8-sig") as file:
        skipped, reader = 0, csv.reader([])
        try:
            for line in itertools.islice(file, MOST_LINES_BEFORE_HEADER):
                skipped += 1
                separator = max(SEPARATORS, key=line.count)
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                header = [" ".join(cell.lower().split()) for cell in cells]
                if any(name.startswith(tuple(landmarks)) for name in header):
                    break
            else:
                raise InputError(f"{path}: no column is named {' or '.join(landmarks)}")
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True)
            padded = (
                itertools.chain(row, itertools.repeat(""))
                for row in reader
                if any(map(str.strip, row))
            )
            yield Table(header, (dict(zip(header, row, strict=False)) for row in padded))
        except UnicodeError as error:
            raise InputError(f"{path}: not UTF-8 text; save it again as UTF-8") from error
        except KeyError as error:
            raise InputError(f"{path}: the column {error} is missing") from error
        except (ValueError, csv.Error) as error:
            raise InputError(f"{path}, line {skipped + reader.line_num}: {error}") from error


def number(cell: str) -> float:
    """With a decimal point or comma. NaN if the cell is empty."""
    text = cell.strip().lower()
    try:
        return math.nan if text in MISSING else float(text.replace(",", "."))
    except ValueError:
        raise ValueError(f"{cell!r} is not a number") from None
