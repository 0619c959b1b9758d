import datetime

import openpyxl
import pytest
from footage import pattern, rows, write_clip

import inhand
from inhand.datasets.study import read_study
from inhand.video.inputs import find_recordings
from inhand.video.read import Video

CLEAN = """recording,Participant,trial,start,end,private,offset
clip.mp4,007,=a,0,61.5,10-20.5; 0:30-0:40,-2.5
clip.mp4,007,b,70,,,-2.5
"""


def study_of(clip, text):
    clip.with_name("sheet.csv").write_text(text, encoding="utf-8")
    return read_study(clip.with_name("sheet.csv"), find_recordings(clip), {"hand"})[clip]


def test_a_sheet_gives_columns_windows_private_spans_and_a_clock(clip):
    study = study_of(clip, CLEAN)
    assert (study.columns, study.offset_s) == ({"Participant": "007"}, -2.5)
    assert [window.columns for window in study.windows] == [{"trial": "=a"}, {"trial": "b"}]
    assert study.wanted() == [(0, 10), (20.5, 30), (40, 61.5), (70, float("inf"))]


def test_a_sheet_as_people_save_it_means_the_same(clip):
    typed = (
        "\ufeffVisit plan;;\r\n\r\n"
        "File name;Participant;trial;Start (s);END;Private;Clock offset\r\n"
        "other.mp4;8;;;;;\r\nCLIP ;007;b;1:10;;none;\r\n;;;\r\n"
        'clip.MP4;007;=a;0:00;01:01,5;"0:10 \u2013 0:20,5, 30 to 40";-2,5\r\n'
    )
    assert study_of(clip, typed) == study_of(clip, CLEAN)
    book = openpyxl.Workbook()
    page = book.create_sheet()
    page.append(CLEAN.split()[0].split(","))
    page.append(["clip", "007", "'=a", 0, datetime.timedelta(seconds=61.5), "10-20.5,30-40", -2.5])
    page.append(["clip", "007", "b", datetime.time(1, 10)])
    page["D3"].number_format = "h:mm"
    book.save(sheet := clip.with_name("sheet.xlsx"))
    assert read_study(sheet, find_recordings(clip), ())[clip] == study_of(clip, CLEAN)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("recording\nclop", "no row names the recording clip.mp4"),
        ("participant\n7", "no column is named recording"),
        ("recording,private\nclip,the bathroom", "line 2.*write private spans like"),
        ("recording,private\nclip,20-10", "not a stretch"),
        ("recording,private from,private to\nclip,1,2", "private from is unclear"),
        ("recording,start,end\nclip,0,5\nclip,4,9", "overlap"),
        ("recording,start\nclip,noon", "line 2: 'noon' is not a time"),
        ("recording,private\nclip,1-2,5-6", "line 2.*more cells"),
    ],
)
def test_an_unclear_sheet_is_refused(clip, text, cause):
    with pytest.raises(inhand.InputError, match=cause):
        study_of(clip, text)


def test_the_study_reaches_every_output(demo, tmp_path):
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(
        "recording,who,trial,start,end,private,offset\n"
        "inhand-demo,=P1,a,1,3,,100\ninhand-demo,=P1,b,3,5.5,3.6-4,100\n"
    )
    analysis = inhand.analyze(demo.source, tmp_path, study=sheet, rate=10, maps=True, overlay=True)
    kept = [step / 10 for step in range(10, 55) if not 36 <= step < 40]
    frames, bouts, summary = (
        rows(analysis.folder / f"{t}.csv") for t in ("frames", "bouts", "summary")
    )
    assert [float(row["time_s"]) - 100 for row in frames] == pytest.approx(kept)
    assert [frame.time_s for frame in Video(analysis.folder / "overlay.mp4")][-1] > 4
    assert len(list(Video(analysis.folder / "overlay.mp4"))) == len(kept)
    assert len(list((analysis.folder / "maps").iterdir())) == len(kept)
    assert {row["who"] for row in frames + bouts + summary} == {"'=P1"}
    assert [(row["trial"], row["cut_short"]) for row in bouts] == [
        ("a", "end"),
        ("b", "both"),
        ("b", "start"),
    ]
    assert (bouts[1]["start_s"], bouts[1]["end_s"]) == ("103.0000", "103.6000")
    totals = [row for row in summary if (row["hand"], row["object"]) == ("right", "(all)")]
    assert [(row["observed_s"], row["bouts"]) for row in totals] == [
        ("2.0000", "1"),
        ("2.1000", "2"),
    ]
    assert analysis.complete
    assert inhand.analyze(demo.source, tmp_path, rate=10).observed == analysis.observed


def test_a_batch_gets_one_summary_and_an_index_but_never_over_the_users(clip, tmp_path):
    write_clip(tmp_path / "a#b.mp4", map(pattern, range(5)))
    (tmp_path / "sheet.csv").write_text("video,visit\nclip,1\na#b,2\n")
    inhand.analyze_batch(tmp_path, tmp_path / "out", study=tmp_path / "sheet.csv", rate=2)
    summary = rows(tmp_path / "out/summary.csv")
    assert {(row["recording"], row["visit"]) for row in summary} == {("clip", "1"), ("a#b", "2")}
    assert 'href="./a%23b/report.html"' in (tmp_path / "out/index.html").read_text(encoding="utf-8")
    (tmp_path / "out/summary.csv").write_text("mine")
    inhand.analyze(clip, tmp_path / "out", rate=2)
    assert (tmp_path / "out/summary.csv").read_text() == "mine"
