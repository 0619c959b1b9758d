import json

import numpy as np
import pytest
from footage import write_clip, write_picture
from scipy.io import savemat

import inhand
from inhand.datasets.named import GTEA_CLASSES, read_frames, read_named_set


def plain(level):
    return np.full((48, 64, 3), level, np.uint8)


def test_the_smoke_run_writes_every_table_and_figure_and_resumes(tmp_path):
    random = np.random.default_rng(0)
    for part in ("train", "test"):
        for channel, name in enumerate(["$red$", "green|x", "blue"]):
            for number in range(8):
                rgb = random.integers(0, 60, (50, 60, 3), np.uint8)
                rgb[10:40, 10:40, channel] = 255
                write_picture(tmp_path / f"set/{part}/{name}/{number}.png", rgb)
    results = inhand.reproduce("stn", tmp_path / "set", tmp_path / "out", budget="smoke")
    text = results.read_text(encoding="utf-8")
    assert "| Given split | HOG + colour, SVM | 100.0 ± 0.0 |" in text
    for expected in ("| Random 80/20 | STN-CNN |", "2 × affine", "The claimed 2 to 3", r"green\|x"):
        assert expected in text
    assert len(list(results.parent.glob("*-figure-[456].png"))) == 3

    tasks = set()
    inhand.reproduce(
        "stn",
        tmp_path / "set",
        tmp_path / "out",
        budget="smoke",
        progress=lambda task, *_: tasks.add(task),
    )
    assert tasks == {"Reading pictures"}
    assert results.read_text(encoding="utf-8") == text


def test_gtea_is_split_by_person(tmp_path):
    lines = [
        f"<take><{noun},bread> ({2 * at + 1}-{2 * at + 1}) [0]"
        for at, noun in enumerate(GTEA_CLASSES)
    ]
    (tmp_path / "labels").mkdir()
    for person in ("S1", "S2"):
        write_clip(tmp_path / f"{person}_Tea_C1.mp4", [plain(16 * frame) for frame in range(14)])
        (tmp_path / f"labels/{person}_Tea_C1.txt").write_text("\r\n".join([*lines, "<cup> (1-2)"]))
    named = read_named_set(tmp_path)
    assert [(shot.frame, shot.name) for shot in named.test[:3]] == [
        (0, "cheese"),
        (1, "cup"),
        (2, "chocolate"),
    ]
    assert {shot.file.stem for shot in named.train} == {"S1_Tea_C1"}
    assert named.seven == GTEA_CLASSES
    levels = [frame.rgb().mean() for frame in read_frames(named.train + named.test)]
    assert levels == pytest.approx([16 * shot.frame for shot in named.train + named.test], abs=3)


def test_intel_pairs_frames_by_number_and_drops_the_background(tmp_path):
    (tmp_path / "labels").mkdir()
    for sequence in ("no2", "no10"):
        for number in (9, 10, 11):
            write_picture(tmp_path / sequence / f"{number}.jpg", plain(0))
        savemat(tmp_path / f"labels/{sequence}.mat", {"L": np.array([[4], [0], [42]])})
    named = read_named_set(tmp_path)
    assert [(shot.file.name, shot.name) for shot in named.test] == [
        ("9.jpg", "4"),
        ("11.jpg", "42"),
    ]
    assert named.test[0].file.parent.name == "no10"
    (tmp_path / "no2/9.jpg").unlink()
    with pytest.raises(inhand.InputError, match="labels 3 frames, not 2"):
        read_named_set(tmp_path)


def test_egtea_gives_the_active_noun_of_the_portable_stills(tmp_path):
    for part in ("train", "dev"):
        stills = [
            {
                "image": f"{noun}.jpg",
                "boxes": [{"noun": "x", "active": False}, {"noun": noun, "active": True}],
            }
            for noun in ("cup", "pan", "tap")
        ]
        (tmp_path / part).mkdir()
        (tmp_path / part / "boxes.json").write_text(json.dumps(stills))
        (tmp_path / part / "portable.txt").write_text("cup\npan\n")
    assert [shot.name for shot in read_named_set(tmp_path).test] == ["cup", "pan"]
