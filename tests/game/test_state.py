from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from referee.errors import RefereeError
from referee.game import Award, Call, Game, HouseRules, Reading, Seat, Team, actions
from referee.game.events import Finding, NoScore
from tests.game.play import EW, EW_PLUG, NS, NS_BROKEN, NS_PLUG, asked, do, played, standing


def test_three_plugs_win_and_three_broken_bulbs_lose():
    assert played(NS_PLUG, EW_PLUG, NS_PLUG).score.winner is None
    assert played(NS_PLUG, EW_PLUG, NS_PLUG, NS_PLUG).score.winner is NS
    assert played(NS_BROKEN, NS_PLUG, NS_BROKEN, NS_BROKEN).score.winner is EW


def test_a_finished_game_takes_no_more_rounds():
    with pytest.raises(RefereeError, match="over"):
        played(*[NS_PLUG] * 4)


def test_a_void_round_passes_the_deal_and_a_replayed_one_does_not():
    assert standing(do(Game(), actions.void)) == ([(0, 0), (0, 0)], None, Seat.WEST)
    replayed = do(asked(Game(), NS_PLUG, NoScore.REPLAY), actions.answer, 1, 1)
    assert standing(replayed) == ([(0, 0), (0, 0)], None, Seat.SOUTH)


def test_a_corrected_dealer_passes_the_deal_on_from_there():
    game = do(Game(), actions.correct_dealer, Seat.NORTH)
    assert played(NS_PLUG, game=game).dealer is Seat.EAST
    in_play = do(do(Game(), actions.deal), actions.correct_dealer, Seat.EAST)
    assert (in_play.dealer, played(NS_PLUG, game=in_play).dealer) == (Seat.EAST, Seat.SOUTH)


def test_the_pile_gives_three_new_lights_and_is_full_again_after_a_shuffle():
    game, left = Game(), []
    for _ in range(5):
        game = do(game, actions.new_lights)
        left.append(game.round.new_lights_left)
    assert left == [2, 1, 0, 3, 2]


def test_an_open_question_blocks_nothing_and_makes_a_win_provisional_only_if_it_could_change_it():
    game = do(asked(played(EW_PLUG, EW_PLUG), EW_PLUG, NoScore.PLAY_ON), actions.deal)
    game = played(NS_PLUG, NS_PLUG, NS_PLUG, game=game)
    assert (game.score.winner, game.provisional) == (NS, True)
    answered = do(game, actions.answer, 3, 0)
    assert (answered.score.winner, answered.provisional) == (EW, False)

    harmless = played(NS_PLUG, NS_PLUG, NS_PLUG, game=do(asked(Game(), EW_PLUG), actions.deal))
    assert (harmless.score.winner, harmless.provisional) == (NS, False)


def test_a_question_is_answered_once():
    game = do(asked(Game(), NS_PLUG), actions.answer, 1, 0)
    with pytest.raises(RefereeError, match="already"):
        do(game, actions.answer, 1, 0)


def test_pressing_a_call_answers_on_or_off():
    game = do(asked(Game(), NS_PLUG, NS_BROKEN, NoScore.PLAY_ON), actions.call, Call.OFF)
    assert (len(game.rounds), game.round.reading) == (1, NS_BROKEN)


def test_a_late_press_at_a_watched_table_starts_no_round():
    with pytest.raises(RefereeError, match="round is over"):
        do(played(NS_PLUG), actions.call, Call.ON, watched=True)
    assert len(do(played(NS_PLUG), actions.call, Call.ON).rounds) == 2


@pytest.mark.parametrize("pressed_first", [True, False])
def test_the_same_call_heard_and_pressed_is_one_call(pressed_first):
    steps = [lambda g: actions.call(g, 5.8, Call.ON, Seat.WEST), lambda g: actions.hear(g, 5.0, Call.ON)]
    game = do(Game(), actions.deal)
    for step in steps if pressed_first else reversed(steps):
        game = game.after(step(game))
    assert [(call.t, call.caller) for call in game.round.calls] == [(5.0, Seat.WEST)]


def test_a_press_settles_an_unclear_word():
    game = do(do(Game(), actions.deal), actions.hear, Call.ON, False, t=5)
    assert [(call.call, call.sure) for call in do(game, actions.call, Call.OFF, t=6).round.calls] == [(Call.OFF, True)]


def test_calls_are_heard_only_during_a_round():
    assert actions.hear(Game(), 1, Call.ON) == []
    assert actions.hear(played(NS_PLUG), 1, Call.ON) == []
    assert actions.hear(do(Game(), actions.deal, t=10), 9, Call.ON) == []


def test_overturning_reopens_a_finished_game_hides_its_signals_and_keeps_both_rulings():
    game = do(do(played(NS_PLUG, NS_PLUG, NS_PLUG), actions.reveal_signals), actions.dispute, 2)
    game = do(game, actions.review, 2, Finding.OVERTURNED, NS_BROKEN)
    assert (standing(game)[:2], game.signals_revealed) == (([(2, 1), (0, 0)], None), False)
    assert [e.reading for e in game.log if getattr(e, "reading", None) and e.round == 2] == [NS_PLUG, NS_BROKEN]


@pytest.mark.parametrize("finding", [Finding.UPHELD, Finding.INCONCLUSIVE])
def test_a_ruling_stands_unless_it_is_overturned(finding):
    game = do(do(played(NS_PLUG), actions.dispute), actions.review, 1, finding)
    assert (game.round.reading, game.round.disputed) == (NS_PLUG, False)


def test_correcting_the_score_can_end_a_game_and_reopen_it():
    won = do(played(NS_PLUG, EW_PLUG), actions.correct_score, NS, Award.PLUG, 3)
    assert standing(won)[:2] == ([(3, 0), (1, 0)], NS)
    assert do(won, actions.correct_score, NS, Award.PLUG, 2).score.winner is None


@pytest.mark.parametrize("hand", [["red"] * 3, ["red", "red", "red", None], ["red", "red", "red", "back"]])
def test_an_entered_hand_is_four_bulbs(hand):
    with pytest.raises(RefereeError, match="four"):
        actions.read_hand(Call.ON, Seat.NORTH, hand, HouseRules())


readings = st.builds(Reading, st.sampled_from(Call), st.sampled_from(Seat), st.booleans())
rounds = st.integers(1, 6)
moves = st.one_of(
    st.tuples(st.just(actions.rule_by_hand), readings),
    st.tuples(st.just(actions.call), st.sampled_from(Call)),
    st.tuples(st.sampled_from([actions.deal, actions.void, actions.undo, actions.dismiss_call, actions.new_lights])),
    st.tuples(st.just(actions.review), rounds, st.just(Finding.OVERTURNED), readings),
    st.tuples(st.just(actions.correct_score), st.sampled_from(Team), st.sampled_from(Award), st.integers(0, 3)),
    st.tuples(st.just(actions.correct_dealer), st.sampled_from(Seat)),
)


def after_all(some_moves):
    game = Game()
    for t, move in enumerate(some_moves):
        with suppress(RefereeError):
            game = do(game, *move, t=float(t))
    return game


@given(st.lists(moves, max_size=30))
def test_there_is_a_winner_exactly_when_a_team_has_three_of_something(some_moves):
    score = after_all(some_moves).score
    assert min(score.counts.values(), default=0) >= 0
    winners = {team for team in Team if score.plugs(team) >= 3 or score.broken(team.opponents) >= 3}
    assert score.winner in (winners or {None})


@given(st.lists(moves, max_size=20), readings)
def test_undo_restores_the_whole_standing(some_moves, reading):
    before = after_all(some_moves)
    if not before.score.winner:
        undone = do(do(before, actions.rule_by_hand, reading), actions.undo)
        assert standing(undone) == standing(before)
        assert undone.revision == before.revision + 2


@given(st.lists(readings, max_size=12))
def test_whole_games_give_one_card_a_round_and_rotate_the_deal(some_readings):
    game = after_all([(actions.rule_by_hand, reading) for reading in some_readings])
    assert sum(game.score.counts.values()) == len(game.rounds) <= 9
    assert [round_.dealer for round_ in game.rounds] == (["south", "west", "north", "east"] * 3)[: len(game.rounds)]


def test_the_score_after_a_round_holds_the_corrections_that_had_been_made_by_then():
    game = do(played(NS_PLUG), actions.correct_score, EW, Award.PLUG, 2)
    game = do(game, actions.rule_by_hand, NS_PLUG)
    after = [game.score_after(number) for number in range(3)]
    assert [(score.plugs(NS), score.plugs(EW)) for score in after] == [(0, 0), (1, 2), (2, 2)]
