import json

import numpy as np
import pympi
import pytest
from footage import rows, run
from sklearn.metrics import cohen_kappa_score

import inhand
from inhand.core.study import Study
from scripts import AWKWARD, bout, write_result

FOUND = [bout("left", "cup", 10, 30), bout("right", "pan", 20, 61.5), bout("left", "cup", 80, 82)]
CLEAN = "hand,object,start_s,end_s\nleft,cup,10.5,29\nright,lid,21.5,61.5\nright,cup,90,95\n"
TYPED = [
    "\ufeffP1, visit 2\r\n\r\nHand;Object;Start;End\r\n"
    "LEFT;Cup ;10,5;29\r\n;;;\r\nR;lid;21,5;61,5\r\nr;cup;90;95",
    "Onset\tOffset\tSide\tName\n1:30\t1:35\tRight hand\tcup\n"
    "0:10.5\t00:29.0\tL\tcup\n00:21.5\t1:01.5\tR\tlid",
    "hand,object,start (ms),duration (ms)\nleft,cup,10500,18500\nright,lid,21500,40000\n"
    "right,cup,90000,5000\nleft,empty,30000,5000",
    "recording,hand,object,start,end\nb,left,x,1,2\na.mp4,left,cup,10.5,29\n"
    ",right,lid,21.5,61.5\n,right,cup,90,95",
]


@pytest.fixture
def result(tmp_path):
    return write_result(tmp_path / "a", FOUND, 100, 1, video=False)


def figures(result, text, **options):
    (coding := result.parent / "coding.csv").write_bytes(text.encode())
    return inhand.compare(result, coding, **options).figures()


def test_the_figures_agree_with_counting_moments(result):
    def moments(spans):
        times = np.arange(0, 100, 0.5)
        return np.array(
            [
                next((name for h, name, a, b in spans if h == hand and a <= time < b), "")
                for hand in ("left", "right")
                for time in times
            ]
        )

    ours = moments([(b.hand, b.object, *b.span) for b in FOUND])
    theirs = moments(
        [("left", "cup", 10.5, 29), ("right", "lid", 21.5, 61.5), ("right", "cup", 90, 95)]
    )
    found = figures(result, CLEAN)
    assert found["holding"]["kappa"] == round(cohen_kappa_score(ours != "", theirs != ""), 3)
    assert found["object"]["kappa"] == round(cohen_kappa_score(ours, theirs), 3)
    assert found["holding"]["low"] < found["holding"]["kappa"] < found["holding"]["high"] < 1
    expected = {
        "precision": 0.667,
        "recall": 0.667,
        "same_name": 0.5,
        "start_bias_s": -1,
        "end_median_error_s": 0.5,
    }
    assert {key: found["bouts"][key] for key in expected} == expected
    differing = rows(result / "agreement/coding.csv/disagreements.csv")
    assert [(float(row["start_s"]), row["first"], row["second"]) for row in differing[:3]] == [
        (10, "cup", "not holding"),
        (20, "pan", "not holding"),
        (21.5, "pan", "lid"),
    ]


@pytest.mark.parametrize("text", TYPED)
def test_a_table_as_people_save_it_gives_the_same(result, text):
    assert figures(result, text) == figures(result, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hand,start,end\nleft,5,4", "line 2: this bout ends before"),
        ("hand,start,end\nfoot,1,2", "line 2: the hand is 'foot'"),
        ("hand,start,end\nleft,1,", "line 2: '' is not a time"),
        ("hand,start,end\nleft,10500,29000", "milliseconds"),
        ("hand,start,end\nleft,10,5,29", "more cells"),
        ("object,start,end\ncup,1,2", "needs the columns"),
    ],
)
def test_an_unclear_table_is_refused(result, text, cause):
    with pytest.raises(inhand.InputError, match=cause):
        figures(result, text)


@pytest.mark.parametrize("to", ["elan", "boris", "xlsx", "csv"])
def test_a_result_agrees_with_its_own_export(tmp_path, to):
    bouts = [bout("left", name, 2 * at + 0.0004, 2 * at + 1) for at, name in enumerate(AWKWARD)]
    result = write_result(tmp_path / "a", bouts, video=False, study=Study(offset_s=50))
    coding = result / "bouts.csv" if to == "csv" else inhand.export(result, to)
    if to in ("xlsx", "csv"):
        with pytest.raises(inhand.InputError, match="--clock"):
            inhand.compare(result, coding)
    agreement = inhand.compare(result, coding, clock="study")
    assert agreement.kappas["object"]["kappa"] == pytest.approx(1, abs=0.001)
    assert (agreement.bouts["recall"], agreement.disagreements) == (1, [])


def test_only_the_blind_windows_are_scored(result):
    path = inhand.export(result, "elan", blind=4, window=10)
    document = pympi.Elan.Eaf(str(path))
    for start, end, _ in document.get_annotation_data_for_tier("window"):
        for one in FOUND:
            first, last = max(start, int(1000 * one.start_s)), min(end, int(1000 * one.end_s))
            if first < last:
                document.add_annotation(f"{one.hand} hand", first, last, one.object)
    document.to_file(str(path))
    found = inhand.compare(result, path).figures()
    assert (found["scored_s"], found["object"]["kappa"], found["bouts"]["precision"]) == (40, 1, 1)


def test_two_peoples_codings(tmp_path):
    (tmp_path / "one.csv").write_text(CLEAN)
    (tmp_path / "two.csv").write_text(CLEAN.replace("right,cup", "right,unsure") + "both,,0,5")
    done = run("compare", "one.csv", "two.csv", "--duration", 100, cwd=tmp_path)
    assert json.loads(done.stdout)["holding"]["agreement"] == round(185 / 195, 3)
    assert (tmp_path / "results/one-two-agreement/agreement.html").exists()


def test_numbered_objects_are_not_held_against_names(tmp_path):
    result = write_result(tmp_path / "a", [bout("left", "object-1", 1, 3)], video=False)
    found = figures(result, "hand,object,start,end\nleft,cup,1,3")
    assert ("object" in found, found["holding"]["kappa"]) == (False, 1)
    assert found["holding, right hand"]["kappa"] is None
