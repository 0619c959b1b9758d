"""The commands that learn: names, and models."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import inhand
from inhand.cli.console import progress_display
from inhand.cli.options import (
    LABELLED_SET,
    Device,
    GazeFiles,
    Inputs,
    Locator,
    MinScore,
    NewModel,
    TrainingDevice,
)


def teach(
    examples: Annotated[
        list[Path],
        Argument(
            metavar="EXAMPLES...", help="Holds a folder for each name, or is a reviewed result."
        ),
    ],
    out: Annotated[Path, Option(metavar="NAMES", help="The names file to make or add to.")],
    tune: Annotated[bool, Option("--tune", help="Also train the namer (train extra).")] = False,
    model: Locator = "fast",
    device: TrainingDevice = Device.AUTO,
) -> None:
    """Learn names from a few pictures or clips of each object."""
    with progress_display() as progress:
        inhand.teach(examples, out, tune=tune, model=model, device=device, progress=progress)


def name(
    pictures: Annotated[list[Path], Argument(metavar="PICTURE...", help="Files or folders.")],
    names: Annotated[Path, Option("--names", metavar="NAMES", help="A file from inhand teach.")],
    min_score: MinScore = None,
    model: Locator = "fast",
) -> None:
    """Name the handled object in each picture, as CSV."""
    from inhand.outputs.tables import Rows, file_cell, write_rows

    with progress_display() as progress:
        named = inhand.name(pictures, names, min_score=min_score, model=model, progress=progress)
    rows = (vars(item) | {"file": file_cell(item.file)} for item in named)
    write_rows(sys.stdout.buffer, Rows(("file", "name", "score"), rows))


def train(
    out: NewModel,
    inputs: Annotated[
        list[Path] | None, Argument(metavar="[INPUT]...", help="Unlabelled videos and pictures.")
    ] = None,
    recipe: Annotated[
        str | None, Option(help="hands (the default), tune (with --init), prior, paper, or a file.")
    ] = None,
    labels: Annotated[list[Path] | None, Option(metavar="SET", help=LABELLED_SET)] = None,
    hands: Annotated[
        list[Path] | None,
        Option(metavar="SET", help="A folder with images/ and hands/ to learn hands from."),
    ] = None,
    gaze: GazeFiles = None,
    init: Annotated[str | None, Option(metavar="M", help="A model to start from.")] = None,
    cache: Annotated[
        Path | None, Option(metavar="DIR", help="For features, regions, checkpoints (MODEL.cache).")
    ] = None,
    device: TrainingDevice = Device.AUTO,
) -> None:
    """Train a model, with or without labels. Run it again to resume."""
    with progress_display() as progress:
        inhand.train(
            inputs or (),
            out,
            recipe=recipe,
            labels=labels or (),
            gaze=gaze or (),
            hands=hands or (),
            init=init,
            cache=cache,
            device=device,
            progress=progress,
        )


def adapt(
    inputs: Inputs,
    out: NewModel,
    minutes: Annotated[float, Option(metavar="N", help="The most that it should take.")] = 15,
    init: Annotated[
        str, Option("--init", "--model", metavar="M", help="The model to adapt.")
    ] = "fast",
    gaze: GazeFiles = None,
    device: TrainingDevice = Device.AUTO,
) -> None:
    """Tune a model to your own unlabelled footage."""
    with progress_display() as progress:
        inhand.adapt(
            inputs,
            out,
            minutes=minutes,
            init=init,
            gaze=gaze or (),
            device=device,
            progress=progress,
        )
