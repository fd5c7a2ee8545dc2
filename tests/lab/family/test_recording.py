from collections import Counter
from random import Random

import pytest

from referee.game.score import tally
from referee.judge.ending.wording import SHOW_YOUR_CARDS
from referee.judge.observations import State
from referee.lab.family.people import Family
from referee.lab.family.rates import Rates
from referee.lab.family.recording import Recording


@pytest.fixture(scope="module")
def games():
    recordings = [Recording(seed, Rates(restart=0)) for seed in range(6)]
    return [(recording.family, list(recording)) for recording in recordings]


def test_a_seed_gives_the_same_game_again(games):
    assert list(Recording(3, Rates(restart=0))) == games[3][1]


def test_a_game_is_played_with_a_real_deck_until_it_is_won(games):
    for family, _ in games:
        awards = [(round_.reading.verdict, 1) for round_ in family.rounds]
        assert tally(awards).winner and not tally(awards[:-1]).winner
        held = [kind for player in family.players.values() for kind in player.hand]
        assert Counter(held + family.pile) <= Counter(family.deck.counts)


def test_a_card_that_has_rested_stays_until_it_is_reported_gone(games):
    for _, steps in games:
        rested, ended = set(), set()
        for seen in (step.observation for step in steps):
            ids, gone = {card.id for card in seen.cards}, {card.id for card in seen.gone}
            assert rested - ids == gone
            ended |= gone
            assert not ids & ended
            rested = {card.id for card in seen.cards if card.state is not State.MOVING}


def test_no_call_is_reported_from_before_the_time_that_was_said_to_be_heard():
    recording, heard_until, onsets = Recording(1, Rates(calls_given=0, buttons_only=0, overload=0)), 0, []
    for step in recording:
        onsets += [call.t - heard_until for call in step.calls if call.heard]
        heard_until = recording.microphone.heard_until
    assert len(onsets) >= 3 and min(onsets) > 0


def test_families_differ_and_keep_to_the_mean_rate():
    slaps = [Rates().of_one_family(Random(seed))["slap"] for seed in range(500)]
    assert min(slaps) < 0.01 and max(slaps) > 0.5
    assert sum(slaps) / len(slaps) == pytest.approx(Rates().slap, abs=0.02)


@pytest.mark.parametrize("hint", [None, SHOW_YOUR_CARDS])
def test_a_hand_is_laid_again_only_if_the_tv_asks(hint):
    recording = Recording(4, Rates(hint_followed=1))
    recording.family.hint = hint
    list(recording)
    assert any("laid them again" in line for _, line in recording.family.story) == bool(hint)


def test_a_habit_that_is_played_more_often_is_weighted_back_to_its_rate():
    drawn = []
    for seed in range(3000):
        family = Family(Random(seed), Rates(dropped_early=0.03), emphasis=3)
        drawn.append((family.does("dropped_early"), family.round.weight))
    assert sum(shows for shows, _ in drawn) / 3000 > 0.06
    assert sum(shows * weight for shows, weight in drawn) / 3000 == pytest.approx(0.03, abs=0.006)
