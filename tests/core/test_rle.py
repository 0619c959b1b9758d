import numpy as np
from hypothesis import given
from hypothesis.extra.numpy import array_shapes, arrays

from inhand.core.rle import Mask


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=40)))
def test_round_trip(pixels):
    assert np.array_equal(Mask.encode(pixels).pixels(), pixels)


def test_counts_are_cocos():
    assert Mask.encode(np.array([[0, 1, 1], [0, 0, 1]], bool)).counts == "2111"


def test_scaling_keeps_the_place():
    scaled = Mask.encode(np.array([[0, 1], [0, 1]], bool)).pixels((20, 6))
    assert scaled[:, 10:].all()
    assert not scaled[:, :10].any()
