"""What an imperfect listener makes of the family's shouts, and the buttons that people press.

The ranges hold what `referee benchmark hearing` measures, from a quiet room to one with talk and an echo.
"""

from __future__ import annotations

from math import exp, inf, sqrt
from random import Random

from scipy.special import expit

from referee.game.events import Called
from referee.game.rules import Call
from referee.hearing.recognise import CALLS_AN_HOUR, REPORTED_P_CALL, SURE_P_CALL, SURE_P_WORD
from referee.lab.family.people import Family, Shout
from referee.lab.family.rates import wait_s

CLEAR, FAINT = (5.0, 1.2), (1.0, 2.0)  # the mean and the spread of the log odds of `p_call`, for two kinds of call
NEAR_MISS = 2.0  # what a phrase such as "new lights" adds to the log odds of a false sound
SUREST_WORD = 8.0  # log odds
DROWNED_S = 0.3  # no other sound is reported this near to a call


class Microphone:
    def __init__(self, family: Family, rng: Random) -> None:
        self._family, self._rng = family, rng
        self._given = family.does("calls_given")
        self._deaf = not self._given and family.does("buttons_only")
        noisy = rng.random() ** 2
        self._clarity = 22 - 13 * noisy
        """The mean of the log odds that the listener gives to the true word."""
        self._faint = 0.06 + 0.2 * noisy
        """The share of calls that it is not sure are calls."""
        # False sounds come at the rate, and with the odds, that make `p_call` true for a table that talks so much.
        talking = 0 if self._given or self._deaf else rng.uniform(0.05, 1.2)
        self._false_per_s = talking * CALLS_AN_HOUR / 3600 * self._faint * exp(FAINT[1] ** 2 / 2 - FAINT[0])
        self._onsets = [-inf]
        """Of the true calls so far."""
        self._delay_s = rng.uniform(0.7, 1.6)
        self._coming: list[tuple[float, Called]] = []
        """Each call or press, after the time at which it will be known."""
        self._next_false = wait_s(rng, self._false_per_s)

    @property
    def heard_until(self) -> float:
        """No call with an earlier onset is still to come."""
        return inf if self._given or self._deaf else self._family.t - self._delay_s - 0.3

    def listen(self) -> list[Called]:
        """The heard and pressed calls that have become known. Their `round` means nothing."""
        family = self._family
        for shout in family.shouts:
            self._hear(shout)
        family.shouts.clear()
        if family.t >= self._next_false:
            self._next_false = family.t + wait_s(self._rng, self._false_per_s)
            self._hear(Shout(family.t, None, counts=False), near_miss=False)
        if not self._coming:
            return []
        known = [call for when, call in self._coming if when <= family.t]
        self._coming = [(when, call) for when, call in self._coming if when > family.t]
        return known

    def _hear(self, shout: Shout, near_miss: bool = True) -> None:
        family, rng = self._family, self._rng
        onset, word = shout.t + rng.gauss(0, 0.04), shout.word
        if word is None:
            p_call = float(expit(rng.gauss(FAINT[0] - FAINT[1] ** 2, FAINT[1]) + NEAR_MISS * near_miss))
            if self._false_per_s and p_call > REPORTED_P_CALL and onset > self._onsets[-1] + DROWNED_S:
                family.round.habits.add("false_call")
                self._report(onset, rng.gauss(0, 4), p_call)
            return
        self._onsets.append(onset)
        self._coming = [each for each in self._coming if not self._is_drowned(each[1], onset)]
        if shout.counts and not family.round.heard_at and rng.random() < (1 if self._deaf else 0.05):
            pressed_at = shout.t + family.about(1, 0.5)
            family.round.heard_at.add(pressed_at)
            self._coming.append((pressed_at, Called(pressed_at, 0, word)))
        if self._deaf:
            return
        if shout.counts:
            family.round.heard_at.add(onset)
        if self._given:
            self._coming.append((onset, Called(onset, 0, word, heard=True)))
            return
        faint = rng.random() < self._faint
        p_call = float(expit(rng.gauss(*(FAINT if faint else CLEAR))))
        clarity = self._clarity * (0.5 if faint else 1)
        log_odds = rng.gauss(clarity, sqrt(2 * clarity))  # this spread is what makes the odds true
        if p_call < REPORTED_P_CALL or family.does("missed_call"):
            family.round.habits.add("missed_call")
            family.tell("(the call is missed)")
        else:
            family.round.habits.update(["doubtful_call"] * (faint or log_odds < 4))
            self._report(onset, log_odds if word is Call.ON else -log_odds, p_call)

    def _is_drowned(self, call: Called, onset: float) -> bool:
        return call.heard and not call.sure and abs(call.t - onset) < DROWNED_S and call.t not in self._onsets

    def _report(self, onset: float, log_odds_on: float, p_call: float) -> None:
        p_on = float(expit(min(max(log_odds_on, -SUREST_WORD), SUREST_WORD)))
        word, sure = Call.ON if p_on > 0.5 else Call.OFF, p_call >= SURE_P_CALL and max(p_on, 1 - p_on) >= SURE_P_WORD
        known = onset + self._delay_s + self._rng.uniform(-0.2, 0.15)
        self._coming.append((known, Called(onset, 0, word, sure=sure, heard=True, p_on=p_on, p_call=p_call)))
