"""The `referee` command. Commands import what they need as they run, so that `--help` and errors are quick."""

from __future__ import annotations

import io
import logging
import os
import sys
from importlib.metadata import version
from typing import Annotated, NoReturn

import typer

from referee.cli.cards import cards, learn
from referee.cli.gestures import gestures
from referee.cli.highlights import highlights
from referee.cli.judge import judge
from referee.cli.listen import listen
from referee.cli.play import demo, play
from referee.cli.report import report
from referee.cli.track import track
from referee.cli.train import train_app
from referee.errors import RefereeError, library_advice
from referee.lab.benchmarks.hands import hands
from referee.lab.benchmarks.hearing import hearing
from referee.lab.benchmarks.overload import overload
from referee.lab.benchmarks.rounds import rounds
from referee.lab.benchmarks.speed import live, memory, screens, speed

FAMILY, FILES, LAB = "Playing", "Looking at photos and recordings", "The lab: for working on the referee"

app = typer.Typer(add_completion=False)
for command in (play, demo, judge, highlights, report):
    app.command(rich_help_panel=FAMILY)(command)
for tool in (cards, track, gestures, listen):
    app.command(rich_help_panel=FILES)(tool)
app.add_typer(train_app, name="train", rich_help_panel=LAB)

deck_app = typer.Typer(help="Teach the referee a deck.")
deck_app.command()(learn)
app.add_typer(deck_app, name="deck", rich_help_panel=FILES)

benchmark_app = typer.Typer(help="Measure the referee.")
for benchmark in (rounds, hands, hearing, speed, live, overload, memory, screens):
    benchmark_app.command()(benchmark)
app.add_typer(benchmark_app, name="benchmark", rich_help_panel=LAB)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"referee {version('lights-on-referee')}")
        raise typer.Exit


@app.callback()
def _referee(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A webcam referee for the card game Lights On."""


def main() -> None:
    """An error is one line on standard error, and a non-zero exit."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)  # a Windows pipe cannot print every name
    # MediaPipe's chatter is hidden by closing off descriptor 2 for a moment, so the log writes to a copy of it.
    logging.basicConfig(format="%(message)s", stream=os.fdopen(os.dup(2), "w", errors="backslashreplace"))
    try:
        sys.exit(typer.main.get_command(app).main(sys.argv[1:] or ["--help"], "referee", standalone_mode=False))
    except RefereeError as error:
        _fail(str(error), 1)
    except typer.Abort:
        sys.exit(130)
    except typer.TyperException as error:
        _fail(f"{error.format_message()} See `referee --help`.", 2)
    except (ImportError, OSError) as error:
        if advice := library_advice(error):
            _fail(advice, 1)
        raise


def _fail(message: str, status: int) -> NoReturn:
    print(" ".join(message.split()), file=sys.stderr)
    sys.exit(status)
