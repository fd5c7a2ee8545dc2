"""What a game's score alone does not tell, in sentences for the screens."""

from __future__ import annotations

from referee.game.state import Game


def game_notices(game: Game) -> list[str]:
    notices = []
    if game.playing_on and game.score.winner:
        winners = game.names.team(game.score.winner)
        notices.append(f"{winners} have won, for now. If that stands, the rounds since then count in the next game.")
    if game.taken_over_from:
        notices.append(f"{game.taken_over_from} won the last game. The rounds since then count in this one.")
    return [*notices, *filter(None, [damage_words(game)])]


def damage_words(game: Game) -> str | None:
    if not game.damaged:
        return None
    numbers = " and ".join(map(str, game.lost_rounds))
    missing = f", with the result of round {numbers}" if numbers else ""
    return f"Part of this game's record was lost{missing}. The score counts only what could be read."
