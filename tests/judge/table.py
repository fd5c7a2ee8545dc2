"""A table at which scenes are acted out for the judge, as a perfect camera would report them."""

from dataclasses import replace
from itertools import count
from math import pi

from referee.assets import JUDGE_WEIGHTS
from referee.errors import RefereeError
from referee.game import Call, Game, HouseRules, Seat, actions
from referee.game import events as ev
from referee.judge import Hearing, Judge, Model
from referee.judge.observations import ANY_SEAT, GRID, GoneCard, Layout, Observation, SeenCard, State

MODEL = Model.read(JUDGE_WEIGHTS)
N, E, S, W = Seat
ON, OFF = Call
STEP_S = 0.125
LAYOUT = Layout((10, 10), (0.3, 0.3, 0.7, 0.7), {N: (0.5, 0), E: (1, 0.5), S: (0.5, 1), W: (0, 0.5)})
PLACES = {N: (0.5, 0.2), E: (0.8, 0.5), S: (0.5, 0.8), W: (0.2, 0.5)}
FANS = {N: (0.5, 0.14), E: (0.86, 0.5), S: (0.5, 0.86), W: (0.14, 0.5)}
RESTING_ARMS = ((0.35, 0.12), (0.88, 0.35), (0.65, 0.88), (0.12, 0.65))
ROW = ["green", "yellow", "pink", "purple"]
REDS = ["red"] * 4


def arm(seat):
    return ANY_SEAT if seat is None else tuple(0.91 if other is seat else 0.03 for other in Seat)


class Table:
    def __init__(self, house=None):
        self.t, self.judge, self.game = 0.0, Judge(MODEL), Game([ev.Agreed(0, ev.Names(), house or HouseRules())])
        self.cards, self.row, self.strays = {}, [], []
        self.heard_until, self.hidden = float("inf"), ()
        self._gone, self._ids = [], count(1)
        self.wait(1)

    def wait(self, seconds, after_gap=False, final=False):
        for _ in range(round(seconds / STEP_S)):
            self.t += STEP_S
            for card in self.cards.values():
                if card.state is State.MOVING and self.t - card.since >= 0.3:
                    self.cards[card.id] = replace(card, state=State.RESTING)
            cards, gone = tuple(self.cards.values()), tuple(self._gone)
            self.judge.see(Observation(self.t, LAYOUT, cards, gone, after_gap, self.hidden, RESTING_ARMS))
            self._gone, after_gap = [], False
            self.do(self.judge.decide(self.game, Hearing(self.heard_until, self.strays), final))
            self.judge.stored()

    def do(self, events):
        self.game = self.game.after(events) if events else self.game

    def lay(self, kind, at, by=None, **fields):
        fields = {
            "confidence": 0.997 if kind else 0,
            "brought_by": arm(by),
            "angle": 0 if by in (E, W) else pi / 2,
        } | fields
        card = SeenCard(next(self._ids), State.MOVING, at, self.t, kind, **fields)
        self.cards[card.id] = card
        return card.id

    def change(self, ids, **fields):
        for id_ in ids:
            self.cards[id_] = replace(self.cards[id_], **fields)

    def take(self, ids, by=None):
        for id_ in list(ids):
            if self.cards.pop(id_).state is not State.MOVING:
                self._gone.append(GoneCard(id_, self.t, arm(by)))
            self.row = [other for other in self.row if other != id_]

    def show(self, seat, kinds, at=None, gap=0.08, every_s=0, **fields):
        """Lay cards side by side, by default at once and in `seat`'s own place."""
        (x, y), ids = at or PLACES[seat], []
        for n, kind in enumerate(kinds):
            along = gap * (n - (len(kinds) - 1) / 2)
            in_sight = {"size": (0.7 if n == len(kinds) - 1 else min(0.7, 10 * gap), 1)} | fields
            ids.append(self.lay(kind, (x, y + along) if seat in (E, W) else (x + along, y), seat, **in_sight))
            self.wait(every_s)
        return ids

    def hold_fan(self, seat, kinds):
        """As a player holds their cards in play: near the edge, tilted, and in shade."""
        return self.show(seat, kinds, at=FANS[seat], gap=0.03, touched=1, size=(0.35, 0.72), brightness=0.65)

    def stoop_over(self, seat):
        x, y = (int(side * GRID) for side in PLACES[seat])
        self.hidden = tuple(0b11111 << x - 2 if abs(row - y) <= 2 else 0 for row in range(GRID))

    def deal(self, kinds=ROW, by=S, every_s=0.5, first=0):
        for n, kind in enumerate(kinds, first):
            self.row.append(self.lay(kind, (0.365 + 0.09 * n, 0.5), by))
            self.wait(every_s)
        self.wait(2)

    def swap(self, seat, gave, index=0):
        at = self.cards[self.row[index]].at
        self.take([self.row[index]], seat)
        self.wait(0.75)
        self.row.append(self.lay(gave, at, seat))
        self.wait(0.75)

    def play_on(self):
        self.wait(2)
        for seat, gave in ((W, "bubble"), (E, "blue"), (N, "bubble")):
            self.swap(seat, gave)
        self.wait(4)

    def clear(self, keep=(), by=W):
        self.take([id_ for id_ in self.cards if id_ not in keep], by)
        self.wait(2)

    def hear(self, word, ago_s=0.0, sure=True, **odds):
        events = actions.hear(self.game, self.t - ago_s, word, sure, **odds)
        self.do(events)
        self.strays += [] if events else [ev.Called(self.t - ago_s, 0, word, sure=sure, heard=True, **odds)]

    def press(self, word, caller=None):
        try:
            self.do(actions.call(self.game, self.t, word, caller, watched=True))
        except RefereeError:
            self.strays.append(ev.Called(self.t, 0, word, caller))

    def logged(self, kind):
        return [event for event in self.game.log if isinstance(event, kind)]

    @property
    def rulings(self):
        return [(r.reading.call, r.reading.shown_by, r.reading.has_set) for r in self.logged(ev.Ruling)]

    @property
    def asked(self):
        return [question.reason for question in self.logged(ev.Question)]

    @property
    def swaps(self):
        return [(swap.seat, swap.took, swap.gave) for swap in self.logged(ev.Swap)]
