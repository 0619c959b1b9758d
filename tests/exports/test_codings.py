import html
import itertools
import json
import re
import zipfile
from collections import Counter

import openpyxl
import pympi
import pytest
import webvtt
from hypothesis import given, settings
from hypothesis import strategies as st

import inhand
from inhand.core.study import Study
from inhand.datasets.codings import read_coding
from scripts import AWKWARD, bout, spans_of, write_result

BOUTS = [
    *(bout("left", name, 1.5 * at, 1.5 * at + 1.5) for at, name in enumerate(AWKWARD)),
    bout("right", "cup", 7, 8.125, checked=True, codes={"Grasp type": "pinch"}),
    bout("right", "cup", 8.125, 10),
]


@pytest.fixture
def result(tmp_path):
    study = Study(columns={"who": "=P1"}, offset_s=100)
    return write_result(tmp_path / "a b", BOUTS, video=False, study=study)


def test_elan(result):
    path = inhand.export(result, "elan")
    document = pympi.Elan.Eaf(str(path))
    for hand in ("left", "right"):
        expected = [(b.start_s * 1000, b.end_s * 1000, b.object) for b in BOUTS if b.hand == hand]
        assert document.get_annotation_data_for_tier(f"{hand} hand") == expected
    assert document.get_annotation_data_for_tier("right: Grasp type")[0][:3] == (
        7000,
        8125,
        "pinch",
    )
    remarks = document.get_annotation_data_for_tier("right remarks")
    assert [remark[2] for remark in remarks] == ["checked", "cut short"]
    assert document.media_descriptors[0]["RELATIVE_MEDIA_URL"] == "../../a%20b.mp4"
    assert spans_of(read_coding(path).bouts) == spans_of(BOUTS)


def test_boris(result):
    path = inhand.export(result, "boris")
    project = json.loads(path.read_bytes().decode("ascii"))
    (observation,) = project["observations"].values()
    assert observation["file"]["1"] == ["../../a b.mp4"]
    assert all(
        count % 2 == 0 for count in Counter(tuple(e[1:4]) for e in observation["events"]).values()
    )
    objects = project["behaviors_conf"]["0"]["modifiers"]["0"]["values"]
    assert {event[3].split("|")[0] for event in observation["events"]} == set(objects)
    assert not re.search(r"[()|,`~]", "".join(objects))
    assert "café 茶碗" in objects
    assert [one.span for one in read_coding(path).bouts] == [one.span for one in BOUTS]


def test_datavyu(result):
    with zipfile.ZipFile(inhand.export(result, "datavyu")) as archive:
        lines = archive.read("db").decode().splitlines()
        assert archive.read("project").decode().splitlines()[::4] == ["!project", "version: 5"]
    arguments = "object|NOMINAL,confidence|NOMINAL,remarks|NOMINAL,grasp_type|NOMINAL"
    assert lines[:2] == ["#4", f"left_hand (MATRIX,true,)-{arguments}"]
    assert lines[4] == r"00:00:03:000,00:00:04:500,(pan\, small \(lid\),0.900,,)"
    assert lines[8] == "00:00:07:000,00:00:08:125,(cup,0.900,checked,pinch)"


def test_xlsx(result):
    book = openpyxl.load_workbook(inhand.export(result, "xlsx"))
    header, *table = book["bouts"].values
    assert [row[:4] for row in table] == [
        (b.hand, b.object, b.start_s + 100, b.end_s + 100) for b in BOUTS
    ]
    assert table[0][header.index("who")] == "=P1"
    assert "f" not in {cell.data_type for page in book for row in page for cell in row}
    assert book["summary"]["C2"].value == 7.5


def test_webvtt(result):
    cues = webvtt.read(inhand.export(result, "vtt"))
    assert [html.unescape(cue.text) for cue in cues] == [
        f"{b.hand} hand: {b.object}" for b in BOUTS
    ]
    assert (cues[-1].start, cues[-1].end) == ("00:00:08.125", "00:00:10.000")


@pytest.mark.parametrize(
    "to", ["elan", "boris", "datavyu", "xlsx", "vtt", "coco", "cvat", "davis", "mot"]
)
def test_every_format_takes_no_bouts_and_can_be_written_again(tmp_path, to):
    result = write_result(tmp_path / "a", [], seconds=1)
    assert inhand.export(result, to) == inhand.export(result, to.upper())
    assert not list(result.rglob(".draft*"))


def test_an_export_that_someone_worked_in_is_kept(result, tmp_path):
    path = inhand.export(result, "elan", tmp_path)
    path.write_text("a day of coding")
    with pytest.raises(inhand.InputError, match="would be lost"):
        inhand.export(result, "elan", path)
    with pytest.raises(inhand.InputError, match="not this export's"):
        inhand.export(result, "mot", tmp_path, force=True)
    assert path.read_text() == "a day of coding"
    assert inhand.export(result, "elan", path, force=True).read_bytes().startswith(b"<?xml")


@pytest.mark.parametrize("to", ["elan", "boris", "xlsx"])
def test_a_blind_sample_is_seeded_and_shows_no_bout(result, to):
    first, again, other = (
        read_coding(inhand.export(result, to, blind=3, window=1, seed=seed)) for seed in (0, 0, 1)
    )
    assert (first.bouts, len(set(first.windows)), first.on_video_clock) == ([], 3, True)
    assert first.windows == again.windows != other.windows
    with pytest.raises(inhand.InputError, match="only 2 windows"):
        inhand.export(result, to, blind=3, window=4)


@settings(max_examples=12)
@given(
    edges_ms=st.lists(st.integers(0, 1000), unique=True, max_size=12).map(sorted),
    names=st.lists(st.from_regex(r"[=+'é茶<&x][a-z\"é茶>]{1,6}x", fullmatch=True), min_size=12),
)
def test_any_bouts_come_back_from_every_export(tmp_path_factory, edges_ms, names):
    spans = itertools.pairwise(edge / 1000 for edge in edges_ms)
    bouts = [
        bout(("left", "right")[len(name) % 2], name, *span)
        for name, span in zip(names, spans, strict=False)
    ]
    result = write_result(tmp_path_factory.mktemp("any") / "a", bouts, seconds=1, video=False)
    exports = [inhand.export(result, to) for to in ("elan", "boris", "xlsx")]
    for path in (result / "bouts.csv", *exports):
        assert spans_of(read_coding(path).bouts) == spans_of(bouts)
