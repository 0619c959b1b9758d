import gzip
import json

import numpy as np
import pytest
from footage import pattern, write_clip

from inhand import InputError
from inhand.datasets.gaze import read_gazes
from inhand.video.inputs import find_recordings

# The wearer looks at one place for a second, and then at another.
TIMES_S = np.arange(0, 2, 0.02)
FIRST, SECOND = (0.25, 0.75), (0.75, 0.125)
LOOKS = [(time_s, *(FIRST if time_s < 1 else SECOND)) for time_s in TIMES_S]
FRAMES = 60
EPOCH_NS = 1_700_000_000_000_000_000


def write_table(path, header, rows, separator=",", above=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [separator.join(map(str, row)) for row in [header.split(","), *rows]]
    path.write_text(above + "\n".join(lines) + "\n")


def write_lines(path, records):
    path.write_bytes(gzip.compress("\n".join(map(json.dumps, records)).encode()))


def neon(folder):
    # The device's clock runs at half the speed of the video's, so the frame rate would mislead.
    stamps = [[EPOCH_NS + round(frame / 60 * 1e9)] for frame in range(FRAMES)]
    write_table(folder / "world_timestamps.csv", "timestamp [ns]", stamps)
    rows = [(EPOCH_NS + round(t / 2 * 1e9), x * 1600, y * 1200, 1.0, "") for t, x, y in LOOKS]
    rows += [(stamp + 1, 5, 5, 1.0, 3) for stamp, *_ in rows]
    write_table(folder / "gaze.csv", "timestamp [ns],gaze x [px],gaze y [px],worn,blink id", rows)
    return "scene.mp4"


def core(folder):
    np.save(folder / "world_timestamps.npy", np.arange(FRAMES) / 30 - 500)
    rows = [(t - 500, 0.9, x, 1 - y) for t, x, y in LOOKS]
    rows += [(t - 500, 0.1, 0.1, 0.1) for t in TIMES_S]
    header = "gaze_timestamp,confidence,norm_pos_x,norm_pos_y"
    write_table(folder / "exports/000/gaze_positions.csv", header, rows)
    write_clip(folder / "eye0.mp4", map(pattern, range(3)))
    return "world.mp4"


def glasses_3(folder):
    records = [{"timestamp": t, "data": {"gaze2d": [x, y]}} for t, x, y in LOOKS]
    write_lines(folder / "gazedata.gz", [*records, {"timestamp": 0.5, "data": {}}])
    return "scenevideo.mp4"


def glasses_2(folder):
    records = [{"ts": 9e6 + t * 1e6, "s": 0, "gp": [x, y]} for t, x, y in LOOKS]
    lost = [record | {"s": 1, "gp": [0.01, 0.01]} for record in records]
    write_lines(folder / "livedata.json.gz", [*records, *lost, {"ts": 10e6, "s": 0, "vts": 1e6}])
    return "fullstream.mp4"


def pro_lab(folder, unit=1e6):
    rows = [(round(t * unit), "Eye Tracker", x * 96, y * 64) for t, x, y in LOOKS]
    rows += [(round(t * unit), "Gyroscope", "", "") for t in TIMES_S]
    header = "Recording timestamp,Sensor,Gaze point X [MCS px],Gaze point Y [MCS px]"
    write_table(folder / "take.tsv", header, rows, "\t")
    return "take.mp4"


def egtea(folder, eye="L", frame=lambda count: count):
    rows = [(0, x * 1280, y * 960, frame(int((t + 60) * 24)), "", "Fixation") for t, x, y in LOOKS]
    header = f"Time,{eye} POR X [px],{eye} POR Y [px],Frame,Aux1,{eye} Event Info"
    write_table(folder / "gaze_data/P01-R01-Salad.txt", header, rows, "\t", "## BeGaze\n##\n")
    return "P01-R01-Salad-60000-62000-F001440-F001488.mp4"


def newer_egtea(folder):
    return egtea(folder, "B", lambda count: f"00:01:{count // 24 - 60:02}:{count % 24:02}")


def resaved_core(folder):
    video = core(folder)
    file = folder / "exports/000/gaze_positions.csv"
    text = file.read_text().replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;\r\n")
    file.write_text("Wearer 3\n" + text.upper(), encoding="utf-8-sig")
    return video


def read(folder, write):
    video = write_clip(folder / write(folder), map(pattern, range(FRAMES)))
    return video, read_gazes(find_recordings(folder), [folder])


@pytest.mark.parametrize(
    "write",
    [
        *(neon, core, resaved_core, glasses_3, glasses_2, egtea, newer_egtea, pro_lab),
        lambda folder: pro_lab(folder, 1e3),
    ],
)
def test_every_tracker_gives_the_same_gaze(tmp_path, write):
    video, gazes = read(tmp_path, write)
    assert list(gazes) == [video]
    assert gazes[video].at(0.7) == pytest.approx(FIRST)
    assert gazes[video].at(1.3) == pytest.approx(SECOND)
    assert gazes[video].at(1.0) is None
    assert gazes[video].at(5.0) is None


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda folder: (folder / "world_timestamps.csv").unlink(), "needs world_timestamps"),
        (lambda folder: (folder / "gaze.csv").unlink(), "no gaze file here"),
        (lambda folder: write_table(folder / "gaze.csv", "x,y", []), "no column is named"),
        (
            lambda folder: write_table(folder / "world_timestamps.csv", "timestamp [ns]", [[5]]),
            "60 frames, but 1",
        ),
        (
            lambda folder: write_table(
                folder / "gaze.csv", "timestamp [ns],gaze x [px],gaze y [px]", [["1.7E+18", 1, 1]]
            ),
            "line 2: '1.7E.18' is not whole nanoseconds",
        ),
    ],
)
def test_wrong_gaze_is_explained(tmp_path, spoil, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, lambda folder: (neon(folder), spoil(folder))[0])
