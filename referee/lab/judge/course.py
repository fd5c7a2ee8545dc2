"""Plays simulated games with the judge's weights so far, and fits new ones to what it met in them."""

from __future__ import annotations

import multiprocessing
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from random import Random

from referee.judge.model import Choice, Model
from referee.lab.family.rates import Rates
from referee.lab.family.recording import Recording
from referee.lab.family.scoring import Mark, details, marks
from referee.lab.family.trial import play_game
from referee.lab.judge.fit import fit_model
from referee.lab.judge.teacher import Example, Lessons, Teacher

PASSES = (0.02, 0.05, 0.23, 0.7)
"""The share of the rounds that each is given."""
EMPHASIS = 3.5
MOST_ROUNDS_IN_A_GAME = 9


@dataclass(frozen=True)
class Played:
    seed: int
    marks: list[Mark]
    details: Counter[str]
    lessons: Lessons


def play(model: Model | None, rates: Rates, emphasis: float, seed: int) -> Played:
    recording, lessons = Recording(seed, rates, emphasis), Lessons()
    teacher = Teacher(model, recording, lessons, Random(seed))
    trial = play_game(recording, teacher, teacher.watch)
    teacher.finish()
    return Played(seed, marks(trial.rounds, trial.log), details(trial.rounds, trial.log), lessons)


def games(
    model: Model | None, rates: Rates, seed: int, rounds: int, workers: int, emphasis: float = 1
) -> Iterator[Played]:
    """Whole games, from `seed` on, until they hold that many `rounds`. Any number of `workers` plays the same."""
    with ExitStack() as stack:
        pool = workers > 1 and stack.enter_context(ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")))
        while rounds > 0:
            seeds = range(seed, seed := seed + max(1, rounds // MOST_ROUNDS_IN_A_GAME))
            for game in (pool.map if pool else map)(partial(play, model, rates, emphasis), seeds):
                rounds -= len(game.marks)
                yield game


def examples_in(played: Iterable[Played]) -> dict[Choice, list[Example]]:
    lessons = [game.lessons for game in played]
    return {choice: [example for each in lessons for example in each.examples[choice]] for choice in Choice}


def train(rounds: int, seed: int, workers: int, progress: Callable[[int], None] = lambda _: None) -> Model:
    """What a judge meets depends on what it rules and hints, so each pass is played with the weights of the last.

    In the first there are none, and the judge is told the truth. Those games only get it going, and are then dropped.
    """
    model, played = None, list[Played]()
    for share in PASSES:
        for game in games(model, Rates(), seed, max(1, round(share * rounds)), workers, EMPHASIS):
            played.append(game)
            progress(len(game.marks))
        seed, model, played = played[-1].seed + 1, fit_model(examples_in(played)), played if model else []
    assert model
    return model
