"""Swaps parts of the paper's recipe, to see where its gain over the prior is lost.

    python benchmarks/vsn_parts.py ../shared/data/egtea results/vsn

Each variant learns from the labelled training pictures, without their labels. Given the folder of
`inhand reproduce vsn`, it uses what that has finished.
"""

import argparse
from importlib.metadata import version
from pathlib import Path

from inhand.core.progress import silent
from inhand.core.recipe import Recipe, with_changes
from inhand.datasets.sets import measuring_part, read_set, training_part
from inhand.evaluation.evaluate import score_locator
from inhand.experiments.vsn import BUDGETS
from inhand.training.corpus import Corpus
from inhand.training.device import choose_device
from inhand.training.engine import Job
from inhand.training.frames import FramePool
from inhand.training.loop import Run
from inhand.training.probes import PathwayLocator
from inhand.training.seeds import PriorSeed
from inhand.training.vsn import run_rounds
from inhand.video.pictures import read_picture

PAPER = BUDGETS["cpu"].recipe
NETWORKS = {
    "VGG-16": PAPER,
    "A head on DINOv2": with_changes(
        PAPER,
        backbone=Recipe().backbone,
        rounds=Recipe().rounds.model_dump() | {"settled_below": 0},
    ),
}


class Sharpened(PriorSeed):
    """The same order of pixels, but a label that cannot creep up round by round."""

    def __init__(self, cues):
        super().__init__(cues)
        self.name += " sharpened"

    def label(self, key, prediction):
        label, weight = super().label(key, prediction)
        return label**4, weight


LABELS = {
    "as in the paper": ({}, PriorSeed),
    "best 25 regions": ({"most": 25}, PriorSeed),
    "SAM": ({"kind": "sam"}, PriorSeed),
    "sharpened": ({}, Sharpened),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    options = parser.parse_args()
    run = Run(options.out / "runs" / version("inhand"), 0, choose_device("auto"), silent)
    pool, tests = FramePool(run.cache, PAPER.frames), read_set(measuring_part(options.data))
    samples = read_set(training_part(options.data)).values()
    keys = list(dict.fromkeys(pool.add(read_picture(sample.picture)) for sample in samples))
    for name, recipe in reversed(NETWORKS.items()):
        corpus = Corpus(run, pool, keys, recipe.backbone)
        for kind, (regions, seed) in LABELS.items():
            cues = Job(with_changes(recipe, regions=regions), Path()).cues(corpus)
            rounds = run_rounds(corpus, seed(cues), recipe.rounds)
            locators = (PathwayLocator(corpus, each.learned.net) for each in rounds)
            scores = [round(score_locator(each, tests, {}, silent).mf, 3) for each in locators]
            print(f"{name}, {kind}: MF by round {scores}", flush=True)


if __name__ == "__main__":
    main()
