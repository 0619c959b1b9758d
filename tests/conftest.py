import hypothesis
import pytest
from footage import pattern, write_clip

import inhand
from inhand.video import scene

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The analysed demo. Its `source` is a clip with a hand and an object in it."""
    return inhand.demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture(scope="session")
def long_clip(tmp_path_factory):
    """Three pieces' worth, at one frame a second, with a bout across each join."""
    held, away = (scene.draw(time_s)[0][::2, ::2].copy() for time_s in (3, 0))
    pictures = [held if 40 <= second < 60 or 95 <= second < 110 else away for second in range(120)]
    return write_clip(tmp_path_factory.mktemp("long") / "long.mp4", pictures, rate=1)


@pytest.fixture(scope="session")
def long_result(long_clip):
    return inhand.analyze(long_clip, long_clip.parent / "unbroken", maps=True)


@pytest.fixture
def clip(tmp_path):
    """One second with no hands."""
    return write_clip(tmp_path / "clip.mp4", map(pattern, range(30)))
