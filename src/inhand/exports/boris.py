"""A BORIS project: the hands are subjects, and a bout is a state with its object as modifier."""

import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from inhand.core.types import WINDOW_TIER, Hand
from inhand.exports.coding import Sheet, milliseconds, one_line, remarks

FORBIDDEN = str.maketrans("()|,`~", "[]/;'-")
SINGLE_CHOICE = 0


def write_boris(sheet: Sheet, path: Path) -> None:
    analysis, media = sheet.analysis, sheet.media
    events: list[tuple[float, str, str, str, str]] = []
    sets: dict[str, set[str]] = {"object": set(sheet.analysis.settings.names)}
    sets |= {code: set() for code in sheet.codes}
    # BORIS pairs equal events in turn, so a stop and the next start of the same kind may coincide.
    for item in sheet.bouts:
        values = [item.bout.object, *(item.bout.codes.get(code) or "None" for code in sheet.codes)]
        for known, value in zip(sets.values(), values, strict=True):
            known.add(value)
        subject, modifier = f"{item.bout.hand} hand", "|".join(map(_allowed, values))
        events += [
            (time_ms / 1000, subject, "hold", modifier, remarks(item))
            for time_ms in milliseconds(item.bout.span)
        ]
    for span in sheet.windows:
        events += [(time_ms / 1000, "", WINDOW_TIER, "", "") for time_ms in milliseconds(span)]

    modifiers = [
        {"name": name, "type": SINGLE_CHOICE, "values": sorted(map(_allowed, values - {"None"}))}
        for name, values in sets.items()
        if values
    ]
    behaviours = [
        _state("hold", "h", modifiers),
        *[_state(WINDOW_TIER, "", [])] * bool(sheet.windows),
    ]
    variables = [
        {
            "label": title,
            "description": "",
            "type": "text",
            "default value": "",
            "possible values": "",
        }
        for title in analysis.study.columns
    ]
    now = datetime.now().isoformat(timespec="seconds")
    observation = {
        "type": "MEDIA",
        "date": now,
        "description": "",
        "time offset": 0.0,
        "independent_variables": analysis.study.columns,
        "close_behaviors_between_videos": False,
        "file": {str(player): [media] * (player == 1) for player in range(1, 9)},
        "media_info": {
            "length": {media: analysis.duration_s},
            "fps": {media: analysis.frame_rate},
            "hasVideo": {media: True},
            "hasAudio": {media: False},
            "offset": {"1": 0.0},
        },
        "events": sorted(events, key=lambda event: event[:3]),
    }
    project = {
        "project_format_version": "7.0",
        "project_name": analysis.name,
        "project_date": now,
        "project_description": "",
        "time_format": "hh:mm:ss",
        "subjects_conf": _numbered(
            [{"key": hand[0], "name": f"{hand} hand", "description": ""} for hand in Hand]
        ),
        "behaviors_conf": _numbered(behaviours),
        "behavioral_categories": [],
        "independent_variables": _numbered(variables),
        "coding_map": {},
        "behaviors_coding_map": [],
        "converters": {},
        "observations": {analysis.name: observation},
    }
    # BORIS reads the file in the platform's encoding.
    path.write_text(json.dumps(project, indent=1), encoding="ascii")


def _allowed(value: str) -> str:
    return one_line(value).translate(FORBIDDEN)


def _state(code: str, key: str, modifiers: Sequence[object]) -> dict[str, object]:
    blank = dict.fromkeys(("description", "category", "excluded", "coding map"), "")
    return {
        "type": "State event",
        "key": key,
        "code": code,
        **blank,
        "modifiers": _numbered(modifiers),
    }


def _numbered(items: Sequence[object]) -> dict[str, object]:
    return {str(place): item for place, item in enumerate(items)}
