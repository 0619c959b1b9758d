"""The trainable part of a VSN pathway, on top of frozen backbone features."""

import torch
from torch import Tensor, nn


def coordinates(like: Tensor) -> Tensor:
    """(N, 2, H, W): each cell's X and Y, from -1 to 1."""
    count, _, height, width = like.shape
    # `linspace` would fix the sizes in an exported network.
    x, y = ((2 * torch.arange(n, device=like.device) + 1) / n - 1 for n in (width, height))
    shape = (count, height, width)
    return torch.stack([x.expand(shape), y[:, None].expand(shape)], dim=1)


class Mixer(nn.Module):
    """A residual block that looks at its neighbours `dilation` cells apart."""

    def __init__(self, width: int, dilation: int = 1, kernel: int = 3) -> None:
        super().__init__()
        padding = dilation * (kernel // 2)
        self.body = nn.Sequential(
            nn.Conv2d(width, width, kernel, 1, padding, dilation, groups=width, bias=False),
            nn.BatchNorm2d(width),
            nn.Conv2d(width, 2 * width, 1),
            nn.ReLU(inplace=True),
            nn.Conv2d(2 * width, width, 1),
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class Pathway(nn.Module):
    """Features (N, C, H, W) to logits (N, outputs, 2H, 2W).

    A spatial pathway also sees coordinates. The paper joins them just before the last, linear
    layer, where they can only tilt the map; here they join at the start.
    """

    def __init__(self, channels: int, spatial: bool, outputs: int = 1, width: int = 64) -> None:
        super().__init__()
        self.spatial = spatial
        self.look = nn.Sequential(nn.Dropout2d(0.1), nn.Conv2d(channels, width, 1))
        self.place = nn.Conv2d(2, width, 1)
        self.mix = nn.Sequential(*(Mixer(width, dilation) for dilation in (1, 2, 4, 1)))
        self.predict = nn.Sequential(nn.Conv2d(width, 4 * outputs, 1), nn.PixelShuffle(2))

    def forward(self, features: Tensor) -> Tensor:
        hidden = self.look(features)
        if self.spatial:
            hidden = hidden + self.place(coordinates(hidden))
        return self.predict(self.mix(hidden))
