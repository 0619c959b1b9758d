"""Times plain decoding, the paper's network and the whole `inhand analyze` command in one run.

    python benchmarks/speed.py ../shared/data/captaincook4d

Needs the train extra, for the paper's network. ONNX Runtime is tried too where it is installed.
"""

import argparse
import importlib.util
import itertools
import json
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
import numpy as np

import inhand
from inhand.core.types import Array, Size
from inhand.video.inputs import find_recordings

SIZE = Size(1920, 1080)
RATE = 30
PAPER_SIDE = 321


def join_clips(inputs: list[Path], path: Path, seconds: int) -> None:
    """Every frame of the clips in turn, at 1080p and 30 fps, by x264 veryfast at 12 Mb/s."""
    clips = itertools.cycle(find_recordings(inputs))
    frames = (frame for clip in clips for frame in clip.open())
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", RATE, {"preset": "veryfast"})
        stream.width, stream.height = SIZE
        stream.pix_fmt, stream.bit_rate = "yuv420p", 12_000_000
        stream.thread_type = "FRAME"
        for frame in itertools.islice(frames, seconds * RATE):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.rgb(SIZE), "rgb24")))
        container.mux(stream.encode())


def decoding_fps(path: Path) -> float:
    started = time.perf_counter()
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        count = sum(1 for _ in container.decode(video=0))
    return count / (time.perf_counter() - started)


def command_fps_and_peak_mb(path: Path, out: Path) -> tuple[float, float]:
    started = time.perf_counter()
    command = [sys.executable, "-m", "inhand", "analyze", path, "--out", out]
    with subprocess.Popen(command) as process:
        _, status, usage = os.wait4(process.pid, 0)
    elapsed = time.perf_counter() - started
    if status:
        sys.exit("inhand analyze failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return inhand.load(out / path.stem).frame_count / elapsed, peak_bytes / 1e6


def paper_runners() -> Iterator[tuple[str, Callable[[Array], object]]]:
    """DeepLab-LargeFOV on each runtime. Its weights are random, which costs the same."""
    import openvino
    import torch
    from torch import nn

    layers: list[nn.Module] = []
    channels = 3
    blocks = [(64, 2, 1, 2), (128, 2, 1, 2), (256, 3, 1, 2), (512, 3, 1, 1), (512, 3, 2, 1)]
    for width, depth, dilation, stride in blocks:
        for _ in range(depth):
            layers += [nn.Conv2d(channels, width, 3, 1, dilation, dilation), nn.ReLU(inplace=True)]
            channels = width
        layers.append(nn.MaxPool2d(3, stride, 1))
    layers += [nn.Conv2d(512, 1024, 3, 1, 12, 12), nn.ReLU(), nn.Conv2d(1024, 1024, 1), nn.ReLU()]
    net = nn.Sequential(*layers, nn.Conv2d(1024, 1, 1)).eval().requires_grad_(False)
    example = (torch.zeros(1, 3, PAPER_SIDE, PAPER_SIDE),)
    exported = torch.onnx.export(net, example, verbose=False).model_proto.SerializeToString()

    net = net.to(memory_format=torch.channels_last)
    yield "torch", lambda pixels: net(torch.from_numpy(pixels))
    core = openvino.Core()
    yield "openvino", core.compile_model(core.read_model(exported), "CPU")
    if importlib.util.find_spec("onnxruntime"):
        import onnxruntime

        session = onnxruntime.InferenceSession(exported)
        yield "onnxruntime", lambda pixels: session.run(None, {"input": pixels})


def paper_fps() -> dict[str, float]:
    pixels = np.random.default_rng(0).random((1, 3, PAPER_SIDE, PAPER_SIDE), np.float32)
    speeds = {}
    for runtime, run in paper_runners():
        times = []
        for _ in range(8):
            started = time.perf_counter()
            run(pixels)
            times.append(time.perf_counter() - started)
        speeds[runtime] = 1 / min(times)
    return speeds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clips", nargs="+", type=Path, help="real footage with hands in it")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--video", type=Path, help="keep the joined video here, or reuse it")
    options = parser.parse_args()

    # Heavy work goes to another process: a child's peak memory counts from its parent's.
    apart = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as scratch, apart:
        video = options.video or Path(scratch) / "joined.mp4"
        if not video.exists():
            apart.submit(join_clips, options.clips, video, options.seconds).result()
        paper = apart.submit(paper_fps).result()
        runs = [
            (decoding_fps(video), *command_fps_and_peak_mb(video, Path(scratch) / f"out-{repeat}"))
            for repeat in range(options.repeats)
        ]
    decoding, command, peak_mb = zip(*runs, strict=True)
    figures = {
        "decoding_fps": statistics.median(decoding),
        **{f"vgg_fcn_{runtime}_fps": fps for runtime, fps in paper.items()},
        "analyze_fps": statistics.median(command),
        "times_decoding": statistics.median(command) / statistics.median(decoding),
        "times_vgg_fcn": statistics.median(command) / max(paper.values()),
        "peak_mb": max(peak_mb),
    }
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
