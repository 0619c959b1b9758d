"""The commands: each parses its options, calls the function of the same name, and prints."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import inhand
from inhand.cli.console import progress_display, show_messages
from inhand.core.errors import InhandError, InputError

app = typer.Typer(
    help="What the wearer of a head camera is handling, with which hand, and when.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


MODELS = "fast, accurate, label-free"
LABELLED_SET = "A folder with images/ and objects/, or a COCO, VISOR or EgoHOS set."

Inputs = Annotated[
    list[Path], Argument(metavar="INPUT...", help="Videos, folders of videos, folders of frames.")
]
Results = Annotated[Path, Option(metavar="DIR", help="Each recording gets a folder here.")]
NewModel = Annotated[Path, Option(metavar="MODEL", help="The folder for the new model.")]
GazeFiles = Annotated[
    list[Path] | None,
    Option(metavar="PATH", help="A Pupil, Tobii or EGTEA gaze export, or a folder with some."),
]
TrainingDevice = Annotated[Device, Option(help="Where training runs.")]


@app.command()
def analyze(
    inputs: Inputs,
    out: Results = Path("results"),
    model: Annotated[str, Option(help=f"{MODELS}, or a model's folder.")] = "fast",
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Analyse this many frames a second, not all.")
    ] = None,
    stills: Annotated[
        bool, Option("--stills", help="The pictures are unrelated: no smoothing, no bouts.")
    ] = False,
    picture_rate: Annotated[
        float | None, Option(metavar="HZ", help="Frames a second in a folder of frames (30).")
    ] = None,
    maps: Annotated[bool, Option("--maps", help="Also write the probability maps.")] = False,
    overlay: Annotated[bool, Option("--overlay", help="Also write a video with masks.")] = False,
    device: Annotated[Device, Option(help="Analysis runs on the CPU.")] = Device.AUTO,
) -> None:
    """Find what each hand holds, and when."""
    if device is Device.CUDA:
        raise InputError("analysis runs on the CPU only; leave out --device cuda")
    with progress_display() as progress:
        batch = inhand.analyze_batch(
            inputs,
            out,
            model=model,
            rate=rate,
            stills=stills,
            picture_rate=picture_rate,
            maps=maps,
            overlay=overlay,
            progress=progress,
        )
    if failures := list(batch.failures.values()):
        refused = not batch.analyses and len(failures) == 1 and isinstance(failures[0], InputError)
        raise typer.Exit(2 if refused else 1)


@app.command()
def demo(out: Results = Path("results")) -> None:
    """Draw a short clip and analyse it with the shipped model."""
    with progress_display() as progress:
        analysis = inhand.demo(out, progress=progress)
    for bout in analysis.bouts:
        print(f"{bout.hand} hand, {bout.object}: {bout.start_s:.2f} to {bout.end_s:.2f} s")


@app.command()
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


@app.command()
def train(
    out: NewModel,
    inputs: Annotated[
        list[Path] | None, Argument(metavar="[INPUT]...", help="Unlabelled videos and pictures.")
    ] = None,
    recipe: Annotated[
        str | None, Option(help="hands (the default), tune (with --init), prior, or a TOML file.")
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


@app.command()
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


@app.command()
def doctor() -> None:
    """Show versions, devices, the runtime and the models."""
    report = inhand.doctor()
    for name, value in report.items():
        print(f"{name:<24}{value}")
    if any(value.startswith("BROKEN") for value in report.values()):
        raise typer.Exit(1)


def main() -> None:
    show_messages()
    try:
        sys.exit(app(prog_name="inhand", standalone_mode=False))
    except typer.TyperException as error:
        print(f"{error.format_message()} See inhand --help.", file=sys.stderr)
        sys.exit(2)
    except (InhandError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
