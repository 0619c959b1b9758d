from functools import partial

import footage
import numpy as np
import pytest
import torch

from inhand import Channel, Hand
from inhand.core.types import Size
from inhand.datasets.samples import Labels
from inhand.nets.logits import Logit, as_maps
from inhand.training import augment
from inhand.training.supervised import TARGET_GRID, as_target
from inhand.training.targets import HANDS, HELD, HOLDING, KNOWN, MAIN, WEIGHT, target_loss

box = partial(footage.box, size=TARGET_GRID)
LEFT, RIGHT = box(20, 90, 45, 168), box(110, 80, 135, 168)
KNIFE, CARROT, NOTHING = box(90, 70, 110, 90), box(60, 30, 85, 60), box(0, 0, 0, 0)
SIDES = {Hand.LEFT: LEFT, Hand.RIGHT: RIGHT}
CUTTING = Labels(CARROT, {Hand.LEFT: NOTHING, Hand.RIGHT: KNIFE}, SIDES)


def example():
    planes = as_target(CUTTING, guess).transpose(1, 2, 0).astype(np.float32) / 255
    rgb = np.dstack([LEFT | RIGHT, KNIFE, CARROT]).astype(np.uint8).repeat(3, 0).repeat(3, 1) * 255
    return augment.Example(rgb, planes.copy(), np.zeros((28, 28, 64), np.float32))


def guess(held=NOTHING):
    maps = np.zeros((7, *TARGET_GRID), np.float32)
    maps[HANDS], maps[Channel.RIGHT_OBJECT] = (LEFT, RIGHT), held
    return maps


def test_the_loss_leads_to_the_labelled_maps_and_states():
    planes = torch.from_numpy(as_target(CUTTING, guess)[None, :, ::4, ::4] / np.float32(255))
    logits = torch.zeros(1, len(Logit), 42, 42, requires_grad=True)
    optimiser = torch.optim.Adam([logits], 0.3)
    for _ in range(100):
        optimiser.zero_grad()
        target_loss(logits, planes).backward()
        optimiser.step()
    found, *maps, left_holds, right_holds = as_maps(logits)[0].detach().numpy()
    wanted = np.array([KNIFE | CARROT, LEFT, RIGHT, NOTHING, KNIFE])[:, ::4, ::4]
    assert np.array_equal(np.array([found, *maps]) > 0.5, wanted)
    assert found[CARROT[::4, ::4]].min() > found[KNIFE[::4, ::4]].max()
    assert (left_holds.max(), right_holds.min()) == pytest.approx((0, 1), abs=0.1)


def test_without_sides_a_hand_holds_the_thing_that_it_touches():
    target = as_target(Labels(KNIFE | CARROT), guess)
    assert np.array_equal(target[HELD] > 0, [NOTHING, KNIFE])
    assert (target[HOLDING][LEFT].max(), target[HOLDING][RIGHT].min()) == (0, 255)


@pytest.mark.parametrize("complete", [True, False])
def test_an_unmarked_thing_in_a_hand_is_background_only_in_a_complete_set(complete):
    target = as_target(Labels(CARROT, complete=complete), lambda: guess(KNIFE))
    assert target[WEIGHT][KNIFE].any() == target[KNOWN][RIGHT].any() == complete
    assert target[WEIGHT][CARROT].all()
    assert target[MAIN][CARROT].all()


def test_reframing_moves_labels_with_pixels_and_swaps_mirrored_hands():
    sides = set()
    for seed in range(12):
        view = augment.reframe(example(), Size(256, 256), np.random.default_rng(seed))
        red = view.rgb[..., 0].reshape(64, 4, 64, 4).mean((1, 3)) / 255
        assert np.abs(red - view.hands).mean() < 0.008
        holder = int(view.planes[..., Channel.RIGHT_OBJECT].any())
        arm = view.planes[..., HANDS[holder]] > 0.9
        assert holder == (np.nonzero(arm)[1].mean() > np.nonzero(view.rgb[::4, ::4, 1])[1].mean())
        assert view.planes[..., HOLDING][arm].min() > 0.85
        sides.add(holder)
    assert sides == {0, 1}


def test_a_stranger_shows_in_the_picture_and_in_no_label():
    random = np.random.default_rng(1)
    donor = augment.reframe(example(), Size(256, 256), random, np.pi)
    room = augment.Example(donor.rgb * 0, donor.planes * 0, donor.features)
    visited = augment.add_stranger(room, donor)
    assert visited.rgb[0, :, 0].any()
    assert not visited.planes.any()


def test_a_sleeve_covers_the_forearm_and_leaves_the_fingers():
    dressed = augment.add_sleeves(example(), np.random.default_rng(0))
    assert dressed.hands[85, 120] == 1
    assert dressed.hands[160, 120] == 0
    assert (dressed.rgb[480, 360] != example().rgb[480, 360]).any()
