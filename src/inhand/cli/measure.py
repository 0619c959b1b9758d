"""The commands that measure models and the installation."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import inhand
from inhand.cli.console import progress_display
from inhand.cli.options import LABELLED_SET, MODELS, Device, TrainingDevice


def evaluate(
    labelled: Annotated[Path, Argument(metavar="SET", help=LABELLED_SET)],
    model: Annotated[str, Option(help=f"{MODELS}, prior, or a folder.")] = "fast",
    listing: Annotated[
        Path | None, Option("--list", help="The names to score (portable.txt, or all).")
    ] = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the curves (results/SET-evaluation).")
    ] = None,
) -> None:
    """Score a model against labelled masks: MF, AP and IoU, with curves."""
    out = out or Path("results") / f"{labelled.resolve().name}-evaluation"
    with progress_display() as progress:
        scores = inhand.evaluate(labelled, model=model, listing=listing, out=out, progress=progress)
    print(json.dumps(scores.figures()))
    print(f"Curves are in {out}", file=sys.stderr)


def reproduce(
    paper: Annotated[str, Argument(metavar="PAPER", help="vsn or stn.")],
    data: Annotated[Path, Option(metavar="SET", help="Holds train/, and dev/ or test/.")],
    out: Annotated[Path, Option(metavar="DIR", help="For results.md and the figures.")],
    more: Annotated[list[Path] | None, Argument(metavar="[INPUT]...", hidden=True)] = None,
    unlabelled: Annotated[
        list[Path] | None, Option(metavar="INPUT...", help="For vsn: more footage to learn from.")
    ] = None,
    test: Annotated[
        list[Path] | None, Option(metavar="SET", help="For vsn: another set to measure on.")
    ] = None,
    budget: Annotated[str, Option(help="smoke, cpu or full.")] = "cpu",
    device: TrainingDevice = Device.AUTO,
) -> None:
    """Run a paper's experiments. Run it again to resume."""
    # An option takes one value, so the others after --unlabelled arrive as arguments.
    if more and not unlabelled:
        raise typer.BadParameter(f"{more[0]} follows no --unlabelled")
    with progress_display() as progress:
        inhand.reproduce(
            paper,
            data,
            out,
            unlabelled=[*(unlabelled or ()), *(more or ())],
            test=test or (),
            budget=budget,
            device=device,
            progress=progress,
        )


def doctor() -> None:
    """Show versions, devices, the runtime and the models."""
    report = inhand.doctor()
    for name, value in report.items():
        print(f"{name:<24}{value}")
    if any(value.startswith("BROKEN") for value in report.values()):
        raise typer.Exit(1)
