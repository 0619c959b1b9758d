"""Spreads the pieces of a recording over other processes."""

import itertools
import multiprocessing
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from inhand.core.errors import InhandError
from inhand.core.types import Footage
from inhand.pipeline.pieces import Piece, piece_at
from inhand.workers.worker import Setup, Task, work

Outcome = list[Piece] | Exception


@dataclass(frozen=True)
class Pool:
    submit: Callable[[Task], Future[Outcome]]
    size: int
    lost: type[Exception]
    """What a future raises when its worker is gone for good."""
    stopped: Future[Outcome] = field(default_factory=Future)

    def stop(self) -> None:
        """Frees the threads that wait for pieces, as Ctrl-C reaches only the main one."""
        self.stopped.set_result(CancelledError())

    def pieces(self, task: Task, footage: Footage) -> Iterator[Piece]:
        """In order, from `task.first` on."""
        tasks = _split(task, footage)
        running = deque(map(self.submit, itertools.islice(tasks, 2 * self.size)))
        try:
            while running:
                wait([running[0], self.stopped], return_when=FIRST_COMPLETED)
                outcome = (self.stopped if self.stopped.done() else running.popleft()).result()
                if isinstance(outcome, Exception):
                    raise outcome
                running.extend(map(self.submit, itertools.islice(tasks, 1)))
                yield from outcome
                if outcome[-1].is_last:
                    return
        except self.lost as error:
            raise InhandError(f"{task.recording.path}: a worker failed: {error}") from error
        finally:
            for future in running:
                future.cancel()


@contextmanager
def process_pool(setup: Setup, size: int) -> Iterator[Pool]:
    """Python in one process cannot keep a GPU's decoders busy."""
    pool = ProcessPoolExecutor(size, multiprocessing.get_context("spawn"))
    try:
        yield Pool(lambda task: pool.submit(work, setup, task), size, BrokenProcessPool)
    finally:
        pool.shutdown(cancel_futures=True)


def _split(task: Task, footage: Footage) -> Iterator[Task]:
    """The last one is open, since a header's duration may be wrong."""
    end_s = min(footage.duration_s or 0, task.spans[-1].end_s) if footage.seeks_exactly else 0
    last = max(task.first, piece_at(end_s))
    for number in range(task.first, last):
        yield replace(task, first=number, stop=number + 1)
    yield replace(task, first=last)
