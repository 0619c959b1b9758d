import hypothesis
import pytest
from footage import pattern, write_clip

import inhand

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The analysed demo. Its `source` is a clip with a hand and an object in it."""
    return inhand.demo(tmp_path_factory.mktemp("demo"))


@pytest.fixture
def clip(tmp_path):
    """One second with no hands."""
    return write_clip(tmp_path / "clip.mp4", map(pattern, range(30)))
