"""The `Locator` for exported networks, and its maps at the picture's size."""

import cv2
import numpy as np

from inhand.core.types import Array, Frame, Size
from inhand.runtime.backbone import load_weights
from inhand.runtime.models import Model
from inhand.runtime.openvino import Runner
from inhand.runtime.preprocess import input_size

MASK_LEVEL = 128


class NetworkLocator:
    def __init__(self, model: Model) -> None:
        self.card = model.card
        self._runner = Runner(model.network, load_weights(self.card.backbone))

    def locate(self, frame: Frame) -> Array:
        return self._runner.run(frame.rgb(input_size(frame.size, self.card.input_area)))


def as_bytes(probability: Array) -> Array:
    return (np.asarray(probability, np.float32) * 255 + 0.5).astype(np.uint8)


def grey_map(probability: Array, size: Size) -> Array:
    """One channel as uint8 (height, width), 255 × the probability."""
    return cv2.resize(as_bytes(probability), size)
