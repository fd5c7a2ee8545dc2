"""Making a network's odds true, on scenes that it did not learn from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from referee.hearing.model import IS_CALL, IS_CONTESTED, IS_ON, OUTPUTS, STEP_S, SpeechModel
from referee.hearing.recognise import REPORTED_P_CALL, peaks
from referee.lab.hearing.corpus import Kind
from referee.lab.hearing.scenes import ONSETS_S, Scene

# The odds are true at these rates for each hour of talk: a round takes a minute, and people talk for half of it.
CALLS_AN_HOUR = 120
NEAR_MISSES_AN_HOUR = 20
CONTESTED_SHARE = 0.02  # of calls

_FIRST_STEP, _LAST_STEP = (int(t / STEP_S) for t in ONSETS_S)
_FAINT_LOG_ODDS = -3.0  # Before calibration, a sound below this is far too faint for the listener to look at again.

Floats = NDArray[np.float64]


def calibration(model: SpeechModel, scenes: Iterable[Scene]) -> tuple[Floats, Floats]:
    """A slope and an offset for each of the network's outputs, by Platt's method."""
    an_hour = {
        Kind.CALL: CALLS_AN_HOUR,
        Kind.NEAR_MISS: NEAR_MISSES_AN_HOUR,
        Kind.TALK: 3600 / (ONSETS_S[1] - ONSETS_S[0]),
    }
    counts, kinds, rows, answers = Counter[Kind](), [], [], []
    for scene in scenes:
        counts[scene.kind] += 1
        scores, truths = model.score(scene.samples), scene.truths()
        if scores[: _LAST_STEP + 1, IS_CALL].max() > _FAINT_LOG_ODDS:
            scores = model.score_again(scene.samples, scores)
        for step, log_odds in peaks(scores, least=-np.inf):
            if _FIRST_STEP <= step <= _LAST_STEP:
                _, is_on, is_contested = truths[round(step)]
                kinds.append(scene.kind)
                rows.append(log_odds)
                answers.append([np.isfinite(is_on), is_on, is_contested])
    heard, true = np.array(rows, float), np.array(answers, float)
    weights = np.array([an_hour[kind] / counts[kind] for kind in kinds])
    calls, contested = true[:, IS_CALL] == 1, true[:, IS_CONTESTED] == 1
    lines = np.zeros((len(OUTPUTS), 2))
    lines[IS_CALL] = platt(heard[:, IS_CALL], calls, weights)
    # The word matters only in the calls that are likely to be reported, and are not put in doubt by another.
    reported = np.minimum(expit(np.polyval(lines[IS_CALL], heard[:, IS_CALL])) / REPORTED_P_CALL, 1)
    alone = calls & ~contested
    lines[IS_ON] = platt(heard[alone, IS_ON], true[alone, IS_ON] == 1, reported[alone])
    rarer = np.where(contested, CONTESTED_SHARE / contested.sum(), (1 - CONTESTED_SHARE) / alone.sum()) * reported
    lines[IS_CONTESTED] = platt(heard[calls, IS_CONTESTED], contested[calls], rarer[calls])
    return lines[:, 0], lines[:, 1]


def platt(log_odds: Floats, happened: NDArray[np.bool_], weights: Floats) -> Floats:
    """The slope and the offset that make `log_odds` likeliest to have foretold what happened."""
    signs, shares = np.where(happened, 1, -1), weights / weights[happened].sum()

    def loss(line: Floats) -> tuple[float, Floats]:
        margins = signs * np.polyval(line, log_odds)
        pulls = -shares * signs * expit(-margins)
        return -shares @ log_expit(margins), np.array([pulls @ log_odds, pulls.sum()])

    return np.asarray(minimize(loss, [1.0, 0.0], jac=True).x)
