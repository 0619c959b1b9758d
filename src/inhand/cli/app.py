"""The command list. Each parses its options, calls the function of the same name, and prints."""

import sys

import typer

from inhand.cli import learn, measure, study
from inhand.cli.console import show_messages
from inhand.core.errors import InhandError, InputError

app = typer.Typer(
    help="What the wearer of a head camera is handling, with which hand, and when.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (
    *(study.analyze, study.demo, study.review, study.export, study.compare),
    *(learn.teach, learn.name, learn.adapt, learn.train),
    *(measure.evaluate, measure.reproduce, measure.doctor),
):
    app.command()(command)


def main() -> None:
    # OpenVINO imports its converter if it can, which is never used here and slows every start.
    sys.modules["openvino.tools.ovc"] = None  # type: ignore[assignment]
    show_messages()
    try:
        sys.exit(app(prog_name="inhand", standalone_mode=False))
    except typer.TyperException as error:
        print(f"{error.format_message()} See inhand --help.", file=sys.stderr)
        sys.exit(2)
    except (InhandError, OSError) as error:
        print(error, file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError) else 1)
