import pytest
from footage import pattern, write_clip

from inhand.core.types import Size
from inhand.pipeline.ahead import map_ahead
from inhand.pipeline.select import select_frames
from inhand.runtime.preprocess import STRIDE, input_size
from inhand.video.read import Video


def test_work_stays_in_order_and_only_a_little_ahead():
    taken = []
    for done in map_ahead(abs, (taken.append(item) or item for item in range(500))):
        assert 0 <= taken[-1] - done < 20
    assert done == 499


def test_frames_at_a_rate_cover_the_time_that_was_read(tmp_path):
    times = [index / 30 for index in (*range(30), *range(93, 120))]
    video = Video(write_clip(tmp_path / "a.mkv", map(pattern, range(len(times))), times))
    frames = list(select_frames(video, 2))
    assert [frame.time_s for frame in frames] == pytest.approx([0, 0.5, 3.1, 3.5], abs=0.002)
    assert [frame.duration_s for frame in frames] == pytest.approx([0.5, 0.5, 0.4, 0.5], abs=0.002)


@pytest.mark.parametrize(
    "size", [(1920, 1080), (1080, 1920), (640, 480), (480, 480), (2560, 1080), (333, 777), (9, 5)]
)
def test_pictures_keep_their_shape(size):
    width, height = input_size(Size(*size), 384 * 224)
    assert width % STRIDE == height % STRIDE == 0
    assert width / height == pytest.approx(size[0] / size[1], rel=0.06)
    assert width * height == pytest.approx(384 * 224, rel=0.15)
