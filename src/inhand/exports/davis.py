"""The DAVIS 2017 layout: each frame, and a palette picture whose index is the object."""

import colorsys
from pathlib import Path

import numpy as np
from PIL import Image

from inhand.core.errors import InputError
from inhand.exports.marks import Marks
from inhand.outputs.tables import Rows, write_csv

MOST_OBJECTS = 254
PALETTE = [0, 0, 0] + [
    round(255 * level)
    for index in range(255)
    for level in colorsys.hsv_to_rgb(index * 0.382, 0.8, 1)
]


def write_davis(marks: Marks, folder: Path) -> None:
    sequence = marks.analysis.name
    if len({bout.thing for bout in marks.analysis.bouts}) > MOST_OBJECTS:
        raise InputError(f"DAVIS holds {MOST_OBJECTS} objects at most; name them, or export coco")
    # Readers look in 480p whatever the size.
    masks = folder / "Annotations/480p" / sequence
    masks.mkdir(parents=True)
    for seen, found in marks:
        ids = np.zeros(seen.size[::-1], np.uint8)
        for mark in sorted(found, key=lambda mark: -mark.box[2] * mark.box[3]):
            if mark.number > MOST_OBJECTS:
                raise InputError(f"DAVIS holds {MOST_OBJECTS} objects at most; export coco")
            ids[mark.pixels] = mark.number
        picture = Image.fromarray(ids)
        picture.putpalette(PALETTE)
        picture.save(masks / f"{seen.frame:06d}.png", compress_level=1)
        marks.save_picture(seen, folder / "JPEGImages/480p" / sequence / f"{seen.frame:06d}.jpg")
    (folder / "ImageSets/2017").mkdir(parents=True)
    (folder / "ImageSets/2017/val.txt").write_text(f"{sequence}\n", encoding="utf-8")
    rows = [{"index": number, "object": name} for number, name in marks.objects.values()]
    write_csv(folder / "objects.csv", Rows(("index", "object"), rows))  # type: ignore[arg-type]
