import numpy as np
import pytest

from inhand import Channel, Hand
from inhand.core.types import Size
from inhand.regions.project import GRID, Regions
from inhand.training import augment
from inhand.training.arms import sure_sides
from inhand.training.grips import Hands, grip_scores, without_hands
from inhand.training.holdings import pick_held
from inhand.training.proposers import spread_points


def box(left, top, right, bottom):
    mask = np.zeros(GRID[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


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


def test_reframing_moves_labels_with_pixels_and_swaps_mirrored_hands():
    planes = np.zeros((*ARM.shape, len(Channel) + 1), np.float32)
    planes[..., Channel.RIGHT_HAND], planes[..., Channel.ACTION_OBJECT] = ARM, CUP
    rgb = np.dstack([ARM, CUP, CUP]).astype(np.uint8).repeat(4, 0).repeat(4, 1) * 255
    example = augment.Example(rgb, planes, np.zeros((28, 28, 64), np.float32))
    sides = set()
    for seed in range(8):
        view = augment.reframe(example, Size(256, 256), np.random.default_rng(seed))
        red = view.rgb[..., 0].reshape(64, 4, 64, 4).mean((1, 3)) / 255
        assert np.abs(red - view.hands).mean() < 0.005
        cup_x = np.nonzero(view.planes[..., Channel.ACTION_OBJECT])[1].mean()
        finger_x = np.nonzero(view.hands)[1][:60].mean()
        is_right = view.planes[..., Channel.RIGHT_HAND].any()
        assert is_right == (finger_x > cup_x)
        sides.add(is_right)
    assert sides == {True, False}
