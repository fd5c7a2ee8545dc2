"""What I see, over the wide picture."""

from referee.game import Seat
from referee.judge.explanation import Role
from tests.server.review.review_games import card, keep_clip, moment, play_round

IN_RED, IN_GREEN, IN_BLUE = (1 / 6, 0.25), (0.5, 0.25), (0.825, 0.25)
NORTHS_ARM = (0.9, 0.1, 0, 0)


def words(client, url):
    moments = client.get(url.replace(".mp4", "/seen?view=wide&secrets=1")).json["moments"]
    return {moment["t"]: {shape["text"] for shape in moment["shapes"]} - {""} for moment in moments}


def test_cards_are_named_and_ignored_ones_say_why_and_the_hand_says_whose_arm(runtime, client):
    play_round(runtime)
    roles = {
        card(1, IN_RED, "red", confidence=0.6): Role.CENTRE,
        card(2, IN_GREEN, "green"): Role.DISCARD,
        card(3, IN_BLUE, "blue", brought_by=NORTHS_ARM): Role.SHOWN,
        card(4, (0.5, 0.8), "pink", genuine=0.1): Role.STRAY,
    }
    url = keep_clip(runtime, moments=[moment(2.5, roles, Seat.NORTH)])
    assert words(client, url) == {2.5: {"red?", "green", "A discard", "blue", "North's arm brought these"}}
    assert client.get(url.replace(".mp4", "/seen?view=wide")).status_code == 403


def test_a_guess_that_the_judge_dropped_is_not_drawn_as_a_shown_hand(runtime, client):
    play_round(runtime)
    url = keep_clip(runtime, moments=[moment(2.5, {card(1, IN_RED, "red", touched=1): Role.SHOWN}, Seat.EAST)])
    assert words(client, url) == {2.5: {"red", "Only being held"}}
