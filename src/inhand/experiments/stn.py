"""The experiments of the spatial-transformer paper, on any set of named pictures."""

from dataclasses import dataclass, replace

import numpy as np

from inhand.baselines.classical import classical_scores
from inhand.core.progress import track
from inhand.core.types import Array, Size
from inhand.datasets.named import NamedSet, Shot, read_frames
from inhand.runtime.models import checksum
from inhand.training.loop import Run
from inhand.training.recogniser import Outcome, Split, Variant, fit_recogniser

SCALE = 0.2
SMALLEST_SIDE = 8
TEST_SHARE = 0.2
PLAIN, PAPER = Variant(transformers=0), Variant()
GRID = [
    *(Variant(stacked, learning_rate=rate) for stacked in (1, 2) for rate in (1e-3, 3e-4)),
    *(Variant(warp=warp) for warp in ("projective", "piecewise-affine", "thin-plate")),
]
CNN, STN, SVM, BEST = "CNN", "STN-CNN", "HOG + colour, SVM", "Best of the grid"
RANDOM, GIVEN = "Random 80/20", "Given split"


@dataclass(frozen=True)
class Budget:
    name: str
    epochs: int
    seeds: int
    most_pictures: int
    """In each part of the set, taken evenly."""


BUDGETS = {
    "smoke": Budget("smoke", 2, 3, 40),
    "cpu": Budget("cpu", 30, 3, 3_000),
    "full": Budget("full", 150, 5, 50_000),
}


@dataclass(frozen=True)
class Findings:
    title: str
    names: list[str]
    splits: dict[str, list[Split]]
    """One for each seed, as are the lists below."""
    networks: dict[tuple[str, str], list[Outcome]]
    """By split and method."""
    classical: dict[str, list[Array]]
    grid: dict[Variant, Outcome]
    best: Variant

    def scores(self, split: str, method: str) -> list[Array]:
        if method == SVM:
            return self.classical[split]
        return [outcome.scores for outcome in self.networks[split, method]]


def run_experiments(run: Run, named: NamedSet, budget: Budget) -> list[Findings]:
    names = sorted({shot.name for shot in named.train})
    choices = {f"All {len(names)} names": names}
    if named.seven and len(names) > len(named.seven):
        choices = {"Seven names": sorted(named.seven)} | choices
    return [_experiment(run, title, named, chosen, budget) for title, chosen in choices.items()]


def _experiment(
    run: Run, title: str, named: NamedSet, names: list[str], budget: Budget
) -> Findings:
    """A test picture whose name was never in training is left out: no network could give it."""
    train, test = (
        _evenly([shot for shot in part if shot.name in names], budget.most_pictures)
        for part in (named.train, named.test)
    )
    pictures = _scaled(run, train + test)
    labels = np.array([names.index(shot.name) for shot in train + test])
    key = checksum(pictures.tobytes() + labels.tobytes())

    def split(name: str, learn: Array, measure: Array) -> Split:
        parts = (pictures[learn], labels[learn], pictures[measure], labels[measure])
        return Split(f"{key} {name}", len(names), *parts)

    def random_split(seed: int) -> Split:
        order = np.random.default_rng(seed).permutation(len(train))
        held_out = max(1, round(TEST_SHARE * len(train)))
        return split(f"random {seed}", order[held_out:], order[:held_out])

    def fit(split: Split, variant: Variant, seed: int) -> Outcome:
        task = f"{title}: {variant.transformers} {variant.warp} transformers, seed {seed}"
        return fit_recogniser(replace(run, random_seed=seed), split, variant, budget.epochs, task)

    def classical(split: Split) -> Array:
        return classical_scores(split.train, split.train_labels, split.test, split.classes)

    seeds = range(budget.seeds)
    given = split("given", *np.split(np.arange(len(labels)), [len(train)]))
    splits = {RANDOM: [random_split(seed) for seed in seeds], GIVEN: [given for _ in seeds]}
    # The search never sees the given split's test pictures.
    grid = {variant: fit(splits[RANDOM][0], variant, 0) for variant in GRID}
    best = max(grid, key=lambda variant: grid[variant].accuracy[-1])
    runs = [(name, *pair) for name in splits for pair in ((CNN, PLAIN), (STN, PAPER))]
    networks = {
        (name, method): [fit(splits[name][seed], variant, seed) for seed in seeds]
        for name, method, variant in [*runs, (GIVEN, BEST, best)]
    }
    svm = {RANDOM: list(map(classical, splits[RANDOM])), GIVEN: [classical(given)] * len(seeds)}
    return Findings(title, names, splits, networks, svm, grid, best)


def _evenly(shots: list[Shot], most: int) -> list[Shot]:
    places = np.linspace(0, len(shots) - 1, min(most, len(shots))).astype(int)
    return [shots[place] for place in places]


def _scaled(run: Run, shots: list[Shot]) -> Array:
    """All at a fifth of the first one's size."""
    pictures, size = [], None
    frames = read_frames(shots)
    for _ in track(shots, "Reading pictures", run.progress):
        frame = next(frames)
        size = size or Size(
            *(max(SMALLEST_SIDE, 2 * round(SCALE * side / 2)) for side in frame.size)
        )
        pictures.append(frame.rgb(size))
    return np.array(pictures)
