"""The Visual-Spatial Network's experiments as `results.md`."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from inhand.experiments import vsn
from inhand.experiments import vsn_figures as figures
from inhand.experiments.markdown import escaped, picture, table, write_results
from inhand.experiments.vsn import Budget, Findings
from inhand.experiments.vsn_claims import NOISE, PUBLISHED, judge_claims, signed, verdict
from inhand.experiments.vsn_figures import UNTRAINED, Embedding
from inhand.training.backbones import VggBackbone

LABEL_FREE = (vsn.PRETRAINED, vsn.GBVS, vsn.PRIOR, vsn.PROJECTED, vsn.VSN, "label-free")
LEAST_CONSISTENCY = 0.05
RECALLS = (0.5, 0.7)


def write_report(out: Path, sources: list[str], budget: Budget, findings: Findings) -> Path:
    embeddings = figures.embed(findings)
    parts = [
        "# The Visual-Spatial Network, reproduced",
        "Written by `inhand reproduce vsn`. The paper is Bertasius, Yu and Shi, “Exploiting "
        "Visual-Spatial First-Person Co-Occurrence for Action-Object Detection without Labels”.",
        *_set_up(sources, budget, findings),
        *_claims(findings, embeddings),
        *_tables(findings),
        *_pseudo_labels(findings),
        *_substitutions(budget, findings),
        *_figures(out, findings, embeddings),
    ]
    return write_results(out, parts)


def _set_up(sources: list[str], budget: Budget, findings: Findings) -> Iterator[str]:
    bench, recipe = findings.bench, budget.recipe
    size = VggBackbone(recipe.backbone, bench.run.device).size
    learning = "fc6 to fc8" if recipe.backbone.frozen_convolutions else "all layers"
    tests = (f"{escaped(name)} ({len(samples)})" for name, samples in bench.tests.items())
    yield (
        f"Budget `{budget.name}`: pictures of {size.width}×{size.height}, {learning} learning, "
        f"{recipe.rounds.most} rounds of {recipe.rounds.steps:,} steps in batches of "
        f"{recipe.rounds.batch}, and one seed. A supervised network gets the steps of two rounds. "
        f"VSN learns from {len(bench.corpus.keys):,} frames of {escaped(' and '.join(sources))}. "
        f"The supervised methods learn from the {len(bench.labelled):,} that have labels, which "
        f"are also the “little data”. The test sets (frames) are {' and '.join(tests)}."
    )


def _claims(findings: Findings, embeddings: Mapping[str, Embedding]) -> Iterator[str]:
    yield "## The paper's claims"
    yield (
        "Each figure is a gain in MF over the best rival. The paper's are for its RGBD set, then "
        f"GTEA Gaze+. A difference within {NOISE} is too close to call, and on a small test set "
        "larger ones can be chance too."
    )
    tests = map(escaped, findings.bench.tests)
    yield table(["Claim (section)", "Paper", *tests], judge_claims(findings))
    before, supervised, ours = (
        embeddings[name].consistency for name in (UNTRAINED, vsn.DEEPLAB, vsn.VSN)
    )
    yield (
        "The paper argues two more from pictures. We ask how well a point's neighbours in those "
        "pictures tell its place, as R²:\n\n"
        f"- Looks and place go together before any training, by {LEAST_CONSISTENCY} or more (3.1): "
        f"{verdict(before, LEAST_CONSISTENCY)}.\n"
        f"- They go together more in VSN ({ours:.3f}) than in the supervised network "
        f"({supervised:.3f}) (4.5): {verdict(ours - supervised)}."
    )


def _tables(findings: Findings) -> Iterator[str]:
    tests = list(findings.bench.tests)

    def compared(names: Iterable[str]) -> str:
        header = ["Method", "Object labels", *map(escaped, tests), "Paper: RGBD", "Paper: Gaze+"]
        return table(header, map(row, names))

    def row(name: str) -> list[str]:
        scores, published = findings.methods[name].scores.values(), PUBLISHED.get(name, ())
        return [
            name if name in PUBLISHED or name == vsn.PROJECTED else f"inhand `{name}`",
            "no" if name in LABEL_FREE else "yes",
            *(_listed([each.mf, each.ap]) for each in scores),
            *map(_listed, (published[:2], published[2:])),
        ]

    yield "## Table 1: all methods\n\nMF / AP. Our sets are not the paper's, so compare the order."
    yield compared(name for name in findings.methods if name != vsn.FROM_VSN)
    yield "## Table 2: VSN as a start for supervised training"
    yield compared((vsn.DEEPLAB, vsn.FROM_VSN))
    yield "## Figure 5: ablations\n\nMF after each round. The last row is not in the paper."
    yield table(
        ["Variant", *map(escaped, tests)],
        (
            [name, *(_listed(each.scores[test].mf for each in rounds) for test in tests)]
            for name, rounds in findings.variants.items()
        ),
    )


def _pseudo_labels(findings: Findings) -> Iterator[str]:
    yield "## Pseudo-labels and regions"
    yield "VSN's pseudo-labels, held against the masks of the labelled training frames:"
    stages = [("The prior on regions", "")]
    for number, each in enumerate(findings.rounds, start=1):
        stages.append((f"After round {number} ({each.pathway})", f"{each.change:.0%}"))
    yield table(
        ["Stage", "MF", "Mean level", "Changed"],
        (
            [title, _listed([stage.mf]), _listed([stage.level]), change]
            for (title, change), stage in zip(stages, findings.labellings, strict=True)
        ),
    )
    yield (
        "How well the best region of a frame fits its label. `mcg` is the paper's kind; the other "
        "is `train`'s default, or its stand-in in a smoke run:"
    )
    recalls = (f"Recall at {recall}" for recall in RECALLS)
    yield table(
        ["Regions", "Set", "Frames", "Regions a frame", "Mean best IoU", *recalls],
        (
            [f"`{kind}`", escaped(test), len(found), f"{found[:, 0].mean():.0f}"]
            + [_listed([each.mean()]) for each in (best, *(best >= least for least in RECALLS))]
            for kind, tests in findings.overlaps.items()
            for test, found in tests.items()
            for best in [found[:, 1]]
            if len(found)
        ),
    )


def _substitutions(budget: Budget, findings: Findings) -> Iterator[str]:
    backbone = budget.recipe.backbone
    items = [
        "**Weights.** "
        + (
            f"VGG-16 is pretrained on ImageNet (`{backbone.weights}`), not on Pascal VOC, and cut "
            "down to DeepLab's shape. Alone, it gives its highest class probability at each place."
            if backbone.weights
            else "The networks are narrow and not pretrained, so the figures mean nothing."
        ),
        "**Data.** The paper's two labelled sets and its YouTube videos are not available. MF and "
        "AP pool all pixels of a set; the paper averages over sequences.",
        "**Depth.** "
        + (
            "EgoNet has both streams. Height is taken above the largest plane in view."
            if findings.has_depth
            else "Not every set has depth, so EgoNet has only its RGB stream and the coordinates."
        ),
        "**Regions.** MCG's trained contours and ranking give way to colour gradients and a "
        "formula. FP-MCG ranks the same regions with a random forest.",
        "**Judd.** Without its fixations, its SVM learns from training masks, which favours it. "
        "It has no horizon, face, person or car detector.",
        f"**Left open by the paper.** The Gaussian's σ is {budget.recipe.seed.sigma} of each side. "
        f"The learning rate is {budget.recipe.rounds.learning_rate} for a mean loss. DeepLab has "
        "no CRF.",
        "**The shipped models** learned from more footage than this run, and some of their "
        "settings were chosen with EGTEA's dev part and VISOR in view.",
    ]
    if backbone.frozen_convolutions:
        items.append(
            f"**For speed,** the convolutions are frozen, fc6's dilation is {backbone.dilation} to "
            "suit the small pictures, there is no dropout, and the only augmentation is cropping."
        )
    yield "## What differs from the paper"
    yield "\n".join(f"- {item}" for item in items)


def _figures(out: Path, findings: Findings, embeddings: Mapping[str, Embedding]) -> Iterator[str]:
    yield "## Pictures"
    drawn = {
        "figure-1": ("Figure 1: pseudo-labels, round by round", figures.pseudo_labels(findings)),
        "figure-3": ("Figure 3: mean fc7 activation", figures.activations(findings)),
        "figures-4-and-6": ("Figures 4 and 6: fc7 by place", figures.scatter(embeddings)),
        "figure-5": ("Figure 5: ablations", figures.ablations(findings)),
    }
    for number, test in enumerate(findings.bench.tests, start=1):
        caption = f"Predictions on {escaped(test)}"
        drawn[f"predictions-{number}"] = caption, figures.predictions(findings, test)
    for name, (caption, figure) in drawn.items():
        yield f"{caption}\n\n{picture(out / f'{name}.png', caption, figure)}"


def _listed(values: Iterable[float]) -> str:
    return " / ".join(signed(value).removeprefix("+") for value in values)
