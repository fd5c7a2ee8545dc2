"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DeckOption = Annotated[
    Path | None, typer.Option("--deck", metavar="DIR", help="A deck from `referee deck learn`, or playing-cards.")
]
TableOption = Annotated[Path | None, typer.Option("--table", metavar="FILE", help="Where the table is in the picture.")]
DataOption = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="Where games and clips are kept.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
SpeechModelOption = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A folder with hearing networks of your own. None is needed."),
]
