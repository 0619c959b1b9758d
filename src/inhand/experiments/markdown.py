"""The parts of a `results.md`."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from matplotlib.figure import Figure

from inhand.core.files import replacing, write_text


def write_results(out: Path, parts: Iterable[str]) -> Path:
    write_text(out / "results.md", "\n\n".join(parts) + "\n")
    return out / "results.md"


def picture(path: Path, caption: str, figure: Figure) -> str:
    """Saves the figure, and returns its link."""
    with replacing(path) as draft:
        figure.savefig(draft, dpi=110)
    return f"![{caption}]({path.name})"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", " ".join(text.split()))
