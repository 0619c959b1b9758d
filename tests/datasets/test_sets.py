import json

import numpy as np
import pytest
from footage import box, pattern, write_picture

from inhand import Hand, InputError
from inhand.core.rle import Mask
from inhand.core.types import Size
from inhand.datasets.sets import read_set, training_part

SIZE = Size(192, 108)
BOXES = {"left": (10, 60, 40, 108), "right": (140, 60, 170, 108), "cup": (100, 30, 140, 70)}


def mask(name):
    return box(*BOXES[name], SIZE)


def corners(name, scale=1):
    left, top, right, bottom = (scale * side for side in BOXES[name])
    return [[left, top], [right, top], [right, bottom], [left, bottom]]


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def folders(root):
    write_picture(root / "images/a.jpg", pattern(size=SIZE))
    write_picture(root / "objects/a.png", mask("cup"))
    write_picture(root / "objects_right/a.png", mask("cup"))
    write_picture(root / "objects_left/a.png", mask("cup") & False)
    write_picture(root / "hands/a.png", (mask("left") + 2 * mask("right")).astype(np.uint8))
    return root


def egohos(root):
    ids = mask("left") + 2 * mask("right") + 4 * mask("cup")
    for split in ("train", "val"):
        write_picture(root / split / "image/a.jpg", pattern(size=SIZE))
        write_picture(root / split / "label/a.png", ids.astype(np.uint8) * (split == "train"))
    return root


def coco_content(cup=None):
    shapes = [
        [np.ravel(corners("left")).tolist()],
        {"size": SIZE[::-1], "counts": Mask.encode(mask("right")).counts},
        cup or {"size": SIZE[::-1], "counts": [100 * 108 + 30, *[40, 68] * 39, 40, 52 * 108 + 38]},
    ]
    return {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 192, "height": 108}],
        "categories": [
            {"id": id_, "name": name} for id_, name in enumerate(["Left_Hand", "rightHand", "cup"])
        ],
        "annotations": [
            {"image_id": 7, "category_id": id_, "segmentation": shape}
            | ({"attributes": {"hand": "right"}} if id_ == 2 else {})
            for id_, shape in enumerate(shapes)
        ],
    }


def coco(root):
    for split in ("train2017", "val2017"):
        write_picture(root / split / "a.jpg", pattern(size=SIZE))
        write_json(root / f"annotations/instances_{split}.json", coco_content())
    return root


def visor_frame(name, scale, left_contact="hand-not-in-contact"):
    def entity(id_, name, shape, **more):
        return {"id": id_, "name": name, "segments": [corners(shape, scale), []], **more}

    return {
        "image": {"name": name},
        "annotations": [
            entity("l", "left hand", "left", in_contact_object=left_contact),
            entity("r", "rigth hand", "right", in_contact_object="g"),
            entity("g", "glove", "right", in_contact_object="c", on_which_hand=["right hand"]),
            entity("c", "cup", "cup"),
            {"id": "t", "name": "table", "segments": [[[0, 0], [900, 0], [900, 200]]]},
        ],
    }


def visor(root, name="P01_01.json", scale=10):
    write_picture(root / "rgb_frames/train/P01/a.jpg", pattern(size=SIZE))
    frames = [visor_frame("a.jpg", scale), visor_frame("unsure.jpg", scale, "inconclusive")]
    write_json(root / "annotations/train" / name, {"video_annotations": frames})
    return root


def dense_visor(root):
    return visor(root, "P01_01_interpolations.json", 854 / 192)


@pytest.mark.parametrize(
    "write",
    [
        folders,
        egohos,
        coco,
        lambda root: coco(root) / "annotations/instances_train2017.json",
        visor,
        dense_visor,
        lambda root: visor(root) / "annotations/train/P01_01.json",
    ],
)
def test_every_format_gives_the_same_labels(tmp_path, write):
    (sample,) = read_set(training_part(write(tmp_path))).values()
    labels = sample.read(SIZE)
    assert "val" not in sample.picture.parent.name
    assert not labels.held[Hand.LEFT].any()
    for found, name in [
        (labels.objects, "cup"),
        (labels.held[Hand.RIGHT], "cup"),
        (labels.hands[Hand.LEFT], "left"),
        (labels.hands[Hand.RIGHT], "right"),
    ]:
        assert Mask.encode(found).iou(Mask.encode(mask(name))) > 0.92


def test_a_plain_set_labels_no_hand(tmp_path):
    write_picture(tmp_path / "images/a.jpg", pattern(size=SIZE))
    write_picture(tmp_path / "images/unlabelled.jpg", pattern(size=SIZE))
    write_picture(tmp_path / "masks/a.jpg", mask("cup").astype(np.uint8) * 255, quality=50)
    labels = read_set(tmp_path).pop("a").read(SIZE)
    assert np.array_equal(labels.objects, mask("cup"))
    assert (labels.held, labels.hands, labels.complete) == ({}, {}, True)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file["annotations"][2].pop("segmentation"), "box only"),
        (lambda file: file["annotations"][2].update(category_id=9), "category 9"),
        (lambda file: file["images"][0].update(file_name="b.jpg"), "no picture"),
        (lambda file: file["images"][0].update(width=50), "50×108"),
        (lambda file: file["images"][0].pop("id"), r"images\.0\.id"),
        (lambda file: file["annotations"][2]["segmentation"]["counts"].pop(), "another size"),
    ],
)
def test_a_wrong_coco_file_is_explained(tmp_path, spoil, cause):
    content = coco_content()
    spoil(content)
    write_picture(tmp_path / "a.jpg", pattern(size=SIZE))
    with pytest.raises(InputError, match=cause):
        read_set(write_json(tmp_path / "labels.json", content))["a"].read(SIZE)
