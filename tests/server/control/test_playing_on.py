"""A win is in doubt, and the family deals again."""

import pytest

from referee.game import Call, Seat, Team, actions
from referee.game import events as ev
from referee.game.notices import game_notices
from referee.pipeline.runtime import Runtime
from referee.store.games import Origin
from tests.server.situations import PLUG_FOR_EAST, PLUG_FOR_NORTH, add, ask, rule
from tests.store.test_store import add_clip

OVERTURN = {"finding": "overturned", "hand": {"call": "on", "shown_by": "east", "has_set": True}}


def plugs(game):
    return [game.score.plugs(team) for team in Team]


@pytest.fixture
def played_on(runtime, scorekeeper):
    """North and south's third plug is disputed. Each team has had a plug since, and round 6 has a call."""
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    scorekeeper.act(actions.dispute)
    rule(runtime, PLUG_FOR_EAST, PLUG_FOR_NORTH)
    scorekeeper.act(actions.deal)
    runtime.calls.hear(runtime.clock.now(), Call.OFF)


def test_meanwhile_the_rounds_are_refereed_and_kept_out_of_the_score(runtime, client, played_on):
    score = client.get("/api/score").json
    assert (plugs(runtime.scorekeeper.game), score["round"], score["call"]) == ([3, 0], 6, "off")
    assert "have won, for now" in game_notices(runtime.scorekeeper.game)[0]


def test_if_the_win_stands_they_begin_the_next_game_with_their_clips(runtime, store, scorekeeper, client, played_on):
    thumbnail = store.games.keep_thumbnail(1, b"jpeg")
    add(runtime, ev.Gesture(9, 6, Seat.EAST, "lean", 10, 0.9, thumbnail))
    add_clip(runtime, 3)
    add_clip(runtime, 5)
    client.post("/review/1/3/end", json={"finding": "upheld"})
    assert "North & South won the last game" in game_notices(scorekeeper.game)[0]
    for keeper in scorekeeper, Runtime(store, Origin.PLAY).scorekeeper:
        won, new = keeper.load(1), keeper.game
        assert (plugs(won), len(won.rounds), won.settled) == ([3, 0], 3, True)
        assert (plugs(new), new.playing.number, new.playing.calls[0].call) == ([1, 1], 3, Call.OFF)
        assert [round_.dealer for round_ in new.rounds] == [Seat.EAST, Seat.SOUTH, Seat.WEST]
    assert [[clip.round for clip in store.clips.of_game(game).values()] for game in (1, 2)] == [[3], [2]]
    assert (store.games.thumbnail(2, thumbnail), scorekeeper.locate(1, 6)) == (b"jpeg", (2, 3))
    assert all(client.get(path).status_code == 200 for path in ("/review", "/review/1/2", "/review/2/3"))


def test_if_it_is_overturned_they_count_until_somebody_wins(scorekeeper, client, played_on):
    client.post("/review/1/3/end", json=OVERTURN)
    won, new = scorekeeper.load(1), scorekeeper.game
    assert (plugs(won), won.winning_round.number) == ([3, 2], 5)
    assert (plugs(new), new.playing.number) == ([0, 0], 1)


def test_leaving_the_game_takes_them_into_the_new_one(scorekeeper, client, played_on):
    client.post("/api/new-game", json={"leave": True})
    assert (plugs(scorekeeper.game), scorekeeper.load(1).disputed) == ([1, 1], [3])


@pytest.mark.parametrize(("choice", "game_id", "on_the_tv"), [(0, 2, [0, 1]), (1, 1, [2, 2])])
def test_rounds_after_a_question_at_match_point_follow_its_answer(
    runtime, scorekeeper, client, choice, game_id, on_the_tv
):
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)
    ask(runtime, ev.Reason.WHOSE_HAND, PLUG_FOR_NORTH, PLUG_FOR_EAST)
    scorekeeper.act(actions.deal)
    rule(runtime, PLUG_FOR_EAST)
    client.post("/api/answer", json={"round": 3, "choice": choice})
    assert (scorekeeper.game_id, plugs(scorekeeper.game)) == (game_id, on_the_tv)


def test_a_whole_game_that_was_played_meanwhile_is_a_game_of_its_own(runtime, scorekeeper, client, played_on):
    scorekeeper.act(actions.dismiss_call)
    rule(runtime, PLUG_FOR_EAST, PLUG_FOR_EAST, PLUG_FOR_NORTH)
    client.post("/review/1/3/end", json={"finding": "upheld"})
    assert [plugs(scorekeeper.load(game_id)) for game_id in (1, 2, 3)] == [[3, 0], [1, 3], [1, 0]]


def test_a_countdown_alone_leaves_the_winners_on_the_tv(runtime, scorekeeper, client):
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)
    ask(runtime, ev.Reason.WHOSE_HAND, PLUG_FOR_NORTH, PLUG_FOR_EAST)
    client.post("/api/countdown")
    client.post("/api/answer", json={"round": 3, "choice": 0})
    assert (scorekeeper.game_id, scorekeeper.game.settled) == (1, True)
