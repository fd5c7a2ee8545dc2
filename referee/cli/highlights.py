"""`referee highlights`: a game's calls as one film."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from referee.cli.options import DataOption
from referee.errors import RefereeError


def highlights(
    game_id: Annotated[int, typer.Argument(metavar="GAME", help="The game's number, which Review shows.")],
    out: Annotated[Path, typer.Option(metavar="FILE.mp4", help="Where to save the film.")],
    data: DataOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
) -> None:
    """Make one film of a game's calls, with the names and the running score. Nothing is sent."""
    import json

    from referee.replay.highlights import write_highlights
    from referee.store.folder import Store, default_folder

    folder = data or default_folder()
    if not folder.is_dir():
        raise RefereeError(f"There is no data folder at {folder}. Check --data.")
    if out.suffix.lower() != ".mp4" or out.is_dir():
        raise RefereeError(f"The film is an MP4 file, so --out cannot be {out}. Name a file such as highlights.mp4.")
    with Store(folder) as store:
        write_highlights(store, game_id, out)
        revealed = store.games.load(game_id).signals_were_revealed
    if as_json:
        print(json.dumps({"event": "highlights", "game": game_id, "file": str(out), "signals": revealed}))
    else:
        print(f"Saved {out}. It shows {'the signals, which were revealed' if revealed else 'no signal'}.")
