"""Small scenes acted out in pixels, through the real detector, deck and judge."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from referee.game import Call, Game, Seat, actions
from referee.game import events as ev
from referee.judge import Judge
from referee.judge.observations import State
from referee.lab.benchmarks.hand_trials import taught_deck
from referee.lab.benchmarks.tabletop import SIDE_PX, InventedDeck, lay_out, webcam
from referee.lab.detector import paint
from referee.media.frames import Frame
from referee.store.observations import Moment, read_observations, write_observations
from referee.table.geometry import EDGE_MIDDLES, Table
from referee.table.watcher import TableWatcher
from tests.judge.table import MODEL

WIDTH_PX, FRAME_S = 34, 0.15
FELT, WOOD, SKIN = (60.0, 100.0, 50.0), (112.0, 142.0, 192.0), (120, 150, 205)
PRINTED = InventedDeck("white", np.random.default_rng(3))
ROW = [(kind, 0.36 + 0.095 * n, 0.5, 0) for n, kind in enumerate(["red", "green", "blue", "pink"])]


def in_front_of_south(*kinds):
    return [(kind, 0.36 + 0.09 * n, 0.83, 0) for n, kind in enumerate(kinds)]


@pytest.fixture(scope="module")
def deck():
    return taught_deck(PRINTED, paint.filled((SIDE_PX, SIDE_PX), FELT), WIDTH_PX, np.random.default_rng(0))


class Play:
    def __init__(self, detector, deck, colour=FELT):
        self.watcher = TableWatcher(Table.whole_picture((SIDE_PX, SIDE_PX)), detector, deck)
        self.top, self.judge, self.game = paint.filled((SIDE_PX, SIDE_PX), colour), Judge(MODEL), Game()
        self.t, self.moments, self.rng = 0.0, [], np.random.default_rng(0)
        self.hold(ROW, 1.5)

    def hold(self, cards, seconds, arms=(), light=1.0):
        """Each arm is a seat and the point that its hand is on."""
        scene = lay_out(self.top, PRINTED, cards, WIDTH_PX)
        for seat, at in arms:
            shoulder, hand = ((np.array(point) * SIDE_PX).astype(int).tolist() for point in (EDGE_MIDDLES[seat], at))
            cv2.line(scene, shoulder, hand, SKIN, 34, cv2.LINE_AA)
            cv2.circle(scene, hand, 32, SKIN, -1, cv2.LINE_AA)
        picture = webcam((scene * light).astype(scene.dtype), self.rng)
        for _ in range(round(seconds / FRAME_S)):
            self.judge.see(self.watcher.see(Frame.of(self.t, picture), bool(self.game.round and self.game.round.calls)))
            self.game = self.game.after(self.judge.decide(self.game))
            self.judge.stored()
            self.moments.append(self.judge.explain())
            self.t += FRAME_S

    def call(self):
        self.game = self.game.after(actions.call(self.game, self.t, Call.ON))

    @property
    def swaps(self):
        return [(swap.seat, swap.took, swap.gave) for swap in self.game.round.swaps]

    @property
    def gone(self):
        return [gone for moment in self.moments for gone in moment.seen.gone]


@pytest.fixture
def play(detector, deck):
    return Play(detector, deck)


@pytest.mark.parametrize("colour", [FELT, WOOD], ids=["felt", "wood like skin"])
def test_a_card_under_a_still_hand_is_covered_and_not_taken(detector, deck, colour):
    play = Play(detector, deck, colour)
    play.hold([("yellow", 0.45, 0.36, 0), *ROW], 1)
    play.hold([("yellow", 0.45, 0.36, 0), *ROW], 3, arms=[(Seat.NORTH, (0.45, 0.36))])
    assert [card.state for card in play.moments[-1].seen.cards if card.kind == "yellow"] == [State.COVERED]
    play.hold([("yellow", 0.45, 0.36, 0), *ROW], 1)
    assert play.gone == []


def test_coloured_light_and_a_shadow_over_half_the_table_take_no_card_and_touch_none(play):
    shadow = np.linspace(0.7, 1, SIDE_PX)[None, :, None]
    for light in (np.array([0.7, 0.85, 1]), shadow, np.array([1, 0.8, 0.7]) * shadow[:, ::-1], 1):
        play.hold(ROW, 0.9, light=light)
        assert [(card.state, card.touched) for card in play.moments[-1].seen.cards] == [(State.RESTING, 0)] * 4
    assert play.gone == []


def test_two_players_swapping_at_once_with_the_cards_hidden_in_their_hands_are_told_apart_by_their_arms(play):
    yellow, purple = ("yellow", 0.38, 0.36, 0), ("purple", 0.62, 0.64, 0)
    play.hold(ROW, 0.3, arms=[(Seat.WEST, ROW[0][1:3]), (Seat.EAST, ROW[3][1:3])])
    play.hold(ROW[1:3], 0.5)
    play.hold(ROW[1:3], 0.3, arms=[(Seat.WEST, yellow[1:3]), (Seat.EAST, purple[1:3])])
    play.hold([*ROW[1:3], yellow, purple], 4)
    assert sorted(play.swaps) == [(Seat.EAST, "pink", "purple"), (Seat.WEST, "red", "yellow")]


def test_a_swap_that_nobody_was_seen_to_make_has_no_seat(play):
    play.hold([*ROW[1:], ("yellow", 0.5, 0.36, 0)], 5)
    assert play.swaps == [(None, "red", "yellow")]


def test_a_card_whose_place_is_bare_in_the_last_frame_has_gone(play):
    play.hold([*ROW, ("yellow", 0.45, 0.36, 0)], 1.5)
    yellow = next(card.id for card in play.moments[-1].seen.cards if card.kind == "yellow")
    play.hold(ROW, FRAME_S)
    last = play.watcher.finish(play.t)
    assert (play.gone, [card.id for card in last.gone], len(last.cards)) == ([], [yellow], len(ROW))


def test_a_nudged_card_is_no_swap(play):
    play.hold([("red", 0.36, 0.62, 0.3), *ROW[1:]], 5)
    assert play.swaps == []


def test_a_card_that_was_moved_under_a_hand_is_not_counted_twice(play):
    first = ("purple", 0.68, 0.9, 0)
    play.call()
    play.hold(ROW, 1.5)
    play.hold([*ROW, first], 1)
    play.hold(ROW + in_front_of_south(*["purple"] * 3), 6, arms=[(Seat.SOUTH, first[1:3])])
    assert play.game.round.reading is None
    assert play.game.round.question.reason is ev.Reason.UNCLEAR_HAND


def test_a_card_that_one_look_loses_between_its_neighbours_is_looked_for_again(play, detector, monkeypatch):
    find = detector.find_at_scales

    def without_middle_cards(*arguments):
        boxes = find(*arguments)
        near = {box: sum(0.2 < box.distance(other) / box.length < 0.7 for other in boxes) for box in boxes}
        return [replace(box, width=box.length) if near[box] else box for box in boxes if near[box] < 2]

    def states():
        return sorted(card.state for card in play.moments[-1].seen.cards if card.kind == "yellow")

    cards = [*ROW, *(("yellow", 0.4 + 0.045 * n, 0.83, 0) for n in range(3))]
    play.call()
    play.hold(cards, play.watcher.limits.everything_every_s - play.t)
    with monkeypatch.context() as slip:
        slip.setattr(detector, "find_at_scales", without_middle_cards)
        play.hold(cards, 2 * FRAME_S)
    assert State.BURIED in states()
    play.hold(cards, 2 * FRAME_S)
    assert states() == [State.RESTING] * 3


def test_a_card_of_no_taught_kind_is_not_ruled_on(play):
    play.call()
    play.hold(ROW, 1.5)
    play.hold(ROW + in_front_of_south("blue", "blue", "blue", "teal"), 6)
    assert play.game.round.question.readings[0].cards == ("blue", "blue", "blue", None)


def test_saved_observations_give_the_same_ruling_with_no_pixels(play, tmp_path):
    play.call()
    play.hold(ROW + in_front_of_south(*["purple"] * 4) + [("back", 0.27, 0.83, 0)], 1.2)
    write_observations(tmp_path / "seen.jsonl.gz", [Moment(seen, play.watcher.view.table) for seen in play.moments])
    judge, game, call = Judge(MODEL), Game(), play.game.round.calls[0]
    for moment in read_observations(tmp_path / "seen.jsonl.gz"):
        game = game.after([call]) if moment.t == call.t else game
        judge.see(moment.explained.seen)
        game = game.after(judge.decide(game))
        judge.stored()
    assert game.log == play.game.log
    assert (game.round.reading.shown_by, game.round.reading.cards) == (Seat.SOUTH, ("purple",) * 4)
