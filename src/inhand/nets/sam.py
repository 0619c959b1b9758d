"""Regions from SAM 2.1, prompted with points or boxes."""

import numpy as np
import torch
from transformers import Sam2Config, Sam2Model

from inhand.core.types import Array
from inhand.nets.pixels import as_batch, normalise

PROMPTS_AT_ONCE = 8


class Sam:
    """Runs below its native 1024 pixels, which costs a tenth as much and keeps most edges."""

    def __init__(self, name: str, side: int, device: torch.device) -> None:
        config = Sam2Config.from_pretrained(name)
        config.prompt_encoder_config.image_size = side
        config.vision_config.backbone_feature_sizes = [[side // s] * 2 for s in (4, 8, 16)]
        self.net = Sam2Model.from_pretrained(name, config=config).to(device).eval()
        self.side = side
        self.device = device

    @torch.inference_mode()
    def segment(self, rgb: Array, points: Array) -> tuple[Array, Array]:
        """Three masks (side/4, side/4) and their qualities for each point, an (x, y) share."""
        embeddings = self._embed(rgb)
        masks, quality = [], []
        for some in self._in_pixels(points).split(PROMPTS_AT_ONCE):
            found = self.net(image_embeddings=embeddings, input_points=some[None, :, None])
            logits = found.pred_masks.flatten(0, 2)
            stability = (logits > 1).sum((1, 2)) / (logits > -1).sum((1, 2)).clamp(min=1)
            masks.append((logits > 0).cpu().numpy())
            quality.append((found.iou_scores.flatten() * stability.sqrt()).cpu().numpy())
        return np.concatenate(masks), np.concatenate(quality)

    @torch.inference_mode()
    def outline(self, rgb: Array, boxes: Array, points: Array) -> tuple[Array, Array]:
        """Logits (things, 3, side/4, side/4) and qualities, from a box and a point in each thing.

        Boxes are (left, top, right, bottom) shares.
        """
        found = self.net(
            image_embeddings=self._embed(rgb),
            input_boxes=self._in_pixels(boxes)[None],
            input_points=self._in_pixels(points)[None, :, None],
        )
        return found.pred_masks[0].cpu().numpy(), found.iou_scores[0].cpu().numpy()

    def _embed(self, rgb: Array) -> list[torch.Tensor]:
        return self.net.get_image_embeddings(normalise(as_batch(rgb, self.device)))

    def _in_pixels(self, shares: Array) -> torch.Tensor:
        return torch.tensor(shares * self.side, dtype=torch.float32, device=self.device)
