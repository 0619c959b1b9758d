"""Agreement between a result and a person's coding, or between two codings."""

import logging
import math
from dataclasses import replace
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.files import check_destination
from inhand.core.spans import ROUNDING_S, difference, intersection, union
from inhand.core.types import Hand, Span
from inhand.datasets.codings import Coding, read_coding
from inhand.evaluation.agreement import Agreement, measure_agreement
from inhand.exports.agreement import write_agreement
from inhand.outputs.store import Analysis, load

log = logging.getLogger(__name__)

# A coder may let a last bout run a little past the end.
OVERRUN_S = 2.0


def compare(
    result: str | Path,
    coding: str | Path,
    out: str | Path | None = None,
    *,
    clock: str | None = None,
    duration: float | None = None,
    seed: int = 0,
) -> Agreement:
    """Measures agreement, with `coding` as the truth, and writes a page and tables.

    Args:
        result: A result folder, or a coding.
        coding: A file from ELAN or BORIS, a CSV or xlsx table, or another result folder.
        out: The folder for the files. `result/agreement/<coding>` unless given.
        clock: "video" or "study": whose clock a table's times are on, if the two differ.
        duration: The recording's length in seconds, where no result gives it.
        seed: Of the bootstrap.
    """
    if clock not in (None, "video", "study"):
        raise InputError(f"the clock must be video or study, not {clock}")
    if duration is not None and not 0 < duration < math.inf:
        raise InputError(f"the duration must be above 0 seconds, not {duration:g}")
    paths = Path(result), Path(coding)
    analyses = {path: load(path) for path in paths if path.is_dir()}
    analysis = next(iter(analyses.values()), None)
    if analysis and analysis.settings.stills:
        raise InputError(f"{analysis.folder}: stills have no bouts to compare")
    first, second = (
        _as_coding(analyses[path]) if path in analyses else _read(path, analysis, clock)
        for path in paths
    )

    notes = [
        f"{path} includes a person's corrections, so this does not measure the model alone."
        for path, own in analyses.items()
        if own.bouts != own.found
    ]
    # Windows that only touch stay apart, since a coder ends a bout at each edge.
    limits = [union(side.windows, -2 * ROUNDING_S) for side in (first, second) if side.windows]
    if duration is None and not limits:
        duration = max((bout.end_s for side in (first, second) for bout in side.bouts), default=0)
        notes.append("Scored up to the last bout's end; --duration gives the recording's length.")
    shared = [Span(0, duration or math.inf)] if duration or limits else []
    for spans in limits:
        shared = intersection(shared, spans)
    scored = {
        hand: difference(shared, union(first.unsure[hand] + second.unsure[hand])) for hand in Hand
    }
    if not any(scored.values()):
        raise InputError(f"{paths[0]} and {paths[1]} have no time in common to score")

    agreement = measure_agreement(first.bouts, second.bouts, scored, seed)
    if out is None and analysis:
        out = analysis.folder / "agreement" / paths[paths[0] in analyses].name
    folder = check_destination(out or Path("results", f"{paths[0].stem}-{paths[1].stem}-agreement"))
    titles = paths[0].resolve().name, paths[1].resolve().name
    write_agreement(
        folder, agreement, titles, analysis.study.offset_s if analysis else 0, " ".join(notes)
    )
    for note in notes:
        log.warning("%s", note)
    log.info("The timeline of disagreements is in %s", folder / "agreement.html")
    return agreement


def _as_coding(analysis: Analysis) -> Coding:
    return Coding(analysis.bouts, analysis.observed, {hand: [] for hand in Hand}, True)


def _read(path: Path, analysis: Analysis | None, clock: str | None) -> Coding:
    if not analysis:
        return read_coding(path)
    coding = read_coding(path, [analysis.name, analysis.source.stem])
    if (offset_s := analysis.study.offset_s) and not coding.on_video_clock:
        if clock is None:
            raise InputError(
                f"{path}: the study shifts times, so add --clock video or --clock study"
            )
        if clock == "study":
            shifted = [
                replace(bout, start_s=bout.start_s - offset_s, end_s=bout.end_s - offset_s)
                for bout in coding.bouts
            ]
            unsure = {
                hand: [Span(start_s - offset_s, end_s - offset_s) for start_s, end_s in spans]
                for hand, spans in coding.unsure.items()
            }
            coding = replace(coding, bouts=shifted, unsure=unsure)
    for bout in coding.bouts:
        if (
            not (-OVERRUN_S <= bout.start_s < analysis.duration_s + OVERRUN_S)
            or bout.end_s > 2 * analysis.duration_s + OVERRUN_S
        ):
            raise InputError(
                f"{path}: a bout from {bout.start_s:g} to {bout.end_s:g} s lies outside the "
                f"recording's {analysis.duration_s:.1f} s; for milliseconds, name the columns "
                "start_ms and end_ms"
            )
    return coding
