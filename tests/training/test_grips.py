import numpy as np
import pytest
from footage import box

from inhand import Hand
from inhand.regions.project import GRID, Regions
from inhand.training.arms import sure_sides
from inhand.training.grips import Hands, grip_scores, without_hands
from inhand.training.holdings import pick_held
from inhand.training.proposers import spread_points
from inhand.training.seeds import pick_looked_at

ARM, FINGERS = box(70, 50, 84, 112), box(70, 50, 84, 64)
CUP, FAR_CUP, COUNTER = box(52, 42, 70, 64), box(8, 8, 26, 30), box(0, 35, 112, 112)
HANDS = Hands(ARM * 1.0, np.ones(ARM.shape), FINGERS * 1.0)


def held_among(*masks):
    things = without_hands(Regions(np.array(masks), np.ones(len(masks))), HANDS)
    features = np.array([CUP, FAR_CUP, COUNTER & ~CUP & ~ARM, ARM], np.float32)[:, ::4, ::4]
    return pick_held(HANDS, things, grip_scores(things, HANDS, features), None).objects


def test_the_thing_at_the_fingers_wins():
    left, right = held_among(CUP, FAR_CUP, COUNTER & ~CUP, ARM)
    assert right[CUP].mean() > 0.9
    assert right[~CUP].max() < 0.05
    assert not left.any()


def test_a_counter_under_an_empty_hand_is_not_picked():
    assert held_among(FAR_CUP, COUNTER).max() < 0.05


def test_a_prediction_ranks_the_regions_again():
    things, even_grips = Regions(np.array([CUP, FAR_CUP]), np.ones(2)), np.full((2, 2), 0.5)
    _, right = pick_held(HANDS, things, even_grips, CUP * 0.9 + 0.1).objects
    assert right[CUP].min() > 0.9
    assert right[FAR_CUP].max() < 0.05


def test_sides_come_from_order_or_entry_and_only_when_sure():
    assert list(sure_sides(ARM)) == [Hand.RIGHT]
    assert list(sure_sides(ARM[:, ::-1].copy())) == [Hand.LEFT]
    assert sure_sides(box(49, 50, 63, 112)) == {}
    pair = sure_sides(ARM | box(30, 70, 42, 112))
    assert np.array_equal(pair[Hand.RIGHT].mask, ARM)
    assert pair[Hand.RIGHT].tip == pytest.approx((77 / 112, 0.5), abs=0.03)


def test_prompts_stay_in_focus():
    cells = (spread_points(CUP * 1.0, 8) * GRID).astype(int)
    assert len(np.unique(cells, axis=0)) == 8
    assert CUP[cells[:, 1], cells[:, 0]].all()


def test_gaze_picks_the_thing_looked_at_and_no_surface():
    things = Regions(np.array([CUP, FAR_CUP, COUNTER]), np.ones(3))
    assert np.array_equal(pick_looked_at(things, (50, 60)), CUP)
    assert not pick_looked_at(things, (100, 10)).any()
