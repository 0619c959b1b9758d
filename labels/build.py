"""Turns holds.csv into a labelled set that `inhand train --labels` reads.

python labels/build.py DATA CACHE OUT
"""

import csv
import itertools
import sys
from importlib.metadata import version
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from skimage.segmentation import watershed

from inhand.cli.console import progress_display
from inhand.core.files import fingerprint
from inhand.core.progress import track
from inhand.core.recipe import Recipe
from inhand.core.types import Hand, Size
from inhand.datasets.sets import read_set
from inhand.nets.sam import Sam
from inhand.regions.project import GRID
from inhand.training.arms import grow
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus
from inhand.training.device import choose_device
from inhand.training.frames import FramePool
from inhand.training.hand_finder import learn_hands
from inhand.training.loop import Run
from inhand.training.proposers import brighten
from inhand.video.pictures import read_picture, resize
from inhand.video.read import Video

HAND_SETS = ("hands/utg", "hands/yale", "egtea/train")
THINGS = ("left_object", "right_object", "worked")
# SAM sees a crop around the things, so a small input loses nothing.
SAM_SIDE = 256
# Taps, knobs and handles are marked. Whole doors would teach a small network to mark walls.
LARGEST_FIXTURE = 0.04


def read_rows():
    with Path(__file__).with_name("holds.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def points(cell):
    """(N, 2) shares of the picture."""
    return np.array(cell.split(), float).reshape(-1, 2) / 1000


def add_frames(rows, data, pool, progress):
    """The pool's key for each row."""
    keys = []
    by_file = [(file, list(same)) for file, same in itertools.groupby(rows, lambda r: r["file"])]
    for file, same in track(by_file, "Frames", progress):
        if same[0]["frame"]:
            wanted = {int(row["frame"]) for row in same}
            keys += [pool.add(frame) for frame in Video(data / file) if frame.index in wanted]
        else:
            keys.append(pool.add(read_picture(data / file)))
    return keys


def outline_things(sam, rgb, row):
    """bool (3, H, W), in the order of THINGS."""
    masks = np.zeros((len(THINGS), *rgb.shape[:2]), bool)
    cells = list(dict.fromkeys(row[thing] for thing in THINGS if row[thing]))
    if not cells:
        return masks
    size = np.array(rgb.shape[1::-1])
    prompts = np.array([points(cell) for cell in cells]) * size
    low, high = prompts.min(axis=(0, 1)), prompts.max(axis=(0, 1))
    middle, half = (low + high) / 2, max(0.62 * (high - low).max(), 0.15 * size.max())
    low, high = (middle - half).clip(0).astype(int), np.minimum(middle + half, size).astype(int)
    window = np.s_[low[1] : high[1], low[0] : high[0]]
    shares = (prompts - low) / (high - low)
    crop = resize(brighten(rgb)[window], Size(SAM_SIDE, SAM_SIDE))
    found = zip(*sam.outline(crop, shares[:, :2].reshape(-1, 4), shares[:, 2]), strict=True)
    for cell, prompt, (logits, quality) in zip(cells, prompts, found, strict=True):
        stability = (logits > 1).sum(axis=(1, 2)) / (logits > -1).sum(axis=(1, 2)).clip(min=1)
        best = cv2.GaussianBlur(logits[(quality * stability).argmax()], (3, 3), 0.6)
        mask, box = np.zeros((2, *rgb.shape[:2]), np.uint8)
        mask[window] = cv2.resize(best, (high - low).tolist()) > 0
        cv2.rectangle(box, *np.add(prompt[:2], [[-6], [6]]).astype(int).tolist(), 1, cv2.FILLED)
        masks[[row[thing] == cell for thing in THINGS]] = mask & box
    return masks


def sided_hands(sam, rgb, row, probability):
    """The hand finder's map with its misses filled in, and 1 on the left hand and 2 on the right.

    Hands that no point reaches are someone else's.
    """
    markers = np.zeros(probability.shape, int)
    for side, hand in enumerate(Hand, start=1):
        for point in points(row[f"{hand}_hand"]):
            x, y = (point * GRID).astype(int)
            near = np.s_[max(0, y - 2) : y + 3, max(0, x - 2) : x + 3]
            markers[near] = side
            if probability[near].mean() < 128:  # a glove, most often
                square = resize(brighten(rgb), Size(SAM_SIDE, SAM_SIDE))
                masks, quality = sam.segment(square, point[None])
                areas = masks.mean(axis=(1, 2))
                best = masks[(quality * areas**0.2 * (areas < 0.1)).argmax()]
                probability = np.maximum(probability, resize(best * np.uint8(200), GRID))
    found = probability >= 128
    return probability, watershed(~found, markers, mask=grow(found, 4)).astype(np.uint8)


def masks_of(sam, rgb, row, things, hand_probability, noun):
    """The masks of one picture, by folder. A mask that is left out is not known."""
    size = Size(*rgb.shape[1::-1])
    hand_probability, sides = sided_hands(sam, rgb, row, hand_probability)
    on_hand = resize(hand_probability * (sides > 0), size)
    left, right, worked = things & (on_hand < 215)
    # Where two hands' objects overlap, the smaller lies on top.
    if row["left_object"] != row["right_object"]:
        smaller, larger = sorted((left, right), key=np.sum)
        larger &= ~smaller
    hands = cv2.resize(sides, size, interpolation=cv2.INTER_NEAREST_EXACT)
    masks = {"hands": hands * ((on_hand >= 128) & ~left & ~right), "objects": worked}
    for hand, mask in zip(Hand, (left, right), strict=True):
        state = row[f"{hand}_state"]
        mask &= state != "fixture" or mask.mean() < LARGEST_FIXTURE
        if state in ("holding", "fixture") and not mask.any():
            # There is no mask to give. One pixel says that the hand holds something.
            x, y = (points(row[f"{hand}_hand"])[0] * size).astype(int)
            mask[y, x] = True
        if mask.any() or state in ("empty", "unseen"):
            masks[f"objects_{hand}"] = mask
        if state == "holding":
            masks["objects"] = masks["objects"] | mask
    if noun is not None and sides.any():
        masks["objects"] = resize(noun.astype(np.float32), size) > 0.5
    return masks


def main(data, cache, out, progress):
    recipe, rows = Recipe(), read_rows()
    run = Run(cache / version("inhand"), recipe.random_seed, choose_device("auto"), progress)
    pool = FramePool(run.cache, recipe.frames)
    keys = add_frames(rows, data, pool, progress)
    corpus = Corpus(run, pool, keys, recipe.backbone)
    hands = learn_hands(corpus, [data / name for name in HAND_SETS], recipe.hands.masks)
    nouns = {sample.picture: sample for sample in read_set(data / "egtea/train").values()}
    sam = Sam(recipe.regions.weights, SAM_SIDE, run.device)
    outlines = Shelf(run.cache, "outlines")
    for row, key in track(list(zip(rows, keys, strict=True)), "Masks", progress):
        rgb, picture = pool.pixels[key], data / row["file"]
        if (name := fingerprint(row)) not in outlines:
            outlines[name] = outline_things(sam, rgb, row)
        noun = nouns[picture].read(read_picture(picture).size).objects if picture in nouns else None
        masks = masks_of(sam, rgb, row, outlines[name], hands[key][0], noun)
        for folder, pixels in {"images": rgb, **masks}.items():
            (out / folder).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(out / folder / f"{key}.png", compress_level=1)


if __name__ == "__main__":
    with progress_display() as display:
        main(*map(Path, sys.argv[1:]), display)
