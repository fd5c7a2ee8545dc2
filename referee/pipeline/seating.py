"""Keeps the names, house rules and deck of the game on the TV in step with set-up."""

from __future__ import annotations

from referee.game import actions
from referee.game.decks import DeckSpec
from referee.game.events import Event, Names
from referee.game.state import Game
from referee.pipeline.scorekeeper import Scorekeeper
from referee.store.folder import Store


class Seating:
    def __init__(self, store: Store, scorekeeper: Scorekeeper) -> None:
        self._store, self._scorekeeper = store, scorekeeper
        self._deck: DeckSpec | None = None
        scorekeeper.followers.append(self._follow)

    def choose(self, names: Names) -> None:
        """Say who plays the next game."""
        self._store.change_settings(players=names.players, teams=names.teams)

    def play_with(self, deck: DeckSpec) -> None:
        """Use `deck` for the game on the TV and for the games after it."""
        self._deck = deck
        self.agree()

    def agree(self, rename: bool = False) -> None:
        """Bring the settings' names and house rules into the game on the TV, unless it is over.

        Once a game has a score, new names may be meant for the next one, so it takes them only with `rename`.
        """
        settings = self._store.settings

        def agreed(game: Game, t: float) -> list[Event]:
            names = game.names if game.revision and not rename else settings.names
            return actions.agree(game, t, names, settings.house, self._deck)

        self._scorekeeper.act(agreed)

    def restore(self) -> None:
        """Make the game's own names and house rules the settings, in place of any that were typed for the next one."""
        game = self._scorekeeper.game
        self._store.change_settings(players=game.names.players, teams=game.names.teams, house=game.house)

    def _follow(self, before: Game, after: Game) -> None:
        if before.score.winner and not after.score.winner:
            self.restore()
