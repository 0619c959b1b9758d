"""Networks that are still in training's hands: as `Locator`s, and seen from inside."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from inhand.core.types import Array, Frame
from inhand.nets.pixels import as_batch
from inhand.training.backbones import VggBackbone
from inhand.training.corpus import Corpus


@dataclass(frozen=True)
class PathwayLocator:
    corpus: Corpus
    net: nn.Module
    prepare: Callable[[Frame], Frame] = lambda frame: frame

    def locate(self, frame: Frame) -> Array:
        key = self.corpus.pool.add(self.prepare(frame))
        self.corpus.add_features([key])
        return self.corpus.predict(self.net, key) / np.float32(255)


class ClassifierLocator:
    """The network that the pathways start from: how sure it is of any one class at each place."""

    def __init__(self, backbone: VggBackbone) -> None:
        self.backbone, self.net = backbone, backbone.classifier().to(backbone.device)

    @torch.inference_mode()
    def locate(self, frame: Frame) -> Array:
        pixels = as_batch(frame.rgb(self.backbone.size), self.backbone.device)
        return self.backbone.apply(self.net, pixels).softmax(dim=1).amax(dim=1).cpu().numpy()


def fc7(corpus: Corpus, pathway: nn.Module | None, key: str) -> Array:
    """(channels, height, width). Without a pathway, as it was before any training."""
    assert isinstance(corpus.backbone, VggBackbone)
    stream = pathway.get_submodule("stream") if pathway else corpus.backbone.halves[1]
    return corpus.apply(stream, key)[0].cpu().numpy()
