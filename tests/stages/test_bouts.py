from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inhand import Hand
from inhand.core.types import HOLDING_CHANNEL
from scripts import COLOURS, Script, spans_of


def bouts_of(seconds, rate, *settings, **hands):
    script = Script(**hands)
    return script.bouts(script.frames(seconds, rate), *settings)


@pytest.mark.parametrize("rate", [5, 15, 29.97, 30, 60])
def test_the_frame_rate_does_not_change_the_bouts(rate):
    holds = [
        (1.07, 2, "cup"),
        (2.4, 4.11, "cup"),
        (5, 5.1, "cup"),
        (6, 8.5, "pan"),
        (8.5, 11, "cup"),
    ]
    bouts = bouts_of(12, rate, right=holds)
    close = 0.21 if rate == 5 else 1 / 14
    assert [bout.span for bout in bouts] == [
        pytest.approx(span, abs=close) for span in [(1.07, 4.11), (6, 8.5), (8.5, 11)]
    ]
    assert [bout.object for bout in bouts] == ["object-1", "object-2", "object-1"]


def test_the_shortest_bout_and_the_longest_gap_are_settings():
    holds = [(1, 2, "cup"), (3, 5, "cup")]
    assert [bout.span for bout in bouts_of(6, 30, 1.5, 0.5, left=holds)] == [(3, 5)]
    assert [bout.span for bout in bouts_of(6, 30, 1.5, 1, left=holds)] == [(1, 5)]


def test_an_occlusion_or_a_swap_of_sides_does_not_split_a_bout():
    left = [(2, 2.07, None), (4, 4.5, None), (0, 6, "cup")]
    bouts = bouts_of(6, 30, left=left, right=[(2, 2.07, "cup"), (0, 6, None)])
    assert spans_of(bouts) == [("left", "object-1", 0, 6)]


def test_doubt_inside_a_hold_is_no_break_and_doubt_alone_no_hold():
    class Doubting(Script):
        def locate(self, frame):
            maps = super().locate(frame)
            maps[HOLDING_CHANNEL[Hand.LEFT]] *= (
                0.45 if 2 <= frame.time_s < 4 or frame.time_s >= 7 else 1
            )
            return maps

    script = Doubting(left=[(0, 6, "cup"), (7, 9, "cup")])
    assert [bout.span for bout in script.bouts(script.frames(9, 10))] == [(0, 6)]


def test_one_odd_frame_does_not_split_a_bout():
    assert len(bouts_of(8, 30, left=[(4, 4.03, "pan"), (0, 8, "cup")])) == 1


@pytest.mark.parametrize(("thing", "shared"), [("cup", True), ("pan", False)])
def test_two_hands_share_a_name_only_on_one_object(thing, shared):
    right, left = bouts_of(5, 30, left=[(2, 5, thing)], right=[(0, 4, "cup")])
    assert (right.object == left.object) == shared


def test_look_alikes_that_are_held_apart_are_two_objects(monkeypatch):
    monkeypatch.setitem(COLOURS, "pan", COLOURS["cup"])
    left, right = bouts_of(4, 10, left=[(0, 4, "cup")], right=[(0, 4, "pan")])
    assert left.object != right.object


def test_a_swap_for_a_look_alike_ends_the_bout(monkeypatch):
    monkeypatch.setitem(COLOURS, "pan", (230, 140, 140))
    holds = [(0, 3, "cup"), (3, 6, "pan")]
    monkeypatch.setattr("inhand.stages.holds.CHANGE_LEVEL", 9)
    monkeypatch.setattr("inhand.stages.holds.SMALLEST_STEP", 0.1)
    assert [bout.span for bout in bouts_of(6, 10, left=holds)] == [(0, 3), (3, 6)]


def test_no_bout_crosses_lost_time():
    script = Script(left=[(0, 6, "cup")])
    frames = [frame for frame in script.frames(6, 30) if not 2 <= frame.time_s < 2.1]
    assert [bout.span for bout in script.bouts(frames)] == [pytest.approx((0, 2)), (2.1, 6)]


holds = st.lists(
    st.tuples(st.floats(0, 6), st.floats(0, 2), st.sampled_from([*COLOURS, None])).map(
        lambda hold: (hold[0], hold[0] + hold[1], hold[2])
    ),
    max_size=8,
)


@given(holds, holds, st.sampled_from([0.5, 2, 7, 30]), st.sampled_from([0, 0.3, 1]))
def test_bouts_are_ordered_apart_long_enough_and_inside(left, right, rate, shortest_s):
    bouts = bouts_of(6, rate, shortest_s, 0.6, left=left, right=right)
    assert bouts == sorted(bouts, key=lambda bout: bout.start_s)
    for hand in Hand:
        own = [bout for bout in bouts if bout.hand is hand]
        assert all(0 <= bout.start_s < bout.end_s <= 6.0001 for bout in own)
        assert all(bout.duration_s >= shortest_s - 0.051 for bout in own)
        assert all(first.end_s <= second.start_s for first, second in pairwise(own))
