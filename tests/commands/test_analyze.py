import json
import shutil

import numpy as np
import pytest
from footage import pattern, rows, write_clip, write_picture
from PIL import Image

import inhand
from inhand import Channel, Hand
from inhand.runtime.models import NAMED
from inhand.video import scene
from inhand.video.read import Video


def iou(first, second):
    return (first & second).sum() / (first | second).sum()


def test_the_demo_finds_the_carton_in_the_right_hand(demo):
    (bout,) = demo.bouts
    assert bout.hand is Hand.RIGHT
    assert (bout.start_s, bout.end_s) == pytest.approx(scene.HELD, abs=0.4)
    observations = list(demo.observations())
    for observation in observations[60:121:20]:
        carton = scene.draw(observation.time_s)[1]
        assert iou(observation.mask(), carton) > 0.7
        assert iou(observation.mask(Channel.RIGHT_OBJECT), carton) > 0.7
    assert not observations[0].masks


def test_tables_follow_the_interface(demo):
    frames, (bout,) = rows(demo.folder / "frames.csv"), rows(demo.folder / "bouts.csv")
    header = "file,frame,time_s,left_state,left_object,right_state,right_object"
    assert ",".join(frames[0]) == header
    assert ",".join(list(bout)[:6]) == "hand,object,start_s,end_s,duration_s,confidence"
    assert [int(row["frame"]) for row in frames] == list(range(180))
    assert [frames[index]["right_state"] for index in (0, 28, 90)] == ["unseen", "empty", "holding"]
    assert {row["left_state"] for row in frames} == {"unseen"}
    assert frames[90]["right_object"] == bout["object"] == "object-1"
    assert inhand.load(demo.folder) == demo


def test_the_overlay_has_every_frame_and_tints_the_object(demo):
    frames = list(Video(demo.folder / "overlay.mp4"))
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(180) / 30)
    plain, carton = scene.draw(3)
    assert frames[90].rgb()[carton, 1].mean() > plain[carton, 1].mean() + 20


@pytest.mark.parametrize("columns", [slice(0, 640), slice(140, 500), slice(220, 470)])
def test_any_shape_works_and_mirroring_swaps_sides(tmp_path, columns):
    rgb, carton = (part[:, columns] for part in scene.draw(2.5))
    write_picture(tmp_path / "in/a.png", rgb)
    write_picture(tmp_path / "in/b.png", rgb[:, ::-1])
    analysis = inhand.analyze(tmp_path / "in", tmp_path / "out", stills=True, maps=True)
    plain, mirrored = analysis.observations()
    assert [hand.state for hand in plain.hands.values()] == ["unseen", "holding"]
    assert [hand.state for hand in mirrored.hands.values()] == ["holding", "unseen"]
    found = np.asarray(Image.open(analysis.folder / "maps/a.png")) >= 128
    assert iou(found, carton) > 0.6
    assert iou(found, plain.mask()) > 0.95
    assert analysis.bouts == []


def test_a_rate_keeps_frame_numbers_and_bouts(demo, tmp_path):
    analysis = inhand.analyze(demo.source, tmp_path, rate=5, maps=True)
    names = sorted(path.name for path in (analysis.folder / "maps").iterdir())
    assert names == [f"{index:06d}.png" for index in range(0, 180, 6)]
    assert analysis.bouts[0].start_s == pytest.approx(demo.bouts[0].start_s, abs=0.25)
    assert analysis.bouts[0].end_s == pytest.approx(demo.bouts[0].end_s, abs=0.25)


def test_an_unreadable_frame_is_unobserved(tmp_path):
    for index in range(3):
        write_picture(tmp_path / f"in/{index}.png", pattern())
    (tmp_path / "in/1.png").write_text("broken")
    analysis = inhand.analyze(tmp_path / "in", tmp_path / "out", picture_rate=2, overlay=True)
    assert (analysis.complete, analysis.unobserved) == (False, [(0.5, 1)])
    assert [row["frame"] for row in rows(analysis.folder / "frames.csv")] == ["0", "2"]


def test_inputs_with_one_name_never_share_a_folder(clip, tmp_path):
    other = write_clip(tmp_path / "clip.mkv", map(pattern, range(5)))
    folders = [inhand.analyze(path, tmp_path / "out").folder.name for path in (clip, other, clip)]
    assert folders == ["clip", "clip-2", "clip"]


def test_a_users_files_are_left_alone(clip, tmp_path):
    theirs = tmp_path / "out/clip/frames.csv"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("mine")
    folder = inhand.analyze(clip, tmp_path / "out", maps=True).folder
    (folder / "notes.txt").write_text("mine")
    (folder / "maps/notes.txt").write_text("mine")
    inhand.analyze(clip, tmp_path / "out", rate=5)
    assert theirs.read_text() == (folder / "notes.txt").read_text() == "mine"
    assert [file.name for file in (folder / "maps").iterdir()] == ["notes.txt"]


def test_an_interrupted_run_leaves_the_earlier_result(clip, tmp_path):
    def interrupt(task, done, total):
        raise KeyboardInterrupt

    folder = inhand.analyze(clip, tmp_path / "out").folder
    with pytest.raises(KeyboardInterrupt):
        inhand.analyze(clip, tmp_path / "out", rate=1, progress=interrupt)
    assert list((tmp_path / "out").glob("[!.]*")) == [folder]
    assert len(rows(folder / "frames.csv")) == 30


def test_a_file_name_is_never_a_formula(clip, monkeypatch):
    monkeypatch.chdir(clip.parent)
    clip.rename("=1+1, 茶.mp4")
    folder = inhand.analyze("=1+1, 茶.mp4").folder
    assert rows(folder / "frames.csv")[0]["file"] == "./=1+1, 茶.mp4"


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda model: (model / "network.onnx").unlink(), r"network\.onnx is missing"),
        (lambda model: (model / "network.onnx").write_text("x"), "does not match"),
        (lambda model: (model / "card.json").write_text("[]"), "damaged"),
        (
            lambda model: (model / "card.json").write_text(json.dumps({"format_version": 99})),
            "newer",
        ),
    ],
)
def test_a_spoiled_model_is_refused(clip, tmp_path, spoil, cause):
    spoil(shutil.copytree(NAMED["fast"], tmp_path / "model"))
    with pytest.raises(inhand.InputError, match=cause):
        inhand.analyze(clip, tmp_path / "out", model=tmp_path / "model")
