"""Shown hands, rendered and put through the real detector, deck and judge."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np

from referee.cards.deck.kinds import Deck
from referee.cards.deck.taught import TaughtDeck
from referee.cards.deck.teaching import look, teach
from referee.game import actions
from referee.game.rules import BACK, BOX_KINDS, Call, verdict
from referee.game.seats import Seat
from referee.game.state import Game
from referee.lab.benchmarks.tabletop import (
    SIDE_PX,
    STRANGERS,
    STYLES,
    InventedDeck,
    Lamp,
    Placed,
    lay_out,
    table_top,
    webcam,
)
from referee.lab.detector.paint import Rng, pick, turned
from referee.media.frames import Frame, Image
from referee.pipeline.runtime import Runtime
from referee.pipeline.table_stage import TableStage
from referee.store.folder import Store
from referee.store.games import Origin
from referee.table.geometry import EDGE_MIDDLES, Table

HANDS_PER_DECK = 10
REACH_S, SKIN_BGR = 0.3, (0.45, 0.6, 0.85)  # the colour is a share of the brightest in the picture
FRAME_S, CALL_AT_S, SHOWN_AT_S, GIVE_UP_S = 0.15, 1.5, 3.3, 6.5
NOISY_FRAMES = 4  # of each picture, shown in turn
NEAR_MISSES = (("red", "pink"), ("pink", "purple"), ("purple", "blue"), ("red", "bubble"), ("red", "purple"))

_TABLE = Table.whole_picture((SIDE_PX, SIDE_PX))


class Result(StrEnum):
    RIGHT = "right"
    ASKED = "asked"
    """A question, or no hand seen, which becomes one."""
    WRONG = "wrong"


class Trap(StrEnum):
    NONE = "all taught kinds"
    STRANGER = "with an untaught card"
    SUNBEAM = "in a sunbeam"


@dataclass(frozen=True)
class Trial:
    style: str
    trap: Trap
    hand: tuple[str, ...]
    result: Result
    picture: Image
    game: Game


def trials(count: int, seed: int) -> Iterator[Trial]:
    """`count` hands of taught kinds and, for each deck, one with an untaught card and one in a sunbeam."""
    for number in range(-(-count // HANDS_PER_DECK)):
        rng, style = np.random.default_rng([seed, number]), STYLES[number % len(STYLES)]
        printed, top, width_px = InventedDeck(style, rng), table_top(rng), rng.uniform(28, 42)
        deck = taught_deck(printed, top, width_px, rng)
        plain = [Trap.NONE] * min(HANDS_PER_DECK, count - number * HANDS_PER_DECK)
        for trap in (*plain, Trap.STRANGER, Trap.SUNBEAM):
            hand, seat = _with_a_stranger(rng) if trap is Trap.STRANGER else _hand(rng), pick(rng, list(Seat))
            row, shown = _centre(rng), _shown(hand, seat, width_px, rng)
            lamp = (Lamp.sunbeam if trap is Trap.SUNBEAM else Lamp.evening)(rng, shown[1][1:3])
            before, after = (lamp.light(lay_out(top, printed, cards, width_px)) for cards in (row, row + shown))
            game = play(deck, before, after, seat, rng)
            reading = game.round.reading if game.round else None
            right = reading and reading.verdict == verdict(Call.ON, seat, has_set=len(set(hand)) == 1)
            result = Result.RIGHT if right else Result.WRONG if reading else Result.ASKED
            yield Trial(style, trap, hand, result, after, game)


def taught_deck(printed: InventedDeck, top: Image, width_px: float, rng: Rng) -> TaughtDeck:
    """As in set-up: one card of each kind in daylight. A family moves a card that is not found, and tries again."""
    named = {}
    for _ in range(5):
        cards = [
            (kind, 0.2 + 0.2 * (n % 4) + rng.normal(0, 0.01), 0.35 + 0.3 * (n // 4), rng.normal(0, 0.3))
            for n, kind in enumerate((*BOX_KINDS, BACK))
        ]
        for found in look(webcam(Lamp.daylight().light(lay_out(top, printed, cards, width_px)), rng)):
            for kind, x, y, _ in cards:
                if np.hypot(found.box.x - x * SIDE_PX, found.box.y - y * SIDE_PX) < width_px / 2:
                    named[kind] = found.picture
        if len(named) == len(cards):
            break
    return teach(list(named.items())).deck


def _hand(rng: Rng) -> tuple[str, ...]:
    """Four in ten are sets, four are near misses, and the rest are any three and one."""
    draw = rng.random()
    most, odd = pick(rng, NEAR_MISSES)[:: pick(rng, [1, -1])] if draw < 0.4 else rng.permutation(BOX_KINDS)[:2].tolist()
    return tuple(rng.permutation([most] * 3 + [most if draw > 0.6 else odd]).tolist())


def _with_a_stranger(rng: Rng) -> tuple[str, ...]:
    stranger = pick(rng, list(STRANGERS))
    return tuple(rng.permutation([pick(rng, STRANGERS[stranger])] * 3 + [stranger]).tolist())


def _centre(rng: Rng) -> list[Placed]:
    spots = [(0.42, 0.42), (0.58, 0.42), (0.42, 0.58), (0.58, 0.58)]
    kinds = rng.permutation(BOX_KINDS).tolist()
    return [(kind, x, y, rng.normal(0, 0.3)) for kind, (x, y) in zip(kinds, spots, strict=False)]


def _shown(hand: tuple[str, ...], seat: Seat, width_px: float, rng: Rng) -> list[Placed]:
    """A row in front of `seat`: apart, touching or, one time in three, overlapping by up to a half."""
    step = (rng.uniform(0.5, 0.9) if rng.random() < 1 / 3 else rng.uniform(1, 1.35)) * width_px / SIDE_PX
    facing = (list(Seat).index(seat) + 2) * np.pi / 2 + rng.normal(0, 0.08)
    spots = turned([((n - 1.5) * step, 0.34 + rng.normal(0, 0.006)) for n in range(len(hand))], facing) + 0.5
    return [(kind, x, y, facing + rng.normal(0, 0.07)) for kind, (x, y) in zip(hand, spots, strict=True)]


def _reached(picture: Image, seat: Seat) -> Image:
    edge = np.array(EDGE_MIDDLES[seat])
    shoulder, hand = (np.rint(SIDE_PX * point).astype(int).tolist() for point in (edge, edge + 0.35 * (0.5 - edge)))
    skin = np.percentile(picture, 99, axis=(0, 1)) * SKIN_BGR
    return np.asarray(cv2.line(picture.copy(), shoulder, hand, skin.tolist(), SIDE_PX // 9), picture.dtype)


def play(deck: Deck, before: Image, after: Image, seat: Seat, rng: Rng) -> Game:
    """A round in which "Lights on!" is called, and `seat`'s arm then changes the table from `before` to `after`."""
    frames = [
        cycle([webcam(picture, rng) for _ in range(NOISY_FRAMES)])
        for picture in (before, _reached(before, seat), after)
    ]
    with TemporaryDirectory() as folder, Store(Path(folder)) as store:
        runtime = Runtime(store, Origin.PLAY)
        keeper = runtime.scorekeeper
        stage = TableStage(runtime, _TABLE, deck)
        keeper.act(lambda game, _: actions.deal(game, 0))
        for t in np.arange(0, SHOWN_AT_S + GIVE_UP_S, FRAME_S).tolist():
            if t - FRAME_S < CALL_AT_S <= t:
                keeper.act(lambda game, _: actions.hear(game, CALL_AT_S, Call.ON))
            stage.see(Frame.of(t, next(frames[(t >= SHOWN_AT_S - REACH_S) + (t >= SHOWN_AT_S)])))
            if keeper.game.round and keeper.game.round.reading:
                break
        return keeper.game
