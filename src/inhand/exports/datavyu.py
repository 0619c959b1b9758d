"""Datavyu's .opf: a matrix column for each hand."""

import json
import re
import zipfile
from pathlib import Path

from inhand.core.types import Hand
from inhand.exports.coding import Sheet, milliseconds, one_line, remarks, stamp


def write_datavyu(sheet: Sheet, path: Path) -> None:
    arguments = ["object", "confidence", "remarks"]
    for code in sheet.codes:
        name = re.sub(r"^(?![a-z])", "code_", re.sub(r"[^a-z0-9]+", "_", code.lower()))[:200]
        arguments.append(f"{name}_{len(arguments)}" if name in arguments else name)
    lines = ["#4"]
    for hand in Hand:
        lines.append(
            f"{hand}_hand (MATRIX,true,)-{','.join(f'{name}|NOMINAL' for name in arguments)}"
        )
        for item in (item for item in sheet.bouts if item.bout.hand is hand):
            bout = item.bout
            values = [bout.object, f"{bout.confidence:.3f}", remarks(item)]
            values += [bout.codes.get(code, "") for code in sheet.codes]
            times = (stamp(time_ms, ":") for time_ms in milliseconds(bout.span))
            lines.append(f"{','.join(times)},({','.join(map(_escaped, values))})")
    title = json.dumps(sheet.analysis.name)  # JSON's quoting is YAML's too
    project = ["!project", f'dbFile: {title[:-1]}.opf"', f"name: {title}", "origpath: ''"]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("db", "\n".join(lines) + "\n")
        archive.writestr("project", "\n".join([*project, "version: 5", "viewerSettings: []\n"]))


def _escaped(value: str) -> str:
    return re.sub(r"[\\(),|-]", r"\\\g<0>", one_line(value))
