"""The main job."""

import logging
import math
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict, Unpack

from inhand.core.defaults import LONGEST_GAP_S, SHORTEST_BOUT_S
from inhand.core.errors import InhandError, InputError
from inhand.core.progress import Progress, silent
from inhand.core.spans import intersection, total_s, union
from inhand.core.stored import RESULT_FILE
from inhand.core.study import Study
from inhand.core.types import Footage, Observation, Size
from inhand.datasets.study import read_study
from inhand.outputs.corrections import keep_numbers, read_changes
from inhand.outputs.folder import (
    MAPS_FOLDER,
    OVERLAY_FILE,
    draft_folder,
    earlier_folder,
    new_folder,
    publish,
)
from inhand.outputs.maps import MapWriter
from inhand.outputs.masks import MASKS_FILE, write_masks
from inhand.outputs.overlay import write_overlay
from inhand.outputs.pages import clock
from inhand.outputs.results import write_batch, write_results
from inhand.outputs.store import Analysis, Settings, load
from inhand.outputs.tables import OWN_COLUMNS
from inhand.outputs.thumbnails import write_thumbnails
from inhand.pipeline.analyze import observe_stills, observe_video
from inhand.pipeline.select import check_rate, select_frames
from inhand.pipeline.teach import load_names
from inhand.runtime.models import NAMER, load_model
from inhand.stages.bouts import find_bouts
from inhand.stages.embed import Namer
from inhand.stages.locate import NetworkLocator
from inhand.stages.track import Track
from inhand.video.inputs import Paths, Recording, find_recordings
from inhand.video.pictures import DEFAULT_RATE

log = logging.getLogger(__name__)

SPANS_LISTED = 3


class Options(TypedDict, total=False):
    model: str | Path
    """fast (the default), accurate, label-free, or a model's folder."""
    names: str | Path | None
    """A file from `teach`. Without it, objects are numbered."""
    min_score: float | None
    """The lowest score that gets a taught name. By default it is set from the examples."""
    study: str | Path | None
    """A sheet with each recording's own columns, time windows, private spans and clock."""
    rate: float | None
    """Analyse this many frames a second, in place of every frame."""
    shortest_bout: float
    longest_gap: float
    """In seconds: the shortest hold that counts, and the longest break that is bridged."""
    stills: bool
    """The folder's pictures are unrelated: no smoothing, no bouts."""
    picture_rate: float | None
    """Frames a second in a folder of frames. 30 unless given."""
    maps: bool
    """Also write each frame's probability map."""
    overlay: bool
    """Also write a video with the masks drawn on it."""
    progress: Progress


@dataclass
class Batch:
    analyses: list[Analysis] = field(default_factory=list)
    failures: dict[Path, Exception] = field(default_factory=dict)


def analyze(path: str | Path, out: str | Path = "results", **options: Unpack[Options]) -> Analysis:
    """Finds what each hand holds in one recording, and writes the result under `out`.

    Args:
        path: A video, a picture, or a folder of frames.
        out: The result goes in a folder here that is named after the recording.
        options: Those of `Options`.

    Raises:
        InputError: The input, the model or a setting was refused.
    """
    recordings = find_recordings(path)
    if len(recordings) > 1:
        raise InputError(f"{path} holds {len(recordings)} recordings; use analyze_batch")
    analysis = _Analyser(recordings, Path(out), **options).run(recordings[0])
    write_batch(Path(out))
    return analysis


def analyze_batch(paths: Paths, out: str | Path = "results", **options: Unpack[Options]) -> Batch:
    """`analyze` for many recordings, such as a folder of videos. One failure stops no other."""
    recordings = find_recordings(paths)
    analyser, batch = _Analyser(recordings, Path(out), **options), Batch()
    for recording in recordings:
        try:
            batch.analyses.append(analyser.run(recording))
        except (InhandError, OSError) as error:
            log.error("%s", error)
            batch.failures[recording.path] = error
    write_batch(Path(out))
    return batch


class _Analyser:
    def __init__(
        self,
        recordings: Sequence[Recording],
        out: Path,
        model: str | Path = "fast",
        names: str | Path | None = None,
        min_score: float | None = None,
        study: str | Path | None = None,
        rate: float | None = None,
        shortest_bout: float = SHORTEST_BOUT_S,
        longest_gap: float = LONGEST_GAP_S,
        stills: bool = False,
        picture_rate: float | None = None,
        maps: bool = False,
        overlay: bool = False,
        progress: Progress = silent,
    ) -> None:
        check_rate(rate)
        check_rate(picture_rate, "picture rate")
        for name, value in (("shortest bout", shortest_bout), ("longest gap", longest_gap)):
            if not 0 <= value < math.inf:
                raise InputError(f"the {name} must be 0 seconds or more, not {value:g}")
        if stills and rate:
            raise InputError("stills have no times, so they cannot be analysed at a rate")
        self.out, self.maps, self.overlay, self.progress = out, maps, overlay, progress
        self.studies = read_study(Path(study), recordings, OWN_COLUMNS) if study else None
        self.locator = NetworkLocator(load_model(model))
        self.names = load_names(names, min_score, progress) if names else None
        self.namer = self.names.namer if self.names else Namer(load_model(NAMER))
        self.settings = Settings(
            rate=rate,
            stills=stills,
            picture_rate=picture_rate,
            shortest_bout_s=shortest_bout,
            longest_gap_s=longest_gap,
            names=self.names.names if self.names else [],
            min_score=self.names.limits.score if self.names else None,
        )

    def run(self, recording: Recording) -> Analysis:
        footage = recording.open(self.settings.picture_rate or DEFAULT_RATE)
        if len(recording.pictures) > 1 and not (self.settings.stills or self.settings.picture_rate):
            log.warning(
                "%s: read as %g frames a second; set --picture-rate or --stills if it is not",
                recording.path,
                footage.rate,
            )
        with draft_folder(self.out) as draft:
            folder = earlier_folder(self.out, recording.name, recording.path.resolve())
            earlier = load(folder) if folder else None
            analysis = self._analyse(recording, footage, self._study(recording, earlier), draft)
            # Read again, since a person may have been correcting all the while.
            changes = read_changes(folder) if folder else []
            if earlier and changes:
                analysis.found = keep_numbers(analysis.found, earlier.found, changes)
            analysis = analysis.corrected(changes)
            write_results(analysis, folder.name if folder else recording.name)
            if self.overlay:
                write_overlay(draft / OVERLAY_FILE, analysis, self.progress)
            (draft / RESULT_FILE).write_text(analysis.model_dump_json(), encoding="utf-8")
            analysis.folder = folder or new_folder(self.out, recording.name)
            publish(draft, analysis.folder)
        _report(recording, analysis)
        return analysis

    def _study(self, recording: Recording, earlier: Analysis | None) -> Study:
        if self.studies:
            return self.studies[recording.path]
        if earlier and earlier.study != Study():
            # Forgetting the option must not bring private spans to light.
            log.info("%s: keeps what its study sheet said before", recording.path)
            return earlier.study
        return Study()

    def _analyse(
        self, recording: Recording, footage: Footage, study: Study, draft: Path
    ) -> Analysis:
        # A single picture has no neighbours in time, whatever the settings say.
        stills = self.settings.stills or len(recording.pictures) == 1
        settings = self.settings.model_copy(update={"stills": stills})
        on_maps = MapWriter(draft / MAPS_FOLDER, recording.pictures) if self.maps else None
        frames = select_frames(footage, settings.rate, study.wanted())
        with tempfile.TemporaryFile(dir=draft) as spool:
            track, count = Track(spool), _Count(recording.name, footage, self.progress)
            if stills:
                observations = observe_stills(frames, self.locator, self.names, on_maps)
            else:
                observations = observe_video(frames, self.locator, self.namer, track, on_maps)
            index = write_masks(draft / MASKS_FILE, count.through(observations))
            if not count.size:
                raise InputError(f"{recording.path}: the study sheet leaves no frame to analyse")
            found = find_bouts(track, settings.shortest_bout_s, settings.longest_gap_s, self.names)
            write_thumbnails(
                draft,
                ((hand, view.time_s, track.thumbnail(view)) for hand, view in found.best_views),
            )
        ends_s = [count.end_s, *(span.end_s for span in footage.unobserved)]
        if study.wanted()[-1].end_s < math.inf:  # reading stopped before the end
            ends_s.append(footage.duration_s or 0)
        return Analysis(
            folder=draft,
            inhand_version=version("inhand"),
            source=recording.path.resolve(),
            size=count.size,
            frame_rate=footage.rate,
            frame_count=count.frames,
            duration_s=max(ends_s),
            observed=track.observed,
            unobserved=intersection(union(footage.unobserved), study.wanted()),
            in_view=found.in_view,
            found=found.bouts,
            study=study,
            settings=settings,
            model=self.locator.card,
            masks_index=index,
        )


@dataclass
class _Count:
    task: str
    footage: Footage
    progress: Progress
    frames: int = 0
    end_s: float = 0.0
    size: Size | None = None

    def through(self, observations: Iterable[Observation]) -> Iterator[Observation]:
        for observation in observations:
            self.progress(self.task, observation.time_s, self.footage.duration_s)
            self.frames, self.end_s = self.frames + 1, observation.end_s
            self.size = self.size or observation.size
            yield observation
        self.progress(self.task, 1, 1)


def _report(recording: Recording, analysis: Analysis) -> None:
    if lost := analysis.unobserved:
        spans = ", ".join(f"{start:.2f} to {end:.2f} s" for start, end in lost[:SPANS_LISTED])
        more = f" and {len(lost) - SPANS_LISTED} more spans" if len(lost) > SPANS_LISTED else ""
        log.warning("%s: incomplete; could not read %s%s", recording.path, spans, more)
    if analysis.study.wanted() != Study().wanted() and not analysis.settings.stills:
        times = map(clock, (total_s(analysis.observed), analysis.duration_s))
        log.info("%s: the study sheet leaves %s of %s", recording.path, *times)
    log.info(
        "%s: done, in %s (frames: %d, bouts: %d)",
        recording.path,
        analysis.folder,
        analysis.frame_count,
        len(analysis.bouts),
    )
