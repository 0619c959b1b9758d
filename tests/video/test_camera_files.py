"""Files as cameras and editors write them, each taken through to its result."""

import shutil
import struct
import zlib
from fractions import Fraction

import av
import numpy as np
import pytest
from footage import SHARED, needs_real_data, pattern, rows, write_clip, write_picture

import inhand
from inhand.core.types import Size
from inhand.outputs.frames import FrameFinder
from inhand.video.inputs import find_recordings
from inhand.video.pictures import read_picture
from inhand.video.read import Video


def times_in(analysis):
    return [float(row["time_s"]) for row in rows(analysis.folder / "frames.csv")]


def remux(source, target, shift_s=0, prepare=None, **options):
    with av.open(str(source)) as old, av.open(str(target), "w", options=options) as new:
        more = prepare(new) if prepare else None
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in (packet for packet in old.demux() if packet.size):
            ticks = round(shift_s / packet.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts + ticks, packet.dts + ticks, stream
            new.mux(packet)
        new.mux(more() if more else [])
    return target


def encode(path, codec, pictures, form, **settings):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, Fraction(30000, 1001), {"preset": "ultrafast"})
        stream.height, stream.width, stream.pix_fmt = *pictures[0].shape[:2], form
        for name, value in settings.items():
            setattr(stream.codec_context, name, value)
        for rgb in pictures:
            frame = av.VideoFrame.from_ndarray(rgb, "rgb48le" if rgb.itemsize == 2 else "rgb24")
            levels = settings.get("color_range")
            container.mux(stream.encode(frame.reformat(format=form, dst_color_range=levels)))
        container.mux(stream.encode())
    return path


def test_frames_that_an_edit_list_hides_are_neither_shown_nor_missed(clip, tmp_path):
    analysis = inhand.analyze(remux(clip, tmp_path / "cut.mp4", -1 / 3), tmp_path / "out")
    assert times_in(analysis) == pytest.approx(np.arange(20) / 30, abs=0.001)
    assert analysis.complete


@pytest.mark.parametrize("suffix", ["mov", "mkv"])
def test_sound_that_comes_first_and_lasts_longer_changes_nothing(clip, tmp_path, suffix):
    def add_sound(container):
        sound = container.add_stream("pcm_s16le", 8000, layout="mono")
        frame = av.AudioFrame.from_ndarray(np.zeros((1, 800), np.int16), "s16", "mono")
        frame.rate, frame.time_base = 8000, Fraction(1, 8000)

        def packets():
            for frame.pts in range(0, 24_000, 800):
                yield from sound.encode(frame)

        return lambda: list(packets())

    path = remux(clip, tmp_path / f"multi.{suffix}", prepare=add_sound, timecode="01:00:00:00")
    analysis = inhand.analyze(path, tmp_path / "out")
    assert times_in(analysis) == pytest.approx(np.arange(30) / 30, abs=0.001)
    assert analysis.complete


def test_full_range_an_odd_size_and_a_fractional_rate(tmp_path):
    grey = [np.full((47, 65, 3), 32, np.uint8)] * 31
    frames = list(Video(encode(tmp_path / "a.webm", "libvpx-vp9", grey, "yuv444p", color_range=2)))
    assert np.abs(frames[0].rgb() - 32.0).max() <= 2
    assert (frames[30].size, frames[30].time_s) == ((65, 47), pytest.approx(1.001, abs=0.001))
    analysis = inhand.analyze(tmp_path / "a.webm", tmp_path / "out", overlay=True, maps=True)
    assert read_picture(analysis.folder / "maps/000030.png").size == (65, 47)


def test_hlg_made_from_ordinary_video_comes_back_close_to_it(tmp_path):
    grey = np.linspace(20, 235, 64)[None, :, None].repeat(32, 0).repeat(3, 2)
    scene_light = (0.1 * (grey / 255) ** 2.4) ** (1 / 1.2)  # white at 100 of 1,000 nits
    upper = 0.17883277 * np.log((12 * scene_light - 0.28466892).clip(1e-9)) + 0.55991073
    signal = np.where(scene_light <= 1 / 12, np.sqrt(3 * scene_light), upper)
    pictures = [(65535 * signal).astype(np.uint16)] * 2
    path = encode(tmp_path / "a.mp4", "libx264", pictures, "yuv420p10le", color_trc=18)
    assert np.abs(next(iter(Video(path))).rgb() - grey).mean() < 4


def test_a_size_that_changes_midway(tmp_path):
    sizes = [(96, 64), (64, 128)]
    parts = [
        write_clip(tmp_path / "a.ts", [pattern(size=size)] * 45).read_bytes() for size in sizes
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    analysis = inhand.analyze(tmp_path / "a.ts", tmp_path / "out", overlay=True)
    seen = list(analysis.observations())
    assert [each.size for each in seen] == [size for size in sizes for _ in range(45)]
    assert FrameFinder(analysis).find(seen[50]).size == sizes[1]


def test_8k_is_read(tmp_path):
    path = encode(tmp_path / "a.mp4", "libx264", [np.zeros((4320, 7680, 3), np.uint8)], "yuv420p")
    assert inhand.analyze(path, tmp_path / "out").size == (7680, 4320)


def test_grey_see_through_and_large_pictures(tmp_path):
    grey = write_picture(tmp_path / "grey.jpg", np.full((8, 8), 90, np.uint8))
    assert (read_picture(grey).rgb() == 90).all()
    hidden = np.dstack([pattern(), np.repeat([[0], [255]], 32, 0).repeat(96, 1)]).astype(np.uint8)
    shown = read_picture(write_picture(tmp_path / "alpha.png", hidden)).rgb()
    assert (shown[:32] == 255).all()
    assert (shown[32:] == pattern()[32:]).all()
    fine = np.tile(np.array([[0, 255]], np.uint8), (1600, 1000))
    large = read_picture(write_picture(tmp_path / "large.jpg", fine, quality=98))
    assert large.rgb(Size(100, 80)).std() < 3
    assert np.abs(large.rgb()[..., 0] - fine.astype(int)).mean() < 3


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("side", [12_000, 60_000])
def test_a_picture_past_the_limit_is_refused_by_its_header(tmp_path, side):
    png = bytearray(write_picture(tmp_path / "a.png", pattern()).read_bytes())
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "a.png").write_bytes(png)
    with pytest.raises(inhand.InputError, match="limit of 120 million pixels"):
        read_picture(tmp_path / "a.png")


def test_chapters_are_grouped_by_take_and_split_where_one_is_missing(tmp_path):
    names = "GH010007 GH010008 GH020007 GH040007 GOPR0001 GP010001 DJI_0005_001 DJI_0005_002 visit"
    for name in names.split():
        (tmp_path / f"{name}.MP4").touch()
    for sidecar in ("GL010007.LRV", "GH010007.THM", "._GH030007.MP4"):
        (tmp_path / sidecar).touch()
    found = [" ".join(file.stem for file in each.files) for each in find_recordings(tmp_path)]
    assert sorted(found) == [
        "DJI_0005_001 DJI_0005_002",
        "GH010007 GH020007",
        "GH010008",
        "GH040007",
        "GOPR0001 GP010001",
        "visit",
    ]


def test_chapters_are_one_recording_even_if_the_last_is_broken(long_clip, tmp_path):
    (card := tmp_path / "card 卡").mkdir()
    for chapter in (1, 2):
        shutil.copy(long_clip, card / f"GX0{chapter}0042.MP4")
    (card / "GX030042.MP4").write_bytes(long_clip.read_bytes()[: long_clip.stat().st_size // 2])
    analysis = inhand.analyze(card, tmp_path / "out", rate=0.5)
    table = rows(analysis.folder / "frames.csv")
    assert [(row["frame"], float(row["time_s"])) for row in table] == [
        (str(second), second) for second in range(0, 240, 2)
    ]
    assert table[60]["file"] == str(card / "GX020042.MP4")
    assert [each.start_s for each in analysis.bouts] == [40, 96, 160, 216]
    assert analysis.unobserved == [pytest.approx((240, 300), abs=1)]
    seen = next(analysis.observations(170))
    assert FrameFinder(inhand.load(analysis.folder)).find(seen).file.name == "GX020042.MP4"

    (tmp_path / "study.csv").write_text("recording,private\nGX010042,\nGX020042,0:10-0:20\n")
    with pytest.raises(inhand.InputError, match="is a chapter of GX010042"):
        inhand.analyze(card, tmp_path / "out", study=tmp_path / "study.csv")


@needs_real_data
def test_real_camera_files_give_whole_results(tmp_path):
    files = [*(SHARED / "data/camera/phone").iterdir(), *(SHARED / "data/camera/exif").iterdir()]
    batch = inhand.analyze_batch(files, tmp_path, rate=10)
    assert [each.complete for each in batch.analyses] == [True] * 6
    upright, turned = (next(each.observations()) for each in batch.analyses[-2:])
    assert upright.size == turned.size == (1200, 1800)
