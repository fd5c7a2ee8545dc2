"""What the commands that train and measure hearing share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from referee.errors import RefereeError

SoundOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Real recordings, laid out as docs/hearing.md says.")
]
KokoroVoicesOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Kokoro's voice files, instead of fetching them.")
]


@contextmanager
def needing_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise RefereeError(f"This needs {error.name}: install the project's `{extra}` extra.") from error
