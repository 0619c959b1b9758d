"""Faults that other tools have had, with a tiny model that takes anything red as held."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from footage import rows, write_clip, write_picture

import inhand
from inhand.core.types import Hand, Size
from inhand.datasets.codings import read_coding
from inhand.datasets.sets import read_set
from inhand.exports.marks import run_lengths
from inhand.pipeline import pieces

RED = Path(__file__).parents[1] / "stored/model-1"


def square(left=None):
    rgb = np.zeros((96, 320, 3), np.uint8)
    if left is not None:
        rgb[30:70, left : left + 40, 0] = 255
    return rgb


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_variable_rate_keeps_true_times_up_to_the_end(tmp_path, suffix):
    times = [index / 30 for index in (*range(90), *range(90, 180, 3))]
    pictures = [square(20 if 4 <= time_s < 4.6 or time_s >= 5.5 else None) for time_s in times]
    clip, told = write_clip(tmp_path / f"a.{suffix}", pictures, times), []
    analysis = inhand.analyze(clip, tmp_path, model=RED, progress=lambda *said: told.append(said))
    table = rows(analysis.folder / "frames.csv")
    assert (len(table), table[100]["time_s"], analysis.complete) == (120, "4.0000", True)
    assert told[-1][1] == told[-1][2]
    for to in ("elan", "boris", "xlsx"):
        first, last = read_coding(inhand.export(analysis.folder, to)).bouts
        assert (first.start_s, last.start_s) == (4, 5.5)
        assert last.end_s >= 5.9
    assert "00:00:04.000 -->" in inhand.export(analysis.folder, "vtt").read_text()
    coco = json.loads(inhand.export(analysis.folder, "coco").read_text())
    assert coco["annotations"][0]["image_id"] == 101


def test_a_look_alike_elsewhere_is_another_bout(tmp_path):
    pictures = [square(left) for left in [20] * 20 + [None] * 20 + [220] * 20]
    analysis = inhand.analyze(
        write_clip(tmp_path / "a.mp4", pictures, rate=10), tmp_path, model=RED
    )
    assert [bout.span for bout in analysis.bouts] == [pytest.approx((0, 2)), pytest.approx((4, 6))]
    for seen in analysis.observations():
        assert not seen.mask()[:, slice(100, None) if seen.time_s < 3 else slice(200)].any()


def test_memory_does_not_grow_with_the_recording(tmp_path, monkeypatch):
    def peak(seconds):
        clip = write_clip(tmp_path / f"{seconds}.mp4", [square()] * 30 * seconds)
        tracemalloc.start()
        inhand.analyze(clip, tmp_path / str(seconds), model=RED)
        _, highest = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return highest

    monkeypatch.setattr(pieces, "PIECE_S", 5)
    peak(1)  # imports and templates
    assert peak(60) < 1.15 * peak(12)


def test_label_ids_near_0_load_without_other_folders(tmp_path):
    write_picture(tmp_path / "label/a.png", np.tile(np.arange(90, dtype=np.uint8) // 10, (10, 1)))
    write_picture(tmp_path / "image/a.jpg", np.zeros((10, 90, 3), np.uint8))
    labels = read_set(tmp_path)["a"].read(Size(90, 10))
    assert (labels.objects.sum(), labels.hands[Hand.LEFT].sum()) == (600, 100)


def test_cvat_runs_go_along_the_rows_and_cocos_down_the_columns():
    mask = np.array([[0, 1, 1], [0, 0, 1]], bool)
    assert run_lengths(mask.ravel()) == [1, 2, 2, 1]
    assert run_lengths(mask.ravel("F")) == [2, 1, 1, 2]
