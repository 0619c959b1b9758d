"""Runs an exported network on the CPU."""

import functools
import threading
from collections.abc import Mapping

import openvino as ov
from openvino.passes import ConstantFolding

from inhand.core.cores import allotted_cores
from inhand.core.types import Array

SHAPES_KEPT = 8
# Past this the decoder cannot keep up, and more would only hold more frames in memory.
MOST_STREAMS = 8

_lock = threading.Lock()


class Runner:
    """Each calling thread runs a picture of its own, which beats sharing one between cores."""

    def __init__(self, network: bytes, weights: Mapping[str, Array] | None = None) -> None:
        """The network's inputs after the first are weights, which `weights` gives by name."""
        with _lock:
            self._core = ov.Core()
            self._model = self._core.read_model(network)
        for weight in self._model.get_parameters()[1:]:
            values = ov.op.Constant((weights or {})[weight.get_friendly_name()])
            for reader in weight.output(0).get_target_inputs():
                reader.replace_source_output(values.output(0))
            self._model.remove_parameter(weight)
        self._compiled = functools.lru_cache(SHAPES_KEPT)(self._compile)

    def run(self, pixels: Array) -> Array:
        """uint8 (H, W, channels) to the network's output, without the batch axis."""
        # OpenVINO's Python layer can deadlock when two threads first use it together, so only
        # the wait is outside the lock.
        with _lock:
            compiled, idle = self._compiled(pixels.shape)
            request = idle.pop() if idle else compiled.create_infer_request()
            request.start_async([pixels[None]])
        request.wait()
        with _lock:
            idle.append(request)
            return request.get_output_tensor().data[0].copy()

    def _compile(self, shape: tuple[int, ...]) -> tuple[ov.CompiledModel, list[ov.InferRequest]]:
        # A fixed shape is much faster than a free one.
        model = self._model.clone()
        model.reshape([1, *shape])
        # Left to the compiler, 8-bit weights are unpacked by several streams at once, and some
        # compilations then give wrong results.
        ConstantFolding().run_on_model(model)
        # The decoder shares these cores, so pinned threads would only wait for it.
        settings = {"PERFORMANCE_HINT": "THROUGHPUT", "ENABLE_CPU_PINNING": False}
        streams = {
            "NUM_STREAMS": str(pictures_at_once()),
            "INFERENCE_NUM_THREADS": allotted_cores(),
        }
        return self._core.compile_model(model, "CPU", settings | streams), []


def pictures_at_once() -> int:
    return min(allotted_cores() or usable_cores(), MOST_STREAMS)


@functools.cache
def usable_cores() -> int:
    return ov.Core().get_property("CPU", "RANGE_FOR_STREAMS")[1]


@functools.cache
def has_bfloat16() -> bool:
    """Whether the processor computes in it, rather than only imitating it."""
    return "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")


def describe_runtime() -> dict[str, str]:
    core = ov.Core()
    processor = core.get_property("CPU", "FULL_DEVICE_NAME").strip()
    precision = core.get_property("CPU", "INFERENCE_PRECISION_HINT").get_type_name()
    return {
        "processor": f"{processor}, {usable_cores()} cores",
        "runtime": f"OpenVINO on the CPU, {precision}",
    }
