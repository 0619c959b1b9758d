import cv2
import numpy as np
import pytest
from footage import write_clip

from inhand.core.recipe import FramesRecipe
from inhand.regions.project import GRID, Regions
from inhand.training import frames
from inhand.training.frames import NEIGHBOURS_S, FramePool
from inhand.training.grips import Hands
from inhand.training.motion import following, own_motion
from inhand.video.inputs import find_recordings


@pytest.mark.parametrize("longest_decoded_s", [1, 100])
def test_frames_come_with_their_neighbours_whether_or_not_the_reader_jumps(
    tmp_path, monkeypatch, longest_decoded_s
):
    monkeypatch.setattr(frames, "LONGEST_DECODED_S", longest_decoded_s)
    # Each frame's grey level tells its number, up to 25.
    pictures = (np.full((32, 32, 3), index % 25 * 10, np.uint8) for index in range(209))
    (recording,) = find_recordings(write_clip(tmp_path / "a.mp4", pictures, rate=10))
    pool = FramePool(tmp_path, FramesRecipe())
    keys = pool.add_recording(recording, 2)
    for key, time_s in zip(keys, (5.225, 15.675), strict=True):
        assert pool.origins[key] == (recording, pytest.approx(int(time_s * 10) / 10))
        shown = pool.moments[key].mean(axis=(1, 2))
        numbers = (10 * np.add(time_s, (0, *NEIGHBOURS_S))).astype(int) % 25
        assert shown == pytest.approx(10 * numbers, abs=4)


def test_a_carried_thing_follows_the_hand_and_a_board_does_not():
    random = np.random.default_rng(0)
    room, look = (
        cv2.resize(random.integers(0, 255, (40, 40), np.uint8), (224, 224)) for _ in range(2)
    )
    arm, cup, board = np.zeros((3, *GRID[::-1]), bool)
    arm[50:, 70:84], cup[42:66, 46:70], board[70:100, 30:66] = True, True, True
    moving = (arm | cup).repeat(2, 0).repeat(2, 1)

    def picture(head, hand):
        shown = np.where(np.roll(moving, hand, 1), np.roll(look, hand, 1), room)
        return np.roll(shown, head, 0)

    hands = Hands(arm * 1.0, np.ones(arm.shape), (np.indices(arm.shape)[0] < 64) * 1.0)
    regions = Regions(np.array([cup, board]), np.ones(2))

    def votes(*steps):
        moment = np.array([picture(0, 0), *(picture(4, step) for step in steps)])
        return following(regions, hands, own_motion(moment, hands))

    left, (carried, left_behind) = votes(6, -6)
    assert carried > 0.5
    assert left_behind < -0.5
    assert not left.any()
    assert np.abs(votes(0, 0)).max() < 0.05
