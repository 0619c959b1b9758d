"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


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
Locator = Annotated[str, Option(help=f"{MODELS}, or a model's folder.")]
MinScore = Annotated[
    float | None, Option(help="The lowest score that gets a name (set from the examples).")
]
Result = Annotated[Path, Argument(metavar="RESULT", help="One recording's result folder.")]
