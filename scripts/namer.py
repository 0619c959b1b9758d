"""Builds the namer: scripts/namer.py DATA CACHE OUT [RECIPE_CHANGES_AS_JSON]"""

import json
import sys
from pathlib import Path

from inhand.cli.console import progress_display
from inhand.core.card import Source
from inhand.core.recipe import NamerRecipe
from inhand.datasets.sets import read_set
from inhand.runtime.models import load_model, save_model
from inhand.stages.locate import NetworkLocator
from inhand.training.device import choose_device
from inhand.training.loop import Run
from inhand.training.namer import build_namer

SOURCES = [
    Source(
        name="EfficientNetV2-S, pretrained on ImageNet-21k",
        credit="Tan and Le, ICML 2021; weights from timm",
        terms="Apache-2.0",
    ),
    Source(
        name="EGTEA Gaze+ training stills, without their nouns",
        credit="Li, Liu and Rehg, ECCV 2018; boxes by the GTEA-HOI contributors",
    ),
]

if __name__ == "__main__":
    data, cache, out = map(Path, sys.argv[1:4])
    recipe = NamerRecipe(sources=SOURCES, **json.loads("".join(sys.argv[4:]) or "{}"))
    samples = list(read_set(data / "egtea/train").values())
    locator = NetworkLocator(load_model("label-free"))
    with progress_display() as progress:
        run = Run(cache, 0, choose_device("auto"), progress)
        save_model(build_namer(run, recipe, samples, locator, out))
