"""What the judge is told each time that it decides, besides what the camera saw."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

from referee.game.events import Called
from referee.game.rules import Call
from referee.game.state import Game

# These stand in for the listener's odds when a call has none, as a sure and as an unsure one.
_P_CALL = {True: 0.995, False: 0.5}
_P_WORD = {True: 0.9995, False: 0.75}


@dataclass(frozen=True)
class Hearing:
    """What the judge knows of the sound, besides the calls in the game's log."""

    until: float = inf
    """No call with an earlier onset is still to come."""
    strays: Sequence[Called] = ()
    """Calls that were made while no round was open."""


@dataclass(frozen=True)
class Situation:
    t: float
    game: Game
    hearing: Hearing
    final: bool
    """The recording has ended, so nothing may wait."""


def p_call(call: Called) -> float:
    """The probability that it was a call at all."""
    return _P_CALL[call.sure] if call.p_call is None else call.p_call


def p_word(call: Called, word: Call) -> float:
    """The probability of `word`, if it was a call."""
    if call.p_on is not None:
        return call.p_on if word is Call.ON else 1 - call.p_on
    return _P_WORD[call.sure] if word is call.call else 1 - _P_WORD[call.sure]
