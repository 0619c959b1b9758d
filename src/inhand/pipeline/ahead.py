"""Runs work on other threads while the caller goes on decoding."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from inhand.runtime.openvino import pictures_at_once

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def map_ahead(
    work: Callable[[Item], Outcome], items: Iterable[Item], threads: int = 0
) -> Iterator[Outcome]:
    """Like `map`, in order. Unlike `Executor.map`, it holds only a few items at a time."""
    threads = threads or pictures_at_once() + 1
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Outcome]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
