"""Makes pieces. The same code runs in this process and in any other."""

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from inhand.core.cores import allot_cores
from inhand.core.errors import InhandError
from inhand.core.types import Frame, Locator, Span
from inhand.outputs.maps import save_map
from inhand.outputs.store import Settings
from inhand.pipeline.analyze import Observer, Seen
from inhand.pipeline.pieces import Piece, cut_pieces
from inhand.pipeline.teach import load_names
from inhand.runtime.models import NAMER, load_model
from inhand.stages.embed import Namer
from inhand.stages.locate import NetworkLocator
from inhand.stages.names import Names
from inhand.video.inputs import Recording
from inhand.video.pictures import DEFAULT_RATE

GPU_THREADS = 8
"""Frames in flight for each decoder, and so the largest batch."""


@dataclass(frozen=True)
class Setup:
    """What another process needs to build a `Worker`."""

    model: str | Path
    names: Path | None
    min_score: float | None
    on_gpu: bool


@dataclass(frozen=True)
class Task:
    recording: Recording
    settings: Settings
    spans: list[Span]
    maps: Path | None
    """The folder to save them in."""
    first: int = 0
    stop: int | None = None


class Worker:
    def __init__(self, setup: Setup, names: Names | None) -> None:
        self._on_gpu, self._names = setup.on_gpu, names
        self._namer = names.namer if names else Namer(load_model(NAMER))
        self._locator: Locator
        if setup.on_gpu:
            from inhand.gpu.locator import TorchLocator

            self._locator = TorchLocator(load_model(setup.model), "cuda")
        else:
            self._locator = NetworkLocator(load_model(setup.model))

    def pieces(
        self, task: Task, on_time: Callable[[float], None] = lambda time_s: None
    ) -> Iterator[Piece]:
        settings = task.settings
        on_maps = functools.partial(save_map, task.maps) if task.maps else None
        observer = Observer(
            self._locator, self._namer, self._names, on_maps, GPU_THREADS * self._on_gpu
        )

        def told(frames: Iterator[Frame]) -> Iterator[Frame]:
            for frame in frames:
                on_time(frame.time_s)
                yield frame

        def observe(frames: Iterator[Frame]) -> Seen:
            if settings.stills:
                return observer.stills(told(frames))
            # Nothing says that a folder's pictures lie close enough together to be blended.
            return observer.video(told(frames), settings.exact or bool(task.recording.pictures))

        footage = task.recording.open(settings.picture_rate or DEFAULT_RATE, self._on_gpu)
        return cut_pieces(footage, settings.rate, task.spans, observe, task.first, task.stop)


def work(setup: Setup, task: Task) -> list[Piece] | Exception:
    """For a process with one core. An error is returned, so that no pool rewords it."""
    try:
        return list(_worker(setup).pieces(task))
    except (InhandError, OSError) as error:
        return error


@functools.lru_cache(1)
def _worker(setup: Setup) -> Worker:
    allot_cores(1)
    return Worker(setup, load_names(setup.names, setup.min_score) if setup.names else None)
