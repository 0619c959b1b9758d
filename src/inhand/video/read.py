"""Streams upright frames with their true times from a video file."""

import heapq
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import av
from av.container import InputContainer
from av.format import Flags

from inhand.core.errors import InputError
from inhand.core.types import Frame, Size, Span
from inhand.video.render import render, turn_of

# Naming the demuxers keeps out playlists, which open other files and addresses, and text
# files, which FFmpeg would draw as a terminal animation.
CONTAINERS = "mov,matroska,avi,mpegts,mpeg,mpegvideo,m4v,asf,flv,ogg,mxf,dv,gif,h264,hevc,ivf"
FALLBACK_RATE = 30
# Headers round their durations, and some count a last frame that is never shown.
END_TOLERANCE_S = 0.25
# A camera with a variable rate does not pause this long: such a hole is lost footage.
LONGEST_PAUSE_S = 1.0


class Video:
    """A video file as `Footage`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.unobserved: list[Span] = []
        with self._open() as container:
            stream = self._picture_stream(container)
            self.rate = float(stream.guessed_rate or stream.average_rate or FALLBACK_RATE)
            self._track_has_duration = bool(stream.duration)
            self.duration_s: float | None = None
            if stream.duration and stream.time_base:
                self.duration_s = float(stream.duration * stream.time_base)
            elif container.duration:
                self.duration_s = container.duration / av.time_base

    def __iter__(self) -> Iterator[Frame]:
        return self.frames()

    def frames(self, skip_to_s: float = 0.0) -> Iterator[Frame]:
        """With `skip_to_s`, jumps to the key frame before then, and indices count from there."""
        self.unobserved = []
        with self._open() as container:
            stream = self._picture_stream(container)
            decoder = _Decoder(container, stream)
            pictures = iter(decoder)
            first = next(pictures, None)
            if first is None:
                raise InputError(f"{self.path}: no frame of this video can be decoded")
            turn = turn_of(first)
            pixel_aspect = stream.sample_aspect_ratio or 1
            origin_s = first.time or 0.0
            time_s, end_s = -1.0, 0.0
            # A bare stream has no times of its own, so a jump would lose count.
            bare = container.format.flags & Flags.no_timestamps.value  # type: ignore[operator]
            if skip_to_s and not bare:
                container.seek(round((origin_s + skip_to_s) * av.time_base))
                pictures = iter(decoder)
            else:
                pictures = itertools.chain([first], pictures)
            for index, picture in enumerate(pictures):
                stamp_s = end_s if picture.pts is None else picture.time - origin_s
                if stamp_s < time_s - LONGEST_PAUSE_S:  # files joined end to end restart the clock
                    origin_s -= end_s - stamp_s
                time_s = stamp_s if stamp_s > time_s else end_s
                dropped = decoder.dropped_before(picture)
                if time_s - end_s > (0.5 / self.rate if dropped else LONGEST_PAUSE_S):
                    self.unobserved.append(Span(end_s, time_s))
                shown_s = float((picture.duration or 0) * (picture.time_base or 0)) or 1 / self.rate
                end_s = time_s + shown_s
                size = Size(round(picture.width * pixel_aspect), picture.height)
                upright = Size(*size[::-1]) if turn.transpose else size
                yield Frame(
                    self.path, index, time_s, shown_s, upright, partial(render, picture, turn)
                )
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

    def _open(self) -> InputContainer:
        options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "file"}
        try:
            # An absolute path cannot be taken for a protocol, as "take:1.mp4" would be.
            path = str(self.path.absolute())
            return av.open(path, container_options=options, metadata_errors="replace")
        except (FileNotFoundError, PermissionError) as error:
            raise InputError(f"{self.path}: {error.strerror}") from error
        except av.FFmpegError as error:
            raise InputError(f"{self.path}: not a video, or its index is missing") from error

    def _picture_stream(self, container: InputContainer) -> av.VideoStream:
        for stream in container.streams.video:
            if stream.codec_context and not stream.disposition & av.stream.Disposition.attached_pic:
                return stream
        raise InputError(f"{self.path}: this file has no video track that can be decoded")


class _Decoder:
    """Decodes past damaged packets, and remembers which packets gave no picture."""

    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self.container = container
        self.stream = stream
        self.latest_packet_s = 0.0
        self._awaited: list[int] = []
        # AVI stores no display times, and FFmpeg's guesses are out of order around B-frames.
        self._by_decoding_time = container.format.name == "avi"
        stream.thread_type = "AUTO"

    def __iter__(self) -> Iterator[av.VideoFrame]:
        for packet in itertools.chain(self._packets(), [None]):  # None drains the decoder
            try:
                pictures = self.stream.decode(packet)
            except av.FFmpegError:
                continue
            for picture in pictures:
                picture.time_base = self.stream.time_base
                if self._by_decoding_time:
                    picture.pts = picture.dts
                yield picture

    def dropped_before(self, picture: av.VideoFrame) -> bool:
        """Whether a packet that should have been shown before this picture never was."""
        dropped = False
        while self._awaited and picture.pts is not None and self._awaited[0] <= picture.pts:
            dropped |= heapq.heappop(self._awaited) < picture.pts
        return dropped

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self.container.demux([self.stream, *self.container.streams.audio]):
                if packet.pts is not None and packet.time_base:
                    packet_s = float(packet.pts * packet.time_base)
                    self.latest_packet_s = max(self.latest_packet_s, packet_s)
                if packet.stream is self.stream and packet.size:
                    due = packet.dts if self._by_decoding_time else packet.pts
                    if due is not None and not packet.is_discard:
                        heapq.heappush(self._awaited, due)
                    yield packet
        except av.FFmpegError:
            return  # What follows cannot be read, and the short duration will show it.
