"""`referee benchmark hands`: how often a shown hand is ruled rightly, asked about, or ruled wrongly."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track


def hands(
    count: Annotated[int, typer.Option(min=1)] = 300,
    seed: Annotated[int, typer.Option(help="Seeds from 100 up are for tuning.")] = 0,
    misses: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each hand that was not ruled rightly.")
    ] = None,
) -> None:
    """Rule on rendered hands whose decks, tables and light the detector never trained on."""
    from referee.lab.benchmarks.hand_trials import Result, Trap, trials
    from referee.media.decode.pictures import write_picture

    rows: dict[str, Counter[Result]] = defaultdict(Counter)
    progress = track(trials(count, seed), "Showing hands", total=count * 1.2, console=Console(stderr=True))
    for number, trial in enumerate(progress):
        for row in [trial.trap, f"{trial.style} deck"] if trial.trap is Trap.NONE else [trial.trap]:
            rows[row][trial.result] += 1
        if misses and trial.result is not Result.RIGHT:
            write_picture(misses / f"{number}-{trial.result}-{'-'.join(trial.hand)}.png", trial.picture)
    typer.echo(f"{'rendered hands':24}" + "".join(f"{result:>7}" for result in Result))
    for row in sorted(rows, key=lambda row: not row.endswith("deck")):
        typer.echo(f"{row:24}" + "".join(f"{rows[row][result]:7}" for result in Result))
