"""The small network that ships: a mobile encoder, and a decoder that knows where it is."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional

from inhand.nets.logits import Logit
from inhand.nets.pathway import Mixer, coordinates
from inhand.nets.pixels import normalise

WIDTHS = (24, 48, 96, 128)
"""Of the decoder, at strides 4, 8, 16 and 32."""
MIMIC_CHANNELS = 64
FROZEN_STAGES = 1


class Student(nn.Module):
    def __init__(self, encoder: str, pretrained: bool) -> None:
        super().__init__()
        source = timm.create_model(encoder, pretrained=pretrained, features_only=True)
        # The last block only widens the features for a classifier.
        *stages, _ = source.blocks
        self.stem = nn.Sequential(
            source.conv_stem, source.bn1, source.act1, *stages[:FROZEN_STAGES]
        )
        self.stem.requires_grad_(not pretrained)
        self.stages = nn.ModuleList(stages[FROZEN_STAGES:])
        self.eval()
        with torch.no_grad():
            channels = [level.shape[1] for level in self._encode(torch.zeros(1, 3, 64, 64))]
        self.lateral = nn.ModuleList(map(_project, channels, WIDTHS))
        self.narrow = nn.ModuleList(map(_project, WIDTHS[1:], WIDTHS))
        self.place = nn.Conv2d(2, WIDTHS[3], 1)
        self.scene = nn.Conv2d(WIDTHS[3], WIDTHS[3], 1)
        self.mix = nn.ModuleList(
            [
                nn.Sequential(
                    nn.Conv2d(WIDTHS[0], WIDTHS[0], 3, 1, 1, groups=WIDTHS[0]), nn.ReLU()
                ),
                Mixer(WIDTHS[1]),
                nn.Sequential(Mixer(WIDTHS[2], kernel=5), Mixer(WIDTHS[2], kernel=5)),
                nn.Sequential(Mixer(WIDTHS[3], kernel=5), Mixer(WIDTHS[3], kernel=5)),
            ]
        )
        self.fine = nn.Conv2d(WIDTHS[0], len(Logit), 1)
        self.coarse = nn.Conv2d(WIDTHS[2], len(Logit), 1)
        self.mimic = nn.Conv2d(WIDTHS[2], MIMIC_CHANNELS, 1)

    def train(self, mode: bool = True) -> "Student":
        super().train(mode)
        self.stem.train(mode and next(self.stem.parameters()).requires_grad)
        return self

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        """(N, 3, H, W) in 0..255 to `Logit`s at stride 4, and the features at stride 16."""
        levels = self._encode(normalise(pixels))
        hidden = self.lateral[3](levels[3])
        context = self.place(coordinates(hidden)) + self.scene(hidden.mean((2, 3), keepdim=True))
        decoded = [self.mix[3](hidden + context)]
        for level in (2, 1, 0):
            above = _enlarge(self.narrow[level](decoded[-1]), 2)
            decoded.append(self.mix[level](above + self.lateral[level](levels[level])))
        return self.fine(decoded[3]) + _enlarge(self.coarse(decoded[1]), 4), decoded[1]

    def _encode(self, pixels: Tensor) -> list[Tensor]:
        levels = [self.stem(pixels)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels


def _project(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Conv2d(inputs, outputs, 1, bias=False), nn.BatchNorm2d(outputs))


def _enlarge(features: Tensor, factor: int) -> Tensor:
    return functional.interpolate(features, scale_factor=factor, mode="bilinear")
