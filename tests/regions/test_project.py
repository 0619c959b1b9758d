import numpy as np
import pytest

from inhand.regions.prior import gaussian
from inhand.regions.project import GRID, Regions


def columns(*spans, quality=None):
    masks = np.zeros((len(spans), *GRID[::-1]), bool)
    for mask, (start, end) in zip(masks, spans, strict=True):
        mask[:, start:end] = True
    return Regions(masks, np.array(quality or [1] * len(spans), np.float32))


def test_mean_per_region_then_maximum_per_pixel():
    scores = np.zeros(GRID[::-1])
    scores[:, :10] = 1
    projected = columns((0, 20), (5, 55)).project(scores)
    assert projected[0, [2, 15, 30, 80]] == pytest.approx([0.5, 0.5, 0.1, 0])


def test_near_copies_give_way_to_the_best():
    kept = columns((0, 50), (0, 51), (60, 70), quality=[0.5, 0.9, 0.1]).distinct()
    assert kept.quality == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize("spans", [[], [(3, 9), (50, 112)]])
def test_packing_round_trips(spans):
    regions = columns(*spans)
    assert np.array_equal(Regions.unpack(regions.pack()).masks, regions.masks)


def test_the_prior_peaks_where_the_paper_puts_it():
    row, column = np.unravel_index(gaussian(GRID).argmax(), GRID[::-1])
    assert (row / GRID.height, column / GRID.width) == pytest.approx((0.75, 0.6), abs=0.01)
