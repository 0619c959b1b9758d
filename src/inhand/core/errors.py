"""Errors that a user can act on."""

import zipfile
import zlib

ARCHIVE_ERRORS = (
    OSError,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    zlib.error,
    zipfile.BadZipFile,
)
"""What reading a damaged zip or gzip file can raise."""


class InhandError(Exception):
    """A failure whose one-line message names the cause."""


class InputError(InhandError):
    """Wrong usage or a refused input."""
