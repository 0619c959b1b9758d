from itertools import pairwise

import pytest
from footage import rows
from hypothesis import given
from hypothesis import strategies as st

import inhand
from inhand.core.timeline import Change, Timeline
from inhand.outputs.corrections import CORRECTIONS_FILE, keep_numbers, save_change
from scripts import bout, spans_of, write_result


def test_corrections_outlive_a_new_analysis(demo, tmp_path):
    first = inhand.analyze(demo.source, tmp_path, rate=3)
    (found,) = first.bouts
    mine = bout("left", "cup", 2.5, 3.5, checked=True, codes={"grasp": "pinch"})
    save_change(first.folder, Change(cleared=[(found.hand, found.span)], added=[mine]))
    again = inhand.analyze(demo.source, tmp_path, rate=5)
    assert again.found != first.found
    assert again.bouts == inhand.load(first.folder).bouts == [mine]
    (row,) = rows(again.folder / "bouts.csv")
    assert (row["object"], row["checked"], row["grasp"]) == ("cup", "yes", "pinch")
    assert "cup" in (again.folder / "report.html").read_text(encoding="utf-8")


def test_a_save_that_was_cut_off_loses_nothing_else(tmp_path):
    result = write_result(tmp_path / "a", [], video=False)
    save_change(result, Change(added=[bout("left", "a", 1, 2)]))
    with (result / CORRECTIONS_FILE).open("a") as journal:
        journal.write('{"format_version": 1, "chan')
    assert len(inhand.load(result).bouts) == 1
    for change in (
        Change(added=[bout("left", "b", 3, 4)]),
        None,
        Change(added=[bout("left", "c", 5, 6)]),
    ):
        save_change(result, change)
    assert [one.object for one in inhand.load(result).bouts] == ["a", "c"]


@pytest.mark.parametrize(
    ("line", "cause"), [("x", "line 1: damaged"), ('{"format_version": 2}', "newer")]
)
def test_a_journal_that_cannot_be_read_is_never_ignored(tmp_path, line, cause):
    result = write_result(tmp_path / "a", [], video=False)
    (result / CORRECTIONS_FILE).write_text(line + "\n")
    with pytest.raises(inhand.InputError, match=cause):
        inhand.load(result)


def test_objects_keep_their_numbers():
    def numbered(*entries):
        return [bout("left", f"object-{n}", a, b, identity=f"object-{n}") for n, a, b in entries]

    changes = [Change(added=numbered((7, 20, 21)))]
    kept = keep_numbers(
        numbered((1, 0, 1), (2, 2, 4), (3, 5, 9)), numbered((1, 2, 4), (2, 5, 8)), changes
    )
    assert spans_of(kept) == spans_of(numbered((8, 0, 1), (1, 2, 4), (2, 5, 9)))


@given(st.lists(st.tuples(st.sampled_from("ab "), st.integers(0, 20), st.integers(1, 6))))
def test_the_last_change_at_each_moment_stands(steps):
    timeline, moments = Timeline(), {}
    for name, start, length in steps:
        one = bout("left", name, start, start + length)
        timeline.apply(
            Change(cleared=[(one.hand, one.span)]) if name == " " else Change(added=[one])
        )
        moments |= dict.fromkeys(range(start, start + length), name)
    assert all(first.end_s <= second.start_s for first, second in pairwise(timeline.bouts))
    for moment in range(27):
        found = timeline.at(inhand.Hand.LEFT, moment)
        assert (found.object if found else " ") == moments.get(moment, " ")
