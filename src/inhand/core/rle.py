"""Masks as COCO run-length strings."""

import warnings
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from inhand.core.errors import InputError


@dataclass(frozen=True, slots=True)
class Mask:
    """A mask on a grid that spans the whole upright picture."""

    height: int
    width: int
    counts: str

    @classmethod
    def encode(cls, pixels: NDArray[np.bool_]) -> "Mask":
        counts = coco.encode(np.asfortranarray(pixels).view(np.uint8))["counts"]
        return cls(pixels.shape[0], pixels.shape[1], counts.decode("ascii"))

    def pixels(self, size: tuple[int, int] | None = None) -> NDArray[np.bool_]:
        """bool (height, width), on the mask's own grid or scaled smoothly to (width, height)."""
        with warnings.catch_warnings():
            # pycocotools hands numpy its buffer in a way that numpy 2 warns about.
            warnings.simplefilter("ignore", DeprecationWarning)
            try:
                grid = coco.decode(self._as_coco())
            except ValueError as error:
                raise InputError(
                    "a stored mask is damaged: its runs do not fit its size"
                ) from error
        if size is None:
            return grid > 0
        return cv2.resize(np.ascontiguousarray(grid) * 255, size) >= 128

    def iou(self, other: "Mask") -> float:
        """Intersection over union; 0 between different grids."""
        return max(0.0, float(coco.iou([self._as_coco()], [other._as_coco()], [0])[0, 0]))

    def _as_coco(self) -> dict[str, object]:
        return {"size": [self.height, self.width], "counts": self.counts}
