"""Every situation that the TV must show, each as a function that brings the game and the display to it."""

from itertools import product

import numpy as np

from referee.game import actions
from referee.game import events as ev
from referee.game.events import Finding, NoScore, Reading, Reason
from referee.game.rules import Call, HouseRules
from referee.game.seats import Seat
from referee.game.steps import Said
from referee.media.decode.pictures import encode_jpeg
from referee.replay.programme import direct
from referee.server.scoreboard.display import Asking, Replay, Subject
from tests.server.review import review_games

REDS = ("red",) * 4
PLUG_FOR_NORTH = Reading(Call.ON, Seat.NORTH, True, REDS)
PLUG_FOR_EAST = Reading(Call.ON, Seat.EAST, True, ("blue",) * 4)
BROKEN_FOR_WEST = Reading(Call.ON, Seat.WEST, False, ("red", "red", "pink", "red"))


def add(runtime, *events):
    runtime.scorekeeper.act(lambda game, t: events)


def rule(runtime, *readings):
    for reading in readings:
        runtime.scorekeeper.act(lambda game, t, reading=reading: actions.rule_by_hand(game, t, reading))


def ask(runtime, reason, *answers):
    if not runtime.scorekeeper.game.playing:
        runtime.scorekeeper.act(actions.deal)
    add(runtime, ev.Question(0, len(runtime.scorekeeper.game.rounds), reason, answers))


def signal_and_win(runtime, picture=None):
    """North touches an ear before each of three winning calls. Returns the thumbnails' numbers."""
    jpeg = encode_jpeg(np.full((96, 96, 3), 128, np.uint8) if picture is None else picture, 200)
    thumbnails = [runtime.store.games.keep_thumbnail(runtime.scorekeeper.game_id, jpeg) for _ in range(3)]
    for thumbnail in thumbnails:
        number = len(runtime.scorekeeper.game.rounds) + 1
        t = 100.0 * number
        add(
            runtime,
            ev.Dealt(t, number, runtime.scorekeeper.game.next_dealer),
            ev.Swap(t + 9, number, Seat.NORTH, "red", "green", t + 8),
            ev.Gesture(t + 57, number, Seat.NORTH, "touch_ear", t + 58, 0.9, thumbnail),
            ev.Called(t + 60, number, Call.ON),
            ev.Ruling(t + 63, number, PLUG_FOR_NORTH),
        )
    return thumbnails


def no_camera(runtime, display):
    pass


def welcome(runtime, display):
    runtime.status.watching = runtime.status.listening = True


def ruling(runtime, display):
    welcome(runtime, display)
    rule(runtime, PLUG_FOR_EAST, BROKEN_FOR_WEST, PLUG_FOR_NORTH)


def watching(runtime, display):
    ruling(runtime, display)
    runtime.scorekeeper.act(actions.deal)
    runtime.scorekeeper.act(actions.new_lights)
    runtime.status.centre = ("green", "yellow", "purple", "bubble")


def empty_pile(runtime, display):
    watching(runtime, display)
    runtime.scorekeeper.act(actions.new_lights)
    runtime.scorekeeper.act(actions.new_lights)
    runtime.status.centre = ("pink", None, "orange", "candy cane stripes", "blue", "back")


def void_offered(runtime, display):
    runtime.store.change_settings(house=HouseRules(void_when_empty=True))
    runtime.seating.agree()
    empty_pile(runtime, display)


def countdown(runtime, display):
    watching(runtime, display)
    display.clock = lambda: 0
    display.count_down()


def call(runtime, display):
    watching(runtime, display)
    runtime.scorekeeper.act(lambda game, t: actions.call(game, t, Call.ON, Seat.SOUTH))


def hint(runtime, display):
    watching(runtime, display)
    runtime.scorekeeper.act(lambda game, t: actions.call(game, t, Call.OFF))
    runtime.status.hint = "Spread them out"


def contradicted(runtime, display):
    watching(runtime, display)
    add(runtime, ev.Ruling(0, 4, BROKEN_FOR_WEST, contradicts_swaps=True))


def disputed(runtime, display):
    ruling(runtime, display)
    runtime.scorekeeper.act(actions.dispute)


def overturned(runtime, display):
    disputed(runtime, display)
    runtime.scorekeeper.act(
        lambda game, t: actions.review(game, t, 3, Finding.OVERTURNED, Reading(Call.OFF, Seat.NORTH, True))
    )


def voided(runtime, display):
    watching(runtime, display)
    runtime.scorekeeper.act(actions.void)


def unsure_call(runtime, display):
    watching(runtime, display)
    runtime.calls.hear(runtime.clock.now(), Call.OFF, sure=False)


def fixing(runtime, display):
    disputed(runtime, display)
    display.asking = Asking(runtime.scorekeeper.game_id, 3, Said(fixing=True, call=Call.ON))


def replay(runtime, display):
    """With as much to say as a replay ever has."""
    watching(runtime, display)
    swaps = [ev.Swap(9, 4, seat, "red", "blue", 8.2 + n) for n, seat in enumerate(Seat)]
    hand = ev.HandSeen((0.4, 0.1, 0.6, 0.3), 12, 13)
    add(runtime, *swaps, ev.Called(10, 4, Call.ON), ev.Ruling(13, 4, BROKEN_FOR_WEST, hand=hand), ev.Disputed(14, 4))
    programme = direct(runtime.scorekeeper.game, 4, (7.5, 14), 7.5, None)
    display.show(Replay(None, "Round 4", subject=Subject(runtime.scorekeeper.game_id, 4), programme=programme))


def question(runtime, display):
    call(runtime, display)
    answers = [Reading(Call.ON, Seat.EAST, has_set, ("red", "red", None, "red")) for has_set in (True, False)]
    ask(runtime, Reason.UNCLEAR_HAND, *answers, NoScore.REPLAY)


def tie(runtime, display):
    watching(runtime, display)
    ask(runtime, Reason.TIE, PLUG_FOR_NORTH, Reading(Call.OFF, Seat.NORTH, True, REDS), NoScore.REPLAY)


def ten_answers(runtime, display):
    hint(runtime, display)
    runtime.status.hint = None
    answers = [Reading(Call.OFF, seat, has_set) for seat, has_set in product(Seat, (True, False))]
    ask(runtime, Reason.NO_HAND, *answers, NoScore.PLAY_ON, NoScore.REPLAY)


def earlier_question(runtime, display):
    question(runtime, display)
    runtime.scorekeeper.act(actions.deal)


def provisional(runtime, display):
    rule(runtime, PLUG_FOR_EAST)
    earlier_question(runtime, display)
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)


def winner(runtime, display):
    ruling(runtime, display)
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)


def game_night(runtime, display):
    """The second win of the evening, by a call that has a clip."""
    rule(runtime, *[PLUG_FOR_EAST] * 3)
    runtime.game_night.new_game()
    welcome(runtime, display)
    review_games.win(runtime)
    review_games.keep_clip(runtime, 3)


def disputed_win(runtime, display):
    winner(runtime, display)
    runtime.scorekeeper.act(actions.dispute)


def undone(runtime, display):
    watching(runtime, display)
    runtime.scorekeeper.act(actions.undo)
    runtime.scorekeeper.act(actions.undo)


def whose_hand(runtime, display):
    watching(runtime, display)
    ask(runtime, Reason.WHOSE_HAND, PLUG_FOR_NORTH, Reading(Call.ON, Seat.EAST, True, REDS), NoScore.REPLAY)
    runtime.status.hint = "Move your fingers"


def earlier_ten_answers(runtime, display):
    ten_answers(runtime, display)
    runtime.scorekeeper.act(actions.deal)


def signals(runtime, display):
    welcome(runtime, display)
    signal_and_win(runtime)
    runtime.scorekeeper.act(actions.reveal_signals)


def trouble(runtime, display):
    watching(runtime, display)
    runtime.status.trouble = "The camera has stopped. Check its cable; play resumes by itself."
    runtime.status.notices["hearing"] = "There is no microphone, so press the calls."


def resume(runtime, display):
    ruling(runtime, display)
    runtime.scorekeeper.paused = True


def practice(runtime, display):
    welcome(runtime, display)
    runtime.practice.begin(afresh=True)


def crowded(runtime, display):
    ten_answers(runtime, display)
    runtime.scorekeeper.act(actions.dispute)
    add(runtime, *actions.deal(runtime.scorekeeper.game, 0), ev.Ruling(0, 5, BROKEN_FOR_WEST, contradicts_swaps=True))
    runtime.status.notices.update(
        hearing="There is no microphone, so press the calls.",
        clips="The disk is nearly full, so no clips are kept. Scoring goes on.",
    )


# Each situation, with words that the TV must then show.
SITUATIONS = {
    no_camera: "No camera",
    welcome: "Go and agree your signal",
    watching: "Watching and listening",
    empty_pile: "shuffle the discards back",
    void_offered: "void the round",
    countdown: "3",
    call: "Lights on!",
    hint: "Spread them out",
    ruling: "had four red bulbs. The signal worked!",
    contradicted: "does not match the swaps",
    disputed: "Round 3 is disputed",
    overturned: "overturned on review",
    unsure_call: "Was that a call?",
    fixing: "Fixing round 3",
    replay: "after the call",
    voided: "No score this round",
    question: "Four of a kind?",
    tie: "Which call came first?",
    ten_answers: "Who showed",
    earlier_question: "Still open: round 4",
    provisional: "unless an answer changes it",
    winner: "The winners!",
    game_night: "Tonight:",
    disputed_win: "unless the dispute changes it",
    undone: "That result was undone",
    whose_hand: "Move your fingers",
    earlier_ten_answers: "Who showed?",
    signals: "Touching an ear",
    trouble: "Check its cable",
    resume: "Carry on with this game?",
    practice: "this score does not count",
    crowded: "The disk is nearly full",
}
