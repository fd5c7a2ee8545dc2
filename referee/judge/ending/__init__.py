"""The end of a round, in four steps: `hypotheses` enumerates, `features` describes, `belief` weighs, `policy` acts."""

from referee.judge.ending.ending import Ending

__all__ = ["Ending"]
