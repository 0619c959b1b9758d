"""The spatial-transformer experiments as `results.md` and its figures."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from inhand.core.types import Array
from inhand.experiments.markdown import escaped, picture, table, write_results
from inhand.experiments.stn import BEST, CNN, GIVEN, RANDOM, STN, SVM, Budget, Findings
from inhand.training.recogniser import Variant, shown_epochs

CLAIMED_POINTS = 2
TOPS = (1, 2, 3)
METHODS = (CNN, STN, SVM)


def write_report(out: Path, set_name: str, budget: Budget, experiments: list[Findings]) -> Path:
    parts = [
        f"# Spatial-transformer recognition on {escaped(set_name)}",
        f"Budget `{budget.name}`: {budget.epochs} epochs, {budget.seeds} seeds, pictures at 20%. "
        "Figures are percentages after the last epoch, as the mean ± the standard deviation over "
        "the seeds. The random split lies within the training part, and differs by seed.",
    ]
    for findings in experiments:
        parts += _section(out, findings, budget)
    return write_results(out, parts)


def _section(out: Path, findings: Findings, budget: Budget) -> Iterator[str]:
    given = findings.splits[GIVEN][0]
    yield f"## {findings.title}"
    yield (
        f"{len(given.train)} training and {len(given.test)} test pictures of "
        f"{given.train.shape[2]}×{given.train.shape[1]}."
    )
    runs = [*((split, method) for split in findings.splits for method in METHODS), (GIVEN, BEST)]
    yield table(
        ["Split", "Method", *(f"Top {top}" for top in TOPS)],
        ([*run, *(_spread(_accuracy(findings, *run, top)) for top in TOPS)] for run in runs),
    )
    yield "\n".join(_verdict(findings, split) for split in findings.splits)

    yield f"### Grid search\n\nOne seed, on the random split. Best: {_described(findings.best)}."
    yield table(
        ["Variant", "Top 1"],
        ([_described(key), f"{100 * run.accuracy[-1]:.1f}"] for key, run in findings.grid.items()),
    )

    yield "### Figures"
    prefix = findings.title.lower().replace(" ", "-")
    for number, caption, figure in (
        (4, "accuracy against epoch", _curves(findings)),
        (5, "the transformer's output", _glimpses(findings, budget)),
        (6, "accuracy for each class", _classes(findings)),
    ):
        yield picture(out / f"{prefix}-figure-{number}.png", f"Figure {number}: {caption}", figure)

    yield "### Each class\n\nTop 1 / 2 / 3 on the given split."
    by_method = [_per_class(findings, method) for method in METHODS]
    yield table(
        ["Name", "Pictures", *METHODS],
        (
            [escaped(name), count]
            + [" / ".join(f"{value:.0f}" for value in shares[name]) for shares in by_method]
            for label, name in enumerate(findings.names)
            if (count := np.sum(given.test_labels == label))
        ),
    )


def _ranks(findings: Findings, split: str, method: str) -> Array:
    """(seeds, pictures): the right class's place, from 1. A tie counts against it."""
    pairs = zip(findings.scores(split, method), findings.splits[split], strict=True)
    return np.array(
        [
            (scores >= np.take_along_axis(scores, part.test_labels[:, None], 1)).sum(1)
            for scores, part in pairs
        ]
    )


def _accuracy(findings: Findings, split: str, method: str, top: int = 1) -> Array:
    return 100 * (_ranks(findings, split, method) <= top).mean(1)


def _per_class(findings: Findings, method: str) -> dict[str, list[float]]:
    ranks, labels = _ranks(findings, GIVEN, method), findings.splits[GIVEN][0].test_labels
    return {
        findings.names[label]: [100 * (ranks[:, labels == label] <= top).mean() for top in TOPS]
        for label in np.unique(labels)
    }


def _verdict(findings: Findings, split: str) -> str:
    gains = _accuracy(findings, split, STN) - _accuracy(findings, split, CNN)
    if gains.mean() < CLAIMED_POINTS:
        verdict = "does not appear"
    elif gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)):
        verdict = "appears"
    else:
        verdict = "appears in the mean, but within two standard errors of nothing"
    return f"- {split}: the transformer adds {_spread(gains)} points. The claimed 2 to 3 {verdict}."


def _curves(findings: Findings) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    for axes, split in zip(figure.subplots(1, 2), (RANDOM, GIVEN), strict=True):
        for method in (CNN, STN):
            runs = 100 * np.array([run.accuracy for run in findings.networks[split, method]])
            epochs = np.arange(runs.shape[1]) + 1
            axes.plot(epochs, runs.mean(0), label=method)
            axes.fill_between(epochs, runs.min(0), runs.max(0), alpha=0.2)
        axes.set(title=split, xlabel="Epoch", ylabel="Accuracy, % (mean and range of seeds)")
        axes.legend(loc="lower right")
        axes.grid(alpha=0.3)
    return figure


def _glimpses(findings: Findings, budget: Budget) -> Figure:
    rows = [findings.splits[GIVEN][0].watched, *findings.networks[GIVEN, STN][0].glimpses]
    titles = ["Input", *(f"Epoch {epoch}" for epoch in shown_epochs(budget.epochs))]
    figure = Figure(figsize=(9, 6), layout="constrained")
    for axes, title, row in zip(figure.subplots(len(rows)), titles, rows, strict=True):
        axes.imshow(np.hstack(list(row)))
        axes.set(ylabel=title, xticks=[], yticks=[])
    return figure


def _classes(findings: Findings) -> Figure:
    figure = Figure(figsize=(max(6, 0.3 * len(findings.names)), 8), layout="constrained")
    for axes, method in zip(figure.subplots(len(METHODS), sharex=True), METHODS, strict=True):
        shares = _per_class(findings, method)
        places = np.arange(len(shares))
        for top, values in zip(TOPS, np.transpose(list(shares.values())), strict=True):
            axes.bar(places + 0.27 * (top - 2), values, 0.27, label=f"Top {top}")
        axes.set(title=method, ylabel="Accuracy, %", ylim=(0, 100))
        axes.set_xticks(places, list(shares), rotation=60, ha="right", parse_math=False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=len(TOPS))
    return figure


def _described(variant: Variant) -> str:
    return f"{variant.transformers} × {variant.warp}, learning rate {variant.learning_rate:g}"


def _spread(values: Array) -> str:
    return f"{values.mean():.1f} ± {values.std(ddof=1):.1f}"
