"""FP-MCG: MCG's ranking of regions, trained on first-person masks."""

from collections.abc import Callable, Iterable

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from inhand.core.types import Array, Frame
from inhand.regions.project import CELLS, GRID, Regions

BEST_PER_PICTURE, OTHERS_PER_PICTURE = 5, 45


class RegionRanker:
    """A random forest predicts each region's overlap with the action-object."""

    def __init__(
        self, regions: Callable[[Frame], Regions], examples: Iterable[tuple[Frame, Array]]
    ) -> None:
        self.regions = regions
        random = np.random.default_rng(0)
        features, overlaps = [], []
        for frame, mask in examples:
            found = regions(frame)
            overlap = found.overlaps(mask)
            others = random.choice(len(overlap), OTHERS_PER_PICTURE)
            chosen = np.union1d(np.argsort(overlap)[-BEST_PER_PICTURE:], others)
            features.append(_describe(Regions(found.masks[chosen], found.quality[chosen])))
            overlaps.append(overlap[chosen])
        self.forest = RandomForestRegressor(50, min_samples_leaf=10, max_features=5, random_state=0)
        self.forest.fit(np.concatenate(features), np.concatenate(overlaps))

    def locate(self, frame: Frame) -> Array:
        regions = self.regions(frame)
        return regions.paint(self.forest.predict(_describe(regions)))[np.newaxis]


def _describe(regions: Regions) -> Array:
    """(regions, features): size, place, shape and the strength of the outline."""
    masks = regions.masks
    columns, rows = masks.any(axis=1), masks.any(axis=2)
    left, top = columns.argmax(axis=1), rows.argmax(axis=1)
    width, height = columns.sum(axis=1), rows.sum(axis=1)
    y, x = map(regions.means, np.indices(GRID[::-1]))
    perimeter = sum(np.count_nonzero(np.diff(masks, axis=axis), axis=(1, 2)) for axis in (1, 2))
    shape = [width / height, regions.areas / (width * height), perimeter / np.sqrt(regions.areas)]
    box = [left, top, left + width, top + height, width, height]
    return np.column_stack([regions.areas / CELLS, x, y, *box, perimeter, *shape, regions.quality])
