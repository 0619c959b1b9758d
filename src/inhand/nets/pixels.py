"""Pixels as pretrained networks expect them."""

import torch
from torch import Tensor

from inhand.core.types import Array

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def as_batch(rgb: Array, device: torch.device) -> Tensor:
    """uint8 (H, W, 3) to float (1, 3, H, W) in 0..255."""
    return torch.tensor(rgb, device=device).permute(2, 0, 1)[None].float()


def normalise(pixels: Tensor) -> Tensor:
    """(N, 3, H, W) in 0..255 to ImageNet's zero mean and unit spread."""
    mean = pixels.new_tensor(IMAGENET_MEAN).view(1, 3, 1, 1) * 255
    spread = pixels.new_tensor(IMAGENET_STD).view(1, 3, 1, 1) * 255
    return (pixels - mean) / spread
