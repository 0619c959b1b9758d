import threading

import numpy as np
import pytest
from footage import pattern

import inhand
from inhand.pipeline.follow import look_at
from inhand.pipeline.live import LiveBouts
from inhand.video import scene
from inhand.video.feed import newest_frames
from scripts import Script


def test_arrays_give_masks_states_and_bouts():
    moments = list(inhand.live([scene.draw(index / 5)[0] for index in range(30)], rate=5))
    assert [moment.observation.frame for moment in moments] == list(range(30))
    start, end = (event for moment in moments for event in moment.events)
    assert (start.kind, end.kind, start.hand, end.object) == ("start", "end", "right", "object-1")
    assert (start.time_s, end.time_s) == pytest.approx(scene.HELD, abs=0.45)
    assert (moments[15].observation.mask() & scene.draw(3)[1]).sum() > 3000


def test_flickers_are_dropped_gaps_bridged_and_open_bouts_ended():
    script = Script(
        left=[(0, 0.1, "cup"), (0.3, 0.4, "cup"), (1, 2, "cup"), (2.4, 3, "cup"), (4, 9, "pan")],
        right=[(4.5, 9, "pan")],
    )
    bouts = LiveBouts(0.3, 0.6, None)
    events = [
        event for frame in script.frames(5, 10) for event in bouts.see(look_at(frame, script))
    ]
    assert [(e.kind, e.hand, e.object, round(e.time_s, 3)) for e in events + bouts.finish()] == [
        ("start", "left", "object-1", 1),
        ("end", "left", "object-1", 3),
        ("start", "left", "object-2", 4),
        ("start", "right", "object-2", 4.5),
        ("end", "left", "object-2", 5),
        ("end", "right", "object-2", 5),
    ]


def test_a_slow_reader_gets_the_newest_frame():
    def camera():
        yield pattern()
        taken.wait()
        yield from map(pattern, range(1, 50))
        sent.set()

    taken, sent = threading.Event(), threading.Event()
    frames = newest_frames(camera(), None)
    assert next(frames).index == 0
    taken.set()
    sent.wait()
    assert [frame.index for frame in frames] == [49]


def test_a_source_that_is_ahead_of_its_times_loses_nothing():
    frames = newest_frames(((60.0 * index, pattern(index)) for index in range(20)), None)
    assert [frame.time_s for frame in frames] == [60 * index for index in range(20)]


@pytest.mark.parametrize(
    ("source", "cause"),
    [(iter([np.zeros((4, 4))]), "not an RGB array"), ("gone.mp4", "No such file")],
)
def test_a_wrong_source_is_named(source, cause):
    with pytest.raises(inhand.InputError, match=cause):
        list(inhand.live(source))
