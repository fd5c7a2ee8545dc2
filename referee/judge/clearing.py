"""Whether the centre is being cleared, for new lights or a deal. What cards do meanwhile is no part of play."""

from __future__ import annotations

from math import inf

from referee.game.rules import HAND_SIZE
from referee.judge.centre import Centre
from referee.judge.model import Choice, Features, Model
from referee.judge.odds import log_seconds, one_player
from referee.judge.places import Places
from referee.judge.tracks import Tracks

MAY_BE, SURE = 0.25, 0.85
LOOK_EVERY_S, LOOK_FOR_S = 0.5, 4.0  # after each change in the centre
OVER_AFTER_S = 5.0  # of looking like play again, by when a new row would have been logged
NOTICED_AFTER_S = 1.0  # a card is known to have gone only once the arm has left its place


class Clearing:
    def __init__(self, tracks: Tracks, places: Places, centre: Centre, model: Model) -> None:
        self._tracks, self._places, self._centre, self._model = tracks, places, centre, model
        self._looked_at = -inf
        self.end()

    def end(self) -> None:
        """There is a row to play with."""
        self.chance = 0.0
        self.began = inf
        """When the clearing began, once that is sure. It holds until a new row is logged, or play is seen to go on."""
        self._suspected_at, self._doubted_at = inf, inf

    @property
    def is_suspected(self) -> bool:
        return self.chance > MAY_BE

    @property
    def is_sure(self) -> bool:
        return self.chance > SURE

    def update(self) -> None:
        t, centre = self._tracks.t, self._centre
        if t > self._doubted_at + OVER_AFTER_S:
            self.end()
        if centre.dealt_at == -inf or t < self._looked_at + LOOK_EVERY_S:
            return
        if t > centre.changed_at + LOOK_FOR_S and (self.is_sure or not self.is_suspected):
            return
        self._looked_at = t
        (self.chance,) = self._model.each(Choice.CLEARING, [self], [self._describe()])
        if self.is_suspected:
            self._suspected_at, self._doubted_at = min(self._suspected_at, t), inf
        else:
            self._suspected_at = inf
            self._doubted_at = min(self._doubted_at, t) if self.began < inf else inf
        if self.is_sure:
            self.began = min(self.began, self._suspected_at - NOTICED_AFTER_S)

    def _describe(self) -> Features:
        tracks, centre, t = self._tracks, self._centre, self._tracks.t
        present = tracks.present.values()
        lately, before = self._places.usual(t - 1, t), self._places.usual(t - 20, t - 8)
        left = [track for track in centre.left if track.last_seen > centre.dealt_at]
        swept = [track for track in left[-HAND_SIZE:] if track.last_seen > t - 6]
        outside = [k for k in tracks.departed if k.outside and k.is_let_go and not k.central and k.last_seen > t - 5]
        newest = centre.cards[-HAND_SIZE:]
        return {
            "cards": min(len(centre.cards), 4 * HAND_SIZE),
            "too_few": max(0, HAND_SIZE - len(centre.cards)),
            "in_sight": min(sum(track.in_sight for track in centre.cards), 2 * HAND_SIZE),
            "buried": min(sum(not (k.on_top or k.outside or k.discard) for k in present), 2 * HAND_SIZE),
            "row": len(centre.row),
            "row_in_sight": sum(track.in_sight for track in centre.row),
            "just_came": min(sum(track.arrived > t - 2 for track in centre.cards), 2 * HAND_SIZE),
            "came": min(sum(track.arrived > max(t - 6, centre.dealt_at) for track in centre.cards), 4 * HAND_SIZE),
            "newest_came_over": log_seconds(newest[-1].arrived - newest[0].arrived) if newest else 0,
            "newest_age": log_seconds(t - newest[-1].arrived) if newest else 0,
            "oldest_age": log_seconds(t - centre.cards[0].arrived) if newest else 0,
            "just_left": sum(track.last_seen > t - 2.5 for track in left),
            "left": sum(track.last_seen > t - 6 for track in left),
            "left_over": log_seconds(swept[-1].last_seen - swept[0].last_seen) if swept else 0,
            "one_sweeper": min(one_player([track.taken_by for track in swept]), 16) ** 0.5,
            "quiet": log_seconds(t - centre.changed_at),
            "since_dealt": log_seconds(t - centre.dealt_at),
            "was_emptied": centre.was_cleared,
            "since_emptied": log_seconds(t - centre.emptied_at),
            "left_the_places": min(len(outside), 3 * HAND_SIZE),
            "fans": sum(min(seat.held, 1) for seat in lately),
            "fans_before": sum(min(seat.held, 1) for seat in before),
            "hidden": tracks.seen.hidden_share(tracks.layout.centre),
        }
