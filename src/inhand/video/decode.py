"""From a stream's packets to its pictures, past damage, and without those that nobody wants."""

import heapq
import itertools
from bisect import bisect_left, insort
from collections import deque
from collections.abc import Callable, Iterator
from typing import NamedTuple

import av
from av.container import InputContainer

from inhand.core.cores import allotted_cores
from inhand.core.limits import MOST_VIDEO_PIXELS

# In HEVC a "non-reference" picture may still serve a higher temporal layer, so it is not here.
SKIPS_SAFELY = ("h264", "mpeg2video", "mpeg4")
MOST_REORDERED = 16


class Shown(NamedTuple):
    """One frame of the stream. Times are in the stream's own ticks."""

    picture: av.VideoFrame | None
    """None if it was not wanted, and so not decoded."""
    stamp: int | None
    duration: int
    after_loss: bool
    """A packet that should have been shown before this one never was."""


class Decoder:
    def __init__(self, container: InputContainer, stream: av.VideoStream) -> None:
        self.container, self.stream = container, stream
        self.latest_packet_s = 0.0
        self.wanted: Callable[[int, int], bool] | None = None
        """Given a frame's stamp and that of the frame before it, whether it must be decoded."""
        self._awaited: list[tuple[int, int, bool]] = []
        # AVI stores no display times, and FFmpeg's guesses are out of order around B-frames.
        self._by_decoding_time = container.format.name == "avi"
        self._codec = stream.codec_context
        self._codec.options = {"max_pixels": str(MOST_VIDEO_PIXELS)}
        stream.thread_type = "AUTO"
        stream.thread_count = 1 if self._codec.is_hwaccel else allotted_cores()

    def __iter__(self) -> Iterator[Shown]:
        self._awaited = []
        for packet in itertools.chain(self._needed(), [None]):  # None drains the decoder
            try:
                pictures = self.stream.decode(packet)
            except av.FFmpegError:
                continue
            for picture in pictures:
                yield from self._up_to(picture)
        for due, duration, spared in sorted(self._awaited):
            if not spared:
                return
            yield Shown(None, due, duration, False)

    def _up_to(self, picture: av.VideoFrame) -> Iterator[Shown]:
        stamp, lost = picture.dts if self._by_decoding_time else picture.pts, False
        while self._awaited and stamp is not None and self._awaited[0][0] <= stamp:
            due, duration, spared = heapq.heappop(self._awaited)
            if due < stamp and spared:
                yield Shown(None, due, duration, lost)
            lost = lost if due == stamp else not spared
        yield Shown(picture, stamp, picture.duration or 0, lost)

    def _needed(self) -> Iterator[av.Packet]:
        alone, skips = self._codec.codec.intra_only, self._codec.name in SKIPS_SAFELY
        for packet, before in _with_stamp_before(self._packets()):
            due = packet.dts if self._by_decoding_time else packet.pts
            spared = False
            if due is not None and not packet.is_discard:
                if self.wanted and before is not None and (alone or skips):
                    spared = not self.wanted(due, before)
                heapq.heappush(self._awaited, (due, packet.duration or 0, spared))
            if not (spared and alone):
                self._codec.skip_frame = "NONREF" if spared else "DEFAULT"
                yield packet

    def _packets(self) -> Iterator[av.Packet]:
        try:
            for packet in self.container.demux([self.stream, *self.container.streams.audio]):
                if packet.pts is not None and packet.time_base:
                    packet_s = float(packet.pts * packet.time_base)
                    self.latest_packet_s = max(self.latest_packet_s, packet_s)
                if packet.stream is self.stream and packet.size:
                    yield packet
        except av.FFmpegError:
            return  # What follows cannot be read, and the short duration will show it.


def _with_stamp_before(packets: Iterator[av.Packet]) -> Iterator[tuple[av.Packet, int | None]]:
    """The frame shown before a packet's may be stored after it, so this reads ahead."""
    waiting: deque[av.Packet] = deque()
    stamps: list[int] = []
    for newest in itertools.chain(packets, [None]):
        if newest is not None:
            waiting.append(newest)
            if newest.pts is not None and not newest.is_discard:
                insort(stamps, newest.pts)
                del stamps[: -4 * MOST_REORDERED]
        while len(waiting) > (0 if newest is None else MOST_REORDERED):
            packet = waiting.popleft()
            place = 0 if packet.pts is None else bisect_left(stamps, packet.pts)
            yield packet, stamps[place - 1] if place else None
