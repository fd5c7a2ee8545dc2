"""From a network's scores to calls: how likely each is, and when its word is safe to rule on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.special import expit, logit, softmax

from referee.game.rules import Call
from referee.hearing.model import IS_CALL, STEP_S

CALLS_AN_HOUR = 120  # of talk, at which `p_call` is true: a round takes a minute, and people talk for half of it.
REPORTED_P_CALL = 0.05  # A hand that is shown just afterwards can make a call of a sound as faint as this.
SURE_P_CALL = 0.5
SURE_P_WORD = 0.97

_PEAK_STEPS = 3  # The score for one onset spreads this far to each side.


@dataclass(frozen=True)
class HeardCall:
    t: float
    """Its onset."""
    call: Call
    """The likelier word."""
    sure: bool
    """False when it may have been the other word, or no call."""
    confidence: float
    """From 0 to 1: that it was a call, and this word."""
    p_on: float = 0.5
    """The probability that the word was "on", given that it was a call. Near 0.5 if the other word came first."""
    p_call: float = 1.0
    """The probability that it was a call at all."""


def find_candidates(scores: NDArray[np.float32], start_s: float, least_p_call: float) -> Iterator[HeardCall]:
    """What may be calls in the `scores` for a window that begins at `start_s`, in order."""
    for step, log_odds in peaks(scores, logit(least_p_call)):
        p_call, p_own_on, p_contested = map(float, expit(log_odds))
        p_on = (1 - p_contested) * p_own_on + p_contested / 2
        p_word = max(p_on, 1 - p_on)
        yield HeardCall(
            t=start_s + (step + 0.5) * STEP_S,
            call=Call.ON if p_on >= 0.5 else Call.OFF,
            sure=p_call >= SURE_P_CALL and p_word >= SURE_P_WORD,
            confidence=p_call * p_word,
            p_on=p_on,
            p_call=p_call,
        )


def peaks(scores: NDArray[np.float32], least: float) -> Iterator[tuple[float, NDArray[np.float32]]]:
    """Each peak in the log odds of a call that is above `least`: its step, with a fraction, and its scores."""
    is_call = scores[:, IS_CALL]
    nearby = sliding_window_view(np.pad(is_call, _PEAK_STEPS, constant_values=-np.inf), 2 * _PEAK_STEPS + 1)
    for step in np.flatnonzero((nearby.argmax(axis=1) == _PEAK_STEPS) & (is_call > least)):
        yield float(step - _PEAK_STEPS + softmax(nearby[step]) @ np.arange(nearby.shape[1])), scores[step]
