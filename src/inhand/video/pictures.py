"""Reads picture files as frames."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageOps

from inhand.core.errors import InputError
from inhand.core.limits import MOST_PICTURE_PIXELS, check_pixels
from inhand.core.types import Array, Frame, Size, Span, Wanted

log = logging.getLogger(__name__)

# `open_picture` has a limit of its own.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)

DEFAULT_RATE = 30.0
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "WEBP", "TIFF", "AVIF")
PICTURE_ERRORS = (OSError, ValueError, SyntaxError)
SIDEWAYS = (5, 6, 7, 8)
QUICK_SIDE = 720


class Pictures:
    """Picture files shown one after another, `rate` a second."""

    def __init__(self, files: Sequence[Path], rate: float = DEFAULT_RATE) -> None:
        self.files = files
        self.rate = rate
        self.seeks_exactly = True
        self.duration_s: float | None = len(files) / rate
        self.unobserved: list[Span] = []

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, skip_to_s: float = 0.0, wanted: Wanted | None = None) -> Iterator[Frame]:
        self.unobserved = []
        first, frame = int(skip_to_s * self.rate), None
        for index, file in enumerate(self.files[first:], first):
            try:
                if wanted and frame and not wanted(index / self.rate, (index - 1) / self.rate):
                    yield replace(frame, index=index, time_s=index / self.rate, decoded=False)
                else:
                    yield (frame := read_picture(file, index, self.rate))
            except InputError as error:
                self.unobserved.append(Span(index / self.rate, (index + 1) / self.rate))
                if len(self.unobserved) == len(self.files):
                    raise
                log.warning("%s", error)


def read_picture(file: Path, index: int = 0, rate: float = DEFAULT_RATE) -> Frame:
    """The picture as a viewer shows it: turned by its EXIF orientation, in 8-bit RGB."""
    rgb, size = _decode(file, QUICK_SIDE)

    def render(wanted: Size) -> Array:
        enough = rgb.shape[1::-1] == size or all(np.less_equal(wanted, rgb.shape[1::-1]))
        return resize(rgb if enough else _decode(file, max(wanted))[0], wanted)

    return Frame(file, index, index / rate, 1 / rate, size, render)


def _decode(file: Path, side: int) -> tuple[Array, Size]:
    """The pixels, which a large JPEG gives at no less than `side`, and the full upright size."""
    try:
        with open_picture(file) as image:
            size = image.size
            if image.getexif().get(ExifTags.Base.Orientation) in SIDEWAYS:
                size = size[::-1]
            image.draft(None, (side, side))
            ImageOps.exif_transpose(image, in_place=True)
            return _as_rgb(image), Size(*size)
    except PICTURE_ERRORS as error:
        raise InputError(f"{file}: not a readable picture") from error


def open_picture(file: Path) -> Image.Image:
    """Reads the header alone, and refuses a picture that is too large."""
    try:
        # Naming the formats keeps out EPS, for which Pillow would start Ghostscript.
        image = Image.open(file, formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{file}: above the limit of {MOST_PICTURE_PIXELS // 10**6} million pixels"
        ) from error
    check_pixels(file, *image.size, MOST_PICTURE_PIXELS)
    return image


def _as_rgb(image: Image.Image) -> Array:
    if image.mode.startswith("I;16"):  # Pillow clips these to 255 where it should scale
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.has_transparency_data:
        white = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(white, image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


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
