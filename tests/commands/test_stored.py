import io
import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from footage import pattern, write_picture

import inhand
from inhand.video import scene
from scripts import write_result

STORED = Path(__file__).parents[1] / "stored"


def test_a_result_in_format_1_opens_whole():
    analysis = inhand.load(STORED / "result-1")
    (bout,) = analysis.found
    assert (bout.hand, bout.object) == ("right", "object-1")
    assert (bout.start_s, bout.end_s) == pytest.approx((2, 5))
    assert [(one.object, one.codes) for one in analysis.bouts] == [
        ("object-1", {}),
        ("茶", {"grasp": "palm"}),
    ]
    assert (analysis.study.columns, analysis.study.offset_s) == ({"participant": "P1"}, 10)
    observations = list(analysis.observations())
    assert [observation.frame for observation in observations] == [0, 1, 2, 3, 4, 5]
    assert observations[3].hands[inhand.Hand.RIGHT].state == "holding"
    assert observations[3].mask().sum() == pytest.approx(6782, rel=0.01)


def test_a_names_file_in_format_1_opens(tmp_path):
    (named,) = inhand.name(
        write_picture(tmp_path / "a.png", scene.draw(2.5)[0]), STORED / "names-1"
    )
    assert named.name == "茶"


def test_a_model_of_format_1_still_runs(tmp_path):
    rgb = np.zeros((64, 96, 3), np.uint8)
    rgb[:, 48:, 0] = 255
    picture = write_picture(tmp_path / "red.png", rgb)
    (seen,) = inhand.analyze(picture, tmp_path / "out", model=STORED / "model-1").observations()
    assert [hand.state for hand in seen.hands.values()] == ["unseen", "holding"]
    assert (seen.mask() == (rgb[..., 0] > 0)).mean() > 0.98


def rewritten_names(path, part, content):
    with zipfile.ZipFile(STORED / "names-1") as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, content if name == part else old.read(name))
    return path


def test_a_names_file_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.save(pickled := io.BytesIO(), np.array([Trap()]))
    names = rewritten_names(tmp_path / "names", "vectors.npy", pickled.getvalue())
    with pytest.raises(inhand.InputError, match="damaged"):
        inhand.name(write_picture(tmp_path / "a.png", pattern()), names)
    assert not (tmp_path / "ran").exists()


def test_newer_names_and_results_are_refused_and_left_alone(tmp_path):
    newer = json.dumps({"format_version": 2})
    names = rewritten_names(tmp_path / "names", "names.json", newer)
    with pytest.raises(inhand.InputError, match="newer inhand"):
        inhand.name(write_picture(tmp_path / "a.png", pattern()), names)
    folder = write_result(tmp_path / "clip", [], seconds=1)
    (folder / "result.json").write_text(newer)
    with pytest.raises(inhand.InputError, match="newer inhand"):
        inhand.load(folder)
    assert inhand.analyze(tmp_path / "clip.mp4", tmp_path, rate=1).name == "clip-2"
    assert (folder / "result.json").read_text() == newer


def test_damaged_masks_are_named(tmp_path):
    folder = write_result(tmp_path / "clip", [], video=False)
    (folder / "masks.jsonl.gz").write_bytes((folder / "masks.jsonl.gz").read_bytes()[:-20])
    with pytest.raises(inhand.InputError, match=r"masks\.jsonl\.gz: missing or damaged"):
        inhand.export(folder, "coco")
