"""`referee benchmark hearing`: how well calls are heard from voices and in rooms that were never trained on."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from referee.lab.hearing.options import KokoroVoicesOption, SoundOption, needing_extra

if TYPE_CHECKING:
    from concurrent.futures import Executor

    from referee.lab.benchmarks.hearing_trials import Order, RoomResult
    from referee.lab.benchmarks.rooms import Room
    from referee.lab.benchmarks.voices import Cast

T = TypeVar("T")

CALLS_FOR_EACH_PAIR = 5


def hearing(
    calls: Annotated[int, typer.Option(min=1, help="How many are heard in each condition.")] = 1000,
    takes: Annotated[int, typer.Option(min=1, max=20, help="How often each voice says each call in each style.")] = 1,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Chooses the voices' delivery and the noise.")] = 0,
    speech_model: Annotated[Path | None, typer.Option(metavar="DIR", help="Measure the network in here.")] = None,
    sound: SoundOption = None,
    kokoro_voices: KokoroVoicesOption = None,
    tuning: Annotated[bool, typer.Option("--tuning", help="Use the voices and noises that set thresholds.")] = False,
) -> None:
    """Measure hearing in the conditions of a home, and whether its odds are true."""
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    from rich.console import Console
    from rich.progress import track

    from referee.hearing.model import load_speech_model

    load_speech_model(speech_model)  # A wrong folder is reported before the long wait for the voices.
    with needing_extra("bench"):
        from referee.lab.benchmarks.hearing_report import report
        from referee.lab.benchmarks.voices import speak_cast, speakers_of
        from referee.lab.hearing.splits import Split, read_real_sound
        from referee.lab.hearing.studio import Studio

        split = Split.TUNING if tuning else Split.BENCHMARK
        real, speakers = read_real_sound(sound, split), speakers_of(split)
        speaking = track(speakers, "Speaking", console=Console(stderr=True), transient=True)
        cast = speak_cast(Studio(kokoro_voices, seed), speaking, real, takes)
    people = len({word.speaker for word in real.words})
    typer.echo(
        f"The {split} set, seed {seed}: {len(speakers)} synthetic speakers, the words of {people} real ones, "
        f"and {len(cast.sentences)} {'real' if real.sentences else 'synthetic'} sentences."
    )
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        report(*run_trials(pool, speech_model, cast, calls, seed))


def run_trials(
    pool: Executor, speech_model: Path | None, cast: Cast, calls: int, seed: int
) -> tuple[dict[Room, RoomResult], dict[float, list[Order]]]:
    from referee.lab.benchmarks.hearing_trials import DELAYS_S, try_pairs, try_room
    from referee.lab.benchmarks.rooms import Room

    rooms = {
        room: pool.submit(_run, try_room, speech_model, [seed, 0, index], cast, room, calls)
        for index, room in enumerate(Room)
    }
    pairs = {
        delay_s: pool.submit(
            _run, try_pairs, speech_model, [seed, 1, index], cast, delay_s, calls // CALLS_FOR_EACH_PAIR or 1
        )
        for index, delay_s in enumerate(DELAYS_S)
    }
    return {room: job.result() for room, job in rooms.items()}, {apart: job.result() for apart, job in pairs.items()}


def _run(trials: Callable[..., T], speech_model: Path | None, seed: list[int], *arguments: Any) -> T:
    import numpy as np

    from referee.hearing.model import load_speech_model

    return trials(load_speech_model(speech_model), *arguments, np.random.default_rng(seed))
