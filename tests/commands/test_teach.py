import json
import shutil
import unicodedata
import zipfile

import cv2
import numpy as np
import pytest
from footage import rows, run, write_clip, write_picture

import inhand
from inhand.core.timeline import Change
from inhand.outputs.corrections import save_change
from inhand.video import scene
from scripts import bout

CARTON, STRIPED, DOTTED = "café 茶", "=1+1", "pan, small (lid)"


def drawn(name, time_s):
    """The demo's scene, with another print on the carton."""
    rgb, carton = scene.draw(time_s)
    y, x = np.indices(carton.shape)
    if name == STRIPED:
        rgb[carton] = np.where((x // 6 % 2)[carton, None], (20, 40, 200), (240, 240, 240))
    if name == DOTTED:
        rgb[carton] = np.where(((x % 14 < 7) & (y % 14 < 7))[carton, None], 0, (250, 220, 30))
    return rgb


def examples(folder, *names):
    for name in names:
        for time_s in (2.2, 2.9, 3.6):
            write_picture(folder / name / f"{time_s}.png", drawn(name, time_s))
    return folder


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    examples(folder / "examples", unicodedata.normalize("NFD", CARTON), STRIPED)
    for place, name in enumerate((CARTON, STRIPED, DOTTED)):
        write_picture(folder / f"new/{place}.png", drawn(name, 3.2))
    noise = np.random.default_rng(0).integers(0, 256, (12, 16, 3), np.uint8)
    write_picture(folder / "new/3.png", cv2.resize(noise, (320, 240)))
    assert inhand.teach(folder / "examples", folder / "names") == {STRIPED: 3, CARTON: 3}
    return folder


def said(taught, names):
    return [named.name for named in inhand.name(taught / "new", names)]


def test_names_survive_and_the_untaught_are_unknown(taught):
    done = run("name", taught / "new", "--names", taught / "names", encoding="utf-8")
    header, *lines = (line.split(",") for line in done.stdout.splitlines())
    assert header == ["file", "name", "score"]
    assert [line[1] for line in lines] == [CARTON, "'=1+1", "unknown", "unknown"]
    assert float(lines[0][2]) > float(lines[2][2])


def test_a_name_is_added_later_at_no_loss(taught, tmp_path):
    names = shutil.copy(taught / "names", tmp_path / "names")
    for _ in range(2):
        counts = inhand.teach(examples(tmp_path / "more", DOTTED), names)
    assert counts == {STRIPED: 3, CARTON: 3, DOTTED: 3}
    assert said(taught, names) == [CARTON, STRIPED, DOTTED, "unknown"]


def test_a_clip_teaches_and_analyze_names_the_bout(taught, demo, tmp_path):
    (tmp_path / "examples/carton").mkdir(parents=True)
    write_clip(tmp_path / "examples/carton/a.mp4", (drawn("", t / 2) for t in range(10)), rate=2)
    inhand.teach(tmp_path / "examples", tmp_path)
    (one,) = inhand.analyze(demo.source, tmp_path / "out", names=tmp_path, rate=5).bouts
    assert (one.object, one.identity) == ("carton", "object-1")
    stills = inhand.analyze(taught / "new", tmp_path / "out", names=taught / "names", stills=True)
    found = [row["right_object"] for row in rows(stills.folder / "frames.csv")]
    assert found[:3] == [CARTON, "'=1+1", "unknown"]


def test_a_reviewed_result_teaches_the_next_recording(demo, tmp_path):
    result = shutil.copytree(demo.folder, tmp_path / "result")
    with pytest.raises(inhand.InputError, match="review"):
        inhand.teach(result, tmp_path / "names")
    for name in ("a slip", "carton"):
        save_change(result, Change(added=[bout("right", name, *demo.bouts[0].span, checked=True)]))
        assert list(inhand.teach(result, tmp_path / "names")) == [name]
    again = inhand.analyze(demo.source, tmp_path / "out", names=tmp_path / "names", rate=5)
    assert [one.object for one in again.bouts] == ["carton"]


def test_examples_from_another_namer_are_learned_again(taught, tmp_path):
    with zipfile.ZipFile(taught / "names") as old, zipfile.ZipFile(tmp_path / "names", "w") as new:
        index = json.loads(old.read("names.json"))
        index["namer"]["sha256"] = "an earlier release"
        new.writestr("names.json", json.dumps(index))
        with new.open("vectors.npy", "w") as file:
            np.save(file, np.zeros((6, 7)))
        for name in filter(lambda name: name.endswith("webp"), old.namelist()):
            new.writestr(name, old.read(name))
    assert said(taught, tmp_path / "names")[:2] == [CARTON, STRIPED]


def test_tuning_stores_a_namer_that_still_takes_new_names(taught, tmp_path, monkeypatch):
    monkeypatch.setattr("inhand.training.tuning.FEWEST_STEPS", 2)
    inhand.teach(taught / "examples", tmp_path / "names", tune=True)
    inhand.teach(examples(tmp_path / "more", DOTTED), tmp_path / "names")
    assert "network.onnx" in zipfile.ZipFile(tmp_path / "names").namelist()
    assert said(taught, tmp_path / "names") == [CARTON, STRIPED, DOTTED, "unknown"]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "spoon").mkdir(), "spoon: this name's folder holds no picture"),
        (lambda folder: (folder / DOTTED / "x.jpg").write_text("x"), "x.jpg: not a readable"),
        (lambda folder: shutil.rmtree(folder / DOTTED), "needs a folder"),
    ],
)
def test_bad_examples_are_named_and_nothing_is_lost(taught, tmp_path, spoil, cause):
    names = shutil.copy(taught / "names", tmp_path / "names")
    spoil(examples(tmp_path / "more", DOTTED))
    with pytest.raises(inhand.InputError, match=cause):
        inhand.teach(tmp_path / "more", names)
    assert names.read_bytes() == (taught / "names").read_bytes()


def test_another_file_is_never_overwritten(taught, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(inhand.InputError, match="not a names file"):
        inhand.teach(taught / "examples", tmp_path / "notes.txt")
    assert (tmp_path / "notes.txt").read_text() == "mine"
