"""DINOv2 as a frozen backbone."""

from torch import Tensor, nn
from transformers import Dinov2Model

from inhand.nets.pixels import normalise


class Dino(nn.Module):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.pretrained = Dinov2Model.from_pretrained(name)

    def forward(self, pixels: Tensor) -> Tensor:
        """(N, 3, H, W) in 0..255 to (N, channels, H/14, W/14)."""
        tokens = self.pretrained(normalise(pixels)).last_hidden_state[:, 1:]
        return tokens.mT.unflatten(2, (pixels.shape[2] // self.pretrained.config.patch_size, -1))
