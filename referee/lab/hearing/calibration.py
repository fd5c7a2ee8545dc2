"""Making a network's odds true, on scenes that it did not learn from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit

from referee.hearing.listener import SECOND_LOOK_P_CALL
from referee.hearing.model import FIRST_LOOK_SHARE, IS_CALL, IS_CONTESTED, IS_ON, OUTPUTS, STEP_S, Size, SpeechModel
from referee.hearing.recognise import CALLS_AN_HOUR, REPORTED_P_CALL, peaks
from referee.lab.hearing.corpus import Kind
from referee.lab.hearing.scenes import ONSETS_S, Scene

NEAR_MISSES_AN_HOUR = 20  # of talk
CONTESTED_SHARE = 0.02  # of calls

_FIRST_STEP, _LAST_STEP = (int(t / STEP_S) for t in ONSETS_S)

Floats = NDArray[np.float64]


def calibration(model: SpeechModel, size: Size, scenes: Iterable[Scene]) -> tuple[Floats, Floats]:
    """A slope and an offset for each output of the network of that `size`, by Platt's method."""
    an_hour = {
        Kind.CALL: CALLS_AN_HOUR,
        Kind.NEAR_MISS: NEAR_MISSES_AN_HOUR,
        Kind.TALK: 3600 / (ONSETS_S[1] - ONSETS_S[0]),
    }
    counts, kinds, rows, answers = Counter[Kind](), [], [], []
    for scene in scenes:
        counts[scene.kind] += 1
        scores, truths = model.score(scene.samples), scene.truths()
        given = np.zeros_like(scores)
        if size is Size.LARGE:
            if scores[: _LAST_STEP + 1, IS_CALL].max() < logit(SECOND_LOOK_P_CALL):
                continue
            given, scores = FIRST_LOOK_SHARE * scores, model.score_again(scene.samples, scores)
        for step, log_odds in peaks(scores, least=-np.inf):
            if _FIRST_STEP <= step <= _LAST_STEP:
                _, is_on, is_contested = truths[round(step)]
                kinds.append(scene.kind)
                rows.append([log_odds - given[round(step)], given[round(step)]])
                answers.append([np.isfinite(is_on), is_on, is_contested])
    heard, true = np.array(rows, float).swapaxes(1, 2), np.array(answers, float)
    weights = np.array([an_hour[kind] / counts[kind] for kind in kinds])
    calls, contested = true[:, IS_CALL] == 1, true[:, IS_CONTESTED] == 1
    lines = np.zeros((len(OUTPUTS), 2))
    lines[IS_CALL] = platt(heard[:, IS_CALL], calls, weights)
    # The word matters only in the calls that are likely to be reported, and are not put in doubt by another.
    reported = np.minimum(expit(_mended(heard[:, IS_CALL], lines[IS_CALL])) / REPORTED_P_CALL, 1)
    alone = calls & ~contested
    lines[IS_ON] = platt(heard[alone, IS_ON], true[alone, IS_ON] == 1, reported[alone])
    rarer = np.where(contested, CONTESTED_SHARE / contested.sum(), (1 - CONTESTED_SHARE) / alone.sum()) * reported
    lines[IS_CONTESTED] = platt(heard[calls, IS_CONTESTED], contested[calls], rarer[calls])
    return lines[:, 0], lines[:, 1]


def platt(log_odds: Floats, happened: NDArray[np.bool_], weights: Floats) -> Floats:
    """The slope and the offset that make `log_odds` likeliest to have foretold what happened.

    Each row of `log_odds` has the part that they apply to, and a part that stays as it is.
    """
    signs, shares = np.where(happened, 1, -1), weights / weights[happened].sum()

    def loss(line: Floats) -> tuple[float, Floats]:
        margins = signs * _mended(log_odds, line)
        pulls = -shares * signs * expit(-margins)
        return -shares @ log_expit(margins), np.array([pulls @ log_odds[:, 0], pulls.sum()])

    return np.asarray(minimize(loss, [1.0, 0.0], jac=True).x)


def _mended(log_odds: Floats, line: Floats) -> Floats:
    return np.asarray(np.polyval(line, log_odds[:, 0]) + log_odds[:, 1])
