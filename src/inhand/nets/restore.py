"""From an exported network back to torch."""

import onnx
import torch

from inhand.nets.embedder import Embedder
from inhand.nets.guide import Guide
from inhand.nets.student import Student


def restore_weights(net: Student | Guide | Embedder, network: bytes) -> None:
    """Undoes an export. Layers that only training uses stay as they are."""
    prefix = f"{type(net).__name__.lower()}."
    weights = {
        tensor.name.removeprefix(prefix): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(network).graph.initializer
    }
    for name in [name.removesuffix(".int8") for name in weights if name.endswith(".int8")]:
        weights[name] = weights[f"{name}.int8"] * weights[f"{name}.scale"]
    net.load_state_dict(weights, strict=False)
