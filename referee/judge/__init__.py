"""Observations in; rounds, swaps, rulings and questions out. Pure: no pixels, clocks or threads."""

from referee.judge.judge import Judge
from referee.judge.model import Model
from referee.judge.situation import Hearing

__all__ = ["Hearing", "Judge", "Model"]
