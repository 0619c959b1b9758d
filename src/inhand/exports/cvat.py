"""CVAT 1.1 for video: a box track for each object, and its masks."""

import itertools
import json
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from inhand.core.spans import place_of
from inhand.exports.coding import one_line
from inhand.exports.marks import Mark, Marks, run_lengths

SIDES = ["left", "right", "both"]


def write_cvat(marks: Marks, path: Path) -> None:
    analysis, tracks = marks.analysis, itertools.count()
    boxes: dict[int, list[str]] = {}
    shown: dict[int, Mark] = {}
    after, stretch, reaches_end = 0, None, False
    with tempfile.TemporaryFile("w+", encoding="utf-8") as masks:
        for seen, found in marks:
            now = {mark.number: mark for mark in found}
            earlier, stretch = stretch, place_of(analysis.observed, seen.time_s)
            # A box runs on until it is told to stop, also through time that was not observed.
            broken = stretch != earlier and after < seen.frame
            for number, mark in shown.items():
                if broken or number not in now:
                    boxes[number].append(_box(mark, after, outside=True))
            for mark in found:
                boxes.setdefault(mark.number, []).append(_box(mark, seen.frame))
                # CVAT keeps only the first mask of a track.
                masks.write(_track(next(tracks), mark.name, [_mask(mark, seen.frame)]))
            shown, after = now, seen.frame + 1
            reaches_end = analysis.duration_s - seen.time_s < 1.5 / analysis.frame_rate
        for number, mark in shown.items():
            boxes[number] += [] if reaches_end else [_box(mark, after, outside=True)]

        with path.open("w", encoding="utf-8") as out:
            out.write('<?xml version="1.0" encoding="utf-8"?>\n<annotations>\n')
            out.write(f"<version>1.1</version>\n{_meta(marks, after)}\n")
            for number, name in marks.objects.values():
                out.write(_track(next(tracks), name, boxes[number]))
            masks.seek(0)
            shutil.copyfileobj(masks, out)
            out.write("</annotations>\n")


def label_list(marks: Marks) -> str:
    """For the "Raw" tab of a new CVAT task, since an import does not make its labels."""
    hand = {"name": "hand", "mutable": True, "input_type": "select", "values": SIDES}
    attributes = [hand | {"default_value": SIDES[0]}]
    labels = [
        {"name": one_line(name), "type": "any", "attributes": attributes} for name in marks.names
    ]
    return json.dumps(labels, indent=1) + "\n"


def _meta(marks: Marks, frames: int) -> str:
    hand = (
        "<attributes><attribute><name>hand</name><mutable>True</mutable>"
        f"<input_type>select</input_type><values>{chr(10).join(SIDES)}</values>"
        "</attribute></attributes>"
    )
    labels = "".join(
        f"<label><name>{escape(one_line(name))}</name>{hand}</label>" for name in marks.names
    )
    width, height = marks.analysis.size
    return (
        f"<meta><task><size>{frames}</size><mode>interpolation</mode><labels>{labels}</labels>"
        f"<original_size><width>{width}</width><height>{height}</height></original_size>"
        "</task></meta>"
    )


def _track(number: int, name: str, shapes: Iterable[str]) -> str:
    return f'<track id="{number}" label={quoteattr(one_line(name))}>{"".join(shapes)}</track>\n'


def _box(mark: Mark, frame: int, outside: bool = False) -> str:
    left, top, width, height = mark.box
    corners = f'xtl="{left}" ytl="{top}" xbr="{left + width}" ybr="{top + height}"'
    return _shape("box", mark, frame, outside, corners)


def _mask(mark: Mark, frame: int) -> str:
    left, top, width, height = mark.box
    runs = run_lengths(mark.pixels[top : top + height, left : left + width].ravel())
    place = f'left="{left}" top="{top}" width="{width}" height="{height}"'
    return _shape("mask", mark, frame, False, f'{place} rle="{", ".join(map(str, runs))}"')


def _shape(kind: str, mark: Mark, frame: int, outside: bool, fields: str) -> str:
    return (
        f'<{kind} frame="{frame}" keyframe="1" outside="{outside:d}" occluded="0" {fields}>'
        f'<attribute name="hand">{mark.hand}</attribute></{kind}>'
    )
