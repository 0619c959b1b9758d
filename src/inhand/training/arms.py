"""Sides and fingers from a plain hand mask, since no training set labels them."""

from dataclasses import dataclass

import cv2
import numpy as np

from inhand.core.types import Array, Hand

# Where the wearer's chest is, as (x, y) shares of the picture: below its lower edge.
CHEST = (0.5, 1.5)
SMALLEST_ARM = 0.003


@dataclass(frozen=True)
class Arm:
    """A hand with whatever forearm shows. Points are (x, y) shares of the picture."""

    mask: Array
    entry: Array
    tip: Array
    fingers: Array
    entries: int
    """How many separate stretches of the picture's edge it touches; two means joined hands."""


def trace_arm(mask: Array) -> Arm:
    """The fingers are the part of a square mask that lies farthest from where the arm enters."""
    side = len(mask)
    points = (np.argwhere(mask)[:, ::-1] + 0.5) / side
    edge = mask.copy()
    edge[:-2, 2:-2] = False
    edge[: side // 4] = False
    if edge.any():
        entry = (np.argwhere(edge)[:, ::-1].mean(axis=0) + 0.5) / side
    else:
        entry = points[np.linalg.norm(points - CHEST, axis=1).argmin()]
    # A hand that barely shows is wider than long, so measure from a little behind the entry.
    behind = entry + 0.15 * (CHEST - entry)
    reach = np.linalg.norm(points - behind, axis=1)
    half_width = cv2.distanceTransform(mask.astype(np.uint8), cv2.DIST_L2, 3).max() / side
    far = reach >= reach.max() - 1.8 * half_width
    fingers = np.zeros_like(mask)
    fingers[mask] = far
    stretches = cv2.connectedComponents(grow(edge, 3).astype(np.uint8))[0] - 1
    return Arm(mask, entry, points[far].mean(axis=0), fingers, stretches)


def split_arms(mask: Array) -> list[Arm]:
    """The two largest parts of a mask, from left to right by where they enter."""
    # Growing joins fingers that a held object or a watch cuts off from their arm.
    count, parts = cv2.connectedComponents(grow(mask, 1).astype(np.uint8))
    pieces = sorted((mask & (parts == part) for part in range(1, count)), key=np.sum)[-2:]
    arms = [trace_arm(piece) for piece in pieces if piece.mean() >= SMALLEST_ARM]
    return sorted(arms, key=lambda arm: arm.entry[0])


def sure_sides(mask: Array) -> dict[Hand, Arm]:
    """The arms whose side is beyond doubt, by the pair's order or by where one arm enters."""
    arms = split_arms(mask)
    if any(arm.entries > 1 for arm in arms):
        return {}
    if len(arms) == 2 and arms[1].entry[0] - arms[0].entry[0] > 0.15:
        return dict(zip(Hand, arms, strict=True))
    if len(arms) == 1:
        # An arm leans inwards from its own shoulder.
        rightness = (arms[0].entry[0] - 0.5) + (arms[0].entry[0] - arms[0].tip[0])
        if abs(rightness) > 0.15:
            return {Hand.RIGHT if rightness > 0 else Hand.LEFT: arms[0]}
    return {}


def unmarked_forearms(mask: Array) -> Array:
    """Where a forearm may be, behind each hand whose mask stops short of the picture's edge."""
    side = len(mask)
    doubt = np.zeros(mask.shape, np.uint8)
    for arm in split_arms(mask):
        if not arm.entries:
            ends = [(arm.entry[0] + spread, 1.2) for spread in (-0.6, 0.6)]
            corners = np.vstack([(np.argwhere(arm.mask & ~arm.fingers)[:, ::-1]) / side, ends])
            hull = cv2.convexHull((corners * side).astype(np.int32))
            cv2.fillConvexPoly(doubt, hull, 1)
    return (doubt > 0) & ~mask


def grow(mask: Array, cells: int) -> Array:
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * cells + 1, 2 * cells + 1))
    return cv2.dilate(mask.astype(np.uint8), disc) > 0
