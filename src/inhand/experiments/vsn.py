"""The experiments of the Visual-Spatial Network paper: variants are recipes, methods locators."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from inhand.baselines.priors import PriorLocator, ProjectedPrior, TrainedPrior
from inhand.baselines.ranking import RegionRanker
from inhand.baselines.saliency import Gbvs, Judd
from inhand.core.errors import InputError
from inhand.core.recipe import Recipe, load_recipe, with_changes
from inhand.core.types import Array, Frame, Locator
from inhand.datasets.depth import depth_file, with_depth
from inhand.evaluation.metrics import Tally
from inhand.experiments.vsn_bench import Bench, Measured
from inhand.regions.project import Regions
from inhand.runtime.models import load_model
from inhand.stages.locate import NetworkLocator
from inhand.training.backbones import VggBackbone
from inhand.training.cache import Shelf
from inhand.training.corpus import Learned, Lesson
from inhand.training.cues import Cues
from inhand.training.engine import Job
from inhand.training.frames import thin
from inhand.training.probes import ClassifierLocator, PathwayLocator
from inhand.training.seeds import make_seed
from inhand.training.supervised import mask_lesson
from inhand.training.vsn import Round, pseudo_labels, run_rounds

PRETRAINED, GBVS, JUDD = "Pretrained VGG alone", "GBVS", "Judd"
PRIOR, PROJECTED, TRAINED_PRIOR = "Selected prior", "Selected prior on regions", "Trained prior"
FP_MCG, DEEPLAB, EGONET, VSN, BOTH = "FP-MCG", "DeepLab", "EgoNet", "VSN", "VSN + EgoNet"
FROM_VSN = "DeepLab, starting from VSN"
VISUAL, SPATIAL = "Visual pathway only", "Spatial pathway only"
CENTRE, TOP_LEFT, LITTLE = "Centre prior", "Top-left prior", "Little data"
FEW_REGIONS = "Little data, best 25 regions"
"""Not the paper's: it shows what the number of regions does."""
VARIANTS: dict[str, dict[str, Any]] = {
    VSN: {},
    VISUAL: {"rounds": {"pathways": ["visual"]}},
    SPATIAL: {"rounds": {"pathways": ["spatial"]}},
    CENTRE: {"seed": {"centre_xy": (0.5, 0.5)}},
    TOP_LEFT: {"seed": {"centre_xy": (0.2, 0.15)}},
    LITTLE: {},
    FEW_REGIONS: {"regions": {"most": 25}},
}
FRAMES_FOR_RECALL = 60


@dataclass(frozen=True)
class Budget:
    name: str
    changes: dict[str, Any]
    """To the `paper` recipe."""
    most_frames: int = 20_000
    models: tuple[str, ...] = ("label-free", "fast", "accurate")
    rival_regions: str = Recipe().regions.kind

    @property
    def recipe(self) -> Recipe:
        return with_changes(load_recipe("paper"), **self.changes)


BUDGETS = {
    # Downloads nothing.
    "smoke": Budget(
        "smoke",
        {
            "frames": {"side": 160},
            "backbone": {"weights": "", "narrowing": 16, "side": 56, "dilation": 2},
            "regions": {"most": 50},
            "rounds": {"steps": 4, "batch": 4},
        },
        most_frames=8,
        models=("label-free", "fast"),
        rival_regions="superpixels",
    ),
    "cpu": Budget(
        "cpu",
        {
            "frames": {"side": 448},
            "backbone": {"side": 224, "dilation": 4, "dropout": 0, "frozen_convolutions": True},
            "rounds": {"steps": 200},
        },
        most_frames=2_000,
    ),
    "full": Budget("full", {}),
}


class Labelling(NamedTuple):
    """The pseudo-labels at one stage, held against the training masks."""

    labels: Shelf
    mf: float
    level: float
    """Their mean, from 0 to 1."""


@dataclass(frozen=True)
class Findings:
    bench: Bench
    methods: dict[str, Measured]
    variants: dict[str, list[Measured]]
    """One for each round."""
    rounds: list[Round]
    labellings: list[Labelling]
    """The first, and one after each round."""
    supervised: Learned
    overlaps: dict[str, dict[str, Array]]
    """By kind of regions and by test set: each picture's number of regions and best IoU."""
    has_depth: bool


def run_experiments(bench: Bench, budget: Budget) -> Findings:
    rounds, variants = {}, {}
    for name, changes in VARIANTS.items():
        little = name in (LITTLE, FEW_REGIONS)
        cues = _cues(bench, changes, bench.labelled if little else bench.corpus.keys)
        rounds[name] = run_rounds(cues.corpus, make_seed(cues), cues.recipe.rounds)
        variants[name] = [_pathway(bench, name, each.learned) for each in rounds[name]]

    methods = _baselines(bench)
    helper = NetworkLocator(load_model("label-free"))

    def supervise(task: str, pathway: str, prepare: Callable[[Frame], Frame]) -> Lesson:
        return mask_lesson(
            task, bench.corpus, bench.train, helper, pathway, bench.recipe.rounds, prepare
        )

    lesson = supervise(DEEPLAB, "visual", lambda frame: frame)
    supervised = bench.corpus.fit(lesson)
    methods[DEEPLAB] = _pathway(bench, DEEPLAB, supervised)
    has_depth = all(depth_file(picture).exists() for picture in bench.keys)
    prepare = with_depth if has_depth else lambda frame: frame
    egonet = bench.corpus.fit(supervise(EGONET, "egonet", prepare))
    methods[EGONET] = _pathway(bench, EGONET, egonet, prepare)
    methods[VSN] = variants[VSN][-1]
    pair = [methods[VSN], methods[EGONET]]
    methods[BOTH] = bench.measure(BOTH, lambda: Mean(pair), [each.maps.name for each in pair])
    # Round 2 trains the spatial pathway, so the visual one is then as round 1 left it.
    tuned = bench.corpus.fit(lesson._replace(task=FROM_VSN, start=rounds[VSN][0].learned))
    methods[FROM_VSN] = _pathway(bench, FROM_VSN, tuned)
    for name in budget.models:
        model = load_model(name)
        methods[name] = bench.measure(name, partial(NetworkLocator, model), model.card.sha256)

    rivals = {bench.recipe.regions.kind: {}, budget.rival_regions: _default_regions(budget)}
    overlaps = {kind: _overlaps(bench, changes) for kind, changes in rivals.items()}
    labellings = _labellings(bench, rounds[VSN])
    return Findings(
        bench, methods, variants, rounds[VSN], labellings, supervised, overlaps, has_depth
    )


@dataclass(frozen=True)
class Mean:
    locators: list[Measured]

    def locate(self, frame: Frame) -> Array:
        return np.mean([each.locate(frame) for each in self.locators], axis=0)


def _cues(bench: Bench, changes: dict[str, Any], keys: list[str]) -> Cues:
    return Job(with_changes(bench.recipe, **changes), Path()).cues(bench.corpus.part(keys))


def _pathway(
    bench: Bench, task: str, learned: Learned, *prepare: Callable[[Frame], Frame]
) -> Measured:
    locator = PathwayLocator(bench.corpus, learned.net, *prepare)
    return bench.measure(task, lambda: locator, learned.predictions.name)


def _baselines(bench: Bench) -> dict[str, Measured]:
    shelf = _cues(bench, {}, list(bench.keys.values())).regions
    backbone = VggBackbone(bench.recipe.backbone, bench.run.device)

    def regions(frame: Frame) -> Regions:
        return Regions.unpack(shelf[bench.keys[frame.file]])

    examples = partial(bench.examples, bench.train)
    makers: dict[str, Callable[[], Locator]] = {
        PRETRAINED: lambda: ClassifierLocator(backbone),
        GBVS: Gbvs,
        JUDD: lambda: Judd(examples(JUDD)),
        PRIOR: PriorLocator,
        PROJECTED: lambda: ProjectedPrior(regions),
        TRAINED_PRIOR: lambda: TrainedPrior(mask for _, mask in examples(TRAINED_PRIOR)),
        FP_MCG: lambda: RegionRanker(regions, examples(FP_MCG)),
    }
    masks = [np.packbits(mask >= 0.5).tobytes() for _, mask in examples("Reading labels")]
    causes = (bench.recipe.backbone, shelf.name, bench.labelled, masks)
    return {name: bench.measure(name, make, name, *causes) for name, make in makers.items()}


def _default_regions(budget: Budget) -> dict[str, Any]:
    """As `train` makes them by default, around the hands."""
    return {"regions": {"kind": budget.rival_regions}, "seed": {"kind": Recipe().seed.kind}}


def _overlaps(bench: Bench, changes: dict[str, Any]) -> dict[str, Array]:
    found = {}
    for name, samples in bench.tests.items():
        masks = {
            bench.keys[frame.file]: mask
            for frame, mask in bench.examples(thin(samples, FRAMES_FOR_RECALL), "Reading labels")
            if mask.any()
        }
        try:
            shelf = _cues(bench, changes, list(masks)).regions
        except InputError:  # regions around the hands, in a set that shows none
            continue
        each = [Regions.unpack(shelf[key]).overlaps(mask) for key, mask in masks.items()]
        found[name] = np.array([(len(ious), ious.max(initial=0)) for ious in each]).reshape(-1, 2)
    return found


def _labellings(bench: Bench, rounds: list[Round]) -> list[Labelling]:
    first = pseudo_labels(bench.corpus, make_seed(_cues(bench, {}, bench.corpus.keys)), None)
    masks = {
        bench.keys[frame.file]: mask >= 0.5
        for frame, mask in bench.examples(bench.train, "Reading labels")
    }

    def judge(labels: Shelf) -> Labelling:
        tally = sum((Tally.of(labels[key][0], mask) for key, mask in masks.items()), Tally())
        return Labelling(labels, tally.max_f(), np.average(range(256), weights=tally.total) / 255)

    return [judge(labels) for labels in (first, *(each.labels for each in rounds))]
