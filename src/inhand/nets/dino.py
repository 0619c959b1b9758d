"""DINOv2 as a frozen backbone."""

import torch
from transformers import Dinov2Model

from inhand.core.types import Array
from inhand.nets.pixels import as_batch, normalise


class Dino:
    def __init__(self, name: str, device: torch.device) -> None:
        self.net = Dinov2Model.from_pretrained(name).to(device).eval()
        self.device = device

    @torch.inference_mode()
    def __call__(self, rgb: Array) -> Array:
        """uint8 (H, W, 3) to float16 (channels, H/14, W/14)."""
        tokens = self.net(normalise(as_batch(rgb, self.device))).last_hidden_state[0, 1:]
        rows = len(rgb) // self.net.config.patch_size
        return tokens.T.unflatten(1, (rows, -1)).half().cpu().numpy()
