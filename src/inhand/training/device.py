"""Where training runs."""

import torch

from inhand.core.errors import InputError


def choose_device(name: str) -> torch.device:
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"the device must be auto, cpu or cuda, not {name}")
    cuda = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not cuda:
        raise InputError("torch finds no CUDA device; use --device cpu")
    return torch.device("cuda" if cuda else "cpu")


def describe_devices() -> str:
    names = map(torch.cuda.get_device_name, range(torch.cuda.device_count()))
    return ", ".join(names) or "no CUDA device, so on the CPU"
