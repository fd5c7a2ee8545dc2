"""What the TV says aloud. It holds no word of a call, so that a microphone cannot take it for one."""

from __future__ import annotations

import re

from referee.game import words
from referee.game.events import Names
from referee.game.seats import Seat, Team
from referee.game.state import Game

# Names can be anything, such as "Lights Out" or "The Brights".
_LIKE_A_CALL = re.compile(r"ight|ite|yte|\b(on|off)\b", re.IGNORECASE)


def spoken_ruling(game: Game) -> str:
    """The latest round's ruling, and who has won. It is empty while there is none."""
    names, sentences = _sayable(game.names), []
    latest_counts = not game.score.winner or game.playing_on or game.winning_round is game.round
    if game.round and latest_counts and (reading := game.round.reading):
        why = words.reason_words(reading, names, game.round.deck)
        sentences += [] if _LIKE_A_CALL.search(why) else [why]  # a deck's kinds can be called anything, too
        sentences.append(f"{words.award_words(reading.verdict, names)}.")
    if game.settled and game.score.winner:
        sentences.append(f"The winners are {names.team(game.score.winner)}!")
    return " ".join(sentences).replace(" & ", " and ")


def _sayable(names: Names) -> Names:
    """A player or team whose name is like a call goes by their seats."""
    players = {seat: names.player(seat) for seat in Seat if not _LIKE_A_CALL.search(names.player(seat))}
    return Names(players, {team: name for team in Team if not _LIKE_A_CALL.search(name := names.team(team))})
