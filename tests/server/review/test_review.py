import json
import re

import pytest

from referee.game import Call, Reading, Seat, Team, actions
from referee.game import events as ev
from referee.server.review.routes import GAMES_PER_PAGE
from referee.store.games import Origin
from tests.media.films import SIZE_WH
from tests.replay.watching import watch
from tests.server.review.review_games import WHY, YELLOWS, add, keep_clip, play_round, win

NO_SET = {"call": "on", "shown_by": "north", "cards": ["yellow", "yellow", "yellow", "pink"]}
SWAP, GESTURE = "West took purple, gave bubble", "touching the nose"


def rounds_listed(client, url="/review"):
    return [tuple(map(int, link)) for link in re.findall(r'href="/review/(\d+)/(\d+)"', client.get(url).text)]


def test_disputed_games_and_rounds_come_first(runtime, scorekeeper, client):
    win(runtime)
    runtime.game_night.new_game()
    play_round(runtime)
    assert rounds_listed(client) == [(2, 1), (1, 1), (1, 2), (1, 3)]
    assert client.post("/review/1/2/dispute").status_code == 200
    assert rounds_listed(client) == [(1, 2), (1, 1), (1, 3), (2, 1)]


def test_a_page_reads_only_its_own_games(runtime, store, scorekeeper, client, monkeypatch):
    for _ in range(2 * GAMES_PER_PAGE + 2):
        play_round(runtime)
        runtime.game_night.new_game()
    read, load = [], store.games.load
    monkeypatch.setattr(store.games, "load", lambda game_id: read.append(game_id) or load(game_id))
    assert len(rounds_listed(client, "/review?page=2")) == len(read) == GAMES_PER_PAGE
    pages = [rounds_listed(client, f"/review?page={page}") for page in (1, 2, 3)]
    assert [game for page in pages for game, _ in page] == list(range(2 * GAMES_PER_PAGE + 2, 0, -1))
    assert "Older games" not in client.get("/review?page=3").text


@pytest.mark.parametrize("page", ["0", "-3", "two", "9" * 40])
def test_a_typed_page_number_does_no_harm(client, page):
    assert client.get(f"/review?page={page}").status_code == 200


@pytest.mark.parametrize("url", ["/review/7/1", "/review/1/0", "/review/1/2", f"/review/{10**30}/clips/1.mp4"])
def test_what_is_not_there_is_not_found(runtime, client, url):
    play_round(runtime)
    assert client.get(url).status_code == 404


def test_a_call_that_lapsed_is_listed_with_its_own_clip(runtime, client):
    add(runtime, ev.Dealt(0, 1, Seat.SOUTH), ev.Called(100.2, 1, Call.OFF), ev.Lapsed(101, 1, until=100.2))
    keep_clip(runtime, moment=100.2, hands=())
    add(runtime, ev.Called(101.5, 1, Call.ON), ev.Ruling(102.5, 1, YELLOWS))
    keep_clip(runtime)
    assert "“Lights off!” came to nothing" in client.get("/review").text
    page = client.get("/review/1/1").text
    assert "1. Lights off!" in page and 'aria-current="true">2. Lights on!' in page
    assert "/clips/1.mp4" in client.get("/review/1/1?clip=1").text


def test_the_public_video_is_made_once_and_served_in_ranges(runtime, store, client):
    play_round(runtime)
    url = keep_clip(runtime)
    whole = client.get(url, buffered=True).data
    (cropped,) = store.folder.glob("clips/*.public-*.mp4")
    made = cropped.stat().st_mtime_ns
    part = client.get(url, headers={"Range": "bytes=100-199"}, buffered=True)
    assert (part.status_code, part.data) == (206, whole[100:200])
    assert cropped.stat().st_mtime_ns == made
    saved = client.get(f"{url}?download=1", buffered=True)
    assert saved.headers["Content-Disposition"] == "attachment; filename=lights-on-game-1-round-1.mp4"


def test_mid_game_secrets_take_a_second_step(runtime, client, tmp_path):
    play_round(runtime)
    url = keep_clip(runtime)
    for plain in ("/review", "/review/1/1", "/review/1/1/case", url.replace(".mp4", "/frames")):
        assert not re.search("nose|took|view=wide", client.get(plain).text)
    assert client.get(f"{url}?view=wide").status_code == client.post(url.replace(".mp4", "/report")).status_code == 403
    page = client.get("/review/1/1?secrets=1").text
    assert SWAP in page and GESTURE in page
    frames, _ = watch(client, re.search(r'<video src="(.*?)"', page)[1].replace("&amp;", "&"), tmp_path)
    assert frames[0][1].shape[1::-1] == SIZE_WH


def test_after_the_game_gestures_wait_until_the_table_asks(runtime, scorekeeper, client):
    win(runtime)
    keep_clip(runtime)
    page = client.get("/review/1/1").text
    assert "view=wide" in page and SWAP in page and GESTURE not in page
    scorekeeper.act(actions.reveal_signals)
    assert GESTURE in client.get("/review/1/1").text


def test_a_win_that_an_answer_could_change_opens_nothing(runtime, scorekeeper, client):
    theirs = Reading(Call.ON, Seat.EAST, True)
    play_round(runtime, theirs)
    play_round(runtime, theirs)
    add(runtime, ev.Dealt(0, 3, Seat.NORTH), ev.Question(1, 3, ev.Reason.UNCLEAR_HAND, (theirs,)))
    win(runtime)
    assert scorekeeper.game.provisional
    assert client.get(f"{keep_clip(runtime)}?view=wide").status_code == 403


def test_a_disputed_win_opens_nothing_until_it_is_upheld(runtime, client):
    win(runtime)
    keep_clip(runtime, 3)
    client.post("/review/1/3/dispute")
    assert "view=wide" not in client.get("/review/1/3").text
    client.post("/review/1/3/end", json={"finding": "upheld"})
    assert "view=wide" in client.get("/review/1/3").text


def test_markers_come_from_the_clips_own_recording(runtime, scorekeeper, client):
    play_round(runtime)
    keep_clip(runtime)
    runtime.begin_recording("another evening", lambda: 0)
    add(runtime, ev.Dealt(100, 2, Seat.WEST), ev.Called(101, 2, Call.OFF))
    assert re.findall(r'class="marker" data-at="(.*?)" title="(.*?)"', client.get("/review/1/1").text) == [
        ("1.5", "Lights on!"),
        ("2.3", "Hand shown"),
        ("0.5", "A swap"),
    ]


def test_the_tv_gets_the_whole_picture_only_while_the_game_is_settled(runtime, store, client, display):
    play_round(runtime)
    throw = keep_clip(runtime).replace(".mp4", "/throw?view=wide&secrets=1")
    client.post(throw, json={"position_s": 1, "rate": 0.25})
    assert ".public-" in display.replay.path.name and (display.replay.position_s, display.replay.rate) == (1, 0.25)
    win(runtime)
    client.post(throw)
    assert display.replay.path == store.clips.path(store.clips.of_game(1)[1])
    client.post("/review/1/3/dispute")
    assert display.replay is None


def test_a_list_of_games_passes_over_those_that_have_been_deleted(runtime, client):
    play_round(runtime)
    assert rounds_listed(client, "/review?game=9&game=1") == [(1, 1)]
    assert "That game has been deleted" in client.get("/review?game=9").text


@pytest.mark.parametrize(("cards", "has_set"), [(("red", "red", "pink", "red"), True), (("pink",) * 4, False)])
def test_cards_that_an_answer_shows_to_be_misread_are_not_shown_beside_it(runtime, client, cards, has_set):
    answers = tuple(Reading(Call.ON, Seat.NORTH, is_set, cards) for is_set in (not has_set, has_set))
    add(runtime, ev.Dealt(90, 1, Seat.SOUTH), ev.Question(102, 1, ev.Reason.UNCLEAR_HAND, answers))
    client.post("/review/1/1/answer", json={"choice": 1})
    pages = [
        client.get(path).text.partition('id="overturn"')[0] for path in ("/review/1/1", "/review", "/", "/api/score")
    ]
    assert not any(re.search('"pink"|pink bulbs|only four', page) for page in pages)


@pytest.mark.parametrize(
    ("ending", "plugs", "broken", "dealer"),
    [
        ({"finding": "upheld"}, 1, 0, Seat.WEST),
        ({"finding": "inconclusive"}, 1, 0, Seat.WEST),
        ({"finding": "replay"}, 0, 0, Seat.SOUTH),
        ({"finding": "overturned", "hand": NO_SET}, 0, 1, Seat.WEST),
    ],
)
def test_the_score_follows_each_ending_once(runtime, scorekeeper, client, ending, plugs, broken, dealer):
    play_round(runtime)
    client.post("/review/1/1/dispute")
    tap = ending | {"revision": scorekeeper.game.revision}
    assert [client.post("/review/1/1/end", json=tap).status_code for _ in range(2)] == [200, 409]
    assert client.get("/api/score").json["teams"]["north-south"] == {"plugs": plugs, "broken": broken}
    assert scorekeeper.game.dealer is dealer and not scorekeeper.game.round.disputed


@pytest.mark.parametrize(
    "ending",
    [
        {},
        {"finding": "overturned"},
        {"finding": "upheld", "hand": NO_SET},
        {"finding": "overturned", "hand": NO_SET | {"cards": ["red"]}},
    ],
)
def test_half_an_ending_changes_nothing(runtime, scorekeeper, client, ending):
    play_round(runtime)
    log = scorekeeper.game.log
    assert client.post("/review/1/1/end", json=ending).status_code == 400
    assert scorekeeper.game.log == log


def test_overturning_reopens_a_finished_game_and_keeps_both_rulings(runtime, scorekeeper, client):
    win(runtime)
    url = keep_clip(runtime, 3)
    client.post("/review/1/3/end", json={"finding": "overturned", "hand": NO_SET})
    assert scorekeeper.game.score.winner is None
    history = client.get("/review/1/3").text.partition("History")[2]
    assert re.search(r"(?s)The referee ruled: A plug.*replaced.*Overturned: A broken bulb", history)
    assert client.get(f"{url}?view=wide").status_code == 403
    scorekeeper.act(actions.undo)
    assert re.search(r"(?s)Overturned: A broken bulb.*undone", history := client.get("/review/1/3/case").text)
    assert "replaced" not in history


def test_reviewing_an_old_game_leaves_the_one_in_hand_alone(runtime, scorekeeper, client):
    win(runtime)
    runtime.game_night.new_game()
    play_round(runtime)
    client.post("/review/1/1/end", json={"finding": "replay"})
    assert [scorekeeper.load(game_id).score.plugs(Team.NORTH_SOUTH) for game_id in (1, 2)] == [2, 1]


def test_deleting_a_game_takes_its_clips_and_what_was_made_from_them(runtime, store, scorekeeper, client):
    play_round(runtime)
    client.get(url := keep_clip(runtime), buffered=True)
    assert client.post("/review/1/delete").status_code == 200
    assert not list(store.folder.glob("clips/*")) and not scorekeeper.game.rounds
    assert client.get(url).status_code == 404
    assert "Nothing to review yet" in client.get("/review").text


@pytest.mark.parametrize("spoil", [lambda path: path.unlink(), lambda path: path.write_bytes(b"not a video")])
def test_a_lost_clip_gets_a_sentence_and_the_round_can_still_be_reviewed(runtime, store, client, spoil):
    play_round(runtime)
    url = keep_clip(runtime)
    spoil(next(store.folder.glob("clips/*.mp4")))
    for view in ("", "?view=wide&secrets=1"):
        answer = client.get(url.replace(".mp4", f"/frames{view}"))
        assert answer.status_code == 400 and answer.json["error"]
    assert client.get("/review/1/1").status_code == 200


def test_names_stay_text(runtime, store, scorekeeper, client):
    store.change_settings(players={"north": '"><i>N'}, teams={"north-south": "<i>{{7*7}}"})
    runtime.seating.agree()
    win(runtime)
    keep_clip(runtime)
    for url in ("/review", "/review/1/1?secrets=1", "/review/1/1/case"):
        page = client.get(url).text
        assert "&lt;i&gt;{{7*7}}" in page and "<i>N" not in page and "<i>{" not in page


def test_practice_is_not_listed(runtime, store, scorekeeper, practice, client):
    practice.begin(afresh=True)
    play_round(runtime)
    assert store.games.info(scorekeeper.game_id).origin is Origin.PRACTICE
    assert rounds_listed(client) == []


def ask(runtime):
    answers = (Reading(Call.ON, Seat.NORTH, False), YELLOWS)
    add(runtime, ev.Dealt(90, 1, Seat.SOUTH), ev.Question(102, 1, ev.Reason.UNCLEAR_HAND, answers, why="A thumb."))


def test_an_old_games_question_is_answered_on_its_page_and_cannot_be_upheld(runtime, scorekeeper, client):
    ask(runtime)
    runtime.game_night.new_game()
    page = client.get("/review/1/1").text
    assert "What was the call?" in page and "Why I asked:</b> A thumb." in page and "Uphold" not in page
    assert client.post("/review/1/1/end", json={"finding": "upheld"}).status_code == 400
    assert [client.post("/review/1/1/answer", json={"choice": 1}).status_code for _ in range(2)] == [200, 400]
    assert scorekeeper.load(1).round.reading == YELLOWS and not scorekeeper.game.rounds


def test_a_hand_that_answers_a_question_overturns_nothing(runtime, scorekeeper, client):
    ask(runtime)
    assert client.post("/review/1/1/hand", json={"hand": NO_SET}).status_code == 200
    assert (scorekeeper.game.round.reading.has_set, scorekeeper.game.round.finding) == (False, None)


def test_an_overturned_round_still_says_why_it_was_ruled_and_offers_no_uphold(runtime, client):
    play_round(runtime)
    assert f"Why I ruled so:</b> {WHY}" in client.get("/review/1/1").text
    client.post("/review/1/1/end", json={"finding": "overturned", "hand": NO_SET})
    page = client.get("/review/1/1").text
    assert "Why I had ruled “A plug for" in page and "Uphold" not in page and "Replace that decision?" in page


def test_only_the_latest_round_is_played_again_with_the_same_dealer(runtime, client):
    play_round(runtime)
    play_round(runtime)
    assert ["same dealer" in client.get(f"/review/1/{number}").text for number in (1, 2)] == [False, True]


def test_a_hand_can_be_overturned_in_the_kinds_that_its_game_was_played_with(runtime, scorekeeper, client):
    play_round(runtime, Reading(Call.ON, Seat.NORTH, True, ("robin",) * 4))
    hand = NO_SET | {"cards": ["robin", "robin", "robin", "red"]}
    assert client.post("/review/1/1/end", json={"finding": "overturned", "hand": hand}).status_code == 200


def test_a_round_with_no_clip_is_given_a_true_reason(runtime, scorekeeper, client):
    play_round(runtime)
    scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, YELLOWS))
    assert ["No camera" in client.get(f"/review/1/{number}").text for number in (1, 2)] == [False, True]


def test_the_first_releases_clip_marks_its_hand_when_all_four_cards_were_down(runtime, store, client):
    play_round(runtime)
    keep_clip(runtime)
    (clip,) = store.clips.of_game(1).values()
    old = clip.model_dump(exclude={"hands", "for_dispute", "uploaded"}) | {"hand": clip.hands[0].quad, "hand_from": 102}
    store.games._db.write("UPDATE clips SET fields = ?", json.dumps(old))
    page = client.get("/review/1/1").text
    assert 'data-at="2.5" title="Hand shown"' in page and "What I see" not in page


def test_a_damaged_game_is_listed_as_such_beside_the_others_and_can_be_deleted(runtime, store, scorekeeper, client):
    for _ in range(2):
        play_round(runtime)
        runtime.game_night.new_game()
    store.games._db.write("DELETE FROM events WHERE game = 1 AND position = 1")
    store.games._db.write("INSERT INTO events VALUES (1, 1, 1, 'swap', '{')")
    assert "record was lost" in client.get("/review").text and rounds_listed(client) == [(2, 1), (1, 1)]
    assert client.post("/review/1/delete").status_code == 200
    assert "record was lost" not in client.get("/review").text
