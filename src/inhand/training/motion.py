"""Whether each region moves with a hand or stays with the room."""

import cv2
import numpy as np

from inhand.core.types import Array, Hand
from inhand.regions.project import GRID, Regions
from inhand.training.arms import grow
from inhand.training.grips import Hands
from inhand.video.pictures import resize

# In cells of the grid. Below this, a hand's movement is lost in the flow's noise.
CLEAR_MOVE = 3.0


def own_motion(moment: Array, hands: Hands) -> Array:
    """(neighbours, H, W, 2): how far each cell moves once the head's movement is taken out.

    `moment` is a grey frame followed by its neighbours in time.
    """
    flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    flow.setFinestScale(1)
    frame, *neighbours = map(cv2.equalizeHist, moment)
    cells = np.indices(GRID[::-1], np.float32)[::-1].transpose(1, 2, 0)
    room = ~grow(hands.mask, 6) & (cells % 4 == 2).all(axis=2)
    moves = np.zeros((len(neighbours), *cells.shape), np.float32)
    if room.sum() < 20:
        return moves
    for move, neighbour in zip(moves, neighbours, strict=True):
        shift = resize(flow.calc(frame, neighbour, None), GRID) * GRID.width / frame.shape[1]  # type: ignore[call-overload]
        head, fits = cv2.findHomography(cells[room], (cells + shift)[room], cv2.RANSAC, 1.0)
        if head is not None and fits.mean() > 0.4:
            move[:] = cells + shift - cv2.perspectiveTransform(np.ascontiguousarray(cells), head)
    return moves


def following(regions: Regions, hands: Hands, moves: Array) -> Array:
    """(hands, regions) from -1, left behind by the hand, to 1, carried along; 0 if it is still."""
    votes = np.zeros((len(Hand), len(regions.masks)), np.float32)
    # Flow smears a hand's movement over what lies just beside it.
    clear = 0.05 + ~grow(hands.mask, 3)
    for row, hand in enumerate(Hand):
        fingers = hands.fingers_of(hand)
        if not fingers.any():
            continue
        total = 0.5
        for move in moves:
            step = np.median(move[fingers], axis=0)
            weight = min(1, float(step @ step) / CLEAR_MOVE**2)
            along = np.clip(move @ step / max(step @ step, 1e-3) * 2, 0, 1)
            votes[row] += weight * (2 * regions.sums(along * clear) / regions.sums(clear) - 1)
            total += weight
        votes[row] /= total
    return votes
