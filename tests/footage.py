"""Builders for the tests' own footage."""

import csv
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from inhand.regions.project import GRID

SHARED = Path(__file__).parents[2] / "shared"
needs_real_data = pytest.mark.skipif(
    not (SHARED / "data").is_dir(), reason="the real footage in ../shared/data is missing"
)


def pattern(index=0, size=(96, 64)):
    """A picture with no symmetry, which moves with `index`."""
    y, x = np.indices(size[::-1])
    rgb = np.dstack([x * 255 // size[0], y * 255 // size[1], (x + 3 * index) % 32 * 4])
    return rgb.astype(np.uint8)


def box(left, top, right, bottom, size=GRID):
    mask = np.zeros(size[::-1], bool)
    mask[top:bottom, left:right] = True
    return mask


def write_clip(path, pictures, times=None, rate=30, prepare=None, **options):
    pictures = list(pictures)
    times = [index / rate for index in range(len(pictures))] if times is None else times
    with av.open(str(path), "w", options=options) as container:
        stream = container.add_stream("libx264", rate, {"g": "30", "crf": "14"})
        stream.height, stream.width = pictures[0].shape[:2]
        stream.codec_context.time_base = Fraction(1, rate)
        if prepare:
            prepare(stream)
        for time_s, rgb in zip(times, pictures, strict=True):
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            frame.pts, frame.time_base = round(time_s * rate), Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def write_picture(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return path


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def tables_of(folder):
    names = ("frames.csv", "bouts.csv", "summary.csv", "masks.jsonl.gz")
    files = [*(folder / name for name in names), *folder.glob("maps/*")]
    return {file.name: file.read_bytes() for file in files}


def run(*arguments, **options):
    command = [sys.executable, "-m", "inhand", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, **options)
