import numpy as np
import pytest
from footage import write_clip, write_picture

import inhand
from inhand.outputs.frames import FrameFinder


@pytest.mark.parametrize("suffix", [".mp4", ".mkv", ".ts", ".avi", ".h264", ""])
def test_any_frame_is_found_in_any_order(tmp_path, suffix):
    pictures = [np.full((48, 64, 3), index, np.uint8) for index in range(240)]
    if suffix:
        write_clip(tmp_path / f"a{suffix}", pictures)
    else:
        for index, rgb in enumerate(pictures):
            write_picture(tmp_path / f"a/{index}.png", rgb)
    analysis = inhand.analyze(tmp_path / f"a{suffix}", tmp_path / "out", rate=1.3)
    finder, observations = FrameFinder(analysis), list(analysis.observations())
    for seen in (observations[place] for place in (9, 1, 2, 2, 10, 0, 5)):
        assert finder.find(seen).rgb().mean() == pytest.approx(seen.frame, abs=2.5)


def test_a_clock_that_restarts_does_not_bring_a_frame_of_the_other_part(tmp_path):
    parts = [
        write_clip(tmp_path / "a.ts", [np.full((48, 64, 3), level, np.uint8)] * count).read_bytes()
        for level, count in ((50, 90), (200, 240))
    ]
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    analysis = inhand.analyze(tmp_path / "a.ts", tmp_path / "out", rate=1)
    for seen in reversed(list(analysis.observations())):
        level = FrameFinder(analysis).find(seen).rgb().mean()
        assert level == pytest.approx(50 if seen.time_s < 3 else 200, abs=3)
