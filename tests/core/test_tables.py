from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from inhand import InputError
from inhand.core.spans import difference, intersection, total_s, union
from inhand.core.tables import check_commas, guarded, seconds, unguarded
from inhand.core.types import Span


@pytest.mark.parametrize(
    "cell",
    [
        "83.5",
        " 83,5 ",
        "1:23.5",
        "01:23,50",
        "0:01:23.500",
        "00:01:23:500",
        "83.5 s",
        "1m 23.5s",
        "8.35e1",
    ],
)
def test_times_as_people_spell_them(cell):
    assert seconds(cell) == pytest.approx(83.5)
    assert seconds(f"-{cell.strip()}") == pytest.approx(-83.5)


@pytest.mark.parametrize("cell", ["1,500.25", "1.500,25", "1\xa0500,25", "25:00.25"])
def test_thousands_where_they_cannot_be_mistaken(cell):
    assert seconds(cell) == 1500.25


@pytest.mark.parametrize("cell", ["", "soon", "1:75", "1.2.3", "00:01:23:12", "inf", "5 ms"])
def test_what_is_no_time_is_refused(cell):
    with pytest.raises(ValueError, match="not a time"):
        seconds(cell)


@given(st.text("=+-@'1a.", max_size=5))
def test_guarded_text_is_no_formula_and_comes_back(text):
    assert not guarded(text).startswith(("=", "@"))
    assert unguarded(guarded(text)) == text


times = st.lists(st.tuples(st.integers(0, 50), st.integers(1, 9)).map(lambda s: Span(s[0], sum(s))))


@given(times, times)
def test_sets_of_time_add_up(first, second):
    ones, others = ({t for a, b in spans for t in range(a, b)} for spans in (first, second))
    assert total_s(union(first + second)) == len(ones | others)
    assert total_s(intersection(union(first), union(second))) == len(ones & others)
    assert total_s(difference(union(first), union(second))) == len(ones - others)


def test_a_comma_that_could_mark_thousands_is_refused():
    for clear in (["0", "1,090", "2,500"], ["950", "1,090", "3,5"], ["950", "1,090.5"]):
        check_commas(Path("coding.csv"), clear)
    with pytest.raises(InputError, match="1,090 could mark thousands"):
        check_commas(Path("coding.csv"), ["950", "1,090"])
