"""Progress and messages, on standard error."""

import logging
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from inhand.core.progress import Progress

LOG_LINE_EVERY_S = 30.0


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # Looked up each time, because a progress bar swaps the stream to print above itself.
        print(record.getMessage(), file=sys.stderr)


def show_messages() -> None:
    log = logging.getLogger("inhand")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    # Loading part of a pretrained network is intended, but these two warn about it.
    logging.getLogger("timm").setLevel(logging.ERROR)
    os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if sys.stderr.isatty() else "1")


@contextmanager
def progress_display() -> Iterator[Progress]:
    """A bar on a terminal, and an occasional line in a log file."""
    if not sys.stderr.isatty():
        yield _LogLines()
        return
    import rich.progress
    from rich.console import Console

    columns = (
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.TaskProgressColumn(),
        rich.progress.TimeRemainingColumn(),
    )
    with rich.progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:

        def show(task: str, done: float, total: float | None) -> None:
            if not bars.tasks or bars.tasks[0].description != task:
                for finished in bars.task_ids:
                    bars.remove_task(finished)
                bars.add_task(task, total=total, completed=int(done))
            bars.update(bars.task_ids[0], completed=done, total=total)

        yield show


class _LogLines:
    def __init__(self) -> None:
        self._printed_at = time.monotonic()

    def __call__(self, task: str, done: float, total: float | None) -> None:
        if time.monotonic() - self._printed_at > LOG_LINE_EVERY_S:
            self._printed_at = time.monotonic()
            print(f"{task}: {done / total:.0%}" if total else task, file=sys.stderr, flush=True)
