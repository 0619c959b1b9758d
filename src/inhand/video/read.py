"""Streams upright frames with their true times from a video file."""

import itertools
import logging
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property, partial
from pathlib import Path

import av
from av.codec.hwaccel import HWAccel
from av.container import InputContainer
from av.format import Flags

from inhand.core.errors import InputError
from inhand.core.limits import MOST_VIDEO_PIXELS, check_pixels
from inhand.core.types import Frame, Size, Span, Wanted
from inhand.video.decode import Decoder
from inhand.video.render import Picture, turn_of

log = logging.getLogger(__name__)

# Naming the demuxers keeps out playlists, which open other files and addresses, and text
# files, which FFmpeg would draw as a terminal animation.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,asf,flv,ogg,mxf,dv,gif,h264,hevc,ivf"
# These have an index and one clock.
INDEXED = ("mov", "matroska")
FALLBACK_RATE = 30
# Headers round their durations, and some count a last frame that is never shown.
END_TOLERANCE_S = 0.25
# A camera with a variable rate does not pause this long: such a hole is lost footage.
LONGEST_PAUSE_S = 1.0


class Video:
    """A video file as `Footage`."""

    def __init__(self, path: Path, on_gpu: bool = False) -> None:
        self.path, self._on_gpu = path, on_gpu
        self.unobserved: list[Span] = []
        with self._open() as container:
            stream = self._picture_stream(container)
            check_pixels(path, stream.width, stream.height, MOST_VIDEO_PIXELS)
            self.seeks_exactly = container.format.name.startswith(INDEXED)
            self.rate = float(stream.guessed_rate or stream.average_rate or FALLBACK_RATE)
            self._track_has_duration = bool(stream.duration)
            self.duration_s: float | None = None
            if stream.duration and stream.time_base:
                self.duration_s = float(stream.duration * stream.time_base)
            elif container.duration:
                self.duration_s = container.duration / av.time_base

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, skip_to_s: float = 0.0, wanted: Wanted | None = None) -> Iterator[Frame]:
        """With `skip_to_s`, jumps to the key frame before then, and indices count from there."""
        self.unobserved = []
        with self._open(self._on_gpu) as container:
            stream = self._picture_stream(container)
            decoder, tick = Decoder(container, stream), stream.time_base or Fraction(1)
            shown = iter(decoder)
            first = next(shown, None)
            if first is None or first.picture is None:
                # FFmpeg forgets a size that is past its limit.
                limit = f"; is it above the limit of {MOST_VIDEO_PIXELS // 10**6} million pixels?"
                hint = "" if stream.width else limit
                raise InputError(f"{self.path}: no frame of this video can be decoded{hint}")
            picture, turn = first.picture, turn_of(first.picture)
            pixel_aspect = stream.sample_aspect_ratio or 1
            origin_s = float((first.stamp or 0) * tick)
            if wanted and self.seeks_exactly:
                decoder.wanted = lambda *stamps: wanted(
                    *(at * float(tick) - origin_s for at in stamps)
                )
            if skip_to_s and self._has_one_clock and _jump(container, origin_s + skip_to_s):
                shown = iter(decoder)
            else:
                shown = itertools.chain([first], shown)
            time_s, end_s = -1.0, 0.0
            for index, each in enumerate(shown):
                stamp_s = end_s if each.stamp is None else float(each.stamp * tick) - origin_s
                if stamp_s < time_s - LONGEST_PAUSE_S:  # files joined end to end restart the clock
                    origin_s -= end_s - stamp_s
                time_s = stamp_s if stamp_s > time_s else end_s
                if time_s - end_s > (0.5 / self.rate if each.after_loss else LONGEST_PAUSE_S):
                    self.unobserved.append(Span(end_s, time_s))
                shown_s = float(max(0, each.duration) * tick) or 1 / self.rate
                end_s = time_s + shown_s
                picture = each.picture or picture
                size = Size(max(1, round(picture.width * pixel_aspect)), picture.height)
                upright = Size(*size[::-1]) if turn.transpose else size
                pixels = Picture(picture, turn)
                yield Frame(self.path, index, time_s, shown_s, upright, pixels, bool(each.picture))
            # A duration that belongs to the whole file may be that of its sound.
            reached_s = end_s if self._track_has_duration else max(end_s, decoder.latest_packet_s)
            if self.duration_s and self.duration_s - reached_s > END_TOLERANCE_S + 1 / self.rate:
                self.unobserved.append(Span(end_s, self.duration_s))

    def frame_times(self) -> list[float]:
        """When each frame is shown, from the packets alone."""
        with self._open() as container:
            packets = container.demux(self._picture_stream(container))
            stamps = sorted(
                float(packet.pts * packet.time_base)
                for packet in packets
                if packet.pts is not None and packet.time_base and not packet.is_discard
            )
        return [stamp - stamps[0] for stamp in stamps]

    @cached_property
    def _has_one_clock(self) -> bool:
        """If not, a jump could land at the right time in the wrong part."""
        if self.seeks_exactly:
            return True
        with self._open() as container, suppress(av.FFmpegError):
            packets = container.demux(self._picture_stream(container))
            stamps = (packet.dts for packet in packets if packet.dts is not None)
            return all(earlier <= later for earlier, later in itertools.pairwise(stamps))
        return False

    def _open(self, on_gpu: bool = False) -> InputContainer:
        open_file = partial(
            av.open,
            # An absolute path cannot be taken for a protocol, as "take:1.mp4" would be.
            str(self.path.absolute()),
            "r",
            container_options={"format_whitelist": CONTAINERS, "protocol_whitelist": "file"},
            # Opening decodes a few frames, to learn about the streams.
            options={"max_pixels": str(MOST_VIDEO_PIXELS)},
            metadata_errors="replace",
        )
        if on_gpu:
            # FFmpeg refuses a primary context that torch has set up, but will share a current one.
            context: dict[str, object] = {"primary_ctx": "0", "current_ctx": "1"}
            try:
                return open_file(hwaccel=HWAccel("cuda", options=context, is_hw_owned=True))
            except (av.FFmpegError, NotImplementedError):
                log.warning("%s: the GPU cannot decode this, so the CPU does", self.path)
        try:
            return open_file()
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        except av.FFmpegError as error:
            raise InputError(f"{self.path}: not a video, or its index is missing") from error

    def _picture_stream(self, container: InputContainer) -> av.VideoStream:
        for stream in container.streams.video:
            if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic:
                return stream
        raise InputError(f"{self.path}: this file has no video track that can be decoded")


def _jump(container: InputContainer, time_s: float) -> bool:
    # A bare stream has no times of its own, so a jump would lose count.
    if container.format.flags & Flags.no_timestamps.value:  # type: ignore[operator]
        return False
    try:
        container.seek(round(time_s * av.time_base))
    except av.FFmpegError:
        return False
    return True
