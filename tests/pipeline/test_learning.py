"""A card that a person corrects is named rightly the next time."""

from copy import copy

import cv2
import numpy as np
import pytest

from referee.cards.deck.corrections import FILE_NAME, ShownCard, corrected, corrections_of
from referee.cards.deck.taught import TaughtDeck
from referee.game import Call, Reading, Seat, actions
from referee.game.events import Finding
from referee.media.decode.recording import Recording
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.recorded import Inputs, judge_recording
from tests.media.films import film
from tests.pipeline.first_round import CALLS, ENDS_S, RATE_HZ, SIZE_WH, picture_at


def tinted(patch, degrees):
    hue, saturation, value = cv2.split(cv2.cvtColor(patch, cv2.COLOR_BGR2HSV))
    return cv2.cvtColor(
        cv2.merge([((hue.astype(int) + degrees // 2) % 180).astype(np.uint8), saturation, value]), cv2.COLOR_HSV2BGR
    )


def test_an_overturned_hand_is_named_rightly_the_next_time_and_after_a_restart_until_it_is_undone(
    runtime, store, scorekeeper, demo_table, demo_deck, tmp_path
):
    yellow, green = (demo_deck.patches[kind] for kind in ("yellow", "green"))
    deck = TaughtDeck({**demo_deck.patches, "yellow": green, "green": yellow})
    times = np.arange(0, ENDS_S, 1 / RATE_HZ)
    video = film(tmp_path / "round.mp4", paint=picture_at, size_wh=SIZE_WH, sound=None, times=times)
    store.change_settings(gestures=False)
    learner = Equipment(runtime, EquipmentOptions(deck=deck)).learner

    def play_the_round():
        runtime.game_night.new_game()
        runtime.begin_recording(video.name, lambda: ENDS_S)  # or what the TV said of the last could drown this call
        with Recording(video) as recording:
            judge_recording(runtime, recording, Inputs(demo_table, deck, CALLS))
        return scorekeeper.game.rounds[0].reading.cards

    assert play_the_round() == ("green",) * 4
    first, truth = scorekeeper.game_id, Reading(Call.ON, Seat.NORTH, True, ("yellow",) * 4)
    scorekeeper.act(lambda game, t: actions.review(game, t, 1, Finding.OVERTURNED, truth))
    learner.wait()
    assert play_the_round() == truth.cards
    assert deck.name(green[0]) == "green"

    next_evening = copy(deck)
    next_evening.corrected = None
    learner.take_up(next_evening)
    learner.wait()
    assert next_evening.name(yellow[0]) == "yellow"
    scorekeeper.act(actions.undo, game_id=first)
    learner.wait()
    assert next_evening.name(yellow[0]) == "green"


def test_a_damaged_list_of_corrections_is_set_aside(runtime, store, demo_deck):
    store.deck_path.mkdir()
    (store.deck_path / FILE_NAME).write_text('{"format": 1, "de')
    Equipment(runtime, EquipmentOptions(deck=demo_deck)).learner.wait()
    assert demo_deck.corrected is None and "corrected cards" in store.damage[FILE_NAME]


def shown(deck, *cards):
    pictures = [deck.patches[card][0] if isinstance(card, str) else card for card in cards]
    return [ShownCard(picture, deck.name(picture), True) for picture in pictures]


def test_a_card_in_odd_light_is_learnt_and_the_other_kinds_keep_their_names(demo_deck):
    odd = tinted(demo_deck.patches["blue"][0], 320)
    again = cv2.convertScaleAbs(np.roll(odd[::-1, ::-1], 2, axis=0), alpha=0.8)
    assert demo_deck.name(again) != "blue"
    deck = corrected(demo_deck, corrections_of(demo_deck, shown(demo_deck, "blue", odd, "blue", "blue"), ["blue"] * 4))
    assert deck.name(again) == "blue"
    assert all(deck.name(patches[0]) == kind for kind, patches in demo_deck.patches.items())


@pytest.mark.parametrize("case", ["which of four", "a stray card", "glare", "under fingers"])
def test_nothing_is_learnt_from_a_picture_that_may_not_show_that_kind(demo_deck, case):
    blue, reds = demo_deck.patches["blue"][0], shown(demo_deck, "red", "red", "red")
    hand, told = {
        "which of four": (shown(demo_deck, "red") + reds, "pink"),
        "a stray card": (shown(demo_deck, "blue") + reds, "red"),
        "glare": (shown(demo_deck, np.full_like(blue, 250)) + reds, "red"),
        "under fingers": ([ShownCard(tinted(blue, 320), None, False), *reds], "red"),
    }[case]
    assert corrections_of(demo_deck, hand, [told, "red", "red", "red"]) == []
