"""How much each region looks like the thing in a hand, from geometry and contrast alone."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from inhand.core.types import Array, Hand, Size
from inhand.regions.project import CELLS, GRID, Regions
from inhand.training.arms import grow
from inhand.video.pictures import resize

FEWEST_CELLS = 10


@dataclass(frozen=True)
class Hands:
    """The wearer's hands in one frame, as probabilities on `GRID`."""

    anywhere: Array
    right: Array
    """Given that a cell is on a hand; so is `fingers`."""
    fingers: Array

    @cached_property
    def mask(self) -> Array:
        return self.anywhere >= 0.5

    def arm(self, hand: Hand) -> Array:
        return self.mask & ((self.right >= 0.5) == (hand is Hand.RIGHT))

    def fingers_of(self, hand: Hand) -> Array:
        """Empty if too little of them shows."""
        fingers = self.arm(hand) & (self.fingers >= 0.43)
        return fingers & (fingers.sum() >= FEWEST_CELLS)

    def reach(self, hand: Hand) -> Array:
        """1 beside a hand's fingers, fading to 0 about a hand's width away."""
        fingers = self.fingers_of(hand)
        if not fingers.any():
            return np.zeros(fingers.shape, np.float32)
        return np.clip(1.5 - distance_from(fingers) / np.sqrt(fingers.sum()), 0, 1) * ~self.mask


def snap_to_regions(hand: Array, regions: Regions) -> Array:
    """Sharpens a coarse hand probability wherever some regions are mostly hand."""
    snapped = regions.paint((regions.means(hand) > 0.7) & (regions.quality > 0.5)) > 0
    return np.where(grow(snapped, 2), (hand + snapped * (hand > 0.1)) / 2, hand)


def without_hands(regions: Regions, hands: Hands) -> Regions:
    """Cuts the hands out of the regions, and marks down the ones that are speckled."""
    others = regions.means(hands.mask) < 0.45
    rough = regions.masks[others] & ~hands.mask
    smooth = np.zeros_like(rough)
    for index, mask in enumerate(rough):
        smooth[index] = cv2.medianBlur(mask.view(np.uint8), 3)
    agreement = _count(smooth & rough) / _count(smooth | rough)
    large = _count(smooth) >= FEWEST_CELLS
    return Regions(smooth[large], (regions.quality[others] * agreement)[large])


def grip_scores(regions: Regions, hands: Hands, features: Array) -> Array:
    """(hands, regions) from 0 to 1, for regions that come from `without_hands`."""
    scores = np.zeros((len(Hand), len(regions.masks)), np.float32)
    if not len(regions.masks):
        return scores
    by_hands = grow(hands.mask, 2)
    hulls = np.array([_hull(mask) for mask in regions.masks])
    rims = np.array([mask & grow(~np.pad(mask, 1), 1)[1:-1, 1:-1] for mask in regions.masks])
    edge = np.pad(np.zeros((GRID.height - 4, GRID.width - 4), bool), 2, constant_values=True)

    solid = regions.areas / _count(hulls & ~by_hands | regions.masks)
    in_frame = np.exp(-3 * (rims & edge).sum(axis=(1, 2)) / _count(rims & ~by_hands))
    portable = 1 / (1 + (regions.areas / CELLS / 0.25) ** 3)
    thing = (
        regions.quality**0.7
        * solid
        * in_frame
        * portable
        * _unlike_rest(regions, by_hands, features)
    )
    framed_by_hands = np.clip(2 * _count(rims & by_hands) / _count(rims), 0, 1)
    under = np.zeros_like(scores)
    for row, hand in enumerate(Hand):
        if (fingers := hands.fingers_of(hand)).any():
            scores[row] = thing * _in_grip(regions, framed_by_hands, hands, hand)
            # What is much larger than a hand and lies right under it is a board or a plate.
            large = np.clip(regions.areas / fingers.sum() / 1.5 - 0.5, 0, 1)
            under[row] = hulls[:, fingers].mean(axis=1) ** 2 * large
    return scores * (1 - 0.75 * under) * (1 - 0.75 * under.max(axis=0))


def distance_from(mask: Array) -> Array:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)


def _in_grip(regions: Regions, framed: Array, hands: Hands, hand: Hand) -> Array:
    arm, fingers = hands.arm(hand), hands.fingers_of(hand)
    rows, columns = np.nonzero(fingers)
    y, x = np.indices(fingers.shape)
    width = np.sqrt(fingers.sum())
    palmwards = (x - columns.mean()) / width * (1 if hand is Hand.LEFT else -1)
    touching = grow(fingers, 3) & ~hands.mask

    # A held thing lies on the palm's side, and best of all between the thumb and the fingers.
    grip = (
        touching
        * (1 + 2 * _hull(arm & grow(fingers, 5)))
        * (1 + 0.7 * np.clip(2 * palmwards, -1, 1))
    )
    contact = np.minimum(regions.sums(grip) / max(grip.sum(), 1) / 0.3, 1)

    # A counter or board also runs behind the hand and along the forearm.
    forearm = grow(arm & ~grow(fingers, 4), 3) & ~hands.mask & ~touching
    back = touching & (palmwards < -0.2) | forearm
    clear_of_back = (1 - regions.sums(back) / max(back.sum(), 20)) ** 1.5
    size = regions.areas / fingers.sum()

    # The gap between two forearms looks like a thing, but lies on the wearer's side of the fingers.
    not_gap = 1 - 0.7 * framed * regions.means(y > rows.mean() + width / 2)
    fits_hand = size / (size + 0.3) / (1 + (size / 20) ** 2)
    return contact * clear_of_back * not_gap * fits_hand


def _unlike_rest(regions: Regions, by_hands: Array, features: Array) -> Array:
    """Low for a piece of floor or counter, whose look goes on elsewhere in the picture."""
    patches = Size(features.shape[2], features.shape[1])
    looks = features.reshape(len(features), -1).astype(np.float32)
    looks = _unit(looks - looks.mean(axis=1, keepdims=True), axis=0)
    shares = np.array([resize(mask.astype(np.float32), patches) for mask in regions.masks])
    elsewhere = np.array([~grow(share > 0.1, 1).ravel() for share in shares])
    elsewhere &= resize(by_hands.astype(np.float32), patches).ravel() <= 0.3
    shares = shares.reshape(len(shares), -1)
    likeness = _unit(shares**2 @ looks.T, axis=1) @ looks
    outside = np.sort(likeness * elsewhere, axis=1)[:, -10:].mean(axis=1)
    inside = np.maximum((likeness * shares).sum(axis=1) / shares.sum(axis=1), 0.1)
    return np.clip(2 * (1.05 - outside / inside), 0.02, 1)


def _unit(vectors: Array, axis: int) -> Array:
    return vectors / np.linalg.norm(vectors, axis=axis, keepdims=True).clip(min=1e-6)


def _hull(mask: Array) -> Array:
    hull = np.zeros(mask.shape, np.uint8)
    cv2.fillConvexPoly(hull, cv2.convexHull(cv2.findNonZero(mask.view(np.uint8))), 1)
    return hull > 0


def _count(masks: Array) -> Array:
    """Cells in each mask, and at least 1 so that it can divide."""
    return masks.sum(axis=(1, 2)).clip(min=1)
