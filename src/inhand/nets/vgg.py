"""The paper's networks: VGG-16 as DeepLab-LargeFOV, and the pathways and EgoNet built on it."""

import copy

import timm
import torch
from torch import Tensor, nn

from inhand.nets.pathway import coordinates
from inhand.nets.pixels import normalise

BLOCKS = ((64, 2), (128, 2), (256, 3), (512, 3), (512, 3))
IMAGENET_WIDTH, IMAGENET_CLASSES = 4096, 1000
FC6_SIDE = 7
THINNING = 4
"""DeepLab keeps one in so many of the units of fc6 and fc7."""
STRIDE = 8


class Normalise(nn.Module):
    def forward(self, pixels: Tensor) -> Tensor:
        return normalise(pixels)


def imagenet_vgg(weights: str, narrowing: int = 1) -> nn.Sequential:
    """Pixels in 0..255 to class logits at stride 32. Without `weights` it is untrained."""
    layers: list[nn.Module] = [Normalise()]
    channels, wide = 3, IMAGENET_WIDTH // narrowing
    for width, depth in BLOCKS:
        for _ in range(depth):
            layers += [nn.Conv2d(channels, width // narrowing, 3, padding=1), nn.ReLU(inplace=True)]
            channels = width // narrowing
        layers.append(nn.MaxPool2d(2))
    layers += [nn.Conv2d(channels, wide, FC6_SIDE, padding=FC6_SIDE // 2), nn.ReLU(inplace=True)]
    layers += [nn.Conv2d(wide, wide, 1), nn.ReLU(inplace=True)]
    net = nn.Sequential(*layers, nn.Conv2d(wide, IMAGENET_CLASSES, 1))
    if weights:
        trained = timm.create_model(weights, pretrained=True).parameters()
        for ours, theirs in zip(net.parameters(), trained, strict=True):
            ours.data = theirs.data.view_as(ours)
    else:
        chance = torch.Generator().manual_seed(0)
        for layer in _convolutions(net):
            nn.init.kaiming_normal_(layer.weight, generator=chance)
            layer.bias.data.zero_()  # type: ignore[union-attr]
    return net.eval()


def large_fov(
    vgg: nn.Sequential, dilation: int, dropout: float
) -> tuple[nn.Sequential, nn.Sequential]:
    """The layers up to pool5, at stride 8, and then fc6 and fc7."""
    lower = copy.deepcopy(vgg[:-5])
    *_, pool4, pool5 = (at for at, layer in enumerate(lower) if isinstance(layer, nn.MaxPool2d))
    lower[pool4], lower[pool5] = nn.MaxPool2d(3, 1, 1), nn.MaxPool2d(3, 1, 1)
    for layer in _convolutions(lower[pool4:]):
        layer.dilation = layer.padding = (2, 2)

    *_, old6, old7, _ = _convolutions(vgg)
    width = old6.out_channels // THINNING
    fc6 = nn.Conv2d(old6.in_channels, width, 3, padding=dilation, dilation=dilation)
    fc7 = nn.Conv2d(width, width, 1)
    # The old taps lie four cells apart. Each is added to the nearest new one.
    offsets = 4 * (torch.arange(FC6_SIDE) - FC6_SIDE // 2)
    nearest = torch.eye(3)[(offsets / dilation).round().clamp(-1, 1).long() + 1]
    fc6.weight.data = nearest.T @ old6.weight.data[::THINNING] @ nearest
    fc7.weight.data = old7.weight.data[::THINNING, ::THINNING].clone()
    for new, old in ((fc6, old6), (fc7, old7)):
        new.bias.data = old.bias.data[::THINNING].clone()  # type: ignore[union-attr]
    return lower, nn.Sequential(
        fc6, nn.ReLU(), nn.Dropout(dropout), fc7, nn.ReLU(), nn.Dropout(dropout)
    )


class Fcn(nn.Module):
    """A pathway (sections 3.2 and 3.3). `stream` leads to fc7, where a spatial one adds X and Y."""

    def __init__(self, stream: nn.Sequential, spatial: bool, outputs: int = 1) -> None:
        super().__init__()
        self.stream = stream
        self.fc8 = _classifier(_convolutions(stream)[-1].out_channels, outputs)
        # The same as two more inputs to fc8.
        self.place = nn.Conv2d(2, outputs, 1, bias=False) if spatial else None
        if self.place:
            nn.init.zeros_(self.place.weight)

    def forward(self, inputs: Tensor, xy: Tensor | None = None) -> Tensor:
        """`xy` says where each cell of a crop lay in the whole picture."""
        logits = self.fc8(self.stream(inputs))
        if not self.place:
            return logits
        return logits + self.place(coordinates(logits) if xy is None else xy)


class EgoNet(nn.Module):
    """A stream for RGB and perhaps one for depth, height and grey, blended with X and Y."""

    def __init__(self, streams: list[nn.Sequential], outputs: int = 1) -> None:
        super().__init__()
        self.streams = nn.ModuleList(streams)
        fc7 = _convolutions(streams[0])[-1].out_channels
        width = fc7 // 8
        self.blend = nn.Sequential(
            nn.Conv2d(len(streams) * fc7 + 2, width, 1),
            nn.ReLU(),
            nn.Conv2d(width, width, 3, padding=1),
            nn.ReLU(),
            _classifier(width, outputs),
        )
        for layer in _convolutions(self.blend)[:-1]:
            nn.init.kaiming_normal_(layer.weight)

    def forward(self, inputs: Tensor, xy: Tensor | None = None) -> Tensor:
        parts = zip(self.streams, inputs.chunk(len(self.streams), dim=1), strict=True)
        fc7 = [stream(part) for stream, part in parts]
        return self.blend(torch.cat([*fc7, coordinates(fc7[0]) if xy is None else xy], dim=1))


def _classifier(channels: int, outputs: int) -> nn.Conv2d:
    layer = nn.Conv2d(channels, outputs, 1)
    nn.init.normal_(layer.weight, std=0.01)
    return layer


def _convolutions(net: nn.Module) -> list[nn.Conv2d]:
    return [layer for layer in net.modules() if isinstance(layer, nn.Conv2d)]
