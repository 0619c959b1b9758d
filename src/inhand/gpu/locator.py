"""A model as a torch `Locator`. Frames that threads bring at the same time run as one batch."""

import threading
from dataclasses import dataclass

import torch
from torch import Tensor
from transformers import AutoConfig

from inhand.core.errors import InputError
from inhand.core.recipe import Recipe
from inhand.core.types import Array, Frame
from inhand.gpu.pixels import upright_rgb
from inhand.nets.deployed import Deployed, Guided
from inhand.nets.guide import Guide
from inhand.nets.restore import restore_weights
from inhand.nets.student import Student
from inhand.runtime.backbone import fetch_checked
from inhand.runtime.models import Model
from inhand.runtime.openvino import usable_cores
from inhand.runtime.preprocess import input_size

MOST_DECODERS = 14
BYTES_PER_DECODER = 2 * 10**9


@dataclass(eq=False)
class _Request:
    rgb: Tensor
    maps: Array | None = None


class TorchLocator:
    def __init__(self, model: Model, device: str) -> None:
        self._area, self._device = model.card.input_area, torch.device(device)
        self._net = _rebuild(model).to(self._device).eval()
        self._waiting: list[_Request] = []
        self._queue, self._turn = threading.Lock(), threading.Lock()

    def locate(self, frame: Frame) -> Array:
        request = _Request(upright_rgb(frame, input_size(frame.size, self._area), self._device))
        with self._queue:
            self._waiting.append(request)
        with self._turn:
            if request.maps is None:
                with self._queue:
                    batch = [each for each in self._waiting if each.rgb.shape == request.rgb.shape]
                    self._waiting = [each for each in self._waiting if each not in batch]
                self._run(batch if request in batch else [request, *batch])
        assert request.maps is not None
        return request.maps

    @torch.inference_mode()
    def _run(self, batch: list[_Request]) -> None:
        with torch.autocast(self._device.type, torch.float16, self._device.type == "cuda"):
            maps = self._net(torch.stack([request.rgb for request in batch]))
        for request, own in zip(batch, maps.float().cpu().numpy(), strict=True):
            request.maps = own


def count_decoders(model: Model) -> int:
    """How many processes this machine's GPU can serve. Refuses what it cannot run."""
    if not torch.cuda.is_available():
        raise InputError("torch finds no CUDA device; use --device cpu")
    _recipe(model)
    free_bytes, _ = torch.cuda.mem_get_info()
    return max(1, min(MOST_DECODERS, usable_cores() - 1, free_bytes // BYTES_PER_DECODER))


def _rebuild(model: Model) -> Deployed:
    recipe = _recipe(model)
    student = Student(recipe.student.encoder, pretrained=False)
    restore_weights(student, model.network)
    if not model.card.backbone:
        return Deployed(student, recipe)
    fetch_checked(model.card.backbone)
    guide = Guide(AutoConfig.from_pretrained(recipe.backbone.weights).hidden_size)
    restore_weights(guide, model.network)
    return Guided(student, guide, recipe)


def _recipe(model: Model) -> Recipe:
    recipe = Recipe.model_validate(model.card.recipe)
    if recipe.backbone.kind == "vgg16":
        raise InputError(f"{model.folder}: a model of the paper's recipe runs on the CPU only")
    return recipe
