"""Writes a result, with its corrections, for another tool."""

import os
from pathlib import Path

from inhand.core.errors import InputError
from inhand.core.progress import Progress, silent
from inhand.exports.boris import write_boris
from inhand.exports.coco import write_coco
from inhand.exports.coding import blind_sheet, bout_sheet
from inhand.exports.cvat import label_list, write_cvat
from inhand.exports.datavyu import write_datavyu
from inhand.exports.davis import write_davis
from inhand.exports.elan import write_elan
from inhand.exports.marks import Marks
from inhand.exports.mot import write_mot
from inhand.exports.place import placing
from inhand.exports.vtt import write_vtt
from inhand.exports.xlsx import write_xlsx
from inhand.outputs.store import load
from inhand.pipeline.select import check_rate

BOUT_FORMATS = {
    "elan": (write_elan, ".eaf"),
    "boris": (write_boris, ".boris"),
    "datavyu": (write_datavyu, ".opf"),
    "xlsx": (write_xlsx, ".xlsx"),
    "vtt": (write_vtt, ".vtt"),
}
MASK_FORMATS = {
    "coco": (write_coco, ".json"),
    "cvat": (write_cvat, ".xml"),
    "davis": (write_davis, ""),
    "mot": (write_mot, ""),
}
BLIND_FORMATS = ("elan", "boris", "xlsx")


def export(
    result: str | Path,
    to: str,
    out: str | Path | None = None,
    *,
    rate: float | None = None,
    pictures: bool = False,
    blind: int | None = None,
    window: float = 30.0,
    seed: int = 0,
    force: bool = False,
    progress: Progress = silent,
) -> Path:
    """Returns the path of the file or folder that was written.

    Args:
        result: One recording's result folder.
        to: elan, boris, datavyu, xlsx, vtt, coco, cvat, davis or mot.
        out: The file or folder to write, or a folder for the file. `result/exports` unless given.
        rate: For masks and boxes: export this many frames a second, in place of all.
        pictures: For coco: write a folder that holds the frames too.
        blind: Write no bouts, but this many random windows for a person to code.
        window: The length of each of those, in seconds.
        seed: Decides which windows are drawn.
        force: Replace a file that is not an unchanged export.
        progress: Told how far the work has come.
    """
    to, formats = to.lower(), BOUT_FORMATS | MASK_FORMATS
    if to not in formats:
        raise InputError(f"{to}: no such format; use {', '.join(formats)}")
    for option, given, fitting in (
        ("--blind", blind is not None, BLIND_FORMATS),
        ("--rate", rate is not None, MASK_FORMATS),
        ("--pictures", pictures, ("coco", "davis")),
    ):
        if given and to not in fitting:
            raise InputError(f"{option} is for {', '.join(fitting)}")
    check_rate(rate)
    analysis = load(result)
    if analysis.settings.stills and to in BOUT_FORMATS:
        raise InputError(f"{result}: stills have no bouts; use {', '.join(MASK_FORMATS)}")

    suffix = "" if pictures else formats[to][1]
    name = analysis.name + ("" if blind is None else f"-blind-{seed}") + (suffix or f"-{to}")
    path = Path(out) if out else analysis.folder / "exports" / name
    if out and suffix and (path.is_dir() or str(out).endswith(("/", os.sep))):
        path /= name
    if not suffix and path.is_file() and path.suffix.lower() != ".txt":
        raise InputError(f"{path}: a file is in the way, and {to} needs a folder")
    with placing(path, analysis.folder, force) as draft:
        if to in MASK_FORMATS:
            marks = Marks(analysis, rate, pictures, progress)
            MASK_FORMATS[to][0](marks, draft)
        elif blind is None:
            BOUT_FORMATS[to][0](bout_sheet(analysis, path.parent), draft)
        else:
            BOUT_FORMATS[to][0](blind_sheet(analysis, path.parent, blind, window, seed), draft)
    if to == "cvat" or (to == "coco" and not pictures):
        with placing(path.with_name(f"{path.stem}-labels.txt"), analysis.folder, force) as draft:
            draft.write_text(label_list(marks), encoding="ascii")
    return path
