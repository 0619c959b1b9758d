"""Scores for action-object maps. Counts per grey level are all that they need."""

from dataclasses import dataclass, field

import numpy as np

from inhand.core.types import Array
from inhand.stages.locate import MASK_LEVEL

LEVELS = 256


@dataclass(frozen=True)
class Tally:
    """How many pixels got each grey level: on the object, and in all."""

    on_object: Array = field(default_factory=lambda: np.zeros(LEVELS, int))
    total: Array = field(default_factory=lambda: np.zeros(LEVELS, int))

    @classmethod
    def of(cls, grey: Array, truth: Array) -> "Tally":
        return cls(
            np.bincount(grey[truth], minlength=LEVELS), np.bincount(grey.ravel(), minlength=LEVELS)
        )

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(self.on_object + other.on_object, self.total + other.total)

    @property
    def has_object(self) -> bool:
        return bool(self.on_object.any())

    def curve(self) -> tuple[Array, Array, Array]:
        """Precision, recall and F-score, for each threshold from 0 to 255."""
        hits, claimed = (counts[::-1].cumsum()[::-1] for counts in (self.on_object, self.total))
        precision, recall = hits / np.maximum(claimed, 1), hits / hits[0]
        return precision, recall, 2 * precision * recall / np.maximum(precision + recall, 1e-12)

    def max_f(self) -> float:
        return float(self.curve()[2].max())

    def average_precision(self) -> float:
        return float(self.curve()[0] @ self.on_object / self.on_object.sum())

    def iou(self) -> float:
        union = self.total[MASK_LEVEL:].sum() + self.on_object[:MASK_LEVEL].sum()
        return float(self.on_object[MASK_LEVEL:].sum() / union)
