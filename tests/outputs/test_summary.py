import pytest
from footage import rows

from inhand.core.types import Hand, Span
from scripts import bout, write_result


@pytest.fixture
def result(tmp_path):
    bouts = [
        bout("right", "cup", 0, 4),
        bout("left", "cup", 3, 6),
        bout("right", "pan", 7, 9),
        bout("right", "unknown", 12, 20, identity="object-3"),
        bout("left", "unknown", 13, 14, identity="object-4"),
    ]
    observed = [Span(0, 10), Span(12, 20)]
    in_view = {Hand.LEFT: [Span(2, 7), Span(12, 15)], Hand.RIGHT: observed}
    fields = {"observed": observed, "unobserved": [Span(10, 12)], "in_view": in_view}
    return write_result(tmp_path / "a", bouts, 20, video=False, **fields)


def test_hand_overs_two_handed_time_and_cut_bouts_are_marked(result):
    marks = [
        (row["hand_over"], float(row["two_handed_s"]), row["cut_short"])
        for row in rows(result / "bouts.csv")
    ]
    assert marks == [
        ("gives", 1, "start"),
        ("takes", 1, ""),
        ("", 0, ""),
        ("", 0, "both"),
        ("", 0, ""),
    ]


def test_the_summary_by_hand(result):
    table = {(row["hand"], row["object"]): row for row in rows(result / "summary.csv")}
    expected = {
        ("left", "(all)"): {"held_s": 4, "in_view_s": 8, "out_of_view_s": 10, "unobserved_s": 2},
        ("right", "(all)"): {
            "share_of_observed": 14 / 18,
            "mean_duration_s": 14 / 3,
            "median_duration_s": 4,
            "bouts_per_hour": 600,
            "cut_short_bouts": 2,
        },
        ("either", "(all)"): {
            "held_s": 16,
            "two_handed_share": 1 / 16,
            "left_right_ratio": 4 / 14,
            "left_right_ratio_in_view": (4 / 8) / (14 / 18),
        },
        ("either", "cup"): {"held_s": 6, "bouts": 2, "left_right_ratio": 3 / 4},
        ("left", "cup"): {"two_handed_share": 1 / 3, "share_of_in_view": 3 / 8},
    }
    for key, figures in expected.items():
        assert {name: float(table[key][name]) for name in figures} == pytest.approx(
            figures, abs=1e-4
        )
    assert ("left", "pan") not in table


def test_frames_agree_with_bouts_and_lost_time_has_no_rows(result):
    frames = {
        row["time_s"]: (row["left_state"], row["left_object"])
        for row in rows(result / "frames.csv")
    }
    assert [frames.get(f"{time_s:.4f}") for time_s in (1.9, 2, 3, 5.9, 6, 11)] == [
        *(
            ("unseen", ""),
            ("empty", ""),
            ("holding", "cup"),
            ("holding", "cup"),
            ("empty", ""),
            None,
        )
    ]
