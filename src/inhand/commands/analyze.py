"""The main job."""

import gzip
import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path

from inhand.core.errors import InhandError, InputError
from inhand.core.progress import Progress, silent
from inhand.core.stored import RESULT_FILE
from inhand.core.types import Footage, Observation
from inhand.outputs.folder import MAPS_FOLDER, OVERLAY_FILE, draft_folder, publish
from inhand.outputs.maps import MapWriter
from inhand.outputs.overlay import write_overlay
from inhand.outputs.store import MASKS_FILE, Analysis, Settings, as_line
from inhand.outputs.tables import FRAME_COLUMNS, frame_row, table, write_bouts
from inhand.pipeline.analyze import observe_footage
from inhand.runtime.models import load_model
from inhand.stages.bouts import BoutTracker
from inhand.stages.locate import NetworkLocator
from inhand.video.inputs import Paths, Recording, find_recordings
from inhand.video.pictures import DEFAULT_RATE

log = logging.getLogger(__name__)

SPANS_LISTED = 3


@dataclass
class Batch:
    analyses: list[Analysis] = field(default_factory=list)
    failures: dict[Path, Exception] = field(default_factory=dict)


def analyze(
    path: str | Path,
    out: str | Path = "results",
    *,
    model: str | Path = "fast",
    rate: float | None = None,
    stills: bool = False,
    picture_rate: float | None = None,
    maps: bool = False,
    overlay: bool = False,
    progress: Progress = silent,
) -> Analysis:
    """Finds what each hand holds in one recording, and writes the result under `out`.

    Args:
        path: A video, a picture, or a folder of frames.
        out: The result goes in a folder here that is named after the recording.
        model: "fast", "accurate", "label-free", or a model's folder.
        rate: Analyse this many frames a second, in place of every frame.
        stills: The folder's pictures are unrelated: no smoothing, no bouts.
        picture_rate: Frames a second in a folder of frames. 30 unless given.
        maps: Also write each frame's probability map.
        overlay: Also write a video with the masks drawn on it.
        progress: Told how far the work has come.

    Raises:
        InputError: The input, the model or a setting was refused.
    """
    recordings = find_recordings(path)
    if len(recordings) > 1:
        raise InputError(f"{path} holds {len(recordings)} recordings; use analyze_batch")
    settings = Settings(rate=rate, stills=stills, picture_rate=picture_rate)
    return _Analyser(Path(out), model, settings, maps, overlay, progress).run(recordings[0])


def analyze_batch(
    paths: Paths,
    out: str | Path = "results",
    *,
    model: str | Path = "fast",
    rate: float | None = None,
    stills: bool = False,
    picture_rate: float | None = None,
    maps: bool = False,
    overlay: bool = False,
    progress: Progress = silent,
) -> Batch:
    """`analyze` for many recordings, such as a folder of videos. One failure stops no other."""
    recordings = find_recordings(paths)
    settings = Settings(rate=rate, stills=stills, picture_rate=picture_rate)
    analyser = _Analyser(Path(out), model, settings, maps, overlay, progress)
    batch = Batch()
    for recording in recordings:
        try:
            batch.analyses.append(analyser.run(recording))
        except (InhandError, OSError) as error:
            log.error("%s", error)
            batch.failures[recording.path] = error
    return batch


class _Analyser:
    def __init__(
        self,
        out: Path,
        model: str | Path,
        settings: Settings,
        maps: bool,
        overlay: bool,
        progress: Progress,
    ) -> None:
        for name, value in (("rate", settings.rate), ("picture rate", settings.picture_rate)):
            if value is not None and not 0 < value < math.inf:
                raise InputError(f"the {name} must be a number above 0, not {value:g}")
        if settings.stills and settings.rate:
            raise InputError("stills have no times, so they cannot be analysed at a rate")
        self.out, self.settings, self.progress = out, settings, progress
        self.maps, self.overlay = maps, overlay
        self.locator = NetworkLocator(load_model(model))

    def run(self, recording: Recording) -> Analysis:
        footage = recording.open(self.settings.picture_rate or DEFAULT_RATE)
        if len(recording.pictures) > 1 and not (self.settings.stills or self.settings.picture_rate):
            log.warning(
                "%s: read as %g frames a second; set --picture-rate or --stills if it is not",
                recording.path,
                footage.rate,
            )
        with draft_folder(self.out) as draft:
            analysis = self._write_tables(recording, footage, draft)
            if self.overlay:
                rate = min(footage.rate, self.settings.rate or math.inf)
                shown = self._shown(f"{recording.name} overlay", footage, analysis.observations())
                write_overlay(draft / OVERLAY_FILE, footage, shown, rate)
            (draft / RESULT_FILE).write_text(analysis.model_dump_json(indent=1), encoding="utf-8")
            analysis.folder = publish(draft, self.out, recording.name, analysis.source)
        _report(recording, analysis)
        return analysis

    def _write_tables(self, recording: Recording, footage: Footage, draft: Path) -> Analysis:
        # A single picture has no neighbours in time, whatever the settings say.
        stills = self.settings.stills or len(recording.pictures) == 1
        tracker = None if stills else BoutTracker()
        on_maps = MapWriter(draft / MAPS_FOLDER, recording.pictures) if self.maps else None
        observations = observe_footage(footage, self.locator, tracker, self.settings.rate, on_maps)
        frame_count, end_s = 0, 0.0
        with (
            table(draft / "frames.csv", FRAME_COLUMNS) as frames,
            gzip.open(draft / MASKS_FILE, "wt", compresslevel=4, encoding="ascii") as masks,
        ):
            for observation in self._shown(recording.name, footage, observations):
                frames.writerow(frame_row(observation))
                masks.write(as_line(observation))
                frame_count, end_s = frame_count + 1, observation.end_s
        bouts = tracker.bouts if tracker else []
        write_bouts(draft / "bouts.csv", bouts)
        return Analysis(
            folder=draft,
            inhand_version=version("inhand"),
            source=recording.path.resolve(),
            frame_count=frame_count,
            duration_s=max([end_s, *(span.end_s for span in footage.unobserved)]),
            unobserved=footage.unobserved,
            bouts=bouts,
            settings=self.settings,
            model=self.locator.card,
        )

    def _shown(
        self, task: str, footage: Footage, observations: Iterable[Observation]
    ) -> Iterator[Observation]:
        for observation in observations:
            self.progress(task, observation.time_s, footage.duration_s)
            yield observation
        self.progress(task, 1, 1)


def _report(recording: Recording, analysis: Analysis) -> None:
    if lost := analysis.unobserved:
        spans = ", ".join(f"{start:.2f} to {end:.2f} s" for start, end in lost[:SPANS_LISTED])
        more = f" and {len(lost) - SPANS_LISTED} more spans" if len(lost) > SPANS_LISTED else ""
        log.warning("%s: incomplete; could not read %s%s", recording.path, spans, more)
    log.info(
        "%s: done, in %s (frames: %d, bouts: %d)",
        recording.path,
        analysis.folder,
        analysis.frame_count,
        len(analysis.bouts),
    )
