"""Writes every file that follows from an analysis and its corrections."""

import logging
from collections.abc import Sequence
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.stored import RESULT_FILE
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


def write_results(analysis: Analysis, name: str) -> None:
    write_csv(analysis.folder / "bouts.csv", bouts_table(analysis))
    write_csv(analysis.folder / SUMMARY_FILE, summary_table(analysis))
    write_csv(analysis.folder / "frames.csv", frames_table(analysis))
    write_report(analysis.folder / REPORT_FILE, analysis, name)


def find_results(folder: Path) -> list[Path]:
    """The folder itself if it is a result, or else the results in it."""
    if (folder / RESULT_FILE).is_file():
        return [folder]
    return sorted(file.parent for file in folder.glob(f"[!.]*/{RESULT_FILE}"))


def write_batch(out: Path, create: bool = True) -> None:
    """One summary and an index page over all the results in `out`, once there are several."""
    folders = find_results(out)
    if not (create and len(folders) > 1) and not _is_ours(out / INDEX_FILE, missing=False):
        return
    analyses = _readable(folders)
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
