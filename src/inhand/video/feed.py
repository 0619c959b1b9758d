"""Frames as they come: from a camera, a stream or arrays."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np

from inhand.core.errors import InputError
from inhand.core.types import Array, Frame
from inhand.video.pictures import DEFAULT_RATE, array_frame
from inhand.video.read import Video

Source = int | str | Path | Iterable[Array | tuple[float, Array]]


def newest_frames(source: Source, rate: float | None) -> Iterator[Frame]:
    """Reads on a thread. A frame that is still waiting when the next one is due is dropped."""
    if isinstance(source, Sequence | np.ndarray) and not isinstance(source, str):
        return _frames(source, rate or DEFAULT_RATE)  # all here already, so none can be late
    return iter(_Feed(_frames(source, rate)))


class _Feed:
    def __init__(self, frames: Iterator[Frame]) -> None:
        self._frames = frames
        self._changed = threading.Condition()
        self._waiting: Frame | None = None
        self._over = False
        self._error: Exception | None = None

    def __iter__(self) -> Iterator[Frame]:
        threading.Thread(target=self._read, daemon=True).start()
        try:
            while frame := self._take():
                yield frame
        finally:
            self._end()
        if self._error:
            raise self._error

    def _take(self) -> Frame | None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._over)
            frame, self._waiting = self._waiting, None
            self._changed.notify_all()
        return frame

    def _read(self) -> None:
        origin = None
        try:
            for frame in self._frames:
                origin = origin or time.monotonic() - frame.time_s
                early_s = origin + frame.time_s - time.monotonic()
                with self._changed:
                    self._changed.wait_for(lambda: not self._waiting or self._over, max(0, early_s))
                    if self._over:
                        return
                    self._waiting = frame
                    self._changed.notify_all()
        except Exception as error:
            self._error = error
        finally:
            self._end()

    def _end(self) -> None:
        with self._changed:
            self._over = True
            self._changed.notify_all()


def _frames(source: Source, rate: float | None) -> Iterator[Frame]:
    if isinstance(source, Path) or (isinstance(source, str) and "://" not in source):
        yield from Video(Path(source))
        return
    started = last_s = None
    for index, item in enumerate(_capture(source) if isinstance(source, int | str) else source):
        started = started or time.monotonic()
        own_s = index / rate if rate else time.monotonic() - started
        time_s, rgb = item if isinstance(item, tuple) else (own_s, item)
        if not isinstance(rgb, np.ndarray) or rgb.dtype != np.uint8 or rgb.shape[2:] != (3,):
            raise InputError(f"frame {index} is not an RGB array of uint8 (height, width, 3)")
        if last_s is not None and time_s < last_s:
            raise InputError(f"frame {index} has an earlier time than the one before it")
        duration_s = 1 / rate if rate else 0.0 if last_s is None else time_s - last_s
        # A camera's library may fill the same buffer again while this frame waits.
        frame, last_s = array_frame(rgb.copy()), time_s
        yield Frame(Path(), index, time_s, min(duration_s, 1), frame.size, frame.render)


def _capture(camera: int | str) -> Iterator[Array]:
    capture = cv2.VideoCapture(camera)
    try:
        if not capture.isOpened():
            raise InputError(f"{camera}: no such camera or stream")
        while (read := capture.read())[0]:
            yield cv2.cvtColor(read[1], cv2.COLOR_BGR2RGB)
    finally:
        capture.release()
