"""A trained student as an ONNX network, and back."""

import logging
import warnings

import numpy as np
import onnx
import torch

from inhand.core.card import Download
from inhand.core.errors import InhandError
from inhand.core.types import Array
from inhand.nets.deployed import Deployed
from inhand.nets.guide import Guide
from inhand.nets.student import Student
from inhand.runtime.backbone import load_weights
from inhand.runtime.openvino import Runner
from inhand.runtime.preprocess import STRIDE

# Loose enough for runtimes that compute in 16 bits.
MOST_MEAN_ERROR = 0.02


def export_network(deployed: Deployed, example: Array, backbone: Download | None) -> bytes:
    """`example` is a picture at a network size, on which the export must agree with torch."""
    pretrained = load_weights(backbone)
    network = _as_onnx(deployed.cpu().eval(), pretrained)
    with torch.inference_mode():
        expected = deployed(torch.from_numpy(example)[None])[0].numpy()
    if not np.abs(Runner(network, pretrained).run(example) - expected).mean() <= MOST_MEAN_ERROR:
        raise InhandError("the exported network does not agree with the trained one")
    return network


def restore_weights(net: Student | Guide, network: bytes) -> None:
    """Undoes `export_network`. Layers that only training uses stay as they are."""
    prefix = f"{type(net).__name__.lower()}."
    weights = {
        tensor.name.removeprefix(prefix): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(network).graph.initializer
    }
    net.load_state_dict(weights, strict=False)


def _as_onnx(deployed: Deployed, pretrained: dict[str, Array]) -> bytes:
    rows, columns = (
        STRIDE * torch.export.Dim(name, min=1, max=256) for name in ("rows", "columns")
    )
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            deployed,
            (torch.zeros(1, 7 * STRIDE, 12 * STRIDE, 3, dtype=torch.uint8),),
            dynamic_shapes=({1: rows, 2: columns},),
            output_names=["maps"],
            optimize=False,  # keeps every weight under its own name, for `restore_weights`
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    _leave_out(pretrained, graph)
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
    return model.SerializeToString()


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
