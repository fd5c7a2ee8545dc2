"""The "What I see" drawing: the judge's observations as outlines and captions, in the JSON that `seen.js` draws.

Points are in 0..1 of the video. A moment is left out if it looks like the one before.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.cluster.hierarchy import fclusterdata

from referee.game.events import HandSeen, Names
from referee.game.seats import Seat
from referee.judge.explanation import Role
from referee.judge.observations import NAMED, Layout, SeenCard, State
from referee.replay.picture import DrawnTable
from referee.replay.programme import Placer
from referee.replay.reel import Reel
from referee.replay.secrecy import Clearance, PublicTable
from referee.store.observations import Moment

Shape = dict[str, Any]
Overlay = dict[str, Any]

WORTH_DRAWING = 0.5  # the probability of being a card at all
BY_ARM = 0.5  # a hand is said to have come by a player's arm if the arm alone makes that player this likely
ONE_CAPTION = 1.6  # card lengths: cards of one role that lie this close share a caption


def wide_overlay(moments: Sequence[Moment], start: float, names: Names, hands: Sequence[HandSeen] | None) -> Overlay:
    """Every card. Only those in `hands` are drawn as shown, or with None whichever the judge takes for the hand."""

    def shapes(moment: Moment) -> list[Shape]:
        roles = {
            card: _role(moment, card, hands)
            for card in moment.explained.seen.cards
            if card.genuine >= WORTH_DRAWING and card.state is not State.BURIED
        }
        layout, seat = moment.explained.seen.layout, moment.explained.shown_by
        return _shapes(layout, roles, seat, partial(_in_picture, moment), names)

    return _timeline((moment.t - start, shapes(moment)) for moment in moments)


def public_overlay(reel: Reel, clearance: Clearance, names: Names) -> Overlay:
    """For the public picture: who sits where, and the names of the shown cards."""
    canvas, public = DrawnTable(reel), PublicTable(reel.moments, clearance)
    seats = [_shape("seat", seat.team, canvas.place(canvas.edge_of(seat)), names.player(seat)) for seat in Seat]

    def shapes(t: float) -> list[Shape]:
        hands = dict.fromkeys(public.hands_at(t), Role.SHOWN)
        return _shapes(canvas.layout, hands, clearance.shown_by, canvas.place, names, plain=True) + seats

    times = [reel.start, *(moment.t for moment in reel.moments if reel.start < moment.t <= reel.end)]
    return _timeline((t - reel.start, shapes(t)) for t in times)


def _timeline(drawn: Iterable[tuple[float, list[Shape]]]) -> Overlay:
    firsts = (next(run) for _, run in groupby(drawn, lambda moment: moment[1]))
    return {"moments": [{"t": round(t, 3), "shapes": shapes} for t, shapes in firsts]}


def _role(moment: Moment, card: SeenCard, hands: Sequence[HandSeen] | None) -> Role:
    """A guess at the shown hand that the judge later dropped was never one."""
    role, (x, y) = moment.explained.roles.get(card.id, Role.PASSING), card.at
    if role is not Role.SHOWN or hands is None:
        return role
    areas = (hand.area for hand in hands if hand.began <= moment.t)
    if any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in areas):
        return role
    return Role.HELD if card.touched > 0.5 else Role.STRAY


def _shape(kind: str, look: str, points: NDArray[np.float64], text: str = "") -> Shape:
    return {"is": kind, "look": look, "points": points.round(3).tolist(), "text": text}


def _shapes(
    layout: Layout, roles: Mapping[SeenCard, Role], seat: Seat | None, place: Placer, names: Names, plain: bool = False
) -> list[Shape]:
    """If `plain`, the cards are only named, for a picture that outlines them and draws the arms itself."""

    def caption(look: str, group: Sequence[SeenCard], text: str) -> Shape:
        return _shape("caption", look, place([corner for card in group for corner in layout.outline(card)]), text)

    shapes = []
    for role in reversed(Role):  # so that the shown hand is drawn on top
        look = role.value if role in (Role.SHOWN, Role.CENTRE) else "ignored"
        members = [card for card in roles if roles[card] is role]
        if look == "ignored":
            members = [card for card in members if card.state is not State.COVERED]  # most are long gone
        for card in members:
            outline = "name" if plain else "covered" if card.state is State.COVERED else "card"
            shapes.append(_shape(outline, look, place(layout.outline(card)), _name(card)))
        if look == "ignored" and role is not Role.PASSING:  # nobody could read a caption that moves
            shapes += [caption(look, group, role.caption.capitalize()) for group in _groups(layout, members)]
        elif role is Role.SHOWN and members and seat:
            if not plain and np.mean([card.brought_by[list(Seat).index(seat)] for card in members]) >= BY_ARM:
                middle = np.mean([card.at for card in members], axis=0)
                shapes.append(_shape("arm", look, place([layout.places[seat], middle])))
                shapes.append(caption(look, members, f"{names.player(seat)}'s arm brought these"))
            else:
                shapes.append(caption(look, members, f"{names.player(seat)}'s hand"))
    return shapes


def _name(card: SeenCard) -> str:
    return f"{card.kind or ''}{'' if card.kind and card.confidence >= NAMED else '?'}"


def _groups(layout: Layout, cards: Sequence[SeenCard]) -> Iterator[list[SeenCard]]:
    places = np.multiply([card.at for card in cards] or 0, layout.size)
    labels = fclusterdata(places, ONE_CAPTION, "distance") if len(cards) > 1 else [1] * len(cards)
    for label in sorted(set(labels)):
        yield [card for card, own in zip(cards, labels, strict=True) if own == label]


def _in_picture(moment: Moment, points: ArrayLike) -> NDArray[np.float64]:
    return moment.table.to_picture(points) / moment.table.picture
