import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from referee.game import Call, Reading, Seat, Team, actions
from referee.pipeline.runtime import Runtime
from referee.pipeline.scorekeeper import StaleTapError
from referee.store.games import Origin


def plug(game, t):
    return actions.rule_by_hand(game, t, Reading(Call.ON, Seat.NORTH, True))


def plugs(scorekeeper):
    return scorekeeper.game.score.plugs(Team.NORTH_SOUTH)


@pytest.mark.parametrize(("origin", "resumed"), [(Origin.PLAY, 1), (Origin.DEMO, 1), (Origin.JUDGE, 0)])
def test_a_restart_resumes_a_game_from_the_table_but_not_a_judged_recording(store, origin, resumed):
    Runtime(store, origin).scorekeeper.act(plug)
    restarted = Runtime(store, Origin.PLAY).scorekeeper
    assert (plugs(restarted), restarted.paused) == (resumed, False)


def test_after_two_idle_hours_it_asks_however_often_it_is_restarted(store, monkeypatch):
    Runtime(store, Origin.PLAY).scorekeeper.act(lambda game, t: actions.call(game, t, Call.ON))
    later = time.time() + 7300
    monkeypatch.setattr(time, "time", lambda: later)
    assert [Runtime(store, Origin.PLAY).scorekeeper.paused for _ in range(2)] == [True, True]


def test_a_standing_call_is_moved_onto_the_new_recordings_clock(store):
    Runtime(store, Origin.PLAY).scorekeeper.act(lambda game, _: actions.call(game, 500, Call.ON))
    assert Runtime(store, Origin.PLAY).scorekeeper.game.round.calls[0].t < 100


def test_many_phones_at_once_count_once(store):
    scorekeeper = Runtime(store, Origin.PLAY).scorekeeper
    with ThreadPoolExecutor(8) as pool:
        errors = [tap.exception() for tap in [pool.submit(scorekeeper.act, plug, revision=0) for _ in range(8)]]
    assert (plugs(scorekeeper), sum(isinstance(error, StaleTapError) for error in errors)) == (1, 7)


def test_game_over_is_announced_once(store):
    scorekeeper, names = Runtime(store, Origin.PLAY).scorekeeper, []
    scorekeeper.observers.append(lambda _, event: names.append(event.name))
    for action in (plug, plug, plug, actions.reveal_signals):
        scorekeeper.act(action)
    assert names[-3:] == ["ruling", "game_over", "signals_revealed"]


def test_practice_leaves_no_trace(store, runtime, scorekeeper):
    scorekeeper.act(plug)
    runtime.practice.begin(afresh=True)
    scorekeeper.act(plug)
    scorekeeper.act(plug)
    runtime.practice.end()
    assert (plugs(scorekeeper), len(store.games.page(9)), store.games.practices()) == (1, 1, [])


def test_a_game_that_is_changed_off_the_tv_learns_of_the_new_clock_too(store, runtime, scorekeeper):
    scorekeeper.act(plug)
    scorekeeper.act(actions.dispute)
    runtime.game_night.new_game(leave=True)
    restarted = Runtime(store, Origin.PLAY).scorekeeper
    restarted.act(actions.dispute, game_id=1)
    assert [event.name for event in restarted.load(1).log[-3:]] == ["disputed", "resumed", "disputed"]
