"""What a view can reach while it handles a request."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from flask import current_app

from referee.game.decks import DeckSpec
from referee.pipeline.calls import CallQueue
from referee.pipeline.clock import Clock
from referee.pipeline.game_night import GameNight
from referee.pipeline.practice import Practice
from referee.pipeline.runtime import Runtime
from referee.pipeline.scorekeeper import Scorekeeper
from referee.pipeline.seating import Seating
from referee.pipeline.status import Status
from referee.server.network import Network
from referee.server.scoreboard.display import Display
from referee.store.folder import Store
from referee.store.settings import Settings

if TYPE_CHECKING:
    from referee.pipeline.equipment import Equipment


@dataclass(frozen=True)
class Parts:
    runtime: Runtime
    equipment: Equipment
    display: Display
    network: Network


def _parts() -> Parts:
    parts: Parts = current_app.extensions["referee"]
    return parts


def runtime() -> Runtime:
    return _parts().runtime


def equipment() -> Equipment:
    return _parts().equipment


def store() -> Store:
    return _parts().runtime.store


def status() -> Status:
    return _parts().runtime.status


def calls() -> CallQueue:
    return _parts().runtime.calls


def clock() -> Clock:
    return _parts().runtime.clock


def scorekeeper() -> Scorekeeper:
    return _parts().runtime.scorekeeper


def game_night() -> GameNight:
    return _parts().runtime.game_night


def seating() -> Seating:
    return _parts().runtime.seating


def practice() -> Practice:
    return _parts().runtime.practice


def settings() -> Settings:
    return store().settings


def display() -> Display:
    return _parts().display


def network() -> Network:
    return _parts().network


def deck_in_play() -> DeckSpec:
    """The deck that the referee was given, or else that of the game on the TV."""
    deck = equipment().deck
    return deck.spec if deck else scorekeeper().game.deck


def hand_kinds() -> list[str]:
    """The kinds that a hand can hold."""
    return list(deck_in_play().counts)
