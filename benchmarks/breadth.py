"""Times the other commands, each on a small input and on one ten times as large.

    python benchmarks/breadth.py ../shared/data work/breadth

The inputs are made in the second folder, and kept there. Names after it choose what is timed.
"""

import argparse
import itertools
import multiprocessing
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import av
from speed import decoding_fps, join_clips, time_command

import inhand
from inhand.core.types import Size
from inhand.outputs.results import write_results
from inhand.review.desk import Desk

BOUT_FORMATS = ("elan", "boris", "datavyu", "xlsx", "vtt")
MASK_FORMATS = ("coco", "cvat", "davis", "mot")


def repeat(source, target, times):
    with av.open(target, "w") as new:
        for turn in range(times):
            with av.open(source) as old:
                video = old.streams.video[0]
                stream = new.streams[0] if turn else new.add_stream_from_template(video)
                for packet in (packet for packet in old.demux(video) if packet.size):
                    packet.pts += turn * video.duration
                    packet.dts += turn * video.duration
                    packet.stream = stream
                    new.mux(packet)


def make_inputs(data, folder):
    clips = [data / "captaincook4d"]
    videos = {
        "4k": (2, Size(3840, 2160), 30, "libx265"),
        "60fps": (3, Size(1920, 1080), 60),
        "1080p": (3,),
        "minute": (60, Size(640, 360)),
        "second": (1, Size(640, 360)),
    }
    for name, settings in videos.items():
        join_clips(clips, folder / f"{name}-1.mp4", *settings)
    for name in ("4k", "60fps", "1080p"):
        repeat(folder / f"{name}-1.mp4", folder / f"{name}-10.mp4", 10)
    stills = sorted((data / "egtea/train/images").iterdir())
    cartons = sorted((data / "grocery/train").rglob("*.jpg"))
    for scale in (1, 10):
        repeat(folder / "minute-1.mp4", folder / f"long-{scale}.mp4", 6 * scale)
        links = {
            f"stills-{scale}/{number}.jpg": file
            for number, file in zip(range(1000 * scale), itertools.cycle(stills))
        }
        links |= {
            f"examples-{scale}/name {number // 4}/{number}.jpg": file
            for number, file in enumerate(cartons[: 80 * scale])
        }
        for name, file in links.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).symlink_to(file.resolve())
        (folder / f"clips-{scale}").mkdir()
        for number in range(50 * scale):
            shutil.copy(folder / "second-1.mp4", folder / f"clips-{scale}/{number}.mp4")
    (folder / "made").touch()


def commands(folder, scale):
    out = folder / f"out/{scale}"
    result, examples = out / f"long/long-{scale}", folder / f"examples-{scale}"

    def analyze(name, source, *options):
        return name, ("analyze", folder / source, "--out", out / name, *options)

    yield analyze("4k", f"4k-{scale}.mp4")
    yield analyze("60fps", f"60fps-{scale}.mp4")
    yield analyze("1080p", f"1080p-{scale}.mp4")
    yield analyze("overlay", f"1080p-{scale}.mp4", "--overlay")
    yield analyze("maps", f"1080p-{scale}.mp4", "--maps")
    yield analyze("stills", f"stills-{scale}", "--stills")
    yield analyze("clips", f"clips-{scale}")
    yield analyze("minute", "minute-1.mp4")
    yield analyze("long", f"long-{scale}.mp4")
    for to in (*BOUT_FORMATS, *MASK_FORMATS):
        yield to, ("export", result, "--to", to, *(("--rate", 1) if to in MASK_FORMATS else ()))
    yield "compare", ("compare", result, result / "bouts.csv", "--out", out / "compare")
    yield "teach", ("teach", examples, "--out", out / "teach/names")
    yield "name", ("name", examples, "--names", out / "teach/names")


def time_functions(result):
    def seconds(function, *arguments):
        started = time.perf_counter()
        function(*arguments)
        return round(time.perf_counter() - started, 2)

    def open_review():
        desk = Desk(result)
        desk.state()
        desk.close()

    analysis = inhand.load(result)
    return {
        "load": seconds(inhand.load, result),
        "observations": seconds(lambda: sum(1 for _ in analysis.observations())),
        "tables and report": seconds(write_results, analysis, analysis.name),
        "opening review": seconds(open_review),
        "MB": round(sum(file.stat().st_size for file in result.glob("*.*")) / 1e6, 1),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="*")
    options = parser.parse_args()
    folder = options.folder
    # A child's peak memory counts from its parent's.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as apart:
        if not (folder / "made").exists():
            folder.mkdir(parents=True)
            apart.submit(make_inputs, options.data, folder).result()
        for (name, small), (_, large) in zip(*(commands(folder, n) for n in (1, 10)), strict=True):
            if options.only and name not in options.only:
                continue
            for earlier in folder.glob(f"out/*/{name}"):
                shutil.rmtree(earlier)
            (small_s, small_mb), (large_s, large_mb) = time_command(*small), time_command(*large)
            line = (
                f"{name}: {small_s:.1f} and {large_s:.1f} s, {small_mb:.0f} and {large_mb:.0f} MB"
            )
            if name in ("4k", "60fps"):
                line += f"; decoding alone {apart.submit(decoding_fps, large[1]).result():.0f} fps"
            print(line, flush=True)
            for result in sorted(folder.glob("out/*/long/long-*")) if name == "long" else ():
                print(result.name, apart.submit(time_functions, result).result(), flush=True)


if __name__ == "__main__":
    main()
