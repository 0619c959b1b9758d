import csv
from fractions import Fraction

import av
import numpy as np
import pytest
from footage import SHARED, needs_real_data, pattern, write_clip, write_picture
from PIL import Image

from inhand import InputError
from inhand.video.inputs import find_recordings
from inhand.video.pictures import read_picture
from inhand.video.read import Video


def alike(first, second):
    return first.shape == second.shape and np.abs(first - second.astype(int)).mean() < 6


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_frames_are_upright(tmp_path, degrees, mirrored):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    frame = next(iter(Video(write_clip(tmp_path / "a.mp4", [pattern()] * 3, prepare=turn))))
    shown = np.rot90(pattern(), degrees // 90)
    assert alike(frame.rgb(), shown[:, ::-1] if mirrored else shown)


def test_wide_pixels_widen_the_frame(tmp_path):
    def widen(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(3, 2)

    frame = next(iter(Video(write_clip(tmp_path / "a.mp4", [pattern()] * 3, prepare=widen))))
    assert frame.size == (144, 64)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_times_are_the_streams_own_from_the_first_frame(tmp_path, suffix):
    times = [index / 30 for index in (*range(20), *range(20, 60, 3))]
    late = [time_s + 2 for time_s in times]
    video = Video(write_clip(tmp_path / f"a.{suffix}", map(pattern, range(len(times))), late))
    assert [frame.time_s for frame in video] == pytest.approx(times, abs=0.001)
    assert video.unobserved == []


@pytest.mark.parametrize("suffix", ["h264", "avi"])
def test_a_stream_without_display_times_counts_by_its_rate(tmp_path, suffix):
    video = Video(write_clip(tmp_path / f"a.{suffix}", map(pattern, range(40))))
    assert [frame.time_s for frame in video] == pytest.approx(np.arange(40) / 30, abs=0.001)
    assert video.unobserved == []


def test_time_goes_on_when_the_clock_restarts(tmp_path):
    part = write_clip(tmp_path / "a.ts", map(pattern, range(60))).read_bytes()
    (tmp_path / "joined.ts").write_bytes(part * 2)
    times = [frame.time_s for frame in Video(tmp_path / "joined.ts")]
    assert times == pytest.approx(np.arange(120) / 30, abs=0.001)


@pytest.mark.parametrize("suffix", ["mp4", "mkv"])
def test_a_cut_off_file_keeps_its_start_and_reports_the_rest(tmp_path, suffix):
    path = write_clip(tmp_path / f"a.{suffix}", map(pattern, range(180)), movflags="faststart")
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10])
    video = Video(path)
    last = list(video)[-1]
    assert 2 < last.time_s < 4
    assert video.unobserved[-1] == pytest.approx((last.time_s + 1 / 30, 6), abs=0.01)


def test_a_damaged_packet_costs_only_its_frame(tmp_path):
    path = write_clip(tmp_path / "a.mp4", map(pattern, range(90)))
    with av.open(str(path)) as container:
        packets = [packet for packet in container.demux() if packet.size]
        victim = min(packets[40:55], key=lambda packet: packet.size)
        lost_s = float(victim.pts * victim.time_base)
    damaged = bytearray(path.read_bytes())
    damaged[victim.pos : victim.pos + victim.size] = b"\xff" * victim.size
    path.write_bytes(damaged)
    video = Video(path)
    assert [frame.time_s for frame in video][-1] == pytest.approx(89 / 30)
    assert video.unobserved == [pytest.approx((lost_s, lost_s + 1 / 30))]


@pytest.mark.parametrize(("transfer", "white"), [(18, 0.75), (16, 0.58)])
def test_hdr_reference_white_comes_out_white(tmp_path, transfer, white):
    def tag(stream):
        stream.pix_fmt = "yuv420p10le"
        stream.codec_context.color_trc = transfer

    grey = np.full((64, 64, 3), round(255 * white), np.uint8)
    frame = next(iter(Video(write_clip(tmp_path / "a.mp4", [grey] * 2, prepare=tag))))
    assert 240 < frame.rgb().mean() < 255


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("empty.mp4", ""),
        ("notes.txt", "some words\n" * 500),
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nclip.mp4\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile clip.mp4\n"),
    ],
)
def test_what_is_no_video_is_refused(clip, name, text):
    clip.with_name(name).write_text(text)
    with pytest.raises(InputError, match="not a video"):
        Video(clip.with_name(name))


def test_pictures_follow_exif_and_depth(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    turned = write_picture(tmp_path / "a.jpg", np.rot90(pattern()).copy(), exif=exif, quality=95)
    assert alike(read_picture(turned).rgb(), pattern())
    deep = write_picture(tmp_path / "b.png", np.full((4, 4), 0x4000, np.uint16))
    assert (read_picture(deep).rgb() == 0x40).all()


def test_frame_folders_sort_naturally_and_skip_strays(tmp_path):
    for name in ("take_10.png", "take_2.PNG", "._take_1.png"):
        write_picture(tmp_path / name, pattern())
    (tmp_path / "notes.txt").touch()
    (recording,) = find_recordings(tmp_path)
    assert [path.name for path in recording.pictures] == ["take_2.PNG", "take_10.png"]


@needs_real_data
def test_real_camera_files():
    with (SHARED / "data/camera/index.csv").open() as index:
        for row in csv.DictReader(index):
            footage = find_recordings(SHARED / "data/camera" / row["file"])[0].open()
            sizes = [frame.rgb().shape[1::-1] for frame in footage]
            stored = int(row["width"]), int(row["height"])
            turned = row["rotation"] == "-90" or "orientation 6" in row["tricky"]
            assert sizes == [stored[::-1] if turned else stored] * int(row["frames_decoded"])
            assert footage.unobserved == []


def test_folders_give_their_footage_and_not_masks_or_results(tmp_path):
    for name in (
        "a.mp4",
        "logo.png",
        "P01/b.MOV",
        "results/a/result.json",
        "results/a/overlay.mp4",
    ):
        (tmp_path / "study" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "study" / name).touch()
    assert [recording.name for recording in find_recordings(tmp_path / "study")] == ["a", "b"]
    for part in ("images", "objects"):
        write_picture(tmp_path / f"set/{part}/a.png", pattern())
    assert [recording.name for recording in find_recordings(tmp_path / "set")] == ["images"]
