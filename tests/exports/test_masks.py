import csv
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from footage import pattern, write_picture
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pycocotools.coco import COCO

import inhand
from inhand.core.types import Span
from inhand.datasets.sets import read_set
from inhand.exports.marks import run_lengths
from scripts import SIZE, bout, held_mask, write_result

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning")
NAME = '<b>"x"</b>, 茶'


@pytest.fixture
def result(tmp_path):
    bouts = [
        bout("left", NAME, 0.1, 0.3),
        bout("left", NAME, 0.5, 0.6),
        bout("right", "=cup", 0.5, 1),
    ]
    return write_result(tmp_path / "a", bouts, seconds=1)


def test_coco(result):
    coco = COCO(inhand.export(result, "coco"))
    assert [image["file_name"] for image in coco.imgs.values()] == [
        f"frame_{i:06d}.png" for i in range(10)
    ]
    left, right = coco.imgToAnns[6]
    for mark, hand, name in ((left, "left", NAME), (right, "right", "=cup")):
        assert (coco.annToMask(mark) == held_mask(hand)).all()
        assert (coco.cats[mark["category_id"]]["name"], mark["attributes"]) == (
            name,
            {"hand": hand},
        )
    assert (left["bbox"], left["area"], len(coco.anns)) == ([10, 20, 20, 20], 300, 8)


def test_coco_with_pictures_is_a_set_to_train_on(result):
    samples = read_set(inhand.export(result, "coco", pictures=True, rate=2))
    assert list(samples) == ["frame_000000", "frame_000005"]
    labels = samples["frame_000005"].read(SIZE)
    assert all((labels.held[hand] == held_mask(hand)).all() for hand in inhand.Hand)
    picture = np.asarray(Image.open(samples["frame_000005"].picture), int)
    assert np.abs(picture - pattern(5)).mean() < 5 < np.abs(picture - pattern(4)).mean()


def boxes_of(path):
    tracks = ElementTree.parse(path).iterfind("track[box]")
    return {t.get("label"): [(int(b.get("frame")), b.get("outside")) for b in t] for t in tracks}


def test_cvat_closes_every_gap_and_has_one_mask_a_track(result):
    path = inhand.export(result, "cvat")
    assert boxes_of(path) == {
        NAME: [(1, "0"), (2, "0"), (3, "1"), (5, "0"), (6, "1")],
        "=cup": [(frame, "0") for frame in range(5, 10)],
    }
    masks = [list(track) for track in ElementTree.parse(path).iterfind("track[mask]")]
    assert [len(track) for track in masks] == [1] * 8
    runs = [int(run) for run in masks[0][0].get("rle").split(",")]
    pixels = np.repeat(np.arange(len(runs)) % 2, runs).reshape(20, 20)
    assert (pixels == held_mask("left")[20:40, 10:30]).all()
    labels = json.loads(path.with_name("a-labels.txt").read_text())
    assert [label["name"] for label in labels] == [NAME, "=cup"]


def test_cvat_draws_no_box_through_time_that_was_left_out(tmp_path):
    observed = [Span(0, 0.2), Span(0.5, 0.6)]
    result = write_result(tmp_path / "a", [bout("left", "cup", 0, 1)], 1, observed=observed)
    expected = [(0, "0"), (1, "0"), (2, "1"), (5, "0"), (6, "1")]
    assert boxes_of(inhand.export(result, "cvat")) == {"cup": expected}


def test_davis(result):
    folder = inhand.export(result, "davis")
    with Image.open(folder / "Annotations/480p/a/000005.png") as picture:
        assert picture.mode == "P"
        assert (np.asarray(picture) == held_mask("left") + 2 * held_mask("right")).all()
        assert np.asarray(picture.convert("RGB"))[held_mask("left")].max() > 200
    assert (
        len(list(folder.glob("JPEGImages/480p/a/*.jpg"))) == len(list(folder.rglob("*.png"))) == 10
    )
    assert (folder / "ImageSets/2017/val.txt").read_text() == "a\n"


def test_mot(result):
    folder = inhand.export(result, "mot")
    table = list(csv.reader((folder / "gt/gt.txt").read_text().splitlines()))
    assert table[0] == ["2", "1", "11", "21", "20", "20", "1", "1", "1"]
    assert table[-1][:6] == ["10", "2", "61", "1", "36", "30"]
    assert (folder / "gt/labels.txt").read_text(encoding="utf-8").splitlines() == [NAME, "=cup"]
    lines = inhand.export(result, "mot", result / "a.txt").read_text().splitlines()
    assert lines[0] == "2,1,11,21,20,20,1,-1,-1,-1"


def test_a_two_handed_object_is_one_mask(tmp_path):
    result = write_result(tmp_path / "a", [bout(hand, "pan", 0, 0.1) for hand in inhand.Hand], 1)
    (mark,) = COCO(inhand.export(result, "coco")).anns.values()
    assert (mark["attributes"], mark["area"]) == ({"hand": "both"}, 701)


@given(st.lists(st.booleans(), min_size=1))
def test_run_lengths_start_with_the_background(pixels):
    runs = run_lengths(np.array(pixels))
    assert np.repeat(np.arange(len(runs)) % 2, runs).tolist() == pixels
    assert all(runs[1:])


DATUMARO = Path(sys.prefix, "readers/bin/python")
READ_BACK = """
import json, sys
import datumaro
dataset = datumaro.Dataset.import_from(*sys.argv[1:])
labels = dataset.categories()[datumaro.AnnotationType.label]
marks = [
    [item.id, labels[mark.label].name, [float(side) for side in mark.get_bbox()]]
    for item in dataset
    for mark in item.annotations
    if not mark.attributes.get("outside")
]
print(json.dumps(marks))
"""


@pytest.mark.skipif(not DATUMARO.exists(), reason="scripts/setup has not installed Datumaro")
@pytest.mark.parametrize(
    ("to", "reader"), [("cvat", "cvat"), ("coco", "coco_instances"), ("mot", "mot_seq")]
)
def test_datumaro_reads_them_back(result, to, reader):
    path = inhand.export(result, to, pictures=to == "coco")
    if to == "cvat":  # Datumaro takes masks only from images, where CVAT takes them from tracks too
        tree = ElementTree.parse(path)
        for track in tree.iterfind("track[mask]"):
            track.tag, track[0].attrib["label"] = "image", track.get("label")
            frame = track[0].get("frame")
            track.attrib = {"id": frame, "name": f"{frame:0>6}.png", "width": "96", "height": "64"}
        tree.write(path)
        for frame in range(10):
            write_picture(path.parent / f"images/{frame:06d}.png", pattern())
    command = [DATUMARO, "-X", "utf8", "-c", READ_BACK, path, reader]
    marks = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    first = to == "mot"
    found = {(int(frame[-6:]) - first, name, box[0] - first, box[2]) for frame, name, box in marks}
    assert found == {(frame, NAME, 10, 20) for frame in (1, 2, 5)} | {
        (frame, "=cup", 60, 36) for frame in range(5, 10)
    }
