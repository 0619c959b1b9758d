import numpy as np
import pytest
import torch
from footage import box, pattern

from inhand.core.recipe import NamerRecipe
from inhand.core.types import Size
from inhand.nets.embedder import Embedder, _square_root
from inhand.nets.stn import sample
from inhand.stages.views import cut_view, window_of
from inhand.training.namer import _offsets
from inhand.video.pictures import array_frame

FRAME = array_frame(pattern(size=(240, 200)))
RECIPE = NamerRecipe(steps=1, side=32, blocks=(1, 2))
ROUGH, TRUE = (
    box(*corners, FRAME.size) * np.float32(1)
    for corners in ((80, 60, 150, 130), (100, 70, 150, 110))
)


@pytest.mark.parametrize("goal", [ROUGH, TRUE])
def test_the_transformers_target_gives_the_window_of_the_true_mask(goal):
    view = torch.from_numpy(cut_view(FRAME, ROUGH, RECIPE.view_side, RECIPE.surround))[None]
    windows = (window_of(mask, FRAME.size) for mask in (ROUGH, goal))
    offsets = torch.tensor([_offsets(*windows, RECIPE.surround)], dtype=torch.float32)
    moved = sample(view.permute(0, 3, 1, 2).float(), "affine", offsets, Size(32, 32), "bilinear")
    expected = cut_view(FRAME, goal, 32, 1)
    assert moved[0, :2].permute(1, 2, 0).numpy() == pytest.approx(expected[..., :2], abs=2)
    if goal is ROUGH:
        embedder = Embedder(RECIPE, pretrained=False)
        assert torch.allclose(embedder.offsets(view), offsets)
        assert embedder(view).norm().item() == pytest.approx(1)


def test_the_matrix_root_squares_to_the_matrix():
    features = torch.randn(1, 8, 40, generator=torch.Generator().manual_seed(0))
    moments = features @ features.mT
    root = _square_root(moments)[0]
    assert torch.allclose(root @ root, moments[0] / moments[0].trace(), atol=1e-4)
