from itertools import pairwise

import pytest
from footage import scripted
from hypothesis import given
from hypothesis import strategies as st

from inhand import Hand, State
from inhand.stages.bouts import BoutTracker, name_stills, smooth


def track(observations):
    tracker = BoutTracker()
    return list(tracker.track(smooth(observations))), tracker.bouts


@pytest.mark.parametrize("rate", [5, 15, 30, 60])
def test_the_frame_rate_does_not_change_the_bouts(rate):
    _, bouts = track(scripted(8, rate, right=[(1, 2), (2.4, 4), (5, 5.1), (6, 8)]))
    assert [(bout.start_s, bout.end_s) for bout in bouts] == [
        pytest.approx((1, 4), abs=0.21),
        pytest.approx((6, 8), abs=0.21),
    ]
    assert [bout.object for bout in bouts] == ["object-1", "object-2"]


@pytest.mark.parametrize("together", [True, False])
def test_two_hands_share_a_name_only_on_one_object(together):
    _, bouts = track(scripted(4, 30, left=[(2, 4)], right=[(0, 3)], together=together))
    assert (bouts[0].object == bouts[1].object) == together
    (still,) = name_stills(scripted(1, 1, left=[(0, 1)], right=[(0, 1)], together=together))
    assert (still.hands[Hand.LEFT].object == still.hands[Hand.RIGHT].object) == together


def test_no_bout_crosses_lost_time():
    _, bouts = track(seen for seen in scripted(6, 30, left=[(0, 6)]) if not 2 <= seen.time_s < 4)
    assert [(bout.start_s, bout.end_s) for bout in bouts] == [pytest.approx((0, 2)), (4, 6)]


def test_observations_are_not_hoarded():
    taken = []
    source = (taken.append(seen) or seen for seen in scripted(60, 30, left=[(1, 50)]))
    for observation in BoutTracker().track(smooth(source)):
        assert taken[-1].time_s - observation.time_s < 1.5


spans = st.lists(st.tuples(st.floats(0, 6), st.floats(0, 1.5)).map(lambda s: (s[0], sum(s))))


@given(spans, spans, st.sampled_from([2, 10, 30]))
def test_states_and_bouts_agree(left, right, rate):
    observations, bouts = track(scripted(6, rate, left, right))
    assert [observation.frame for observation in observations] == list(range(6 * rate))
    for hand in Hand:
        own = [bout for bout in bouts if bout.hand is hand]
        assert all(0 <= bout.start_s < bout.end_s <= 6.0001 for bout in own)
        assert all(first.end_s < second.start_s for first, second in pairwise(own))
        for seen in observations:
            names = [bout.object for bout in own if bout.start_s <= seen.time_s < bout.end_s - 1e-6]
            assert seen.hands[hand].object == "".join(names)
            assert (seen.hands[hand].state is State.HOLDING) == bool(names)
