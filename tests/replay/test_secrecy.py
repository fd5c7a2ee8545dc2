"""What is public of a round, from made-up observations of a picture whose top is red, green and blue."""

from dataclasses import replace

import numpy as np
import pytest

from referee.game import Call, Reading, Seat, actions
from referee.game import events as ev
from referee.game.events import NoScore, Reason
from referee.judge.explanation import Role
from referee.replay.picture import MITTEN
from referee.replay.secrecy import Clearance, PublicTable, public_row
from tests.media.films import BLUE, GREEN, RED
from tests.replay.watching import share_of, watch
from tests.server.review.review_games import HAND_AREA, YELLOWS, add, card, keep_clip, moment, play_round

IN_RED, IN_GREEN, IN_BLUE = (1 / 6, 0.25), (0.5, 0.25), (0.825, 0.25)
TIMES_S = (np.arange(30) / 10).tolist()
HAND = ev.HandSeen(HAND_AREA, 102, 102.3)
ASKED = Clearance(settled=False, over=False, hands=(HAND,))


def throughout(roles):
    return [moment(t, roles) for t in TIMES_S]


def hand_of(apart=0.05, **fields):
    return {card(n, (0.75 + n * apart, 0.25), "blue", **fields): Role.SHOWN for n in range(4)}


def colours(client, url, tmp_path):
    """By the frame's time, which of the picture's three colours it has."""
    named = {"red": RED, "green": GREEN, "blue": BLUE}
    frames, has_sound = watch(client, url, tmp_path)
    assert has_sound
    return {round(t, 1): {name for name in named if share_of(named[name], image) > 0.002} for t, image in frames}


def test_the_picture_has_the_centre_and_from_its_time_the_shown_hand(runtime, client, tmp_path):
    play_round(runtime)
    lying = {card(1, IN_GREEN, "green"): Role.CENTRE, card(2, IN_RED, "red"): Role.STRAY}
    moments = [moment(t, lying | {card(3, IN_BLUE, "blue", touched=1): Role.SHOWN}) for t in TIMES_S]
    url = keep_clip(runtime, moments=moments)
    for t, seen in colours(client, url, tmp_path).items():
        assert seen == ({"green", "blue"} if t >= 2 else {"green"})
    names = {
        shape["text"] for each in client.get(url.replace(".mp4", "/seen")).json["moments"] for shape in each["shapes"]
    }
    assert names == {"blue", "North's hand", "North", "East", "South", "West"}

    runtime.scorekeeper.act(actions.undo)
    assert set().union(*colours(client, url, tmp_path).values()) == {"green"}, "the round is in play again"
    assert len(list(runtime.store.folder.glob("clips/*.public-*"))) == 1


@pytest.mark.parametrize("observed", [0, 10])
def test_what_the_referee_did_not_see_is_not_shown(runtime, client, tmp_path, observed):
    play_round(runtime)
    url = keep_clip(runtime, moments=throughout({card(1, IN_GREEN, "green"): Role.CENTRE})[:observed])
    assert all(
        seen == ({"green"} if observed and t < 2 else set()) for t, seen in colours(client, url, tmp_path).items()
    )


def test_damaged_observations_give_no_public_picture(runtime, store, client):
    play_round(runtime)
    url = keep_clip(runtime, moments=[moment(0, {})])
    next(store.folder.glob("clips/*.gz")).write_bytes(b"?")
    assert "damaged" in client.get(url).json["error"]
    assert client.get(f"{url}?view=wide&secrets=1", buffered=True).status_code == 200


@pytest.mark.parametrize(
    "doubt", [{"touched": 0.5}, {"size": (0.7, 0.75)}, {"size": (0.7, 1.25)}, {"brightness": 0.6}, {"genuine": 0.6}]
)
def test_a_card_that_the_judge_takes_for_the_centre_needs_every_sign_of_lying_there(doubt):
    moments = throughout({card(1, IN_RED, "red"): Role.CENTRE, card(2, IN_GREEN, "green", **doubt): Role.CENTRE})
    assert public_row(("red", "green", None), moments) == ("red", None)
    assert public_row(("red",), moments[:3]) == (), "fingers may not have been noticed yet"


@pytest.mark.parametrize(
    ("hand", "lying"),
    [
        (hand_of(apart=0.02), 4),
        (hand_of(apart=0.06, touched=1), 4),
        (hand_of(apart=0.02, touched=1), 0),
        (hand_of(apart=0.06, size=(0.7, 0.8)), 0),
        (dict(list(hand_of().items())[:1]), 0),
    ],
    ids=["a fan that is let go", "a row under fingers", "a fan in fingers", "tilted", "only the top card of a fan"],
)
def test_a_hand_that_is_asked_about_is_public_only_if_it_lies_on_the_table(hand, lying):
    public = PublicTable(throughout(hand), ASKED)
    assert (len(public.lying_at(102.5)), len(public.withheld_at(102.5))) == (lying, len(hand) - lying)
    assert public.shown_at(102.5) == []


def test_a_last_card_that_lands_beside_the_hand_after_it_was_clear_is_part_of_it():
    early = dict(list(hand_of(apart=0.06).items())[:2])
    beside, far = (replace(card(n, at, "blue"), since=102.4) for n, at in ((8, (0.65, 0.25)), (9, (0.3, 0.25))))
    moments = [moment(t, early | ({beside: Role.SHOWN, far: Role.SHOWN} if t > 2.35 else {})) for t in TIMES_S]
    assert {lying.card.id for lying in PublicTable(moments, ASKED).lying_at(102.8)} == {0, 1, 8}


def test_a_held_hand_that_was_asked_about_is_public_only_once_the_cards_are_dealt_again(runtime, scorekeeper):
    answers = (Reading(Call.ON, Seat.EAST, True), YELLOWS, NoScore.PLAY_ON)
    add(runtime, ev.Dealt(90, 1, Seat.SOUTH), ev.Question(103, 1, Reason.WHOSE_HAND, answers, hand=HAND))
    steps = [lambda game, t: [], lambda game, t: actions.answer(game, t, 1, 1), actions.deal]
    held = []
    for step in steps:
        scorekeeper.act(step)
        held.append(Clearance.of(scorekeeper.game, 1).in_fingers)
    assert held == [False, False, True]


def test_a_question_that_was_taken_back_leaves_no_hand(runtime, scorekeeper):
    asked = ev.Question(103, 1, Reason.NO_CALL, (YELLOWS,), hand=HAND)
    add(
        runtime,
        ev.Dealt(90, 1, Seat.SOUTH),
        asked,
        ev.Withdrawn(104, 1),
        ev.Question(120, 1, Reason.NO_HAND, (YELLOWS,)),
    )
    assert Clearance.of(scorekeeper.game, 1).hands == ()


def test_an_arm_is_drawn_only_in_the_centre_of_a_round_that_is_over(runtime, client, tmp_path):
    play_round(runtime)
    tapping, swapping = (None, (0.5, 0.3), None, None), (None, (0.5, 0.7), None, None)
    url = keep_clip(runtime, moments=[moment(t, {}, reach=tapping if t < 1.2 else swapping) for t in TIMES_S])

    def arms():
        return {round(t, 1) for t, image in watch(client, url, tmp_path)[0] if share_of(MITTEN, image) > 0.002}

    assert 1 < min(arms()) < 1.4
    runtime.scorekeeper.act(actions.undo)
    assert not arms()


def test_a_restart_changes_nothing_of_what_is_public(runtime, scorekeeper):
    play_round(runtime)
    before = Clearance.of(scorekeeper.game, 1)
    runtime.begin_recording("the next evening", lambda: 0)
    assert scorekeeper.game.round.calls[0].t < 0 and Clearance.of(scorekeeper.game, 1) == before
