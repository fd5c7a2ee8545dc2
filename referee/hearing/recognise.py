"""The calls in one window of sound: the spotter proposes them, and a close look at each one decides."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from referee.game.rules import Call
from referee.hearing.model import SpeechModel
from referee.hearing.spotter import BOTH, OFF, ON, STEP_S
from referee.media.frames import SAMPLE_RATE_HZ, Sound

WORTH_READING = 0.05  # a lower peak could not pass however well it read
BOTH_WORDS = 0.6  # one unclear word splits its probability, so two peaks this high are two voices
SAME_ONSET_S = 0.2  # the width of the spotter's mark: nearer onsets cannot be ordered
OVERLAP_S = 0.8  # the length of a usual call
CLOSE_BEFORE_S, CLOSE_AFTER_S = 0.06, 1.3  # the close look leaves out what was said before the call

# By logistic regression, on synthetic speakers that a trial spotter had not been trained on (never the benchmark's).
# Each weighs the log odds from (the spotter on the window, the spotter on the close look, the decoder).
IS_CALL_WEIGHTS = (0.57, 0.3, 0.3)
WORD_WEIGHTS = (0.37, 0.4, 0.63)
OVERLAPPED_WORD_WEIGHTS = (0.3, 0.77, 0.0)  # the decoder cannot say which of two voices it read
READING_NEUTRAL = -6.0  # the fit says -9 where most marks are calls; at a table far fewer are
READING_LEANS_ON = 1.5  # "lights on" is the commoner English
SURE_ODDS = 10.0  # where the trial's wrong words fell to about 1%

_CLASS = {Call.ON: ON, Call.OFF: OFF}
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
    share: float
    """The probability of this word."""
    rival_share: float
    """The probability of the other word instead."""
    overlapped: bool = False

    @property
    def presence(self) -> float:
        """The probability of any call here."""
        return self.share + self.rival_share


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
    """The call at `mark`, if a close look bears it out."""
    start, end = (round((mark.t - window.t + s) * SAMPLE_RATE_HZ) for s in (-CLOSE_BEFORE_S, CLOSE_AFTER_S))
    reading = model.whisper.read(window.samples[max(start, 0) : end])
    close = model.spotter.spot(reading.described)[:_PEAK_STEPS].mean(axis=0)
    return weigh(mark, _mark(mark.t, mark.call, close), reading.log_probability)


def weigh(mark: Mark, close: Mark, read: dict[Call, float]) -> HeardCall | None:
    """Add up three opinions: the spotter's two on one onset, and the decoder's log probabilities."""
    presences = [_log_odds(each.presence, 1 - each.presence) for each in (mark, close)]
    is_call = float(np.dot(IS_CALL_WEIGHTS, [*presences, max(read.values()) - READING_NEUTRAL]))
    if is_call <= 0:
        return None
    read_on = read[Call.ON] - read[Call.OFF] - READING_LEANS_ON
    words = [_log_odds(each.share, each.rival_share) for each in (mark, close)]
    words.append(read_on if mark.call is Call.ON else -read_on)
    is_word = float(np.dot(OVERLAPPED_WORD_WEIGHTS if mark.overlapped else WORD_WEIGHTS, words))
    return HeardCall(
        t=mark.t,
        call=mark.call if is_word >= 0 else mark.call.flipped,
        sure=abs(is_word) >= math.log(SURE_ODDS),
        confidence=_probability(is_call) * _probability(abs(is_word)),
    )


def _peaks(spotted: NDArray[np.float32], start_s: float) -> Iterator[Mark]:
    smooth = np.stack([np.convolve(column, np.ones(3) / 3, "same") for column in spotted.T], axis=-1)
    times = start_s + (np.arange(len(spotted)) + 0.5) * STEP_S
    for call in Call:
        shares = smooth[:, _CLASS[call]] + smooth[:, BOTH]
        for step in np.flatnonzero(shares > WORTH_READING):
            around = slice(max(step - _PEAK_STEPS, 0), step + _PEAK_STEPS + 1)
            if shares[step] == shares[around].max():
                yield _mark(float(np.average(times[around], weights=shares[around])), call, smooth[step])


def _mark(t: float, call: Call, classes: NDArray[np.float32]) -> Mark:
    share, rival_share = float(classes[_CLASS[call]] + classes[BOTH]), float(classes[_CLASS[call.flipped]])
    return Mark(t, call, share, rival_share)


def _log_odds(p: float, q: float) -> float:
    return math.log(max(p, _NEVER) / max(q, _NEVER))


def _probability(log_odds: float) -> float:
    return 1 / (1 + math.exp(-log_odds))
