"""What a locator network learns, and the maps that follow from it."""

from enum import IntEnum

import torch
from torch import Tensor

# In the map, an action-object that is not the main one ranks lower, but stays in the mask.
LESSER_OBJECT = 0.6


class Logit(IntEnum):
    """All but the first two are conditional, so each is a small problem."""

    OBJECT = 0
    HAND = 1
    HAND_IS_RIGHT = 2
    OBJECT_IN_LEFT = 3
    OBJECT_IN_RIGHT = 4
    OBJECT_IS_MAIN = 5
    """What the action is about, such as the carrot and not the knife."""
    HOLDING = 6
    """Counts only as its mean over a hand."""


def over_hands(plane: Tensor, hands: Tensor) -> Tensor:
    """(N, 2, 1, 1): the mean of an (N, 1, H, W) plane over each hand."""
    weights = hands * hands
    return (plane * weights).sum((2, 3), keepdim=True) / (weights.sum((2, 3), keepdim=True) + 1e-3)


def as_maps(logits: Tensor, object_bias: float = 0, holding_bias: float = 0) -> Tensor:
    """The probabilities of `Channel`, then a flat map for each hand: whether it is holding."""
    found = (logits[:, :1] + object_bias).sigmoid()
    hand, right, in_left, in_right, main = logits[:, 1 : Logit.HOLDING].sigmoid().split(1, dim=1)
    hands = torch.cat([hand * (1 - right), hand * right], dim=1)
    holding = (over_hands(logits[:, Logit.HOLDING :], hands) + holding_bias).sigmoid()
    ranked = found * (LESSER_OBJECT + (1 - LESSER_OBJECT) * main)
    maps = [ranked, hands, found * in_left, found * in_right, holding.expand_as(hands)]
    return torch.cat(maps, dim=1)
