"""What a network is taught about one frame, and the loss that teaches it."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from inhand.core.types import Array, Channel
from inhand.nets.logits import Logit, over_hands
from inhand.stages.locate import as_bytes
from inhand.training.loop import weighted_bce

# After the maps of `Channel` come four more planes.
WEIGHT = len(Channel)
"""How much the loss should trust and stress each cell of the action-object's map."""
HOLDING = WEIGHT + 1
"""On a hand: whether it holds something."""
KNOWN = WEIGHT + 2
"""On a hand: how far to trust `HOLDING` and that hand's object."""
MAIN = WEIGHT + 3
"""On an action-object: whether the action is about it."""
HANDS = [Channel.LEFT_HAND, Channel.RIGHT_HAND]
HELD = [Channel.LEFT_OBJECT, Channel.RIGHT_OBJECT]

# Objects with a smaller share of the picture weigh more, or boards would drown out knives.
LARGE_SHARE = 0.064
MOST_BOOST = 4
PLAIN_WEIGHT = 1 / MOST_BOOST
# Footage shows about ten holding hands for each empty one.
EMPTY_HAND_WEIGHT = 4.0
LOSS_WEIGHTS = {
    Logit.OBJECT: 4.0,
    Logit.HAND: 2.0,
    Logit.HAND_IS_RIGHT: 0.4,
    Logit.OBJECT_IN_LEFT: 0.2,
    Logit.OBJECT_IN_RIGHT: 0.2,
    Logit.OBJECT_IS_MAIN: 0.3,
}
HOLDING_LOSS_WEIGHT = 0.4


def stack_target(
    marked: Array, hands: Array, held: Array, weight: Array, holding: Array, known: Array
) -> Array:
    """uint8 (planes, H, W). `hands` and `held` are (2, H, W); `holding` and `known` are (2,)."""
    nearer = (hands[1] > hands[0]).astype(int)
    found = np.maximum(marked, held.max(axis=0))
    main = (marked + 1e-3) / (found + 1e-3)
    return as_bytes(np.stack([found, *hands, *held, weight, holding[nearer], known[nearer], main]))


def small_boost(thing: Array) -> Array:
    """From 1 off the thing to `MOST_BOOST` on a small one."""
    smallness = np.clip(np.sqrt(LARGE_SHARE / (thing.mean() + 1e-4)), 1, MOST_BOOST)
    return 1 + thing * (smallness - 1)


def target_loss(logits: Tensor, planes: Tensor) -> Tensor:
    """Both are (N, channels, H, W), on one grid."""
    found, hands, held = planes[:, :1], planes[:, HANDS], planes[:, HELD]
    hand, everywhere = hands.sum(dim=1, keepdim=True).clamp(max=1), torch.ones_like(found)
    holding = over_hands(planes[:, [HOLDING]], hands)
    seen = (hands.mean((2, 3), keepdim=True) / 0.005).clamp(max=1)
    known = over_hands(planes[:, [KNOWN]], hands) * seen

    # Each conditional logit learns only where its condition holds.
    parts = torch.cat([found, hand, hands[:, 1:], held, found * planes[:, [MAIN]]], dim=1)
    wholes = torch.cat([everywhere, everywhere, hand, found, found, found], dim=1)
    trust = torch.cat(
        [planes[:, [WEIGHT]] / PLAIN_WEIGHT, everywhere, hand, found * (known + 1 - seen), found],
        dim=1,
    )
    wanted = (parts / wholes.clamp(min=1e-3)).clamp(max=1)
    losses = weighted_bce(logits[:, : len(LOSS_WEIGHTS)], wanted, trust)

    # Dice, picture by picture, makes a small object or hand count as much as a large one.
    guess, truth = logits[:, :2].sigmoid(), parts[:, :2]
    counted = trust[:, :2].clamp(max=1)
    overlap = (counted * guess * truth).sum((2, 3))
    total = (counted * (guess**2 + truth**2)).sum((2, 3))
    dice = 1 - (2 * overlap + 8) / (total + 8)

    states = functional.binary_cross_entropy_with_logits(
        over_hands(logits[:, [Logit.HOLDING]], hands),
        holding,
        known * (holding + EMPTY_HAND_WEIGHT * (1 - holding)),
    )
    return (
        losses @ losses.new_tensor(list(LOSS_WEIGHTS.values()))
        + dice[:, Logit.OBJECT].mean()
        + 0.4 * dice[:, Logit.HAND].mean()
        + HOLDING_LOSS_WEIGHT * states
    )
