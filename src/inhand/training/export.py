"""Trained networks as ONNX."""

import logging
import warnings
from typing import Any

import numpy as np
import onnx
import torch

from inhand.core.card import Download
from inhand.core.errors import InhandError
from inhand.core.types import Array
from inhand.nets.deployed import Deployed
from inhand.nets.embedder import Embedder
from inhand.runtime.backbone import load_weights
from inhand.runtime.openvino import Runner
from inhand.runtime.preprocess import STRIDE

# Loose enough for runtimes that compute in 16 bits.
MOST_MEAN_ERROR = 0.02
LEAST_COSINE = 0.95
# Smaller weights take little room, and suffer most from rounding.
SMALLEST_PACKED = 20_000


def export_network(deployed: Deployed, example: Array, backbone: Download | None) -> bytes:
    """`example` is a picture at a network size, on which the export must agree with torch."""
    pretrained = load_weights(backbone)
    rows, columns = (
        STRIDE * torch.export.Dim(name, min=1, max=256) for name in ("rows", "columns")
    )
    blank = torch.zeros(1, 7 * STRIDE, 12 * STRIDE, 3, dtype=torch.uint8)
    model = _as_onnx(deployed, blank, "maps", dynamic_shapes=({1: rows, 2: columns},))
    _leave_out(pretrained, model.graph)
    network = model.SerializeToString()
    with torch.inference_mode():
        expected = deployed(torch.from_numpy(example)[None])[0].numpy()
    if not np.abs(Runner(network, pretrained).run(example) - expected).mean() <= MOST_MEAN_ERROR:
        raise InhandError("the exported network does not agree with the trained one")
    return network


def export_embedder(embedder: Embedder, example: Array) -> bytes:
    """With its large weights in 8 bits. On the view `example` it must agree with torch."""
    view = torch.from_numpy(example)[None]
    model = _as_onnx(embedder, view, "embedding")
    _pack(model.graph)
    network = model.SerializeToString()
    with torch.inference_mode():
        expected = embedder(view)[0].numpy()
    if not Runner(network).run(example) @ expected >= LEAST_COSINE:
        raise InhandError("the exported network does not agree with the trained one")
    return network


def _as_onnx(
    net: torch.nn.Module, example: torch.Tensor, output: str, **options: Any
) -> onnx.ModelProto:
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            net.cpu().eval(),
            (example,),
            output_names=[output],
            optimize=False,  # keeps every weight under its own name, for `restore_weights`
            verbose=False,
            **options,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter's notes hold stack traces, with paths from the machine that trained the model.
    for part in (
        graph,
        *graph.node,
        *graph.value_info,
        *graph.input,
        *graph.output,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    return model


def _pack(graph: onnx.GraphProto) -> None:
    """Stores large kernels as bytes with a scale for each output. The runtime unpacks them once."""
    for tensor in list(graph.initializer):
        values, name = onnx.numpy_helper.to_array(tensor), tensor.name
        if values.ndim == 4 and values.size >= SMALLEST_PACKED:
            scale = np.abs(values).max((1, 2, 3), keepdims=True).clip(1e-12) / 127
            graph.initializer.remove(tensor)
            for part, array in (("int8", (values / scale).round().astype("i1")), ("scale", scale)):
                graph.initializer.append(onnx.numpy_helper.from_array(array, f"{name}.{part}"))
            node = onnx.helper.make_node
            graph.node.insert(0, node("Mul", [f"{name}.float", f"{name}.scale"], [name]))
            graph.node.insert(
                0, node("Cast", [f"{name}.int8"], [f"{name}.float"], to=onnx.TensorProto.FLOAT)
            )


def _leave_out(pretrained: dict[str, Array], graph: onnx.GraphProto) -> None:
    """Makes the backbone's weights inputs, under the names that its own file gives them."""
    # transformers renames weights as it loads them, so they are known by their values.
    names = {(values.shape, values.tobytes()): name for name, values in pretrained.items()}
    for tensor in [tensor for tensor in graph.initializer if tensor.name.startswith("dino.")]:
        if name := names.pop((tuple(tensor.dims), tensor.raw_data), None):
            declared = onnx.helper.make_tensor_value_info(name, tensor.data_type, tensor.dims)
            graph.input.append(declared)
            graph.node.insert(0, onnx.helper.make_node("Identity", [name], [tensor.name]))
            graph.initializer.remove(tensor)
