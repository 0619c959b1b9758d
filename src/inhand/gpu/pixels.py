"""From a decoder's planes to a network's input, without leaving the device."""

import torch
from av.video.reformatter import ColorRange
from torch import Tensor
from torch.nn import functional

from inhand.core.types import Frame, Size
from inhand.video.render import Picture

# The shares of red and blue in luma, by FFmpeg's number for the matrix. Its default is BT.601.
LUMA = {1: (0.2126, 0.0722), 9: (0.2627, 0.0593)}
BT601 = (0.299, 0.114)
TWO_PLANES = ("cuda", "nv12", "p010le")


def upright_rgb(frame: Frame, size: Size, device: torch.device) -> Tensor:
    """float (height, width, 3) in 0..255. HDR, and what is not in two planes, goes by the CPU."""
    picture = getattr(frame.render, "__wrapped__", frame.render)
    if not isinstance(picture, Picture) or picture.is_hdr or not _has_two_planes(picture):
        return torch.tensor(frame.rgb(size), device=device).float()
    decoded, turn = picture.decoded, picture.turn
    shape = size if turn.transpose else size[::-1]
    # PyAV takes no stream, so it is asked for the capsules. It decodes on the default stream.
    luma, chroma = (torch.from_dlpack(plane.__dlpack__()).to(device) for plane in decoded.planes)
    planes = (luma[None], chroma.permute(2, 0, 1))
    y, u, v = torch.cat([_scaled(plane, shape) for plane in planes])
    if decoded.color_range == ColorRange.JPEG:
        u, v = u - 128, v - 128
    else:
        y, u, v = (y - 16) * (255 / 219), (u - 128) * (255 / 224), (v - 128) * (255 / 224)
    in_red, in_blue = LUMA.get(decoded.colorspace, BT601)
    red, blue = y + 2 * (1 - in_red) * v, y + 2 * (1 - in_blue) * u
    green = (y - in_red * red - in_blue * blue) / (1 - in_red - in_blue)
    rgb = torch.stack([red, green, blue], dim=2).clamp(0, 255)
    rgb = rgb.transpose(0, 1) if turn.transpose else rgb
    return rgb.flip([axis for axis, flip in enumerate((turn.flip_y, turn.flip_x)) if flip])


def _has_two_planes(picture: Picture) -> bool:
    return picture.decoded.format.name in TWO_PLANES and len(picture.decoded.planes) == 2


def _scaled(plane: Tensor, shape: tuple[int, int]) -> Tensor:
    """Deep samples lie in the upper bits of 16."""
    levels = plane.float() / 256 ** (plane.element_size() - 1)
    return functional.interpolate(levels[None], shape, mode="bilinear", antialias=True)[0]
