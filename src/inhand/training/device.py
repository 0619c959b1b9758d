"""Where training runs."""

import torch

from inhand.core.errors import InputError
from inhand.core.extras import check_device


def choose_device(name: str) -> torch.device:
    check_device(name)
    cuda = name != "cpu" and torch.cuda.is_available()
    if name == "cuda" and not cuda:
        raise InputError("torch finds no CUDA device; use --device cpu")
    return torch.device("cuda" if cuda else "cpu")


def describe_devices() -> str:
    names = map(torch.cuda.get_device_name, range(torch.cuda.device_count()))
    return ", ".join(names) or "no CUDA device, so on the CPU"
