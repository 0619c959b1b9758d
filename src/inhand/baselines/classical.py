"""HOG and colour features with an SVM, in the place of the method behind the paper's Figure 6."""

import cv2
import numpy as np
from skimage.feature import hog
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from inhand.core.types import Array, Size
from inhand.video.pictures import resize

HOG_SIZE = Size(64, 64)
HSV_BINS = [12, 4, 4]


def classical_scores(train: Array, labels: Array, test: Array, classes: int) -> Array:
    """uint8 (N, H, W, 3) pictures to (len(test), classes); a higher score is a likelier class."""
    svm = OneVsRestClassifier(SVC(C=10)).fit(_features(train), labels)
    margins = svm.decision_function(_features(test))
    scores = np.full((len(test), classes), -np.inf)
    scores[:, svm.classes_] = margins if margins.ndim == 2 else np.stack([-margins, margins], 1)
    return scores


def _features(pictures: Array) -> Array:
    rows = []
    for rgb in pictures:
        hsv = cv2.cvtColor(rgb, cv2.COLOR_RGB2HSV)
        colours = cv2.calcHist([hsv], [0, 1, 2], None, HSV_BINS, [0, 180, 0, 256, 0, 256])
        edges = hog(resize(rgb, HOG_SIZE), cells_per_block=(2, 2), channel_axis=-1)
        parts = (np.sqrt(colours.ravel()), edges)
        rows.append(np.concatenate([part / (np.linalg.norm(part) or 1) for part in parts]))
    return np.array(rows)
