"""Regions, and the paper's projection of a score map on them (section 3.1)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from inhand.core.types import Array, Size

GRID = Size(112, 112)
"""Regions and pseudo-labels lie on this grid, stretched over the picture."""
CELLS = GRID.width * GRID.height
MOST_ALIKE = 0.9
_PACKED = np.dtype([("bits", np.uint8, CELLS // 8), ("quality", np.float32)])


@dataclass(frozen=True)
class Regions:
    """A frame's candidate segments, which may overlap."""

    masks: Array
    """bool (N, height, width), none of them empty."""
    quality: Array
    """(N,) from 0 to 1: how likely each is to be one whole thing."""

    @cached_property
    def flat(self) -> Array:
        return self.masks.reshape(-1, CELLS).astype(np.float32)

    @cached_property
    def areas(self) -> Array:
        return self.flat.sum(axis=1)

    def sums(self, scores: Array) -> Array:
        return self.flat @ scores.ravel().astype(np.float32)

    def means(self, scores: Array) -> Array:
        return self.sums(scores) / self.areas

    def paint(self, values: Array) -> Array:
        """Gives each pixel the highest value among the regions that hold it."""
        order = np.argsort(values)
        # Ranks are a quarter to a half the size of the values, and so that much quicker.
        ranks = (np.argsort(order) + 1).astype(np.min_scalar_type(len(values)))
        highest = (self.masks * ranks[:, None, None]).max(axis=0, initial=0)
        return np.append(0, values[order]).astype(np.float32).clip(min=0)[highest]

    def project(self, scores: Array) -> Array:
        """The mean over each region, then the maximum at each pixel."""
        return self.paint(self.means(scores))

    def overlaps(self, mask: Array) -> Array:
        """Each region's IoU with a mask, which may be soft."""
        shared = self.sums(mask)
        return shared / (self.areas + mask.sum() - shared)

    def distinct(self) -> "Regions":
        order = np.argsort(-self.quality, kind="stable")
        kept = order[keep_distinct(self.flat[order] @ self.flat[order].T)]
        return Regions(self.masks[kept], self.quality[kept])

    def pack(self) -> Array:
        packed = np.empty(len(self.masks), _PACKED)
        packed["bits"] = np.packbits(self.masks.reshape(-1, CELLS), axis=1)
        packed["quality"] = self.quality
        return packed

    @classmethod
    def unpack(cls, packed: Array) -> "Regions":
        masks = np.unpackbits(packed["bits"], axis=1).reshape(-1, *GRID[::-1])
        return cls(masks.view(bool), packed["quality"])


def keep_distinct(shared: Array) -> list[int]:
    """Of regions with an IoU above `MOST_ALIKE`, the first. `shared` has their common areas."""
    areas = shared.diagonal()
    alike = shared * (1 + MOST_ALIKE) > MOST_ALIKE * (areas[:, None] + areas)
    kept, dropped = [], np.zeros(len(areas), bool)
    for index in range(len(areas)):
        if not dropped[index]:
            kept.append(index)
            dropped |= alike[index]
    return kept
