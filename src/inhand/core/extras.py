"""The optional parts of an installation."""

from importlib.util import find_spec

from inhand.core.errors import InputError

MODULES = {
    "accurate": ("huggingface_hub", "safetensors"),
    "gpu": ("torch", "timm", "transformers", "onnx"),
    "ray": ("ray",),
    "train": ("torch", "timm", "transformers", "skimage", "sklearn", "higra", "onnx", "onnxscript"),
}


def check_device(name: str) -> None:
    if name not in ("auto", "cpu", "cuda"):
        raise InputError(f"the device must be auto, cpu or cuda, not {name}")


def require_extra(extra: str, needed_by: str) -> None:
    if missing := [name for name in MODULES[extra] if not find_spec(name)]:
        raise InputError(
            f"{needed_by} needs the {extra} extra ({missing[0]} is missing): "
            f'run pip install ".[{extra}]" in the inhand folder'
        )
