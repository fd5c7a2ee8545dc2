"""What the cards of a group are, and the features that tell whether their owner has four of a kind."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import dist, prod

from referee.game.decks import DeckSpec
from referee.game.events import Cards
from referee.game.rules import BUBBLE, HAND_SIZE, HouseRules
from referee.judge.groups import Group, Groups
from referee.judge.model import Features
from referee.judge.odds import log_chance, log_seconds, logit
from referee.judge.tracks import CardTrack, kinds_in_order

FITS, DIFFERS = 0.75, 0.93  # how sure the camera must be of a card, whatever else speaks for a set or against it
NEXT_TO = 2.0  # card lengths: an odd card that is further from the rest may be a stray


class CardReading:
    """A group's cards, set against the kind that most of them are."""

    def __init__(self, group: Group, deck: DeckSpec, house: HouseRules) -> None:
        self._group, self._deck = group, deck
        odds = {track: track.card.odds for track in group}
        wild = {track: odds[track].pop(BUBBLE, 0) if house.wild_bubbles else 0 for track in group}
        totals = {kind: sum(other.get(kind, 0) for other in odds.values()) for own in odds.values() for kind in own}
        self._kind = kind = max(totals, key=totals.__getitem__, default="")
        self._wild = sum(wild.values())
        self._fits = {track: odds[track].get(kind, 0) + wild[track] for track in group}
        """For each card, the probability that it fits a set of that kind."""
        self._differs = {track: sum(odds[track].values()) - odds[track].get(kind, 0) for track in group}
        """For each card, the probability that it does not. The rest is the probability that it cannot be named."""

    def kinds(self) -> Cards:
        """Four, with None for each that is unsure or out of sight. Of five cards, the one that fits least is left."""
        cards = sorted(self._group, key=lambda track: (round(self._fits[track]), track.card.genuine))[-HAND_SIZE:]
        return (*kinds_in_order(cards), *[None] * (HAND_SIZE - len(cards)))

    def shows(self, has_set: bool, groups: Groups) -> bool:
        """Whether the cards alone bear that out: four in sight that fit, or three of which one surely differs."""
        in_sight = [track for track in self._group if track.in_sight]
        if has_set:
            return sum(self._fits[track] >= FITS for track in in_sight) >= HAND_SIZE
        own = [track for track in self._group if self._belongs(track, groups)]
        fits, differs = (max((odds[track] for track in own), default=0) for odds in (self._fits, self._differs))
        return len(in_sight) >= HAND_SIZE - 1 and min(fits, differs) >= DIFFERS

    def _belongs(self, track: CardTrack, groups: Groups) -> bool:
        near = any(dist(track.at, other.at) < NEXT_TO for other in self._group if other is not track)
        return near and groups.attachment(track, self._group) > 0.5

    def describe(self, groups: Groups, loose: Sequence[CardTrack], in_centre: Mapping[str | None, int]) -> Features:
        group, fits = self._group, sorted(self._fits.values(), reverse=True)
        attached = {track: groups.attachment(track, group) for track in group}
        odd = max(group, key=lambda track: self._differs[track] * attached[track] * track.card.genuine)
        worst = min(sorted(group, key=self._fits.__getitem__)[-HAND_SIZE:], key=lambda track: track.card.genuine)
        beside = [(track.card.kind, groups.attachment(track, group)) for track in loose if track not in attached]
        left_for_a_set = self._deck.counts.get(self._kind, HAND_SIZE) + self._wild - in_centre.get(self._kind, 0)
        return {
            "cards": len(group),
            "cards_missing": max(0, HAND_SIZE - len(group)),
            "fifth_card": len(group) > HAND_SIZE,
            "alike": sum(fits),
            "four_alike": logit(prod(fits[:HAND_SIZE]) * (len(group) >= HAND_SIZE)),
            "none_differs": log_chance(prod(1 - chance for chance in self._differs.values())),
            "differing": sum(self._differs.values()),
            "kinds": len({track.kind for track in group} - {None}),
            "odd_card_differs": logit(self._differs[odd]),
            "odd_card_attached": logit(attached[odd]),
            "odd_card_genuine": odd.card.genuine,
            "odd_card_width": odd.card.size[0],
            "odd_card_brightness": min(odd.card.brightness, 1),
            "odd_card_in_sight": odd.in_sight,
            "odd_card_came_first": log_seconds(group[len(group) // 2].arrived - odd.arrived),
            "least_attached": logit(min(attached.values())),
            "least_genuine": worst.card.genuine,
            "dimmest": min(1, *(track.card.brightness for track in group)),
            "least_confidence": logit(max(0.05, min(track.card.confidence for track in group))),
            "closest": min((dist(a.at, b.at) for a, b in combinations(group, 2)), default=1),
            "came_over": log_seconds(group[-1].arrived - group[0].arrived),
            "held_longest": log_seconds(max(track.held_s for track in group) - min(track.held_s for track in group)),
            "out_of_sight": len(group) - sum(track.in_sight for track in group),
            "narrowest": min(track.card.size[0] for track in group),
            "in_sight": sum(track.in_sight for track in group),
            "alike_beside": max((chance for kind, chance in beside if kind == self._kind), default=0),
            "other_beside": max((chance for kind, chance in beside if kind != self._kind), default=0),
            "deck_too_short": left_for_a_set < HAND_SIZE - 0.5,
        }
