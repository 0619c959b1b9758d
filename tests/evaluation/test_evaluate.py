import json
import subprocess
import sys

import numpy as np
import pytest
from footage import SHARED, needs_real_data, rows, run, write_picture

import inhand
from inhand.evaluation.metrics import Tally
from inhand.video import scene


@pytest.fixture
def labelled(tmp_path):
    folder = tmp_path / "set"
    for name, time_s in (("a", 2), ("b", 3), ("c", 4)):
        rgb, carton = scene.draw(time_s)
        write_picture(folder / f"images/{name}.png", rgb)
        write_picture(folder / f"objects/{name}.png", carton)
    return folder


def test_scores_by_hand():
    tally = Tally.of(np.array([200, 150, 100, 0], np.uint8), np.array([1, 0, 1, 0], bool))
    assert tally.max_f() == pytest.approx(0.8)
    assert tally.average_precision() == pytest.approx((1 + 2 / 3) / 2)
    assert tally.iou() == pytest.approx(1 / 3)


def test_sequences_are_pooled_apart_and_then_averaged(labelled):
    sequences = {name: {"subsequence": "one" if name == "a" else "two"} for name in "abc"}
    (labelled / "labels.json").write_text(json.dumps(sequences))
    parts = []
    for names in ("a\n", "\ufeffb.png\r\n\r\n c \r\n"):
        (labelled / "part.txt").write_text(names, encoding="utf-8")
        parts.append(inhand.evaluate(labelled, model="prior", listing="part.txt").mf)
    scores = inhand.evaluate(labelled, model="prior")
    assert (scores.frames, scores.sequences) == (3, 2)
    assert scores.mf_per_sequence == pytest.approx(np.mean(parts))


def test_the_command_prints_figures_and_writes_curves(labelled, tmp_path):
    figures = json.loads(run("evaluate", labelled, "--out", tmp_path / "out").stdout)
    curve = rows(tmp_path / "out/curve.csv")
    assert max(float(row["f_score"]) for row in curve) == pytest.approx(figures["mf"], abs=0.001)
    assert (tmp_path / "out/curves.png").stat().st_size > 1000


def test_a_mask_of_another_size_is_named(labelled):
    write_picture(labelled / "objects/b.png", np.ones((5, 7), bool))
    with pytest.raises(inhand.InputError, match=r"b\.png is 7×5"):
        inhand.evaluate(labelled, model="prior")


@needs_real_data
def test_visor_by_the_reference_scorer(tmp_path):
    visor = SHARED / "data/visor"
    maps = inhand.analyze(visor / "images", tmp_path, stills=True, maps=True).folder / "maps"
    command = [sys.executable, SHARED / "score.py", "masks", visor, maps]
    reference = json.loads(subprocess.check_output(command))
    ours = inhand.evaluate(visor).figures()
    assert {name: ours[name] for name in reference} == pytest.approx(reference, abs=0.0011)
    assert reference["mf"] >= 0.66
    assert reference["ap"] >= 0.68
    assert reference["iou"] >= 0.45


@needs_real_data
@pytest.mark.parametrize(
    ("model", "mf", "iou"), [("label-free", 0.74, 0.54), ("accurate", 0.76, 0.52)]
)
def test_the_other_shipped_models_keep_their_figures(model, mf, iou):
    scores = inhand.evaluate(SHARED / "data/visor", model=model)
    assert scores.mf >= mf
    assert scores.iou >= iou
