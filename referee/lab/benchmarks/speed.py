"""`referee benchmark speed`, `live`, `memory` and `screens`. Each runs on the demo unless it is given a game."""

from __future__ import annotations

from pathlib import Path
from statistics import median, quantiles
from typing import Annotated

import typer

from referee.assets import DEMO

GameFolder = Annotated[
    Path,
    typer.Argument(
        metavar="[GAME]",
        show_default=False,
        help="A folder with game.mp4, table.toml, calls.csv and deck-photos/; and truth.jsonl, to measure accuracy.",
    ),
]
STAGES = ("reading", "cards", "players", "hearing", "clips", "total")


def speed(game: GameFolder = DEMO) -> None:
    """Judge a recording the referee's way and the plain way, which runs every model on every frame."""
    from referee.lab.benchmarks.accuracy import accuracy
    from referee.lab.benchmarks.runs import GameFiles, judged

    files = GameFiles.read(game)
    tuned, plain = judged(files, plain=False), judged(files, plain=True)
    typer.echo(f"{'CPU seconds':14}{'referee':>10}{'plain':>10}")
    for stage in STAGES:
        typer.echo(f"{stage:14}{tuned.cpu_s[stage]:10.1f}{plain.cpu_s[stage]:10.1f}")
    typer.echo(
        f"{plain.cpu_s['total'] / tuned.cpu_s['total']:.1f} times less CPU. {tuned.length_s:.0f} s of video took "
        f"{tuned.wall_s:.0f} s: {tuned.length_s / tuned.wall_s:.1f} times real time."
    )
    for name, run in (("referee", tuned), ("plain", plain)):
        typer.echo(f"{name}: {accuracy(game / 'truth.jsonl', run.events)}")


def live(game: GameFolder = DEMO, seconds: Annotated[float, typer.Option(min=10)] = 60) -> None:
    """Referee a recording sent as a live 1080p stream of 30 JPEGs a second, and see how far behind the cards fall."""
    from referee.lab.benchmarks.runs import GameFiles
    from referee.lab.benchmarks.streaming import streamed

    run = streamed(GameFiles.read(game), seconds)
    typer.echo(
        f"{run.rate_hz:.0f} frames a second arrived, and {run.rulings} rulings were made with {run.cores:.2f} cores. "
        f"Cards lagged by {_spread(run.lags_s)}. A ruling reached a screen in at most {run.to_screen_s * 1000:.0f} ms."
    )


def memory(game: GameFolder = DEMO, times: Annotated[int, typer.Option(min=1)] = 10) -> None:
    """Judge a recording played `times` over as one long one, and report the memory in use after each."""
    from referee.lab.benchmarks.runs import GameFiles, judged

    run = judged(GameFiles.read(game), times=times)
    typer.echo("Most MB in use in each pass: " + ", ".join(f"{peak / 1e6:.0f}" for peak in run.peak_bytes))


def screens() -> None:
    """Time the scoreboard with many games and screens, and a camera phone beside idle and slow connections."""
    from referee.lab.benchmarks.screens import poll_times_s
    from referee.lab.benchmarks.slow_clients import post_times_s

    for games, open_screens in ((1, 1), (1000, 1), (1000, 20)):
        typer.echo(f"{games:4} games, {open_screens:2} screens: {_spread(poll_times_s(games, open_screens))}")
    for idle, slow in ((0, 0), (60, 0), (0, 60)):
        times_s = post_times_s(idle, slow)
        typer.echo(f"A phone's post, {idle:2} idle and {slow:2} slow: {_spread(times_s)}, at most {max(times_s):.2f} s")


def _spread(times_s: list[float]) -> str:
    return (
        f"{median(times_s) * 1000:.1f} ms (median) and {quantiles(times_s, n=20)[-1] * 1000:.1f} ms (95th percentile)"
    )
