import numpy as np
import pytest
from footage import box

from inhand.core.types import Size
from inhand.runtime.models import NAMER, SHIPPED, load_model
from inhand.runtime.taught import pack_views, unpack_views
from inhand.stages.embed import Namer
from inhand.stages.views import cut_view, window_of
from inhand.video import scene
from inhand.video.pictures import array_frame


def test_the_view_is_cut_from_the_full_picture_around_the_mask():
    rgb = np.zeros((1080, 1920, 3), np.uint8)
    rgb[400:520, 1200:1320, 0] = 255
    rgb[400:520, 1200:1320:4, 1] = 255  # stripes that the locator's size would lose
    view = cut_view(array_frame(rgb), box(60, 20, 66, 26, Size(96, 54)) * np.float32(1), 200, 1)
    red, masked = view[..., 0] > 127, view[..., 3] > 127
    assert (red & masked).sum() / (red | masked).sum() > 0.9
    assert np.argwhere(red).mean(0) == pytest.approx((99.5, 99.5), abs=1)
    assert view[red, 1].std() > 60


def test_with_no_mask_the_view_is_the_whole_picture():
    rgb = np.random.default_rng(0).integers(0, 256, (40, 40, 3), np.uint8)
    assert (cut_view(array_frame(rgb), np.zeros((8, 8), np.float32), 40, 1)[..., :3] == rgb).all()


def test_a_stray_speck_does_not_widen_the_window():
    main = box(10, 10, 30, 30, Size(96, 54)) * np.float32(1)
    speckled = main + box(90, 50, 92, 52, Size(96, 54))
    assert window_of(speckled, Size(960, 540)) == window_of(main, Size(960, 540))


def test_every_load_of_the_namer_gives_one_vector_even_from_stored_views():
    rgb, carton = scene.draw(3)
    namers = [Namer(load_model(NAMER)) for _ in range(3)]
    views = namers[0].both_views(array_frame(rgb), carton.astype(np.float32))
    first, *others = (namer.embed(*views) for namer in namers)
    assert all((vector == first).all() for vector in others)
    assert namers[0].embed(*unpack_views(pack_views(views), views.shape[1])) @ first > 0.9


def test_the_shipped_weights_stay_under_40_mb():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*.onnx")) < 40e6
