"""One call can be reported twice, by the microphone and by a button. This works out which reports are one call."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from referee.game.events import Called

SAME_CALL_S = 3.0  # how long after shouting a player may still be reaching for the button
SAME_SHOUT_S = 1.5  # a doubtful call this near to a sure one may be a rival that it drowned
PRESS_MAY_LEAD_S = 1.0  # a different word that is shouted later than this after a press is someone else's


def merged(reports: Sequence[Called]) -> list[Called]:
    """The calls, earliest first. One that was heard and pressed has the earlier time and the pressed word."""
    return [_one_call(group) for group in _grouped(reports)]


def likeliest(calls: Sequence[Called]) -> list[Called]:
    """The calls that a round most likely ended on: all of them, less doubtful ones that are far from a sure one."""
    sure = next((call for call in calls if call.sure), None)
    return [call for call in calls if call.sure or sure is None or abs(call.t - sure.t) < SAME_SHOUT_S]


def split_at(t: float, reports: Sequence[Called]) -> tuple[list[Called], list[Called]]:
    """The reports of the calls that had begun by `t`, and those of the later calls."""
    later = [report for group in _grouped(reports) if _one_call(group).t > t for report in group]
    return [report for report in reports if report not in later], later


def _grouped(reports: Sequence[Called]) -> list[list[Called]]:
    """The reports of each call, with the press first.

    A press goes with a heard call of the same word if there is one. Only then is a heard call of the other word taken
    to be misheard. So when both words were heard, or both were pressed, they are two people's calls.
    """
    in_order = sorted(reports, key=lambda report: report.t)
    heard = [report for report in in_order if report.heard]
    groups = [[report] for report in in_order if report.pressed]
    for could_be_one in (_agrees, _may_be_misheard):
        for group in groups:
            if len(group) == 1 and (match := next((call for call in heard if could_be_one(group[0], call)), None)):
                heard.remove(match)
                group.append(match)
    return sorted([*groups, *([call] for call in heard)], key=lambda group: _one_call(group).t)


def _one_call(group: Sequence[Called]) -> Called:
    return replace(group[0], t=min(report.t for report in group))


def _agrees(press: Called, heard: Called) -> bool:
    return heard.call is press.call and abs(press.t - heard.t) < SAME_CALL_S


def _may_be_misheard(press: Called, heard: Called) -> bool:
    return -PRESS_MAY_LEAD_S < press.t - heard.t < SAME_CALL_S
