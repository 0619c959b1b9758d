"""Reads the JSON files that carry a format version."""

from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel

from inhand.core.errors import InputError
from inhand.core.limits import parse_json

RESULT_FILE = "result.json"

Record = TypeVar("Record", bound=BaseModel)


def read_versioned(path: Path, schema: type[Record], newest: int) -> Record:
    try:
        return parse_versioned(path, path.read_bytes(), schema, newest)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def parse_versioned(path: Path, content: bytes, schema: type[Record], newest: int) -> Record:
    try:
        fields = parse_json(path, content)
        if fields["format_version"] > newest:
            raise InputError(f"{path}: written by a newer inhand; upgrade to open it")
        return schema.model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: damaged, or not written by inhand") from error
