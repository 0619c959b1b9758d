"""The frames that the Visual-Spatial Network's experiments learn from and are measured on."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inhand.core.errors import InputError
from inhand.core.progress import silent, track
from inhand.core.recipe import Recipe
from inhand.core.types import Array, Frame, Locator
from inhand.datasets.samples import Sample
from inhand.evaluation.evaluate import Scores, score_locator
from inhand.regions.project import GRID
from inhand.stages.locate import as_bytes
from inhand.training.cache import Shelf
from inhand.training.corpus import Corpus
from inhand.training.frames import FramePool, thin
from inhand.training.loop import Run
from inhand.video.inputs import Recording, list_pictures
from inhand.video.pictures import read_picture, resize


@dataclass(frozen=True)
class Measured:
    """A method's maps of the test pictures, itself a `Locator`, and its scores on each set."""

    maps: Shelf
    keys: Mapping[Path, str]
    scores: dict[str, Scores]

    def locate(self, frame: Frame) -> Array:
        return self.maps[self.keys[frame.file]] / np.float32(255)


class Bench:
    def __init__(
        self,
        run: Run,
        recipe: Recipe,
        train: Sequence[Sample],
        tests: Mapping[str, Sequence[Sample]],
        unlabelled: Sequence[Recording],
        most_frames: int,
    ) -> None:
        """At most `most_frames` are taken from each set, and from the unlabelled footage."""
        self.run, self.recipe = run, recipe
        pool = FramePool(run.cache, recipe.frames)
        self.tests = {name: thin(samples, most_frames) for name, samples in tests.items()}
        self.tested = [sample for samples in self.tests.values() for sample in samples]
        train = thin(train, most_frames)
        self.keys = {
            sample.picture: pool.add(read_picture(sample.picture))
            for sample in track([*train, *self.tested], "Reading pictures", run.progress)
        }
        # The training part's folders may hold pictures without masks, or the test pictures too.
        folders = dict.fromkeys(sample.picture.parent for sample in train)
        own = [Recording(folder, tuple(list_pictures(folder))) for folder in folders]
        measuring = {self.keys[sample.picture] for sample in self.tested}
        withheld = {sample.picture.resolve() for samples in tests.values() for sample in samples}
        self.train = [sample for sample in train if self.keys[sample.picture] not in measuring]
        if not self.train:
            raise InputError("every training picture is a test picture too")
        self.labelled = list(dict.fromkeys(self.keys[sample.picture] for sample in self.train))
        more = [
            key
            for recordings in (own, unlabelled)
            for key in thin(
                pool.add_recordings(
                    thin(_without(recordings, withheld), most_frames), run.progress
                ),
                most_frames,
            )
            if key not in measuring
        ]
        self.corpus = Corpus(run, pool, list(dict.fromkeys(self.labelled + more)), recipe.backbone)

    def examples(self, samples: Sequence[Sample], task: str) -> Iterator[tuple[Frame, Array]]:
        """Each picture with its mask on `GRID`."""
        for sample in track(samples, task, self.run.progress):
            frame = read_picture(sample.picture)
            yield frame, resize(sample.read(frame.size).objects.astype(np.float32), GRID)

    def measure(self, task: str, make: Callable[[], Locator], *causes: object) -> Measured:
        """`causes` name the maps, which are kept, so that a locator is made only if needed."""
        maps = Shelf(self.run.cache, "maps", *causes)
        if missing := [each.picture for each in self.tested if self.keys[each.picture] not in maps]:
            locator = make()
            for picture in track(missing, f"{task}: testing", self.run.progress):
                maps[self.keys[picture]] = as_bytes(locator.locate(read_picture(picture))[:1])
        measured = Measured(maps, self.keys, {})
        for name, samples in self.tests.items():
            named = {str(sample.picture): sample for sample in samples}
            measured.scores[name] = score_locator(measured, named, {}, silent)
        return measured


def _without(recordings: Sequence[Recording], withheld: set[Path]) -> list[Recording]:
    kept = [
        Recording(
            each.path, tuple(file for file in each.pictures if file.resolve() not in withheld)
        )
        for each in recordings
    ]
    return [
        new for old, new in zip(recordings, kept, strict=True) if new.pictures or not old.pictures
    ]
