"""From a frame's maps to its masks and each hand's state."""

import numpy as np

from inhand.core.rle import Mask
from inhand.core.types import (
    HAND_CHANNEL,
    HOLDING_CHANNEL,
    OBJECT_CHANNEL,
    Array,
    Channel,
    Frame,
    Hand,
    HandObservation,
    Observation,
    Size,
    State,
)
from inhand.stages.locate import MASK_LEVEL, grey_map

# The share of the picture that must look like a hand for one to count.
SMALLEST_HAND = 0.002
SAME_OBJECT_IOU = 0.7
# Maps come at a quarter of the network's input size, and masks are cut at that size.
MASK_SCALE = 4


def observe(frame: Frame, maps: Array) -> Observation:
    grid = mask_grid(maps)
    masks = {
        channel: Mask.encode(columns.T)
        for channel in Channel
        if maps[channel].max() >= 0.5
        # Runs go down the columns, and a map is cheaper to turn while it is small.
        and (columns := grey_map(maps[channel].T, Size(*grid[::-1])) >= MASK_LEVEL).any()
    }
    hands = {}
    for hand in Hand:
        # Squared, because wood reaches one half at times, and real hands go far above it.
        seen = round(_strength(maps[HAND_CHANNEL[hand]], SMALLEST_HAND) ** 2, 3)
        holding = round(float(maps[HOLDING_CHANNEL[hand], 0, 0]), 3)
        hands[hand] = HandObservation(seen, holding, state_of(seen, holding))
    return Observation(
        frame.file, frame.index, frame.time_s, frame.duration_s, frame.size, hands, masks
    )


def mask_grid(maps: Array) -> Size:
    return Size(maps.shape[2] * MASK_SCALE, maps.shape[1] * MASK_SCALE)


def state_of(seen: float, holding: float) -> State:
    if seen < 0.5:
        return State.UNSEEN
    return State.HOLDING if holding >= 0.5 else State.EMPTY


def held_together(observation: Observation) -> bool:
    """Whether both hands are on one object."""
    return object_overlap(observation) >= SAME_OBJECT_IOU


def object_overlap(observation: Observation) -> float:
    return _iou(*(observation.masks.get(OBJECT_CHANNEL[hand]) for hand in Hand))


def leap(earlier: Observation, later: Observation, hand: Hand) -> float:
    """From 0 to 1: how little a hand and its object cover of where they were."""
    channels = (HAND_CHANNEL[hand], OBJECT_CHANNEL[hand])
    return 1 - sum(_iou(earlier.masks.get(part), later.masks.get(part)) for part in channels) / 2


def _iou(first: Mask | None, second: Mask | None) -> float:
    return first.iou(second) if first and second else 0.0


def _strength(probability: Array, share: float) -> float:
    """The highest probability that `share` of the picture reaches."""
    rank = max(1, round(share * probability.size))
    return float(np.partition(probability, -rank, axis=None)[-rank])
