"""The largest inputs that are accepted. docs/analyze.md lists them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from inhand.core.errors import InputError

MOST_VIDEO_PIXELS = 8192 * 8192
MOST_PICTURE_PIXELS = 120_000_000
MOST_LABEL_BYTES = 1_000_000_000
MOST_CODING_BYTES = 100_000_000
MOST_TABLE_BYTES = 4_000_000_000
MOST_WORKBOOK_BYTES = 500_000_000
LONGEST_LINE = 1_000_000
MOST_COLUMNS = 16_384
MOST_XML_DEPTH = 100


def check_bytes(path: Path, size: int, most: int) -> None:
    if size > most:
        raise InputError(f"{path}: above the limit of {most // 10**6:,} MB for such a file")


def read_json(path: Path) -> Any:
    check_bytes(path, path.stat().st_size, MOST_LABEL_BYTES)
    return parse_json(path, path.read_bytes())


def parse_json(path: Path, content: bytes | str) -> Any:
    try:
        return json.loads(content)
    except RecursionError as error:
        raise InputError(f"{path}: nested too deeply") from error


def limited_lines(path: Path, file: IO[str]) -> Iterator[str]:
    while line := file.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise InputError(f"{path}: a line is above the limit of {LONGEST_LINE:,} characters")
        yield line


def check_pixels(path: Path, width: int, height: int, most: int) -> None:
    if width * height > most:
        raise InputError(
            f"{path}: {width}×{height} is above the limit of {most // 10**6} million pixels"
        )
