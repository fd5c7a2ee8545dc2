"""`referee benchmark rounds`: how often the judge rules a simulated family's rounds rightly, asks, or errs."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from referee.assets import JUDGE_WEIGHTS
from referee.errors import RefereeError
from referee.lab.judge.command import ALL_CORES, WorkersOption

FIRST_MEASURING_SEED = 2_000_000
LEFT_OUT_SHARE = 0.12  # of --rounds: how many more are played to test the habits that were left out


def rounds(
    total: Annotated[int, typer.Option("--rounds", min=1, help="Whole games are played until there are this many.")] = (
        10_000
    ),
    seed: Annotated[
        int, typer.Option(min=0, help=f"The first game's. Seeds below {FIRST_MEASURING_SEED:,} are for fitting.")
    ] = FIRST_MEASURING_SEED,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a rate of the family.")
    ] = None,
    weights: Annotated[Path, typer.Option(exists=True, dir_okay=False, help="The judge's.")] = JUDGE_WEIGHTS,
    leave_out: Annotated[bool, typer.Option(help="Also fit the judge without each habit, and test it on that.")] = True,
    misses: Annotated[bool, typer.Option("--misses", help="List each round that was not ruled rightly.")] = False,
    story: Annotated[
        int | None,
        typer.Option(min=0, metavar="ROUND", help="Only tell this round of the seed's game. 0 tells them all."),
    ] = None,
    workers: WorkersOption = ALL_CORES,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Judge a simulated family, through a simulated camera and microphone that make mistakes."""
    from referee.judge import Model
    from referee.lab.family.rates import Rates
    from referee.lab.family.recording import Recording
    from referee.lab.family.trial import play_game
    from referee.lab.judge.course import games
    from referee.lab.judge.report import FEWEST_TO_FIT, in_words, left_out, summarise

    model, rates = Model.read(weights), Rates(**_changed(asdict(Rates()), changes or []))
    if story is not None:
        typer.echo("\n".join(play_game(Recording(seed, rates), model).lines(story or None)))
        return
    played = list(games(model, rates, seed, total, workers))
    report = summarise(played)
    if leave_out and total >= FEWEST_TO_FIT:
        report["left_out"] = left_out(played, rates, round(LEFT_OUT_SHARE * total), workers)
    if not misses:
        del report["misses"]
    typer.echo(json.dumps(report) if as_json else in_words(report))


def _changed(rates: dict[str, float], changes: list[str]) -> dict[str, float]:
    for change in changes:
        name, _, text = change.partition("=")
        if name not in rates:
            raise RefereeError(f"The family has no rate called {name!r}.")
        if not (text.replace(".", "", 1).isdecimal() and float(text) <= 1):
            raise RefereeError(f"--set needs a name and a probability, as in heap=0.5, and not {change!r}.")
        rates[name] = float(text)
    return rates
