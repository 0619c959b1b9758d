"""Writes H.264 video that ordinary players open."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from inhand.core.files import replacing
from inhand.core.types import Array, Size

TICK = Fraction(1, 90_000)
BT709 = 1


def write_video(
    path: Path,
    pictures: Iterable[tuple[float, Array]],
    size: Size,
    rate: float,
    preset: str = "veryfast",
) -> None:
    """Writes (time in seconds, RGB) pairs. H.264 needs `size` to be even."""
    with replacing(path) as draft, av.open(str(draft.absolute()), "w") as container:
        stream = container.add_stream(
            "libx264", Fraction(rate).limit_denominator(1001), {"preset": preset, "crf": "21"}
        )
        stream.width, stream.height = size
        stream.pix_fmt = "yuv420p"
        stream.codec_context.time_base = TICK
        stream.codec_context.colorspace = BT709
        stream.thread_type, scaler = "AUTO", VideoReformatter()
        for time_s, rgb in pictures:
            picture = scaler.reformat(
                av.VideoFrame.from_ndarray(rgb, "rgb24"),
                threads=1,
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            picture.pts, picture.time_base = round(time_s / TICK), TICK
            container.mux(stream.encode(picture))
        container.mux(stream.encode())
