"""What the exports for coding tools share. Their times are the video's, so it plays along."""

import os
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inhand.core.errors import InputError
from inhand.core.types import Span
from inhand.outputs.relations import Related, relate
from inhand.outputs.store import Analysis
from inhand.outputs.tables import code_names


@dataclass(frozen=True)
class Sheet:
    """Either the bouts, or the windows of a blind sample."""

    analysis: Analysis
    bouts: list[Related]
    codes: list[str]
    windows: list[Span]
    folder: Path
    """Where the file will lie."""

    @property
    def media(self) -> str:
        """The recording, as seen from the file."""
        try:
            return Path(os.path.relpath(self.analysis.source, self.folder.resolve())).as_posix()
        except ValueError:  # another drive
            return self.analysis.source.as_posix()


def bout_sheet(analysis: Analysis, folder: Path) -> Sheet:
    lasting = [item for item in relate(analysis) if len(set(milliseconds(item.bout.span))) > 1]
    return Sheet(analysis, lasting, code_names(analysis), [], folder)


def blind_sheet(analysis: Analysis, folder: Path, count: int, length_s: float, seed: int) -> Sheet:
    """The observed time is cut into windows, and each is as likely to be drawn as any other."""
    if count < 1 or not length_s >= 1:
        raise InputError("a blind sample needs one window or more, of a second or more")
    starts_s = [
        start_s + place * length_s
        for start_s, end_s in analysis.observed
        for place in range(int((end_s - start_s + 0.001) // length_s))
    ]
    if count > len(starts_s):
        raise InputError(f"only {len(starts_s)} windows of {length_s:g} s fit in the observed time")
    drawn = np.sort(np.random.default_rng(seed).choice(starts_s, count, replace=False)).tolist()
    return Sheet(analysis, [], [], [Span(start_s, start_s + length_s) for start_s in drawn], folder)


def milliseconds(span: Span) -> tuple[int, int]:
    return round(1000 * span.start_s), round(1000 * span.end_s)


def stamp(time_ms: int, mark: str) -> str:
    """HH:MM:SS, then `mark` and the milliseconds."""
    seconds, rest = divmod(time_ms, 1000)
    return f"{seconds // 3600:02d}:{seconds // 60 % 60:02d}:{seconds % 60:02d}{mark}{rest:03d}"


def remarks(item: Related) -> str:
    flags = {
        "checked": item.bout.checked,
        "cut short": item.cut_start or item.cut_end,
        "two-handed": bool(item.two_handed),
        "takes over": item.takes,
        "hands over": item.gives,
    }
    return ", ".join(flag for flag, holds in flags.items() if holds)


def one_line(text: str) -> str:
    """Without line breaks, or the control characters that XML forbids."""
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]+", " ", text)
