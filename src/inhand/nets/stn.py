"""The spatial transformer of Jaderberg et al. (2015), and the classifier of Raj et al."""

from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.core.types import Size
from inhand.nets.warps import WARPS

Kernel = Literal["bilinear", "nearest"]


class Localiser(nn.Sequential):
    """(N, channels, H, W) of any size to (N, outputs), which are zero until it is trained."""

    def __init__(self, channels: int, outputs: int) -> None:
        regression = nn.Linear(32, outputs)
        nn.init.zeros_(regression.weight)
        nn.init.zeros_(regression.bias)
        super().__init__(
            nn.Conv2d(channels, 8, 5, 4, 2),
            nn.ReLU(),
            nn.Conv2d(8, 16, 3, 2, 1),
            nn.ReLU(),
            nn.AdaptiveAvgPool2d(6),
            nn.Flatten(),
            nn.Linear(16 * 6 * 6, 32),
            nn.ReLU(),
            regression,
        )


class SpatialTransformer(nn.Module):
    """Warps any (N, channels, H, W), so it can be stacked or put between layers.

    It starts as the identity. The nearest kernel passes no gradient to the localiser.
    """

    def __init__(
        self,
        channels: int,
        warp: str = "affine",
        kernel: Kernel = "bilinear",
        size: Size | None = None,
    ) -> None:
        super().__init__()
        self.warp, self.kernel, self.size = warp, kernel, size
        self.localiser: nn.Module = Localiser(channels, WARPS[warp].size)

    def forward(self, features: Tensor) -> Tensor:
        offsets = self.localiser(features)
        size = self.size or Size(features.shape[3], features.shape[2])
        return sample(features, self.warp, offsets, size, self.kernel)


def sample(features: Tensor, warp: str, offsets: Tensor, size: Size, kernel: Kernel) -> Tensor:
    """Equation 1 of the paper. What lies outside the input is zero."""
    xs, ys = ((2 * torch.arange(length).to(features) + 1) / length - 1 for length in size)
    points = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), 2).view(-1, 2)
    grid = WARPS[warp](offsets, points).reshape(-1, size.height, size.width, 2)
    return functional.grid_sample(features, grid, kernel, align_corners=False)


class Recogniser(nn.Module):
    """The paper's Figure 2. With no transformer it is the plain CNN. Softmax is in the loss.

    Both sides of `size` must be even.
    """

    def __init__(self, size: Size, classes: int, transformers: int, warp: str) -> None:
        super().__init__()
        # Built first, so that one seed starts the same CNN with and without transformers.
        layers = nn.Sequential(
            # These two are one 6×6 convolution at stride 2, in the form that trains fastest.
            nn.PixelUnshuffle(2),
            nn.Conv2d(12, 16, 3, padding=1),
            nn.MaxPool2d(4, ceil_mode=True),
            nn.ReLU(),
            nn.Flatten(),
        )
        width = layers(torch.zeros(1, 3, size.height, size.width)).shape[1]
        self.classifier = layers.append(nn.Linear(width, classes))
        self.transformers = nn.Sequential(
            *(SpatialTransformer(3, warp) for _ in range(transformers))
        )

    def forward(self, pixels: Tensor) -> Tensor:
        return self.classifier(self.transformers(pixels))
