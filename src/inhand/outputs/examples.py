"""Examples for `teach`, from the bouts that a person has named or checked."""

import itertools
from collections.abc import Iterator

import numpy as np

from inhand.core.progress import Progress, track
from inhand.core.types import OBJECT_CHANNEL, UNKNOWN, Bout, automatic_number
from inhand.outputs.corrections import read_changes
from inhand.outputs.frames import FrameFinder
from inhand.outputs.store import Analysis
from inhand.runtime.models import checksum
from inhand.runtime.taught import Example, pack_views
from inhand.stages.embed import Namer

BOUTS_PER_NAME = 12
EXAMPLES_PER_BOUT = 4
LONGEST_LOOK_S = 30.0


def examples_in_result(analysis: Analysis, namer: Namer, progress: Progress) -> Iterator[Example]:
    if not (bouts := _confirmed(analysis)):
        return
    finder = FrameFinder(analysis)
    for bout in track(bouts, f"Reading {analysis.name}", progress):
        channel, end_s = OBJECT_CHANNEL[bout.hand], min(bout.end_s, bout.start_s + LONGEST_LOOK_S)
        during = itertools.takewhile(
            lambda seen, end_s=end_s: seen.time_s < end_s,  # type: ignore[misc]
            analysis.observations(bout.start_s),
        )
        masked = [seen for seen in during if channel in seen.masks]
        source = _recording_key(analysis) + checksum(repr((bout.hand, bout.span)).encode())
        for places in np.array_split(np.arange(len(masked)), EXAMPLES_PER_BOUT):
            if len(places):
                seen = max(
                    (masked[place] for place in places),
                    key=lambda seen: seen.hands[bout.hand].seen * seen.hands[bout.hand].holding,
                )
                mask = seen.masks[channel].pixels().astype(np.float32)
                views = namer.both_views(finder.find(seen), mask)
                yield Example(bout.object, source, pack_views(views))


def is_from(example: Example, analysis: Analysis) -> bool:
    return example.source.startswith(_recording_key(analysis))


def _recording_key(analysis: Analysis) -> str:
    return checksum(analysis.signature.encode() or bytes(analysis.source))


def _confirmed(analysis: Analysis) -> list[Bout]:
    """The model's own guesses are left out, or its mistakes would be taught back to it."""
    given = {
        (bout.hand, bout.span, bout.object)
        for change in read_changes(analysis.folder)
        for bout in change.added
    }
    by_name: dict[str, list[Bout]] = {}
    for bout in sorted(analysis.bouts, key=lambda bout: (not bout.checked, -bout.duration_s)):
        named = bout.object != UNKNOWN and not automatic_number(bout.object)
        if named and (bout.checked or (bout.hand, bout.span, bout.object) in given):
            by_name.setdefault(bout.object, []).append(bout)
    chosen = (bout for bouts in by_name.values() for bout in bouts[:BOUTS_PER_NAME])
    return sorted(chosen, key=lambda bout: bout.start_s)
