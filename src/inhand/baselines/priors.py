"""The paper's action-object prior as a `Locator`."""

import numpy as np

from inhand.core.types import Array, Frame
from inhand.regions.prior import gaussian


class PriorLocator:
    def locate(self, frame: Frame) -> Array:
        return gaussian(frame.size)[np.newaxis]
