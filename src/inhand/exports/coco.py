"""COCO instances, in the form that CVAT imports and `train --labels` reads."""

import json
from pathlib import Path

from inhand.exports.marks import Marks, run_lengths
from inhand.video.inputs import PICTURE_SUFFIXES


def write_coco(marks: Marks, path: Path) -> None:
    """`path` is the JSON file or, with pictures, a folder for it and them."""
    file = path / "annotations/instances_default.json" if marks.pictures else path
    file.parent.mkdir(parents=True, exist_ok=True)
    images: list[dict[str, object]] = []
    categories: dict[str, int] = {}
    count = 0
    with file.open("w", encoding="ascii") as out:
        out.write('{"info": {"description": "inhand"}, "licenses": [], "annotations": [')
        for seen, found in marks:
            # CVAT knows a video's frames by these names.
            name = f"frame_{seen.frame:06d}.png"
            if seen.file.suffix.lower() in PICTURE_SUFFIXES:
                name = seen.file.name
            if marks.pictures:
                name = f"{Path(name).stem}.jpg"
                marks.save_picture(seen, path / "images/default" / name)
            images.append({"id": seen.frame + 1, "file_name": name, **seen.size._asdict()})
            for mark in found:
                count += 1
                runs = run_lengths(mark.pixels.ravel("F"))
                annotation = {
                    "id": count,
                    "image_id": seen.frame + 1,
                    "category_id": categories.setdefault(mark.name, len(categories) + 1),
                    # Counts as numbers, with iscrowd, are the form that every reader takes.
                    "segmentation": {"size": mark.pixels.shape, "counts": runs},
                    "iscrowd": 1,
                    "area": sum(runs[1::2]),
                    "bbox": mark.box,
                    "attributes": {"hand": mark.hand},
                }
                out.write("," * (count > 1) + "\n" + json.dumps(annotation, separators=(",", ":")))
        listed = [
            {"id": id_, "name": name, "supercategory": ""} for name, id_ in categories.items()
        ]
        out.write(f'\n], "images": {json.dumps(images)}, "categories": {json.dumps(listed)}}}\n')
