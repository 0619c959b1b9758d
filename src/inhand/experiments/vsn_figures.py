"""The Visual-Spatial Network paper's figures, from a run's findings."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.model_selection import GroupKFold, cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from inhand.core.progress import track
from inhand.core.recipe import PRIOR_CENTRE_XY
from inhand.core.types import Array, Size
from inhand.experiments import vsn
from inhand.experiments.vsn import Findings
from inhand.training.cache import Shelf
from inhand.training.corpus import Learned
from inhand.training.frames import thin
from inhand.training.probes import fc7
from inhand.video.pictures import resize

TILE = Size(200, 150)
SHOWN = 6
PICTURES_FOR_PCA, POINTS_PER_PICTURE = 500, 100
NEIGHBOURS = 50
UNTRAINED = "Before training"


class Embedding(NamedTuple):
    points: Array
    """(N, 2): fc7's first two principal components."""
    places: Array
    """(N, 2): each point's X and Y, as shares of its picture."""
    consistency: float
    """How well its neighbours from other pictures tell a point's place: R², 0 being chance."""


def pseudo_labels(findings: Findings) -> Figure:
    keys = thin(findings.bench.labelled, SHOWN)
    titles = ["Prior", *(f"After round {number + 1}" for number in range(len(findings.rounds)))]
    rows = {
        title: [stage.labels[key][0] for key in keys]
        for title, stage in zip(titles, findings.labellings, strict=True)
    }
    return _sheet({"Picture": _pictures(findings, keys)} | rows)


def activations(findings: Findings) -> Figure:
    keys, corpus = thin(findings.bench.labelled, SHOWN), findings.bench.corpus
    rows = {}
    for each in findings.rounds:
        means = [fc7(corpus, each.learned.net, key).mean(axis=0) for key in keys]
        rows[each.pathway] = [255 * (mean - mean.min()) / (np.ptp(mean) + 1e-9) for mean in means]
    return _sheet({"Picture": _pictures(findings, keys)} | rows)


def predictions(findings: Findings, test: str) -> Figure:
    bench = findings.bench
    frames, masks = zip(*bench.examples(thin(bench.tests[test], SHOWN), "Drawing"), strict=True)
    rows = {"Picture": [frame.rgb() for frame in frames], "Label": [255 * mask for mask in masks]}
    for name in (vsn.GBVS, vsn.FP_MCG, vsn.DEEPLAB, vsn.EGONET, vsn.VSN, "label-free", "fast"):
        rows[name] = [255 * findings.methods[name].locate(frame)[0] for frame in frames]
    return _sheet(rows)


def ablations(findings: Findings) -> Figure:
    tests = findings.bench.tests
    figure = Figure(figsize=(10, 3.2 * len(tests)), layout="constrained")
    places = np.arange(len(findings.variants))
    for axes, test in zip(figure.subplots(len(tests), squeeze=False)[:, 0], tests, strict=True):
        for number, rounds in enumerate(zip(*findings.variants.values(), strict=True)):
            scores = [each.scores[test].mf for each in rounds]
            axes.bar(places + 0.27 * (number - 1), scores, 0.27, label=f"Round {number + 1}")
        axes.set_title(test, parse_math=False)
        axes.set_ylabel("MF")
        axes.set_xticks(places, [name.replace(", ", ",\n") for name in findings.variants], size=8)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure


def embed(findings: Findings) -> dict[str, Embedding]:
    visual = [each.learned for each in findings.rounds if each.pathway == "visual"][-1]
    nets = {UNTRAINED: None, vsn.DEEPLAB: findings.supervised, vsn.VSN: visual}
    return {name: _embedding(findings, learned) for name, learned in nets.items()}


def scatter(embeddings: Mapping[str, Embedding]) -> Figure:
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    *panels, key = figure.subplots(1, len(embeddings) + 1, width_ratios=[*[3] * len(embeddings), 1])
    for axes, (name, each) in zip(panels, embeddings.items(), strict=True):
        axes.scatter(*each.points.T, s=1, c=_colours(each.places), linewidths=0)
        axes.set(title=f"{name}: R² {each.consistency:.2f}", xticks=[], yticks=[])
    key.imshow(_colours(np.dstack(np.meshgrid(*[np.linspace(0, 1)] * 2))), extent=(0, 1, 1, 0))
    key.plot(*PRIOR_CENTRE_XY, "k+")
    key.set(title="Place (+ prior)", xticks=[], yticks=[])
    return figure


def _embedding(findings: Findings, learned: Learned | None) -> Embedding:
    corpus = findings.bench.corpus
    keys = thin(corpus.keys, PICTURES_FOR_PCA)
    shelf = Shelf(corpus.run.cache, "embeddings", corpus.features.name, keys)
    name = learned.predictions.name if learned else "untrained"
    if name not in shelf:
        random = np.random.default_rng(0)
        features, places = [], []
        for key in track(keys, "Sampling fc7", corpus.run.progress):
            cells = fc7(corpus, learned.net if learned else None, key).T
            chosen = random.integers(cells.shape[:2], size=(POINTS_PER_PICTURE, 2))
            features.append(cells[*chosen.T])
            places.append((chosen + 0.5) / cells.shape[:2])
        points = PCA(2, random_state=0).fit_transform(np.concatenate(features))
        shelf[name] = np.stack([points, np.concatenate(places)])
    points, where = shelf[name]
    pictures = np.repeat(range(len(keys)), POINTS_PER_PICTURE)
    neighbours = KNeighborsRegressor(NEIGHBOURS)
    folds = GroupKFold(2) if len(keys) > 1 else 2
    fits = cross_val_score(neighbours, points, where, groups=pictures, cv=folds)
    return Embedding(points, where, float(fits.mean()))


def _colours(places: Array) -> Array:
    x, y = np.moveaxis(places, -1, 0)
    return np.stack([y, 0.1 + 0.8 * x, 1 - np.maximum(x, y)], axis=-1)


def _pictures(findings: Findings, keys: Sequence[str]) -> list[Array]:
    return [findings.bench.corpus.pool.pixels[key] for key in keys]


def _sheet(rows: Mapping[str, Sequence[Array]]) -> Figure:
    figure = Figure(figsize=(11, 1.4 * len(rows)), layout="constrained")
    for axes, (title, row) in zip(figure.subplots(len(rows)), rows.items(), strict=True):
        axes.imshow(np.hstack([resize(tile, TILE) for tile in row]), "inferno", vmin=0, vmax=255)
        axes.set(ylabel=title, xticks=[], yticks=[])
    return figure
