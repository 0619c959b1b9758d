"""The real pipeline on a clip that we draw ourselves."""

from pathlib import Path

from inhand.commands.analyze import analyze
from inhand.core.errors import InputError
from inhand.core.progress import Progress, silent
from inhand.outputs.store import Analysis
from inhand.video import scene
from inhand.video.write import write_video

CLIP_FILE = "inhand-demo.mp4"


def demo(out: str | Path = "results", *, progress: Progress = silent) -> Analysis:
    """Draws `out/inhand-demo.mp4` unless it is there, and analyses it with an overlay."""
    clip = Path(out) / CLIP_FILE
    if Path(out).is_file():
        raise InputError(f"{out}: this is a file, and results need a folder")
    if not clip.exists():
        write_video(clip, scene.frames(progress), scene.SIZE, scene.RATE)
    return analyze(clip, out, overlay=True, progress=progress)
