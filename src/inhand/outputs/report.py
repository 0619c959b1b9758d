"""report.html for one recording, and index.html for a batch. Both work offline."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from inhand.core.files import write_text
from inhand.core.spans import total_s
from inhand.core.study import WHOLE, Window
from inhand.core.types import OBJECT_CHANNEL, Array, Bout, Hand, Size
from inhand.outputs.pages import data_address, render, timeline_of
from inhand.outputs.store import Analysis
from inhand.outputs.summary import EITHER, Summary, summarise
from inhand.outputs.thumbnails import read_thumbnails
from inhand.video.pictures import as_jpeg, fitted

REPORT_FILE = "report.html"
INDEX_MARK = 'name="generator" content="inhand"'
OBJECTS_SHOWN = 200
THUMBNAILS_EACH = 3
DURATION_EDGES_S = (0, 1, 2, 4, 8, 15, 30, 60, math.inf)
HEAT_SIZE = Size(320, 320)
HEAT_EVERY_S = 0.5
HEAT_COLOURS = {Hand.LEFT: (0, 90, 160), Hand.RIGHT: (190, 90, 0)}
PAPER = (245, 246, 248)


@dataclass(frozen=True)
class _Object:
    name: str
    rows: dict[str, Summary]
    thumbnails: list[str]


def write_report(path: Path, analysis: Analysis, name: str) -> None:
    totals, by_object = _summaries(analysis)
    durations = {
        hand: [bout.duration_s for bout in analysis.bouts if bout.hand is hand] for hand in Hand
    }
    # A single window's row would repeat the totals.
    windows = analysis.study.windows if len(analysis.study.windows) > 1 else []
    page = render(
        "report.html",
        name=name,
        analysis=analysis,
        totals=totals,
        objects=_gallery(analysis, by_object),
        object_count=len(by_object),
        windows=[(window, _totals(analysis, window)) for window in windows],
        timeline=timeline_of(analysis, analysis.bouts),
        edges=DURATION_EDGES_S,
        counts={hand: np.histogram(durations[hand], DURATION_EDGES_S)[0].tolist() for hand in Hand},
        heat={hand: _heat_picture(hand, heat) for hand, heat in _heat(analysis).items()},
        left_out_s=analysis.duration_s - total_s(analysis.observed) - totals[EITHER].unobserved_s,
    )
    write_text(path, page)


def write_index(path: Path, analyses: Sequence[Analysis]) -> None:
    columns = dict.fromkeys(title for analysis in analyses for title in analysis.study.columns)
    rows = [(analysis, *_summaries(analysis)) for analysis in analyses]
    write_text(path, render("index.html", rows=rows, columns=columns))


def _totals(analysis: Analysis, window: Window) -> dict[str, Summary]:
    return {row.hand: row for row in itertools.islice(summarise(analysis, window), len(Hand) + 1)}


def _summaries(analysis: Analysis) -> tuple[dict[str, Summary], dict[str, dict[str, Summary]]]:
    """By hand: over all objects, and for each."""
    rows = list(summarise(analysis, WHOLE))
    by_object: dict[str, dict[str, Summary]] = {}
    for row in rows[len(Hand) + 1 :]:
        by_object.setdefault(row.object, {})[row.hand] = row
    return {row.hand: row for row in rows[: len(Hand) + 1]}, by_object


def _gallery(analysis: Analysis, by_object: dict[str, dict[str, Summary]]) -> list[_Object]:
    longest: dict[str, list[Bout]] = {name: [] for name in list(by_object)[:OBJECTS_SHOWN]}
    for bout in sorted(analysis.bouts, key=lambda bout: -bout.duration_s):
        if bout.object in longest and len(longest[bout.object]) < THUMBNAILS_EACH:
            longest[bout.object].append(bout)
    shown = [bout for bouts in longest.values() for bout in bouts]
    objects = {name: _Object(name, by_object[name], []) for name in longest}
    for bout, jpeg in zip(shown, read_thumbnails(analysis.folder, shown), strict=True):
        if jpeg:
            objects[bout.object].thumbnails.append(data_address(jpeg))
    return list(objects.values())


def _heat(analysis: Analysis) -> dict[Hand, Array]:
    size = fitted(analysis.size, HEAT_SIZE)
    heat = {hand: np.zeros(size[::-1], np.float32) for hand in Hand}
    due_s = 0.0
    for observation in analysis.observations():
        if observation.time_s >= due_s or analysis.settings.stills:
            due_s = observation.time_s + HEAT_EVERY_S
            for hand in Hand:
                if mask := observation.masks.get(OBJECT_CHANNEL[hand]):
                    heat[hand] += mask.pixels(size)
    return heat


def _heat_picture(hand: Hand, heat: Array) -> str:
    smooth = cv2.GaussianBlur(heat, (0, 0), 4)
    share = (smooth / (smooth.max() or 1))[..., None]
    rgb = np.add(PAPER, share * np.subtract(HEAT_COLOURS[hand], PAPER))
    return data_address(as_jpeg(rgb.astype(np.uint8), quality=90))
