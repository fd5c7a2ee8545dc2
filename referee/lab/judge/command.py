"""`referee train judge`: fit the judge's weights to simulated games."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

WorkersOption = Annotated[int, typer.Option(min=1, help="How many games are played at once.")]
ALL_CORES = os.cpu_count() or 1


def judge(
    out: Annotated[Path, typer.Argument(dir_okay=False, help="Where to write the weights.")] = Path("runs/judge.npz"),
    rounds: Annotated[int, typer.Option(min=200, help="Of the simulated family.")] = 22_000,
    seed: Annotated[int, typer.Option(min=0, help="The first game's.")] = 0,
    workers: WorkersOption = ALL_CORES,
) -> None:
    """Fit the judge's weights to the games of a simulated family."""
    from referee.lab.judge.course import train

    out.parent.mkdir(parents=True, exist_ok=True)
    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task("Playing", total=rounds)
        train(rounds, seed, workers, lambda played: bar.advance(task, played)).write(out)
    typer.echo(f"Wrote {out}. Copy it to models/judge.npz to play with it.")
