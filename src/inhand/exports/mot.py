"""MOT boxes. Frames, ids and coordinates count from 1."""

from pathlib import Path

from inhand.exports.coding import one_line
from inhand.exports.marks import Marks


def write_mot(marks: Marks, path: Path) -> None:
    """A .txt file is a tracker's result. Anything else is a folder of ground truth, as CVAT has."""
    as_result = path.suffix.lower() == ".txt"
    table = path if as_result else path / "gt/gt.txt"
    table.parent.mkdir(parents=True, exist_ok=True)
    classes: dict[str, int] = {}
    with table.open("w", encoding="ascii") as out:
        for seen, found in marks:
            for mark in found:
                left, top, width, height = mark.box
                kind = classes.setdefault(mark.name, len(classes) + 1)
                rest = (1, -1, -1, -1) if as_result else (1, kind, 1)
                row = (seen.frame + 1, mark.number, left + 1, top + 1, width, height, *rest)
                out.write(",".join(map(str, row)) + "\n")
    if not as_result:
        labels = "".join(f"{one_line(name)}\n" for name in classes)
        table.with_name("labels.txt").write_text(labels, encoding="utf-8")
