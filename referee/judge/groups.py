"""Sorts loose cards into groups that may each be one player's hand."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from math import cos, dist, log, sin
from typing import NamedTuple

from referee.game.rules import HAND_SIZE
from referee.judge.model import Choice, Features, Model
from referee.judge.odds import log_seconds, mean, one_player
from referee.judge.tracks import CardTrack

FURTHEST = 4.5  # card lengths between two cards of one hand
MOST_CARDS = HAND_SIZE + 1  # a player who is caught in mid-swap has five
# Two groups are joined if their cards are, on average, this likely to belong together. Less will do to make four.
JOINS, COMPLETES = 0.4, 0.15

Group = tuple[CardTrack, ...]
"""In order of arrival."""


class Link(NamedTuple):
    """The claim that two cards belong to one hand."""

    earlier: CardTrack
    later: CardTrack


class Groups:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._chances: dict[tuple[int, int], float] = {}
        """By the versions of the two tracks, so that only what has changed is weighed again."""

    def sort(self, loose: Sequence[CardTrack]) -> list[Group]:
        """The likeliest neighbours are joined first."""
        in_order = sorted(loose, key=_arrival)
        near = {(a.version, b.version): Link(a, b) for a, b in combinations(in_order, 2) if dist(a.at, b.at) < FURTHEST}
        known = {key: self._chances[key] for key in near if key in self._chances}
        if new := {key: link for key, link in near.items() if key not in known}:
            links = list(new.values())
            known |= zip(new, self._model.each(Choice.LINK, links, [_describe(*link) for link in links]), strict=True)
        self._chances = known

        group_of: dict[CardTrack, Group] = {track: (track,) for track in in_order}
        for key in sorted((key for key in known if known[key] > COMPLETES), key=known.__getitem__, reverse=True):
            first, second = (group_of[track] for track in near[key])
            if first is not second and (cards := len(first) + len(second)) <= MOST_CARDS:
                needed = COMPLETES if cards == HAND_SIZE else JOINS
                if mean(self.attachment(track, second) for track in first) > needed:
                    joined = tuple(sorted(first + second, key=_arrival))
                    group_of |= dict.fromkeys(joined, joined)
        return [group for track, group in group_of.items() if track is group[0]]

    def attachment(self, track: CardTrack, group: Group) -> float:
        """The mean probability that `track` belongs with each other card of `group`, as last sorted."""
        chances, own = self._chances, track.version
        others = [other.version for other in group if other is not track]
        return sum(chances.get((own, v)) or chances.get((v, own), 0) for v in others) / len(others) if others else 1


def _arrival(track: CardTrack) -> tuple[float, int]:
    return track.arrived, track.card.id


def _describe(earlier: CardTrack, later: CardTrack) -> Features:
    a, b = earlier.card, later.card
    east, south = later.at[0] - earlier.at[0], later.at[1] - earlier.at[1]
    return {
        "apart": dist(earlier.at, later.at),
        "apart_lengthways": abs(east * cos(b.angle) + south * sin(b.angle)),
        "turned": abs(sin(a.angle - b.angle)),
        "came_later": log_seconds(later.arrived - earlier.arrived),
        "seen_together": log_seconds(min(earlier.last_seen, later.last_seen) - later.noticed),
        "in_sight": earlier.in_sight + later.in_sight,
        "one_arm": log(one_player([a.brought_by, b.brought_by])),
        "same_kind": a.kind == b.kind,
        "least_genuine": min(a.genuine, b.genuine),
        "least_confidence": min(a.confidence, b.confidence),
        "brighter": b.brightness - a.brightness,
        "brightness": min(b.brightness, 1),
        "earlier_tilt": abs(a.size[1] - 1),
        "later_tilt": abs(b.size[1] - 1),
        "narrowest": min(a.size[0], b.size[0]),
        "earlier_touched": a.touched,
        "later_touched": b.touched,
        "earlier_held": log_seconds(earlier.held_s),
        "earlier_free": log_seconds(earlier.free_s),
        "earlier_outside": min(earlier.outside, 2),
        "later_outside": min(later.outside, 2),
    }
