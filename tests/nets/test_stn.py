import cv2
import kornia.geometry as kornia
import numpy as np
import pytest
import torch
from skimage.transform import AffineTransform
from torch import nn

from inhand.core.types import Size
from inhand.nets.stn import Recogniser, SpatialTransformer, sample
from inhand.nets.warps import WARPS

SIZE = Size(24, 16)
STEPS = torch.linspace(-1, 1, 4, dtype=torch.float64)
CONTROLS = torch.tensor([(x, y) for y in STEPS for x in STEPS], dtype=torch.float64)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def offsets_for(warp):
    return 0.1 * torch.randn(1, WARPS[warp].size, dtype=torch.float64)


def points():
    return 2 * torch.rand(200, 2, dtype=torch.float64) - 1


@pytest.mark.parametrize("kernel", ["bilinear", "nearest"])
@pytest.mark.parametrize("warp", WARPS)
def test_a_new_transformer_is_the_identity(warp, kernel):
    features = torch.rand(2, 5, 16, 24)
    assert torch.allclose(SpatialTransformer(5, warp, kernel)(features), features, atol=1e-5)


@pytest.mark.parametrize("warp", ["affine", "projective"])
@pytest.mark.parametrize(
    ("kernel", "flag"), [("bilinear", cv2.INTER_LINEAR), ("nearest", cv2.INTER_NEAREST)]
)
def test_sampling_agrees_with_opencv(warp, kernel, flag):
    picture, offsets = torch.rand(1, 1, 20, 30, dtype=torch.float64), offsets_for(warp)
    matrix = np.eye(3) + np.pad(offsets[0], (0, 9 - offsets.shape[1])).reshape(3, 3)

    def to_pixels(width, height):
        return np.array([[width, 0, width - 1], [0, height, height - 1], [0, 0, 2]]) / 2

    in_pixels = to_pixels(30, 20) @ matrix @ np.linalg.inv(to_pixels(*SIZE))
    flags = flag | cv2.WARP_INVERSE_MAP
    expected = cv2.warpPerspective(picture[0, 0].numpy(), in_pixels, SIZE, flags=flags)
    # OpenCV places its samples to 1/32 of a pixel.
    assert sample(picture, warp, offsets, SIZE, kernel)[0, 0].numpy() == pytest.approx(
        expected, abs=0.04
    )


def test_the_thin_plate_spline_agrees_with_kornia():
    offsets, places = offsets_for("thin-plate"), points()
    moved = CONTROLS + offsets.view(16, 2)
    weights, affine = kornia.get_tps_transform(CONTROLS[None], moved[None])
    theirs = kornia.warp_points_tps(places[None], CONTROLS[None], weights, affine)
    assert torch.allclose(WARPS["thin-plate"](offsets, places), theirs, atol=1e-5)
    assert torch.allclose(WARPS["thin-plate"](offsets, CONTROLS)[0], moved)


def test_each_triangle_of_the_piecewise_warp_is_affine():
    offsets = offsets_for("piecewise-affine")
    moved = CONTROLS + offsets.view(16, 2)
    for corner in (row * 4 + column for row in range(3) for column in range(3)):
        for triangle in ([corner, corner + 1, corner + 5], [corner, corner + 4, corner + 5]):
            inside = torch.rand(10, 3, dtype=torch.float64).softmax(1) @ CONTROLS[triangle]
            matrix = cv2.getAffineTransform(
                CONTROLS[triangle].float().numpy(), moved[triangle].float().numpy()
            )
            expected = AffineTransform(matrix=np.vstack([matrix, [0, 0, 1]]))(inside.numpy())
            ours = WARPS["piecewise-affine"](offsets, inside)[0]
            assert ours.numpy() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("warp", WARPS)
def test_gradients_agree_with_finite_differences(warp):
    picture = torch.rand(1, 2, 5, 6, dtype=torch.float64, requires_grad=True)
    assert torch.autograd.gradcheck(
        lambda picture, offsets: sample(picture, warp, offsets, Size(4, 3), "bilinear"),
        (picture, offsets_for(warp).requires_grad_()),
    )


def test_transformers_stack_and_learn_between_layers():
    first, second = SpatialTransformer(4, "projective"), SpatialTransformer(4, size=Size(6, 5))
    output = nn.Sequential(nn.Conv2d(3, 4, 3), first, second, nn.Conv2d(4, 2, 1))(
        torch.rand(2, 3, 18, 18)
    )
    output.square().sum().backward()
    assert output.shape == (2, 2, 5, 6)
    assert all(part.localiser[-1].weight.grad.abs().sum() > 0 for part in (first, second))


def test_a_transformer_learns_to_centre_a_blob():
    def blobs(centres):
        steps = torch.linspace(-1, 1, 32)
        x, y = ((steps - centres[:, axis, None]).square() for axis in range(2))
        return torch.exp(-(y[:, :, None] + x[:, None]) / 0.2)[:, None]

    transformer, wanted = SpatialTransformer(1), blobs(torch.zeros(16, 2))
    optimiser = torch.optim.Adam(transformer.parameters(), 0.003)
    losses = []
    for _ in range(120):
        losses.append((transformer(blobs(torch.rand(16, 2) - 0.5)) - wanted).square().mean())
        optimiser.zero_grad()
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < 0.1 * losses[0]


def test_one_seed_starts_the_same_cnn_with_and_without_a_transformer():
    pictures, scores = torch.rand(2, 3, 16, 24), []
    for transformers in (0, 2):
        torch.manual_seed(1)
        scores.append(Recogniser(SIZE, 7, transformers, "affine")(pictures))
    assert scores[0].shape == (2, 7)
    assert torch.allclose(*scores, atol=1e-5)
