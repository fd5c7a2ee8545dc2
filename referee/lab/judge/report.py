"""How the judge does on simulated games: overall, by habit, and on habits that it was not fitted to."""

from __future__ import annotations

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from referee.lab.family.rates import Rates
from referee.lab.family.scoring import Mark, Result
from referee.lab.judge.course import Played, examples_in, games
from referee.lab.judge.fit import fit_model

BANDS = (0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98, 0.995, 1)
UNUSUAL = 0.15  # a habit that is commoner is part of ordinary play, and cannot be left out
FOLDS = 4
FEWEST_TO_FIT = 1000  # rounds
BOOSTED = 0.25  # the rate of each habit that was left out, in the games that test it

Report = dict[str, Any]


def summarise(played: Sequence[Played]) -> Report:
    marks = [mark for game in played for mark in game.marks]
    right = [mark for mark in marks if mark.result is Result.RIGHT]
    delays = {
        name: [m.delay_s for m in right if m.has_set is is_set] for name, is_set in (("set", True), ("no set", False))
    }
    return {
        "seeds": [played[0].seed, played[-1].seed],
        "overall": _count(marks),
        "habits": _by_habit(marks),
        "delays_s": {name: np.percentile(times, (50, 90)).round(1).tolist() for name, times in delays.items() if times},
        "calibration": calibration(award for game in played for award in game.lessons.awards),
        "counts": sum((game.details for game in played), Counter[str]()),
        "misses": [
            {"seed": game.seed, "round": mark.number, "result": mark.result, "habits": sorted(mark.habits)}
            for game in played
            for mark in game.marks
            if mark.result is not Result.RIGHT
        ],
    }


def calibration(awards: Iterable[tuple[float, bool]]) -> list[dict[str, float]]:
    """For each band of the probability given to the likeliest award: its mean, and how often that award was true."""
    bands = defaultdict(list)
    for chance, true in awards:
        bands[min(bisect(BANDS, chance), len(BANDS) - 1)].append((chance, true))
    means = {band: np.mean(bands[band], axis=0).tolist() for band in sorted(bands)}
    return [
        {"from": BANDS[band - 1], "to": BANDS[band], "weighings": len(bands[band]), "said": said, "true": true}
        for band, (said, true) in means.items()
    ]


def left_out(played: Sequence[Played], rates: Rates, rounds: int, workers: int) -> dict[str, Counter[Result]]:
    """For each unusual habit, the results of a judge that was fitted afresh to the `played` rounds that lack it.

    Habits are left out several at a time, and are then tested together, so the figures err on the gloomy side.
    """
    met = {habit for game in played for mark in game.marks for habit in mark.habits}
    unusual = sorted(name for name, rate in asdict(rates).items() if rate <= UNUSUAL and name in met)
    examples, seed, results = examples_in(played), played[-1].seed + 1, dict[str, Counter[Result]]()
    for fold in (set(unusual[n::FOLDS]) for n in range(FOLDS)):
        model = fit_model(
            {choice: [e for e in each if fold.isdisjoint(e.met_in.habits)] for choice, each in examples.items()}
        )
        boosted = replace(rates, **dict.fromkeys(fold, BOOSTED))
        marks = [mark for game in games(model, boosted, seed, rounds // FOLDS, workers) for mark in game.marks]
        results |= {habit: counts for habit, counts in _by_habit(marks).items() if habit in fold}
    return results


def in_words(report: Mapping[str, Any]) -> str:
    def row(name: str, results: Counter[str], unfitted: Counter[str] | None = None) -> str:
        shares = "".join(f"{n:7}{n / results.total():8.2%}" for n in results.values())
        when_left_out = f"{unfitted[Result.WRONG] / unfitted.total():10.1%} of {unfitted.total()}" if unfitted else ""
        return f"{name:24}{results.total():7}{shares}{when_left_out}"

    unfitted = report.get("left_out", {})
    return "\n".join(
        [
            *(
                f"{miss['result']:7}--seed {miss['seed']} --story {miss['round']}  {' '.join(miss['habits'])}"
                for miss in report.get("misses", ())
            ),
            "Simulated games, seeds {} to {}".format(*report["seeds"]),
            f"{'habit':24}{'rounds':>7}{''.join(f'{r:>15}' for r in Result)}{'  wrong if left out' * bool(unfitted)}",
            *(row(habit, results, unfitted.get(habit)) for habit, results in report["habits"].items()),
            row("all", report["overall"]),
            *(f"Ruling on {name}: half within {a} s, 90% within {b} s" for name, (a, b) in report["delays_s"].items()),
            ", ".join(f"{name.replace('_', ' ')} {n}" for name, n in report["counts"].items()),
            f"{'the likeliest award':24}{'weighings':>10}{'said':>9}{'true':>9}",
            *(
                "{from:>7.1%} to {to:<13.1%}{weighings:10}{said:9.2%}{true:9.2%}".format(**b)
                for b in report["calibration"]
            ),
        ]
    )


def _count(marks: Iterable[Mark]) -> Counter[Result]:
    counts = Counter(dict.fromkeys(Result, 0))
    counts.update(mark.result for mark in marks)
    return counts


def _by_habit(marks: Sequence[Mark]) -> dict[str, Counter[Result]]:
    habits = sorted({habit for mark in marks for habit in mark.habits})
    return {habit: _count(mark for mark in marks if habit in mark.habits) for habit in habits}
