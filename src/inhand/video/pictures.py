"""Reads picture files as frames."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from inhand.core.errors import InputError
from inhand.core.types import Array, Frame, Size, Span

log = logging.getLogger(__name__)

DEFAULT_RATE = 30.0


class Pictures:
    """Picture files shown one after another, `rate` a second."""

    def __init__(self, files: Sequence[Path], rate: float = DEFAULT_RATE) -> None:
        self.files = files
        self.rate = rate
        self.duration_s: float | None = len(files) / rate
        self.unobserved: list[Span] = []

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, skip_to_s: float = 0.0) -> Iterator[Frame]:
        self.unobserved = []
        first = int(skip_to_s * self.rate)
        for index, file in enumerate(self.files[first:], first):
            try:
                yield read_picture(file, index, self.rate)
            except InputError as error:
                self.unobserved.append(Span(index / self.rate, (index + 1) / self.rate))
                if len(self.unobserved) == len(self.files):
                    raise
                log.warning("%s", error)


def read_picture(file: Path, index: int = 0, rate: float = DEFAULT_RATE) -> Frame:
    """The picture as a viewer shows it: turned by its EXIF orientation, in 8-bit RGB."""
    try:
        with Image.open(file) as image:
            ImageOps.exif_transpose(image, in_place=True)
            # Pillow clips 16-bit grey to 255 where it should scale.
            deep = image.mode.startswith("I;16")
            shown = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)) if deep else image
            rgb = np.asarray(shown.convert("RGB"))
    except (OSError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"{file}: not a readable picture") from error
    return array_frame(rgb, file, index, rate)


def array_frame(
    rgb: Array, file: Path = Path(), index: int = 0, rate: float = DEFAULT_RATE
) -> Frame:
    size = Size(rgb.shape[1], rgb.shape[0])
    return Frame(file, index, index / rate, 1 / rate, size, partial(resize, rgb))


def resize(pixels: Array, size: Size) -> Array:
    """Averages when shrinking, so that fine texture does not alias."""
    shrinking = size.width * size.height < pixels.shape[0] * pixels.shape[1]
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinking else cv2.INTER_LINEAR)


def fitted(picture: Size, canvas: Size) -> Size:
    scale = min(canvas.width / picture.width, canvas.height / picture.height)
    return Size(*(max(1, round(length * scale)) for length in picture))


def as_jpeg(rgb: Array, quality: int) -> bytes:
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
