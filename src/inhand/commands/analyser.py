"""Takes one recording to its result folder, going on from whatever an earlier run left."""

import logging
import math
import re
import tempfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path

from inhand.core.card import ModelCard
from inhand.core.errors import InputError
from inhand.core.files import fingerprint, write_text
from inhand.core.progress import Progress
from inhand.core.spans import total_s
from inhand.core.stored import RESULT_FILE
from inhand.core.study import Study
from inhand.core.types import Footage
from inhand.outputs.corrections import keep_numbers, read_changes
from inhand.outputs.draft import Draft, open_draft
from inhand.outputs.folder import earlier_folder
from inhand.outputs.joining import Joiner
from inhand.outputs.maps import MAPS_FOLDER, MapFiler
from inhand.outputs.masks import MASKS_FILE, write_masks
from inhand.outputs.overlay import OVERLAY_FILE, write_overlay
from inhand.outputs.pages import clock
from inhand.outputs.results import RESULT_FILES, is_stale, write_results
from inhand.outputs.store import Analysis, Settings, load
from inhand.outputs.thumbnails import THUMBNAILS_FILE, write_thumbnails
from inhand.pipeline.pieces import PIECE_S, Piece
from inhand.stages.bouts import find_bouts
from inhand.stages.names import Names
from inhand.stages.track import Track
from inhand.video.inputs import Recording
from inhand.video.pictures import DEFAULT_RATE
from inhand.workers.pool import Pool
from inhand.workers.worker import Task, Worker

log = logging.getLogger(__name__)

SPANS_LISTED = 3


@dataclass(frozen=True)
class Analyser:
    out: Path
    workers: Worker | Pool
    card: ModelCard
    names: Names | None
    settings: Settings
    studies: Mapping[Path, Study] | None
    maps: bool
    overlay: bool
    causes: str
    """Stands for the program and its models."""

    def run(self, recording: Recording, progress: Progress) -> Analysis:
        if any(re.search(r"[\ud800-\udfff]", str(file)) for file in recording.absolute.files):
            raise InputError(f"{recording.path}: a name in this path is not UTF-8; rename it")
        source, signature = recording.path.resolve(), recording.signature()
        footage = recording.open(self.settings.picture_rate or DEFAULT_RATE)
        self._announce(recording)
        with open_draft(self.out, source) as draft:
            folder = earlier_folder(self.out, recording.name, source, signature)
            earlier = load(folder) if folder else None
            study = self._study(recording, earlier)
            causes = fingerprint(self.causes, self.settings, study, recording.stamps())
            if earlier and self._is_finished(earlier, causes):
                draft.discard()
                self._refresh(earlier, progress)
                _report(recording, earlier, "already done")
                return earlier
            draft.begin(fingerprint(causes, self.maps))
            analysis = self._analyse(recording, footage, study, draft, progress)
            analysis.signature, analysis.causes = signature, causes
            # Read again, since a person may have been correcting all the while.
            changes = read_changes(folder) if folder else []
            if earlier and changes:
                analysis.found = keep_numbers(analysis.found, earlier.found, changes)
            analysis = analysis.corrected(changes)
            write_results(analysis, folder.name if folder else recording.name)
            (draft.result / OVERLAY_FILE).unlink(missing_ok=True)
            if self.overlay:
                write_overlay(draft.result / OVERLAY_FILE, analysis, progress)
            write_text(draft.result / RESULT_FILE, analysis.model_dump_json())
            analysis.folder = draft.publish(folder, recording.name)
            if read_changes(analysis.folder) != changes:
                analysis = load(analysis.folder)
                write_results(analysis, analysis.name)
        _report(recording, analysis, "done")
        return analysis

    def _announce(self, recording: Recording) -> None:
        if len(recording.pictures) > 1 and not (self.settings.stills or self.settings.picture_rate):
            log.warning(
                "%s: read as %g frames a second; set --picture-rate or --stills if it is not",
                recording.path,
                DEFAULT_RATE,
            )
        if later := recording.later_chapters:
            log.info("%s: one recording, up to its chapter %s", recording.path, later[-1].name)

    def _study(self, recording: Recording, earlier: Analysis | None) -> Study:
        if self.studies:
            return self.studies[recording.path]
        if earlier and earlier.study != Study():
            # Forgetting the option must not bring private spans to light.
            log.info("%s: keeps what its study sheet said before", recording.path)
            return earlier.study
        return Study()

    def _is_finished(self, earlier: Analysis, causes: str) -> bool:
        needed = [MASKS_FILE, THUMBNAILS_FILE, *[MAPS_FOLDER] * self.maps]
        return earlier.causes == causes and all((earlier.folder / name).exists() for name in needed)

    def _refresh(self, analysis: Analysis, progress: Progress) -> None:
        """What follows from the stored masks needs no new analysis."""
        if any(is_stale(analysis.folder / name) for name in RESULT_FILES):
            write_results(analysis, analysis.name)
        if self.overlay and is_stale(analysis.folder / OVERLAY_FILE):
            write_overlay(analysis.folder / OVERLAY_FILE, analysis, progress)

    def _analyse(
        self, recording: Recording, footage: Footage, study: Study, draft: Draft, progress: Progress
    ) -> Analysis:
        # A single picture has no neighbours in time, whatever the settings say.
        stills = self.settings.stills or len(recording.pictures) == 1
        settings = self.settings.model_copy(update={"stills": stills})
        if not (spans := study.wanted()):
            raise InputError(f"{recording.path}: the study sheet leaves no frame to analyse")
        maps = draft.scratch.absolute() if self.maps else None
        task = Task(recording.absolute, settings, spans, maps)
        with tempfile.TemporaryFile(dir=draft.scratch) as spool:
            track = Track(spool)
            filer = MapFiler(maps, draft.result, recording.pictures) if maps else None
            joiner = Joiner(recording, None if stills else track, stills and not self.names, filer)
            pieces = self._pieces(task, footage, draft, recording.name, progress)
            index = write_masks(draft.result / MASKS_FILE, joiner.observations(pieces))
            if not joiner.size:
                raise InputError(f"{recording.path}: the study sheet leaves no frame to analyse")
            found = find_bouts(track, settings.shortest_bout_s, settings.longest_gap_s, self.names)
            write_thumbnails(
                draft.result,
                ((hand, view.time_s, track.thumbnail(view)) for hand, view in found.best_views),
            )
        ends_s = [joiner.end_s, *(span.end_s for span in joiner.unobserved)]
        if spans[-1].end_s < math.inf:  # reading stopped before the end
            ends_s.append(footage.duration_s or 0)
        return Analysis(
            folder=draft.result,
            inhand_version=version("inhand"),
            source=recording.path.resolve(),
            later_chapters=[file.resolve() for file in recording.later_chapters],
            size=joiner.size,
            frame_rate=footage.rate,
            frame_count=joiner.frames,
            duration_s=max(ends_s),
            observed=track.observed,
            unobserved=joiner.unobserved,
            in_view=found.in_view,
            found=found.bouts,
            study=study,
            settings=settings,
            model=self.card,
            masks_index=index,
        )

    def _pieces(
        self, task: Task, footage: Footage, draft: Draft, name: str, progress: Progress
    ) -> Iterator[Piece]:
        def on_time(time_s: float) -> None:
            progress(name, time_s, footage.duration_s)

        for piece in draft.pieces():
            task = replace(task, first=piece.number + 1)
            yield piece
            if piece.is_last:
                return
        if task.first:
            log.info("%s: going on from %s", task.recording.path, clock(task.first * PIECE_S))
        if isinstance(self.workers, Pool):
            pieces = self.workers.pieces(task, footage)
        else:
            pieces = self.workers.pieces(task, on_time)
        for piece in pieces:
            draft.save(piece)
            yield piece
            if not piece.is_last:
                on_time((piece.number + 1) * PIECE_S)
        progress(name, 1, 1)


def _report(recording: Recording, analysis: Analysis, outcome: str) -> None:
    if lost := analysis.unobserved:
        spans = ", ".join(f"{start:.2f} to {end:.2f} s" for start, end in lost[:SPANS_LISTED])
        more = f" and {len(lost) - SPANS_LISTED} more spans" if len(lost) > SPANS_LISTED else ""
        log.warning("%s: incomplete; could not read %s%s", recording.path, spans, more)
    if analysis.study.wanted() != Study().wanted() and not analysis.settings.stills:
        times = map(clock, (total_s(analysis.observed), analysis.duration_s))
        log.info("%s: the study sheet leaves %s of %s", recording.path, *times)
    log.info(
        "%s: %s, in %s (frames: %d, bouts: %d)",
        recording.path,
        outcome,
        analysis.folder,
        analysis.frame_count,
        len(analysis.bouts),
    )
