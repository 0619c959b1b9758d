"""Errors that a user can act on."""


class InhandError(Exception):
    """A failure whose one-line message names the cause."""


class InputError(InhandError):
    """Wrong usage or a refused input."""
