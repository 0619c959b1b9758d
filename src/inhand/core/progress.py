"""Progress is a callback, so that only the command line draws anything."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")

Progress = Callable[[str, float, float | None], None]
"""Called with a task's name, the amount done, and the total if it is known."""


def silent(task: str, done: float, total: float | None) -> None:
    """The `Progress` that shows nothing."""


def track(items: Sequence[T], task: str, progress: Progress) -> Iterator[T]:
    for done, item in enumerate(items):
        progress(task, done, len(items))
        yield item
    progress(task, len(items), len(items))
