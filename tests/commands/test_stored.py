from pathlib import Path

import pytest
from footage import write_picture

import inhand
from inhand.video import scene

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
