from pathlib import Path

import pytest

import inhand

STORED = Path(__file__).parents[1] / "stored"


def test_a_result_in_format_1_opens_whole():
    analysis = inhand.load(STORED / "result-1")
    (bout,) = analysis.bouts
    assert (bout.hand, bout.object) == ("right", "object-1")
    assert (bout.start_s, bout.end_s) == pytest.approx((2, 5))
    observations = list(analysis.observations())
    assert [observation.frame for observation in observations] == [0, 30, 60, 90, 120, 150]
    assert observations[3].hands[inhand.Hand.RIGHT].state == "holding"
    assert observations[3].mask().sum() == pytest.approx(6582, rel=0.01)
