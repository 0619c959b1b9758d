"""Scores models on the measuring sets after darkening, blurring, mirroring or recolouring them.

python benchmarks/robustness.py ../shared/data fast accurate label-free
"""

import csv
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from inhand.core.types import Channel, Hand, State
from inhand.datasets.samples import read_ids
from inhand.datasets.sets import read_set
from inhand.evaluation.metrics import Tally
from inhand.pipeline.ahead import map_ahead
from inhand.runtime.models import load_model
from inhand.stages.hands import observe
from inhand.stages.locate import NetworkLocator, grey_map
from inhand.video.pictures import array_frame, read_picture


def darken(rgb, hands):
    noise = np.random.default_rng(0).normal(0, 2, rgb.shape)
    return 0.35 * rgb + noise


def recolour(rgb, hands):
    soft = cv2.GaussianBlur(hands.astype(np.float32), (0, 0), 1)[..., None]
    return rgb * (1 - soft * (1 - np.array([0.45, 0.38, 0.35])))


CHANGES = {
    "As they are": lambda rgb, hands: rgb,
    "Darkened": darken,
    "Blurred": lambda rgb, hands: cv2.GaussianBlur(rgb, (0, 0), 3),
    "Mirrored": lambda rgb, hands: rgb[:, ::-1],
    "Darker skin": recolour,
}


def look(locator, picture, change):
    """The map and the hands' states, turned back if the picture was mirrored."""
    frame, mask = read_picture(picture), picture.parents[1] / "hands" / f"{picture.stem}.png"
    hands = read_ids(mask, frame.size) > 0 if mask.exists() else np.zeros(frame.size[::-1], bool)
    frame = array_frame(CHANGES[change](frame.rgb(), hands).clip(0, 255).astype(np.uint8))
    maps = locator.locate(frame)
    order = -1 if change == "Mirrored" else 1
    states = [seen.state for seen in observe(frame, maps).hands.values()][::order]
    grey = grey_map(maps[Channel.ACTION_OBJECT], frame.size)[:, ::order]
    return grey, dict(zip(Hand, states, strict=True))


def score_masks(locator, data, change):
    def count(sample):
        grey, _ = look(locator, sample.picture, change)
        return Tally.of(grey, sample.read(grey.shape[::-1]).objects)

    tallies = list(map_ahead(count, read_set(data / "visor").values()))
    return sum(tallies, Tally()).max_f(), fmean(each.iou() for each in tallies if each.has_object)


def score_states(locator, data, change):
    with (data / "states/labels.csv").open(newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if not row["frame"] and row["state"] in [*State]
        ]
    files = list(dict.fromkeys(row["file"] for row in rows))
    pictures = (data / "egtea/dev/images" / file for file in files)
    states = map_ahead(lambda picture: look(locator, picture, change)[1], pictures)
    said, right = dict(zip(files, states, strict=True)), defaultdict(list)
    for row in rows:
        right[row["state"]].append(said[row["file"]][row["hand"]] == row["state"])
    return fmean(map(fmean, right.values()))


def main(data, models):
    print("| Pictures |", " | ".join(f"`{model}`" for model in models), "|")
    print("|---" * (1 + len(models)) + "|")
    locators = [NetworkLocator(load_model(model)) for model in models]
    for change in CHANGES:
        cells = (
            (*score_masks(locator, data, change), score_states(locator, data, change))
            for locator in locators
        )
        text = (" / ".join(f"{figure:.2f}" for figure in cell) for cell in cells)
        print(f"| {change} |", " | ".join(text), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
