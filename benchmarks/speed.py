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
from inhand.core.types import Array, Channel, Size
from inhand.video.inputs import find_recordings
from inhand.video.pictures import as_jpeg
from inhand.video.read import Video

SIZE = Size(1920, 1080)
RATE = 30
PAPER_SIDE = 321


def join_clips(
    inputs: list[Path],
    path: Path,
    seconds: int,
    size: Size = SIZE,
    rate: int = RATE,
    codec: str = "libx264",
) -> None:
    """Every frame of the clips in turn, by the veryfast preset, at 12 Mb/s for 1080p."""
    clips = itertools.cycle(find_recordings(inputs))
    frames = (frame for clip in clips for frame in clip.open())
    with av.open(path, "w") as container:
        stream = container.add_stream(codec, rate, {"preset": "veryfast"})
        stream.width, stream.height = size
        stream.pix_fmt, stream.bit_rate = "yuv420p", 12_000_000 * size.height // SIZE.height
        stream.thread_type = "FRAME"
        for frame in itertools.islice(frames, seconds * rate):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame.rgb(size), "rgb24")))
        container.mux(stream.encode())


def decoding_fps(path: Path) -> float:
    started = time.perf_counter()
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        count = sum(1 for _ in container.decode(video=0))
    return count / (time.perf_counter() - started)


def time_command(*arguments: object) -> tuple[float, float]:
    """Seconds, and peak memory in MB."""
    started = time.perf_counter()
    command = [sys.executable, "-m", "inhand", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - started, peak_bytes / 1e6


def agreement(result: Path, exact: Path) -> dict[str, float]:
    """Mean IoU over the frames where either has a mask, and the share with both states the same."""
    ious: dict[Channel, list[float]] = {channel: [] for channel in Channel}
    same = []
    pairs = zip(*(inhand.load(folder).observations() for folder in (result, exact)), strict=True)
    for ours, theirs in pairs:
        same.append(all(ours.hands[hand].state is theirs.hands[hand].state for hand in ours.hands))
        for channel in ours.masks.keys() | theirs.masks.keys():
            one, other = ours.masks.get(channel), theirs.masks.get(channel)
            ious[channel].append(one.iou(other) if one and other else 0)
    means = {f"iou_{key.name.lower()}": statistics.mean(each) for key, each in ious.items() if each}
    return means | {"same_states": statistics.mean(same)}


def live_ms(path: Path) -> dict[str, float]:
    """From handing over a 1080p array to having its result."""
    frames = [frame.rgb() for frame in itertools.islice(Video(path), 150)]
    ends = [time.perf_counter() for _ in inhand.live(frames)]
    return {"live_ms": 1000 * np.median(np.diff(ends)), "live_ms_worst": 1000 * np.diff(ends).max()}


def paper_runners() -> Iterator[tuple[str, Callable[[Array], object]]]:
    """DeepLab-LargeFOV on each runtime. Its weights are random, which costs the same."""
    import openvino
    import torch

    from inhand.nets import vgg

    lower, upper = vgg.large_fov(vgg.imagenet_vgg(""), dilation=12, dropout=0)
    net = vgg.Fcn(lower + upper, spatial=False).eval().requires_grad_(False)
    example = (torch.zeros(1, 3, PAPER_SIDE, PAPER_SIDE),)
    exported = torch.onnx.export(net, example, verbose=False).model_proto.SerializeToString()

    net = net.to(memory_format=torch.channels_last)
    yield "torch", lambda pixels: net(torch.from_numpy(pixels))
    core = openvino.Core()
    yield "openvino", core.compile_model(core.read_model(exported), "CPU")
    if importlib.util.find_spec("onnxruntime"):
        import onnxruntime

        session = onnxruntime.InferenceSession(exported)
        yield "onnxruntime", lambda pixels: session.run(None, {"inputs": pixels})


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
    parser.add_argument("--model", default="fast")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()

    # Heavy work goes to another process: a child's peak memory counts from its parent's.
    apart = ProcessPoolExecutor(1, multiprocessing.get_context("spawn"))
    with tempfile.TemporaryDirectory() as folder, apart:
        scratch = Path(folder)
        video = options.video or scratch / "joined.mp4"
        if not video.exists():
            apart.submit(join_clips, options.clips, video, options.seconds).result()
        count, first = len(Video(video).frame_times()), next(iter(Video(video)))
        (scratch / "one.jpg").write_bytes(as_jpeg(first.rgb(), 90))

        def analyze(out: str, *arguments: object) -> tuple[float, float]:
            chosen = ("--model", options.model, "--device", options.device)
            return time_command("analyze", *arguments, *chosen, "--out", scratch / out)

        paper = apart.submit(paper_fps).result()
        runs = [
            (
                decoding_fps(video),
                *analyze(f"all-{repeat}", video),
                analyze(f"five-{repeat}", video, "--rate", 5)[0],
                analyze(f"one-{repeat}", scratch / "one.jpg")[0],
                time_command("--help")[0],
            )
            for repeat in range(options.repeats)
        ]
        decoding, all_s, peak_mb, five_s, one_s, help_s = np.median(runs, axis=0)
        result = scratch / "all-0" / video.stem
        figures = {
            "decoding_fps": decoding,
            **{f"vgg_fcn_{runtime}_fps": fps for runtime, fps in paper.items()},
            "analyze_fps": count / all_s,
            "times_decoding": count / all_s / decoding,
            "times_vgg_fcn": count / all_s / max(paper.values()),
            "rate_5_times_decoding": count / five_s / decoding,
            "exact_times_decoding": count / analyze("exact", video, "--exact")[0] / decoding,
            **agreement(result, scratch / "exact" / video.stem),
            "peak_mb": peak_mb,
            "result_mb": sum(file.stat().st_size for file in result.iterdir()) / 1e6,
            "one_picture_s": one_s,
            "help_s": help_s,
            **apart.submit(live_ms, video).result(),
        }
    print(json.dumps({name: round(float(value), 3) for name, value in figures.items()}, indent=1))


if __name__ == "__main__":
    main()
