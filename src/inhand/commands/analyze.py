"""The main job."""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from typing import TypedDict, Unpack

from inhand.commands.analyser import Analyser
from inhand.core.defaults import LONGEST_GAP_S, SHORTEST_BOUT_S
from inhand.core.errors import InhandError, InputError
from inhand.core.extras import check_device, require_extra
from inhand.core.files import fingerprint
from inhand.core.progress import Progress, silent, track
from inhand.datasets.study import read_study
from inhand.outputs.results import write_batch
from inhand.outputs.store import Analysis, Settings
from inhand.outputs.tables import OWN_COLUMNS
from inhand.pipeline.select import check_bout_lengths, check_rate
from inhand.pipeline.teach import load_names
from inhand.runtime.backbone import fetch_checked
from inhand.runtime.models import NAMED, load_model
from inhand.stages.names import Names
from inhand.video.inputs import Paths, Recording, find_recordings
from inhand.workers.pool import Pool, process_pool
from inhand.workers.worker import Setup, Worker

log = logging.getLogger(__name__)

MOST_RECORDINGS_AT_ONCE = 32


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
    exact: bool
    """Run the network on every analysed frame, even where its neighbours agree."""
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
    device: str
    """cuda for an NVIDIA GPU. auto and cpu both use the CPU."""
    cluster: str | None
    """A Ray cluster's address, or "local" to start one here."""
    progress: Progress


@dataclass
class Batch:
    analyses: list[Analysis] = field(default_factory=list)
    failures: dict[Path, Exception] = field(default_factory=dict)


def analyze(path: str | Path, out: str | Path = "results", **options: Unpack[Options]) -> Analysis:
    """Finds what each hand holds in one recording, and writes the result under `out`.

    The same call again goes on from where it stopped, or returns the result if that is finished.

    Args:
        path: A video, a picture, or a folder of frames or of a camera's chapter files.
        out: The result goes in a folder here that is named after the recording.
        options: Those of `Options`.

    Raises:
        InputError: The input, the model or a setting was refused.
    """
    recordings = find_recordings(path)
    if len(recordings) > 1:
        raise InputError(f"{path} holds {len(recordings)} recordings; use analyze_batch")
    with _analyser(recordings, Path(out), **options) as analyser:
        analysis = analyser.run(recordings[0], options.get("progress", silent))
    write_batch(Path(out))
    return analysis


def analyze_batch(paths: Paths, out: str | Path = "results", **options: Unpack[Options]) -> Batch:
    """`analyze` for many recordings, such as a folder of videos. One failure stops no other."""
    recordings, progress = find_recordings(paths), options.get("progress", silent)

    def attempt(recording: Recording, progress: Progress = silent) -> Analysis | Exception:
        try:
            return analyser.run(recording, progress)
        except (InhandError, OSError) as error:
            named = isinstance(error, InhandError)
            log.error("%s", error if named else f"{recording.path}: {error}")
            return error

    with _analyser(recordings, Path(out), **options) as analyser:
        if isinstance(analyser.workers, Pool) and len(recordings) > 1:
            threads = ThreadPoolExecutor(min(2 * analyser.workers.size, MOST_RECORDINGS_AT_ONCE))
            try:
                futures = [threads.submit(attempt, recording) for recording in recordings]
                outcomes = [future.result() for future in track(futures, "Recordings", progress)]
            finally:
                threads.shutdown(wait=False, cancel_futures=True)
                analyser.workers.stop()
                threads.shutdown()
        else:
            outcomes = [attempt(recording, progress) for recording in recordings]
    batch = Batch()
    for recording, outcome in zip(recordings, outcomes, strict=True):
        if isinstance(outcome, Exception):
            batch.failures[recording.path] = outcome
        else:
            batch.analyses.append(outcome)
    write_batch(Path(out))
    return batch


@contextmanager
def _analyser(
    recordings: Sequence[Recording],
    out: Path,
    model: str | Path = "fast",
    names: str | Path | None = None,
    min_score: float | None = None,
    study: str | Path | None = None,
    rate: float | None = None,
    exact: bool = False,
    shortest_bout: float = SHORTEST_BOUT_S,
    longest_gap: float = LONGEST_GAP_S,
    stills: bool = False,
    picture_rate: float | None = None,
    maps: bool = False,
    overlay: bool = False,
    device: str = "auto",
    cluster: str | None = None,
    progress: Progress = silent,
) -> Iterator[Analyser]:
    check_rate(rate)
    check_rate(picture_rate, "picture rate")
    check_bout_lengths(shortest_bout, longest_gap)
    check_device(device)
    if stills and rate:
        raise InputError("stills have no times, so they cannot be analysed at a rate")
    studies = read_study(Path(study), recordings, OWN_COLUMNS) if study else None
    locator = load_model(model)
    if locator.card.backbone:
        fetch_checked(locator.card.backbone)
    taught = load_names(names, min_score, progress) if names else None
    settings = Settings(
        rate=rate,
        exact=exact,
        stills=stills,
        picture_rate=picture_rate,
        shortest_bout_s=shortest_bout,
        longest_gap_s=longest_gap,
        names=taught.names if taught else [],
        min_score=taught.limits.score if taught else None,
    )
    setup = Setup(
        model if model in NAMED else locator.folder.resolve(),
        Path(names).resolve() if names else None,
        min_score,
        device == "cuda",
    )
    causes = fingerprint(version("inhand"), locator.card, taught and taught.fingerprint)
    with _workers(setup, taught, cluster) as workers:
        yield Analyser(out, workers, locator.card, taught, settings, studies, maps, overlay, causes)


def _workers(
    setup: Setup, names: Names | None, cluster: str | None
) -> AbstractContextManager[Worker | Pool]:
    if cluster:
        require_extra("ray", "--cluster")
        from inhand.workers.cluster import ray_pool

        return ray_pool(cluster, setup)
    if setup.on_gpu:
        require_extra("gpu", "--device cuda")
        from inhand.gpu.locator import count_decoders

        return process_pool(setup, count_decoders(load_model(setup.model)))
    return nullcontext(Worker(setup, names))
