"""Writes every file that follows from an analysis and its corrections."""

import logging
from collections.abc import Sequence
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.stored import RESULT_FILE
from inhand.outputs.corrections import CORRECTIONS_FILE
from inhand.outputs.draft import hold
from inhand.outputs.report import INDEX_MARK, REPORT_FILE, write_index, write_report
from inhand.outputs.store import Analysis, load
from inhand.outputs.tables import (
    SUMMARY_COLUMNS,
    bouts_table,
    frames_table,
    stacked,
    summary_table,
    write_csv,
)

log = logging.getLogger(__name__)

SUMMARY_FILE, INDEX_FILE = "summary.csv", "index.html"
BOUTS_FILE, FRAMES_FILE = "bouts.csv", "frames.csv"
RESULT_FILES = (BOUTS_FILE, SUMMARY_FILE, FRAMES_FILE, REPORT_FILE)


def write_results(analysis: Analysis, name: str) -> None:
    write_csv(analysis.folder / BOUTS_FILE, bouts_table(analysis))
    write_csv(analysis.folder / SUMMARY_FILE, summary_table(analysis))
    write_csv(analysis.folder / FRAMES_FILE, frames_table(analysis))
    write_report(analysis.folder / REPORT_FILE, analysis, name)


def is_stale(file: Path) -> bool:
    """Whether a file of a result is missing, or older than its corrections."""
    corrections = file.with_name(CORRECTIONS_FILE)
    if not file.exists():
        return True
    return corrections.exists() and corrections.stat().st_mtime_ns >= file.stat().st_mtime_ns


def find_results(folder: Path) -> list[Path]:
    """The folder itself if it is a result, or else the results in it."""
    if (folder / RESULT_FILE).is_file():
        return [folder]
    return sorted(file.parent for file in folder.glob(f"[!.]*/{RESULT_FILE}"))


def write_batch(out: Path, create: bool = True) -> None:
    """One summary and an index page over all the results in `out`, once there are several."""
    if (create and len(find_results(out)) > 1) or _is_ours(out / INDEX_FILE, missing=False):
        with hold(out, "folders"):
            _write_batch(out, _readable(find_results(out)))


def _write_batch(out: Path, analyses: list[Analysis]) -> None:
    summary = stacked({analysis.name: summary_table(analysis) for analysis in analyses})
    if _is_ours(out / SUMMARY_FILE):
        write_csv(out / SUMMARY_FILE, summary)
    if _is_ours(out / INDEX_FILE):
        write_index(out / INDEX_FILE, analyses)


def _readable(folders: Sequence[Path]) -> list[Analysis]:
    analyses = []
    for folder in folders:
        try:
            analyses.append(load(folder))
        except InputError as error:
            log.warning("%s; it is left out of the batch's summary", error)
    return analyses


def _is_ours(path: Path, missing: bool = True) -> bool:
    if not path.exists():
        return missing
    marks = (INDEX_MARK, ",".join(("recording", *SUMMARY_COLUMNS[:4])))
    with path.open("rb") as file:
        start = file.read(300)
    ours = any(mark.encode() in start for mark in marks)
    if missing and not ours:
        log.warning("%s is yours, so the batch's own is not written; move it to get that", path)
    return ours
