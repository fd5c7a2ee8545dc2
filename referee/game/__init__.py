"""The rules of Lights On, its events and its score. Pure: no files, clock, arrays or threads."""

from referee.game import actions
from referee.game.events import Reading
from referee.game.rules import Award, Call, HouseRules, Verdict, is_set, rule
from referee.game.seats import Seat, Team
from referee.game.state import Game

__all__ = ["Award", "Call", "Game", "HouseRules", "Reading", "Seat", "Team", "Verdict", "actions", "is_set", "rule"]
