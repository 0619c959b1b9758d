"""The commands that take a study from video to tables."""

import json
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import inhand
from inhand.cli.console import progress_display
from inhand.cli.options import Device, Inputs, Locator, MinScore, Result, Results
from inhand.core.defaults import LONGEST_GAP_S, SHORTEST_BOUT_S
from inhand.core.errors import InputError


def analyze(
    inputs: Inputs,
    out: Results = Path("results"),
    model: Locator = "fast",
    names: Annotated[
        Path | None, Option("--names", metavar="NAMES", help="A file from inhand teach.")
    ] = None,
    min_score: MinScore = None,
    study: Annotated[
        Path | None,
        Option(metavar="SHEET", help="Each recording's columns, windows, private spans and clock."),
    ] = None,
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Analyse this many frames a second, not all.")
    ] = None,
    shortest_bout: Annotated[
        float, Option(metavar="S", help="Shorter holds are dropped.")
    ] = SHORTEST_BOUT_S,
    longest_gap: Annotated[
        float, Option(metavar="S", help="Breaks up to this long are bridged.")
    ] = LONGEST_GAP_S,
    stills: Annotated[
        bool, Option("--stills", help="The pictures are unrelated: no smoothing, no bouts.")
    ] = False,
    picture_rate: Annotated[
        float | None, Option(metavar="HZ", help="Frames a second in a folder of frames (30).")
    ] = None,
    maps: Annotated[bool, Option("--maps", help="Also write the probability maps.")] = False,
    overlay: Annotated[bool, Option("--overlay", help="Also write a video with masks.")] = False,
    exact: Annotated[
        bool, Option("--exact", help="Run the network on every frame, and blend none.")
    ] = False,
    device: Annotated[
        Device, Option(help="cuda for an NVIDIA GPU; auto is the CPU.")
    ] = Device.AUTO,
    cluster: Annotated[
        str | None, Option(metavar="ADDRESS|local", help="Spread the work over a Ray cluster.")
    ] = None,
) -> None:
    """Find what each hand holds, and when. Run it again to resume."""
    with progress_display() as progress:
        batch = inhand.analyze_batch(
            inputs,
            out,
            model=model,
            names=names,
            min_score=min_score,
            study=study,
            rate=rate,
            shortest_bout=shortest_bout,
            longest_gap=longest_gap,
            stills=stills,
            picture_rate=picture_rate,
            maps=maps,
            overlay=overlay,
            exact=exact,
            device=device,
            cluster=cluster,
            progress=progress,
        )
    if failures := list(batch.failures.values()):
        refused = not batch.analyses and len(failures) == 1 and isinstance(failures[0], InputError)
        raise typer.Exit(2 if refused else 1)


def demo(out: Results = Path("results")) -> None:
    """Draw a short clip and analyse it with the shipped model."""
    with progress_display() as progress:
        analysis = inhand.demo(out, progress=progress)
    for bout in analysis.bouts:
        print(f"{bout.hand} hand, {bout.object}: {bout.start_s:.2f} to {bout.end_s:.2f} s")


def review(
    result: Result,
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = 0,
    browser: Annotated[bool, Option(help="Open the page in the browser.")] = True,
) -> None:
    """Check and correct the bouts on a local page. Ctrl-C stops it."""
    inhand.review(result, port=port, browser=browser)


def export(
    result: Result,
    to: Annotated[
        str,
        Option(metavar="FORMAT", help="elan, boris, datavyu, xlsx, vtt, coco, cvat, davis or mot."),
    ],
    out: Annotated[
        str | None, Option(metavar="PATH", help="The file or folder (in RESULT/exports).")
    ] = None,
    rate: Annotated[
        float | None, Option(metavar="HZ", help="Masks for this many frames a second, not all.")
    ] = None,
    pictures: Annotated[bool, Option("--pictures", help="With coco, the frames too.")] = False,
    blind: Annotated[
        int | None, Option(metavar="N", help="No bouts, but N random windows to code blind.")
    ] = None,
    window: Annotated[float, Option(metavar="S", help="The length of each of those.")] = 30,
    seed: Annotated[int, Option(min=0, help="Decides which windows.")] = 0,
    force: Annotated[bool, Option("--force", help="Replace a file that someone changed.")] = False,
) -> None:
    """Write a result for another tool."""
    with progress_display() as progress:
        path = inhand.export(
            result,
            to,
            out,
            rate=rate,
            pictures=pictures,
            blind=blind,
            window=window,
            seed=seed,
            force=force,
            progress=progress,
        )
    print(path)


def compare(
    result: Annotated[Path, Argument(metavar="RESULT", help="A result folder, or a coding.")],
    coding: Annotated[Path, Argument(metavar="CODING", help="From ELAN, BORIS, CSV or xlsx.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="For the page and tables (in RESULT/agreement).")
    ] = None,
    clock: Annotated[
        str | None, Option(help="video or study: whose clock a table's times are on.")
    ] = None,
    duration: Annotated[
        float | None, Option(metavar="S", help="The recording's length, between two codings.")
    ] = None,
    seed: Annotated[int, Option(min=0, help="Of the bootstrap.")] = 0,
) -> None:
    """Measure agreement with a person's coding, or between two codings."""
    agreement = inhand.compare(result, coding, out, clock=clock, duration=duration, seed=seed)
    print(json.dumps(agreement.figures(), indent=1))
