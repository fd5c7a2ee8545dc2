"""The referee never hears itself as a call."""

import pytest

from referee.game import Call, Game, HouseRules, Seat, Team, actions
from referee.game import events as ev
from referee.server.scoreboard.display import Replay
from referee.server.scoreboard.speech import spoken_ruling
from tests.game.play import NS_PLUG, played
from tests.server.situations import PLUG_FOR_NORTH, rule


class Time:
    s = 0.0


@pytest.fixture
def now(runtime):
    now = Time()
    runtime.begin_recording("camera", lambda: now.s)
    return now


def heard(runtime, *onsets):
    """Which of these calls got through, to the open round or to the judge."""
    for onset in onsets:
        runtime.calls.hear(onset, Call.ON)
    round_ = runtime.scorekeeper.game.open_round
    calls = round_.calls if round_ else runtime.calls.strays
    return [call.t for call in calls]


def test_a_spoken_ruling_has_no_word_of_a_call_whatever_the_names():
    names = ev.Names({Seat.NORTH: "Dwight", Seat.SOUTH: "Ann"}, {Team.NORTH_SOUTH: "Lights Off"})
    assert spoken_ruling(played(*[NS_PLUG] * 3, game=Game([ev.Agreed(0, names, HouseRules())]))) == (
        "North had four of a kind. The signal worked! A plug for North and Ann. The winners are North and Ann!"
    )


def test_nothing_heard_while_a_ruling_is_spoken_reaches_the_judge(runtime, scorekeeper, now):
    now.s = 100
    rule(runtime, PLUG_FOR_NORTH)
    assert heard(runtime, 99, 103, 111) == [99, 111]


def test_calls_count_again_as_soon_as_a_round_opens(runtime, scorekeeper, now):
    rule(runtime, PLUG_FOR_NORTH)
    now.s = 4
    scorekeeper.act(actions.deal)
    assert heard(runtime, 5) == [5]


def test_the_call_in_a_replay_is_not_a_call(runtime, scorekeeper, display, client, now, tmp_path):
    scorekeeper.act(actions.deal)
    display.show(Replay(tmp_path / "replay.mp4", "Round 1", position_s=5, rate=0.5, length_s=15))
    assert heard(runtime, 19, 21) == [21]
    now.s = 50
    client.post("/api/own-sound", json={"seconds": 3})
    assert heard(runtime, 52, 54) == [21, 54]


def test_a_press_between_rounds_at_a_watched_table_is_kept_for_the_judge(runtime, scorekeeper, status, client):
    rule(runtime, PLUG_FOR_NORTH)
    status.watching = True
    assert "If I missed the deal" in client.post("/api/call", json={"call": "off"}).json["error"]
    assert [(call.round, call.call, call.pressed) for call in runtime.calls.strays] == [(2, Call.OFF, True)]
    assert len(scorekeeper.game.rounds) == 1
