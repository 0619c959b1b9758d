"""Taught names: which one, if any, a vector has."""

import numpy as np

from inhand.core.files import fingerprint
from inhand.core.types import UNKNOWN, Array
from inhand.runtime.models import checksum
from inhand.runtime.taught import Limits, Taught
from inhand.stages.embed import Namer

# Kernel ridge regression to 1 for the right name. Far from every example it gives 0.
SHARPNESS = 1.5
RIDGE = 0.1
# A name needs this share of the score that examples get when they are left out. With few examples,
# leaving one out costs much, so the share is larger.
SCORE_SHARE, SCORE_SHARE_FOR_FEW = 0.42, 1.2
# It must also lie near one of that name's examples: by this share of the cosine that three in
# four examples have to their own nearest, up to a fixed most.
NEARNESS_SHARE, MOST_NEARNESS = 0.55, 0.42


class Names:
    def __init__(self, taught: Taught, min_score: float | None = None) -> None:
        """Every example must have its vector."""
        self.namer = Namer(taught.namer)
        labels = np.array([example.name for example in taught.examples])
        self.names: list[str] = np.unique(labels).tolist()
        self._taught = labels[:, None] == np.array(self.names)
        self._vectors = np.array([example.vector for example in taught.examples])
        self.fingerprint = fingerprint(
            checksum(self._vectors.tobytes()), labels.tolist(), taught.namer.card, min_score
        )
        cosines = self._vectors @ self._vectors.T
        inverse = np.linalg.inv(_kernel(cosines) + RIDGE * np.eye(len(labels), dtype=np.float32))
        self._weights = inverse @ self._taught
        if min_score is not None:
            self.limits = Limits(min_score, -1)
        else:
            self.limits = taught.limits or self._find_limits(taught, cosines, inverse)

    def name(self, vector: Array) -> tuple[str, float]:
        """The name or `UNKNOWN`, and the score of the likeliest name, from 0 to 1."""
        cosines = self._vectors @ vector
        scores = _kernel(cosines) @ self._weights
        best = scores.argmax()
        score, nearness = float(scores[best].clip(0, 1)), cosines[self._taught[:, best]].max()
        known = score >= self.limits.score and nearness >= self.limits.nearness
        return self.names[best] if known else UNKNOWN, score

    def _find_limits(self, taught: Taught, cosines: Array, inverse: Array) -> Limits:
        """Views of one clip are near copies, so a whole source is left out at a time."""
        sources: dict[tuple[str, str], list[int]] = {}
        for place, example in enumerate(taught.examples):
            sources.setdefault((example.source, example.name), []).append(place)
        scores, nearest = [], []
        for out in map(np.array, sources.values()):
            label = self._taught[out[0]].argmax()
            if len(others := np.setdiff1d(np.flatnonzero(self._taught[:, label]), out)):
                errors = np.linalg.solve(inverse[np.ix_(out, out)], self._weights[out, label])
                scores.append(1 - errors.mean())
                nearest.append(cosines[np.ix_(out, others)].max(1).mean())
        share = min(1, SCORE_SHARE + SCORE_SHARE_FOR_FEW * len(self.names) / len(sources))
        return Limits(
            share * float(np.median(scores or 0)),
            min(MOST_NEARNESS, NEARNESS_SHARE * float(np.quantile(nearest or 1, 0.25))),
        )


def _kernel(cosines: Array) -> Array:
    return np.exp(SHARPNESS * (cosines - 1))
