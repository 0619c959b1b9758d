import math

import numpy as np
import pytest
from footage import pattern, write_clip

import inhand
from inhand.core.types import Span
from inhand.pipeline import pieces
from inhand.pipeline.analyze import Seen
from inhand.pipeline.follow import follow
from inhand.pipeline.select import ALWAYS, select_frames, will_select
from inhand.video.read import Video
from scripts import Script


@pytest.fixture(scope="module", params=["mp4", "mkv", "ts"])
def uneven(request, tmp_path_factory):
    """A variable rate, a pause across a join, and B-frames."""
    times = [index / 30 for index in (*range(100), *range(100, 170, 3), *range(230, 400))]
    path = tmp_path_factory.mktemp("uneven") / f"a.{request.param}"
    return write_clip(path, map(pattern, range(len(times))), times)


def describe(frame):
    return frame.index, frame.time_s, frame.duration_s, frame.rgb().tobytes()


@pytest.mark.parametrize("rate", [None, 5, 0.7])
@pytest.mark.parametrize("spans", [ALWAYS, [Span(1.1, 2.5), Span(8.05, 11.3)]])
def test_pieces_are_the_same_alone_as_in_a_row(uneven, monkeypatch, rate, spans):
    def cut(*numbers):
        def observe(frames):
            found.extend(map(describe, frames))
            return Seen()

        found = []
        return found, list(pieces.cut_pieces(Video(uneven), rate, spans, observe, *numbers))

    monkeypatch.setattr(pieces, "PIECE_S", 3)
    frames, in_a_row = cut()
    alone = [cut(number, number + 1) for number in range(len(in_a_row))]
    assert [frame for found, _ in alone for frame in found] == frames
    assert [piece for _, (piece,) in alone] == in_a_row

    starts = np.cumsum([0, *(piece.shown for piece in in_a_row)])
    joined = [(starts[pieces.piece_at(frame[1])] + frame[0], *frame[1:]) for frame in frames]
    video = Video(uneven)
    assert joined == list(map(describe, select_frames(video, rate, spans, iter(video))))


def test_a_rate_spares_the_decoder_and_keeps_every_time(tmp_path):
    still = np.tile(pattern(), (2, 2, 1))
    video = Video(write_clip(tmp_path / "a.mp4", [still] * 90))
    spared = list(video.frames(0, will_select(5, ALWAYS)))
    assert [frame.time_s for frame in spared] == [frame.time_s for frame in video]
    assert sum(frame.decoded for frame in spared) < 75
    assert all(frame.decoded for frame in spared[::6])
    assert video.unobserved == []


def test_the_network_runs_where_things_change():
    class Counting(Script):
        def locate(self, frame):
            ran.append(frame.index)
            return super().locate(frame)

    ran = []
    script = Counting(left=[(0.3, 1.1, "cup"), (1.1, math.inf, "pan")])
    frames = script.frames(2, 30)
    maps = list(follow(frames, script, lambda look: look.maps))
    assert len(ran) == len(set(ran)) < 20
    assert np.array_equal(maps, [script.locate(frame) for frame in frames])


def test_blended_frames_agree_with_the_network(demo, tmp_path):
    exact = inhand.analyze(demo.source, tmp_path, exact=True)
    pairs = list(zip(demo.observations(), exact.observations(), strict=True))
    masks = [(ours.mask(), theirs.mask()) for ours, theirs in pairs]
    ious = [(one & other).sum() / (one | other).sum() for one, other in masks if other.any()]
    assert 0.85 < np.mean(ious) < 1
    assert (
        np.mean([a.hands[hand].state == b.hands[hand].state for a, b in pairs for hand in a.hands])
        > 0.97
    )
