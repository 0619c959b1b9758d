"""Spoils good files at random and reads them. Anything but an `InputError` is a fault.

python scripts/fuzz.py --seconds 180
"""

import argparse
import gzip
import io
import json
import logging
import random
import re
import shutil
import sys
import tempfile
import time
import traceback
import warnings
import zipfile
from pathlib import Path

import inhand
from inhand.core.recipe import load_recipe
from inhand.datasets.codings import read_coding
from inhand.datasets.gaze import read_gaze
from inhand.datasets.sets import read_set
from inhand.datasets.study import read_study
from inhand.outputs.results import write_results
from inhand.runtime.taught import load_taught
from inhand.video.inputs import find_recordings
from inhand.video.pictures import read_picture
from inhand.video.read import Video

TESTS = Path(__file__).parents[1] / "tests"
sys.path.insert(0, str(TESTS))
from footage import pattern, write_clip, write_picture  # noqa: E402

from scripts import bout, write_result  # noqa: E402

TOKENS = [
    b"",
    b"-1",
    b"0",
    b"1e999",
    b"NaN",
    b"9" * 400,
    b"null",
    b"[]",
    b"{}",
    b'""',
    b"\xff",
    b"\0",
]
SLOW_S = 3


def spoil(content, chance):
    """Archives are mostly spoiled inside, where their checksums would not let a fault through."""
    if content[:2] == b"\x1f\x8b" and chance.random() < 0.8:
        return gzip.compress(spoil(gzip.decompress(content), chance), 1)
    if content[:2] == b"PK" and chance.random() < 0.8:
        old, packed = zipfile.ZipFile(io.BytesIO(content)), io.BytesIO()
        victim = chance.choice(old.namelist())
        with zipfile.ZipFile(packed, "w") as new:
            for name in old.namelist():
                new.writestr(
                    name, spoil(old.read(name), chance) if name == victim else old.read(name)
                )
        return packed.getvalue()
    for _ in range(chance.randint(1, 3)):
        values = list(re.finditer(rb'[\d.]+|"[^"]*"|\[[^][]*\]', content))
        at = chance.randrange(len(content) + 1)
        if values and chance.random() < 0.6:
            (start, end), new = chance.choice(values).span(), chance.choice(TOKENS)
        else:
            start, end = at, at + chance.choice([1, 1, 4, 50, len(content)])
            new = chance.randbytes(chance.choice([0, 1, 1, 4]))
        content = content[:start] + new + content[end:]
    return content


def good_files(folder):
    """Each with the function that reads it."""
    result = write_result(folder / "clip", [bout("left", "cup", 0.2, 0.8)], seconds=1)
    shutil.copy(TESTS / "stored/result-1/corrections.jsonl", result)
    video = folder / "clip.mp4"

    def text(name, content):
        (folder / name).write_text(content)
        return folder / name

    def labels(path):
        for sample in read_set(path).values():
            sample.read(read_picture(sample.picture).size)

    def gaze(path):
        read_gaze(path, Video(video))

    for to in ("elan", "boris", "xlsx"):
        yield inhand.export(result, to), read_coding
    yield Path(shutil.copy(result / "bouts.csv", folder)), read_coding
    yield next(inhand.export(result, "coco", pictures=True).rglob("*.json")), labels
    hand = {"id": "h", "name": "left hand", "segments": [[[1, 2], [90, 40], [30, 80]]]}
    frame = {"image": {"name": "a.png"}, "annotations": [hand | {"in_contact_object": "h"}]}
    yield text("visor.json", json.dumps({"video_annotations": [frame]})), labels
    sheet = text("study.csv", "recording,start,end,private,offset,age\nclip,0:01,9.5,2-3,4,7\n")
    yield sheet, lambda path: read_study(path, find_recordings(video), ())
    yield text("gaze.json", '{"timestamp": 0.1, "data": {"gaze2d": [0.5, 0.5]}}\n' * 3), gaze
    yield text("gaze.tsv", "Frame\tB POR X [px]\tB POR Y [px]\n" + "0:0:1:2\t50\t60\n" * 3), gaze
    yield text("recipe.toml", "[rounds]\nmost = 2\n[seed]\ncentre_xy = [0.5, 0.5]"), load_recipe
    yield Path(shutil.copy(TESTS / "stored/names-1", folder)), load_taught
    for name in ("result.json", "masks.jsonl.gz", "corrections.jsonl", "thumbnails.zip"):
        yield result / name, lambda _: write_results(inhand.load(result), "clip")
    for suffix in ("png", "jpg", "tiff"):
        yield write_picture(folder / f"a.{suffix}", pattern()), lambda p: read_picture(p).rgb()
    for suffix in ("mp4", "mkv", "ts", "avi"):
        clip = write_clip(folder / f"a.{suffix}", map(pattern, range(8)))
        yield clip, lambda path: [frame.rgb((32, 32)) for frame in Video(path)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=180)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    logging.disable()
    warnings.simplefilter("ignore")
    chance, faults, trials = random.Random(options.seed), set(), 0
    with tempfile.TemporaryDirectory() as folder:
        files = list(good_files(Path(folder)))
        deadline = time.monotonic() + options.seconds
        while (started := time.monotonic()) < deadline:
            path, read = chance.choice(files)
            good, fault, trials = path.read_bytes(), None, trials + 1
            path.write_bytes(spoil(good, chance))
            try:
                read(path)
            except inhand.InputError:
                pass
            except Exception as error:
                ours = [at for at in traceback.extract_tb(error.__traceback__) if "inhand" in at[0]]
                place = f"{Path(ours[-1][0]).name}:{ours[-1][1]}" if ours else ""
                fault = f"{path.name}: {type(error).__name__} at {place}"
            if time.monotonic() - started > SLOW_S:
                fault = f"{path.name}: slow"
            if fault and fault not in faults:
                faults.add(fault)
                print(fault, flush=True)
            path.write_bytes(good)
    print(f"{trials} trials, {len(faults)} kinds of fault")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
