"""The calls in one window of sound: the spotter proposes them, and Whisper's decoder gives a second opinion."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from referee.game.rules import Call
from referee.hearing.model import SpeechModel
from referee.hearing.spotter import BOTH, NEITHER, OFF, ON, STEP_S
from referee.media.frames import SAMPLE_RATE_HZ, Sound

WORTH_READING = 0.05  # a lower peak could not pass however well it read
BOTH_WORDS = 0.6  # one unclear word splits its probability, so two peaks this high are two voices
SAME_ONSET_S = 0.2  # the width of the spotter's mark: nearer onsets cannot be ordered
OVERLAP_S = 0.8  # the length of a usual call
SURE_ODDS = 5.0

# By logistic regression, on synthetic speakers that a trial spotter had not been trained on (never the benchmark's).
READ_BEFORE_S, READ_AFTER_S = 0.06, 1.0
READING_WEIGHT = 0.4
READING_NEUTRAL = -6.0  # the fit says -7 where half the marks are calls; at a table far fewer are
SPOTTER_WORD_WEIGHT, READING_WORD_WEIGHT = 0.7, 0.55

_PEAK_STEPS = 3  # the spotter's mark for one onset spreads this far to each side
_NEVER = 1e-4  # no probability from the spotter is believed nearer than this to 0 or 1


@dataclass(frozen=True)
class HeardCall:
    t: float
    """Its onset."""
    call: Call
    """The likelier word."""
    sure: bool
    """False when the referee must ask which word it was."""
    confidence: float
    """From 0 to 1: that it was a call, and this word."""


@dataclass(frozen=True)
class Mark:
    """Where the spotter thinks a call begins."""

    t: float
    call: Call
    presence: float
    """The probability of any call here."""
    share: float
    """The probability of this word."""
    rival_share: float
    """The probability of the other word instead."""
    overlapped: bool = False


def find_marks(model: SpeechModel, window: Sound) -> list[Mark]:
    return marks_in(model.spotter.spot(model.whisper.describe(window.samples)), window.t)


def marks_in(spotted: NDArray[np.float32], start_s: float) -> list[Mark]:
    """The peaks of the spotter's output, in order. A weak peak beside a stronger one is doubt, not a second call."""
    marks: list[Mark] = []
    for peak in sorted(_peaks(spotted, start_s), key=lambda mark: -mark.share):
        beside = [mark for mark in marks if abs(mark.t - peak.t) < SAME_ONSET_S]
        if not beside:
            marks.append(peak)
        elif len(beside) == 1 and beside[0].call is not peak.call and peak.share > BOTH_WORDS:
            marks.append(replace(peak, t=beside[0].t))
    strong = [mark for mark in marks if mark.share > BOTH_WORDS]
    return [
        replace(mark, overlapped=any(other is not mark and abs(other.t - mark.t) < OVERLAP_S for other in strong))
        for mark in sorted(marks, key=lambda mark: mark.t)
    ]


def without_known(marks: Sequence[Mark], known: Sequence[HeardCall]) -> list[Mark]:
    """`marks`, less the one that each call from an earlier window accounts for."""
    left = list(marks)
    for call in known:
        if near := [mark for mark in left if abs(mark.t - call.t) < 1.5 * SAME_ONSET_S]:
            left.remove(min(near, key=lambda mark: (mark.call is not call.call, abs(mark.t - call.t))))
    return left


def confirm(model: SpeechModel, window: Sound, mark: Mark) -> HeardCall | None:
    """The call at `mark`, if the two opinions together say that there is one."""
    start, end = (round((mark.t - window.t + s) * SAMPLE_RATE_HZ) for s in (-READ_BEFORE_S, READ_AFTER_S))
    return weigh(mark, model.whisper.read(window.samples[max(start, 0) : end]))


def weigh(mark: Mark, read: dict[Call, float]) -> HeardCall | None:
    """Add the decoder's log probabilities to the spotter's log odds."""
    is_call = _log_odds(mark.presence, 1 - mark.presence) + READING_WEIGHT * (max(read.values()) - READING_NEUTRAL)
    if is_call <= 0:
        return None
    is_word = SPOTTER_WORD_WEIGHT * _log_odds(mark.share, mark.rival_share)
    if not mark.overlapped:  # the decoder cannot say which of two voices it read
        is_word += READING_WORD_WEIGHT * (read[mark.call] - read[mark.call.flipped])
    return HeardCall(
        t=mark.t,
        call=mark.call if is_word >= 0 else mark.call.flipped,
        sure=abs(is_word) >= math.log(SURE_ODDS),
        confidence=_probability(is_call) * _probability(abs(is_word)),
    )


def _peaks(spotted: NDArray[np.float32], start_s: float) -> Iterator[Mark]:
    smooth = np.stack([np.convolve(column, np.ones(3) / 3, "same") for column in spotted.T], axis=-1)
    times = start_s + (np.arange(len(spotted)) + 0.5) * STEP_S
    for call, own, rival in ((Call.ON, ON, OFF), (Call.OFF, OFF, ON)):
        shares = smooth[:, own] + smooth[:, BOTH]
        for step in np.flatnonzero(shares > WORTH_READING):
            around = slice(max(step - _PEAK_STEPS, 0), step + _PEAK_STEPS + 1)
            if shares[step] == shares[around].max():
                yield Mark(
                    t=float(np.average(times[around], weights=shares[around])),
                    call=call,
                    presence=float(smooth[step].sum() - smooth[step, NEITHER]),
                    share=float(shares[step]),
                    rival_share=float(smooth[step, rival]),
                )


def _log_odds(p: float, q: float) -> float:
    return math.log(max(p, _NEVER) / max(q, _NEVER))


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
