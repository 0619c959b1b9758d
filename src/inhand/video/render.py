"""Turns a decoded picture into upright 8-bit RGB at a given size."""

import functools
import threading
from dataclasses import dataclass
from typing import NamedTuple

import av
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.reformatter import ColorTrc, VideoReformatter

from inhand.core.types import Array, Size

# Linear light in BT.2020 primaries to BT.709 primaries (ITU-R BT.2407).
TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
# Converters put ordinary white at 100 nits. Cameras put it at 203 (ITU-R BT.2408), and go above.
WHITE_NITS = (100, 203)
HIGHLIGHT_ROOM = (0.01, 0.3)

_scalers = threading.local()


class Turn(NamedTuple):
    """What shows a stored picture upright, in the order that it is done."""

    transpose: bool = False
    flip_x: bool = False
    flip_y: bool = False


def turn_of(picture: av.VideoFrame) -> Turn:
    side_data = picture.side_data.get(SideData.DISPLAYMATRIX)
    if side_data is None:
        return Turn()
    # The matrix takes a stored (x, y) to (ax + cy, bx + dy). `picture.rotation` misses mirroring.
    a, b, _, c, d = np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
    return Turn(True, c < 0, b < 0) if abs(b) > abs(a) else Turn(False, a < 0, d < 0)


@dataclass(frozen=True)
class Picture:
    """A video frame's `render`. Code that can use the decoder's own planes finds them here."""

    decoded: av.VideoFrame
    turn: Turn

    @property
    def is_hdr(self) -> bool:
        return self.decoded.color_trc in (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

    def __call__(self, size: Size) -> Array:
        return _render(self.decoded, self.turn, self.is_hdr, size)


def _render(picture: av.VideoFrame, turn: Turn, hdr: bool, size: Size) -> Array:
    """Scales straight from YUV, so that no full-size RGB picture is made on the way."""
    width, height = size[::-1] if turn.transpose else size
    # A scaler is costly to set up, and cannot be shared between threads.
    if not hasattr(_scalers, "scaler"):
        _scalers.scaler = VideoReformatter()
    rgb = _scalers.scaler.reformat(
        picture, width, height, "rgb48le" if hdr else "rgb24", interpolation="AREA", threads=1
    ).to_ndarray()
    if hdr:
        rgb = _tone_map(rgb, picture.color_trc)
    if turn.transpose:
        rgb = rgb.transpose(1, 0, 2)
    return np.ascontiguousarray(rgb[:: -1 if turn.flip_y else 1, :: -1 if turn.flip_x else 1])


def _tone_map(signal: Array, transfer: int) -> Array:
    """16-bit PQ or HLG to ordinary 8-bit RGB, exposed by its brightest parts, which roll off."""
    nits = np.maximum(_light_table(transfer)[signal] @ TO_BT709.T, 0)
    white = float(np.clip(np.quantile(nits[::4, ::4], 0.98), *WHITE_NITS))
    light, room = nits / white, float(np.interp(white, WHITE_NITS, HIGHLIGHT_ROOM))
    excess = np.maximum(light - (1 - room), 0)
    light += room * np.tanh(excess / room) - excess
    return (255 * light ** (1 / 2.4) + 0.5).astype(np.uint8)


@functools.cache
def _light_table(transfer: int) -> Array:
    """Display light in nits for each 16-bit code (ITU-R BT.2100)."""
    signal = np.linspace(0, 1, 2**16)
    if transfer == ColorTrc.SMPTE2084:
        root = signal ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        nits = 10_000 * ratio ** (1 / 0.1593017578125)
    else:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2
    return nits.astype(np.float32)
