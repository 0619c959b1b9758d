"""Writes a trained student as a model folder: an ONNX network and its card."""

import hashlib
import logging
import warnings
from pathlib import Path

import numpy as np
import onnx
import torch

from inhand.core.card import ModelCard, Source
from inhand.core.errors import InhandError
from inhand.core.files import replacing, write_text
from inhand.core.recipe import Recipe
from inhand.core.types import Array
from inhand.nets.student import Deployed, Student
from inhand.runtime.models import CARD_FILE, NETWORK_FILE
from inhand.runtime.openvino import Runner
from inhand.runtime.preprocess import STRIDE

# Loose enough for runtimes that compute in 16 bits.
MOST_MEAN_ERROR = 0.02


def export_model(
    student: Student, recipe: Recipe, frames: int, sources: list[Source], example: Array, out: Path
) -> ModelCard:
    """`example` is a picture at a network size, on which the export must agree with torch."""
    deployed = Deployed(student).cpu().eval()
    network = _as_onnx(deployed)
    with torch.inference_mode():
        expected = deployed(torch.from_numpy(example)[None])[0].numpy()
    if not np.abs(Runner(network).run(example) - expected).mean() <= MOST_MEAN_ERROR:
        raise InhandError("the exported network does not agree with the trained one")
    card = ModelCard(
        name=out.resolve().name,
        label_free=True,
        input_area=recipe.student.input_area,
        sha256=hashlib.sha256(network).hexdigest(),
        training_frames=frames,
        sources=sources,
        recipe=recipe.model_dump(mode="json", exclude={"sources"}),
    )
    with replacing(out / NETWORK_FILE) as draft:
        draft.write_bytes(network)
    write_text(out / CARD_FILE, card.model_dump_json(indent=1) + "\n")
    return card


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
            verbose=False,
        )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    # The exporter's notes hold stack traces, with paths from the machine that trained the model.
    graph = model.graph
    for part in (graph, *graph.node, *graph.value_info, *graph.input, *graph.output):
        del part.metadata_props[:]
    return model.SerializeToString()
