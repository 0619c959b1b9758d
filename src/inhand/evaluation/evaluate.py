"""Scores any `Locator` on a labelled set."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from statistics import fmean

from inhand.core.errors import InputError
from inhand.core.progress import Progress
from inhand.core.types import Channel, Locator
from inhand.datasets.samples import Sample
from inhand.evaluation.metrics import Tally
from inhand.pipeline.ahead import map_ahead
from inhand.stages.locate import grey_map
from inhand.video.pictures import read_picture


@dataclass(frozen=True)
class Scores:
    """MF is the highest F-score at any threshold, and AP the average precision."""

    frames: int
    mf: float
    ap: float
    iou: float
    """At probability 0.5, averaged over the frames that show an object."""
    sequences: int
    mf_per_sequence: float
    """Pixels are pooled within each sequence that shows an object, as is `ap_per_sequence`."""
    ap_per_sequence: float
    pooled: Tally = field(repr=False)

    def figures(self) -> dict[str, float]:
        return {name: round(value, 3) for name, value in vars(self).items() if name != "pooled"}


def score_locator(
    locator: Locator,
    samples: Mapping[str, Sample],
    sequences: Mapping[str, str],
    progress: Progress,
) -> Scores:
    def count(sample: Sample) -> Tally:
        frame = read_picture(sample.picture)
        grey = grey_map(locator.locate(frame)[Channel.ACTION_OBJECT], frame.size)
        return Tally.of(grey, sample.read(frame.size).objects)

    by_sequence: dict[str, Tally] = defaultdict(Tally)
    ious = []
    tallies = map_ahead(count, samples.values())
    for done, (name, tally) in enumerate(zip(samples, tallies, strict=True), start=1):
        by_sequence[sequences.get(name, "")] += tally
        if tally.has_object:
            ious.append(tally.iou())
        progress("Scoring", done, len(samples))
    if not ious:
        raise InputError("no mask in this set marks an object, so there is nothing to score")
    pooled = sum(by_sequence.values(), Tally())
    scored = [tally for tally in by_sequence.values() if tally.has_object]
    return Scores(
        frames=len(samples),
        mf=pooled.max_f(),
        ap=pooled.average_precision(),
        iou=fmean(ious),
        sequences=len(scored),
        mf_per_sequence=fmean(tally.max_f() for tally in scored),
        ap_per_sequence=fmean(tally.average_precision() for tally in scored),
        pooled=pooled,
    )
