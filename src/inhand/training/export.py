"""A trained student as an ONNX network, and back."""

import logging
import warnings

import numpy as np
import onnx
import torch

from inhand.core.errors import InhandError
from inhand.core.types import Array
from inhand.nets.student import Deployed, Student
from inhand.runtime.openvino import Runner
from inhand.runtime.preprocess import STRIDE

# Loose enough for runtimes that compute in 16 bits.
MOST_MEAN_ERROR = 0.02


def export_network(student: Student, example: Array) -> bytes:
    """`example` is a picture at a network size, on which the export must agree with torch."""
    deployed = Deployed(student).cpu().eval()
    network = _as_onnx(deployed)
    with torch.inference_mode():
        expected = deployed(torch.from_numpy(example)[None])[0].numpy()
    if not np.abs(Runner(network).run(example) - expected).mean() <= MOST_MEAN_ERROR:
        raise InhandError("the exported network does not agree with the trained one")
    return network


def restore_weights(student: Student, network: bytes) -> None:
    """Undoes `export_network`. Layers that only training uses stay as they are."""
    weights = {
        tensor.name.removeprefix("student."): torch.tensor(onnx.numpy_helper.to_array(tensor))
        for tensor in onnx.load_from_string(network).graph.initializer
    }
    student.load_state_dict(weights, strict=False)


def _as_onnx(deployed: Deployed) -> bytes:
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
    # The exporter's notes hold stack traces, with paths from the machine that trained the model.
    graph = model.graph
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
