import re

import numpy as np
import pytest

from referee.game import Call, Reading, Seat, Team, actions
from referee.gestures.room import camera_height_m
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.practice import UNATTENDED_S
from referee.pipeline.runtime import Runtime
from referee.server.setup.advice import signals_advice, view_advice
from referee.store.games import Origin
from referee.table.geometry import Table
from tests.media.capture.portaudio import PortAudio
from tests.server.setup.setup_family import SPOTS, TABLE, cards_laid_out, still_camera, wait_for_picture
from tests.streams import MjpegServer

OUTLINE = TABLE.model_dump(mode="json")
PLAYERS = {"players": {"north": " Upstairs "}, "teams": {"east-west": "Tinsel"}, "house": {"wild_bubbles": True}}


@pytest.fixture
def equipment(runtime):
    equipment = Equipment(runtime, EquipmentOptions(speech_model=None))
    yield equipment
    equipment.stop()


@pytest.fixture
def watch(client, tmp_path):
    """Chooses a camera that shows one picture, and waits for it."""
    phones = []

    def watch_(image, **options):
        phones.append(MjpegServer(still_camera(tmp_path, image), rate_hz=3, **options))
        login = f"//family:{options['password']}@" if options else "//"
        assert client.post("/setup/camera", json={"source": phones[-1].url.replace("//", login)}).status_code == 200
        wait_for_picture(client)
        return phones[-1]

    yield watch_
    for phone in phones:
        phone.close()


def score_a_plug(runtime):
    runtime.scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.NORTH, True)))


def look(client, **asked):
    return client.post("/setup/deck/look", json={"afresh": True} | asked).json["cards"]


def grey(level):
    return np.full((180, 320, 3), level, np.uint8)


def test_opening_the_page_begins_no_practice(scorekeeper, client):
    for url in ("/setup", "/setup/live", "/setup/table", "/setup/picture.jpg"):
        assert client.get(url).status_code in (200, 204)
    client.post("/setup/attend")
    assert not scorekeeper.practising


def test_nothing_done_in_set_up_changes_the_score(runtime, scorekeeper, client):
    score_a_plug(runtime)
    client.post("/setup/begin")
    client.post("/setup/practice-call", json={"call": "on"})
    score_a_plug(runtime)
    client.post("/setup/players", json=PLAYERS)
    client.post("/setup/play")
    assert (
        not scorekeeper.practising
        and len(scorekeeper.game.rounds) == scorekeeper.game.score.plugs(Team.NORTH_SOUTH) == 1
    )
    assert scorekeeper.game.names.player(Seat.NORTH) == "Upstairs" and scorekeeper.game.house.wild_bubbles
    assert client.post("/setup/practice-call", json={"call": "on"}).status_code == 409


def test_names_typed_for_tonight_do_not_rename_an_unfinished_game_even_after_a_restart(runtime, store, client):
    score_a_plug(runtime)
    for url in ("/setup/begin", "/setup/players", "/setup/leave", "/setup/players"):
        client.post(url, json=PLAYERS)
    assert Runtime(store, Origin.PLAY).scorekeeper.game.names.players == {}
    assert "under the new names" in client.get("/setup").text
    client.post("/setup/play", json={"new_game": True})
    assert [store.games.load(n).names.player(Seat.NORTH) for n in (1, runtime.scorekeeper.game_id)] == [
        "North",
        "Upstairs",
    ]


def test_a_practice_that_nobody_is_looking_at_ends_by_itself(scorekeeper, practice, app, client, stranger):
    now = 0
    practice.clock = lambda: now
    client.post("/setup/begin")
    now += UNATTENDED_S - 1
    client.post("/setup/attend")
    now += UNATTENDED_S - 1
    client.get("/setup/live")
    assert scorekeeper.practising
    now += 2
    stranger.get("/api/score")
    assert not scorekeeper.practising


def test_an_old_game_is_still_asked_about_after_a_visit_to_set_up(runtime, store, scorekeeper, client):
    score_a_plug(runtime)
    store.change_settings(set_up=True)
    scorekeeper.paused = True
    client.post("/setup/begin")
    client.post("/setup/begin", json={"afresh": True})
    client.post("/setup/leave")
    assert scorekeeper.paused and "Start a new game instead" in client.get("/setup").text
    client.post("/setup/play")
    assert not scorekeeper.paused and scorekeeper.game.rounds


def test_a_late_second_tap_on_new_game_leaves_the_new_one_alone(runtime, scorekeeper, client):
    score_a_plug(runtime)
    for _ in range(2):
        client.post("/setup/play", json={"new_game": True, "game": 1})
        score_a_plug(runtime)
    assert (scorekeeper.game_id, len(scorekeeper.game.rounds)) == (2, 2)


def test_a_streams_address_outlives_other_cameras_and_its_password_is_never_shown(store, client, watch):
    watch(grey(150), password="mistletoe")
    assert "mistletoe" in store.settings.source
    assert not any("mistletoe" in client.get(url).text for url in ("/setup", "/setup/live"))
    shown = re.search(r'id="address" type="text" value="(http://•••@127.0.0.1:\d+/video)"', client.get("/setup").text)
    assert client.post("/setup/camera", json={"source": shown[1]}).status_code == 200
    assert "mistletoe" in store.settings.source
    client.post("/setup/camera", json={"source": None})
    assert store.settings.source is None and client.get("/setup/picture.jpg").status_code == 204

    client.post("/camera/start", json={"sender": "kitchen"})
    assert shown[0] in client.get("/setup").text
    assert client.post("/setup/camera", json={"source": shown[1]}).status_code == 200
    assert "mistletoe" in store.settings.source


@pytest.mark.parametrize("address", ["http://", "rtsp://", "http:///video", "http://:8080/video", "http://name:word@/"])
def test_an_address_with_no_host_is_refused_and_not_tried(client, monkeypatch, address):
    monkeypatch.setattr("av.open", lambda *_, **__: pytest.fail("it was tried"))
    assert "names no camera" in client.post("/setup/camera", json={"source": address}).json["error"]


def test_a_wrong_address_keeps_the_camera_that_worked(store, client, watch, tmp_path):
    phone = watch(grey(150))
    video = still_camera(tmp_path, grey(99))
    for wrong in (phone.url + "s", phone.url.removeprefix("http://"), "", str(video), video.as_uri()):
        answer = client.post("/setup/camera", json={"source": wrong})
        assert answer.status_code == 400 and "address" in answer.json["error"]
    assert store.settings.source == phone.url
    wait_for_picture(client)


def test_the_outline_is_remembered_for_a_picture_of_its_shape_only(runtime, client, watch):
    watch(grey(150))
    assert not client.get("/setup/table").json["table"]
    client.post("/setup/table", json={"table": OUTLINE | {"shape": "round"}})
    assert Equipment(runtime, EquipmentOptions()).table == TABLE.model_copy(update={"shape": "round"})
    shown = client.get("/setup/table").json
    assert shown["table"]["shape"] == "round" and shown["table"]["corners"][0] == pytest.approx([160, 154 / 6])
    watch(np.full((240, 320, 3), 150, np.uint8))
    assert not client.get("/setup/table").json["table"]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"corners": OUTLINE["corners"][::-1]}, "clockwise"),
        ({"fov": 500}, "between 20 and 170"),
        ({"size": [90, 90]}, "between 30 and 500 cm"),
    ],
)
def test_a_bad_outline_is_refused_in_plain_words(client, equipment, change, words):
    assert words in client.post("/setup/table", json={"table": OUTLINE | change}).json["error"]
    assert equipment.table is None


def test_a_name_too_long_for_the_tv_saves_nothing(store, client):
    assert client.post("/setup/players", json=PLAYERS | {"players": {"north": "n" * 25}}).status_code == 400
    assert not store.settings.teams


def test_what_was_found_damaged_is_said_where_it_is_mended(client, status):
    status.show("table.toml", "Mark the table again.")
    assert "Mark the table again." in client.get("/setup").text


def test_names_stay_text(client):
    client.post("/setup/players", json=PLAYERS | {"players": {"north": "'\"><i>N"}})
    client.post("/setup/play")
    page = client.get("/setup").text
    assert "&lt;i&gt;N" in page and "<i>" not in page


@pytest.mark.parametrize("url", ["/setup/deck/look", "/setup/table/advice"])
def test_what_needs_a_picture_says_so(client, url):
    assert "no picture" in client.post(url, json={"table": OUTLINE}).json["error"]


def test_dim_light_is_named(client, watch):
    watch(grey(30))
    assert "too dim" in client.post("/setup/table/advice", json={"table": OUTLINE}).json["advice"]


def test_a_table_that_the_last_release_saved_as_round_stays_round_until_it_is_changed(client, store, equipment, watch):
    equipment.set_table(TABLE)
    store.change_settings(round_table=True)
    watch(grey(150))
    assert client.get("/setup/table").json["table"]["shape"] == "round"
    client.post("/setup/table", json={"table": OUTLINE})
    assert client.get("/setup/table").json["table"]["shape"] == "rectangle"


def test_a_deck_is_taught_under_the_familys_own_names(client, equipment, watch):
    watch(cards_laid_out())
    client.post("/setup/table", json={"table": OUTLINE})
    keys = [card["key"] for card in look(client)]
    assert len(keys) == len(SPOTS)
    for names in ({keys[0]: "red"}, {keys[0]: "red", keys[1]: "x" * 99}, {keys[0]: "red", "forgotten": "blue"}):
        assert client.post("/setup/deck", json={"names": names}).status_code == 400
    assert equipment.deck is None
    assert client.post("/setup/deck", json={"names": {keys[0]: "Holly", keys[1]: "ivy"}}).json == {"warnings": []}
    assert equipment.deck.kinds == ("holly", "ivy")


def test_teaching_two_cards_again_keeps_the_rest_unless_the_family_has_other_cards(client, equipment, watch, demo_deck):
    equipment.set_deck(demo_deck)
    equipment.set_table(TABLE)
    watch(cards_laid_out("pink", "blue"))
    names = {card["key"]: card["name"] for card in look(client)}
    client.post("/setup/deck", json={"names": names, "kinds": {"red": "Berry", "bubble": ""}})
    patches = equipment.deck.patches
    assert set(patches) == {*demo_deck.kinds, "berry"} - {"red", "bubble"}
    assert np.array_equal(patches["berry"], demo_deck.patches["red"])
    assert len(patches["pink"]) == 1 and not np.array_equal(patches["pink"][0], demo_deck.patches["pink"][0])
    names = {card["key"]: card["name"] for card in look(client)}
    client.post("/setup/deck", json={"cards": "uno", "names": names})
    taught = client.get("/setup/deck").json
    assert (taught["cards"], [kind["name"] for kind in taught["kinds"]]) == ("uno", ["blue", "pink"])


def test_cards_may_be_shown_a_few_at_a_time_and_each_counts_once_it_lies_still(client, equipment, watch):
    equipment.set_table(TABLE)
    watch(cards_laid_out("red", "purple", "back", "green", "yellow"))
    assert look(client, afresh=False) == []
    first = {card["key"] for card in look(client, afresh=False)}
    watch(cards_laid_out("bubble", "pink", "blue", "red", "back", "purple"))
    look(client, afresh=False)
    assert sorted(card["name"] for card in look(client, afresh=False)) == sorted(SPOTS)
    assert sorted(card["name"] for card in look(client) if card["key"] in first) == ["back", "purple", "red"]


def test_the_printed_deck_needs_no_teaching(client, equipment):
    assert client.get("/setup/deck/print.pdf").data.startswith(b"%PDF")
    client.post("/setup/deck/known", json={"cards": "printed"})
    assert set(equipment.deck.kinds) == set(SPOTS) and client.get("/setup/deck").json["cards"] == "printed"


def test_playing_cards_need_no_teaching_and_are_said_to_be_too_small_when_they_are(runtime, client, equipment, watch):
    equipment.set_table(TABLE)
    watch(cards_laid_out())
    answer = client.post("/setup/deck/look", json={"cards": "playing-cards"}).json
    assert not answer["is_a_pack"] and "too small" in answer["advice"]
    client.post("/setup/deck/known", json={"cards": "playing-cards"})
    assert "king" in Equipment(runtime, EquipmentOptions()).deck.kinds
    assert client.get("/setup/deck").json == {"cards": "playing-cards", "has_deck": True, "kinds": []}


def test_a_microphone_is_chosen_by_name(client, store, monkeypatch):
    PortAudio(monkeypatch)
    store.change_settings(listen=False)
    client.post("/setup/microphone", json={"name": client.post("/setup/microphones").json[1]})
    assert (store.settings.microphone, store.settings.listen) == ("Table microphone", True)
    assert "<option selected>Table microphone" in client.get("/setup").text


def seen_from(height_m, fov=90):
    """A 90 cm table, square in the picture of a lens straight above it."""
    half_px = 0.45 / height_m * np.hypot(960, 540) / np.tan(np.radians(fov / 2))
    corners = [(960 + x * half_px, 540 + y * half_px) for x, y in [(-1, -1), (1, -1), (1, 1), (-1, 1)]]
    return Table(picture=(1920, 1080), corners=corners, fov=fov, size=(0.9, 0.9))


def test_raising_the_camera_as_advised_brings_everyone_into_view():
    low = seen_from(0.9, fov=120)
    assert "two of the players' heads" in signals_advice(low)
    rise_m = int(re.search(r"about (\d+) cm higher", signals_advice(low))[1]) / 100
    assert "all four" in signals_advice(seen_from(camera_height_m(low) + rise_m, fov=120))


@pytest.mark.parametrize("fov", [60, 78, 90, 100, 110])
def test_no_advice_goes_above_an_ordinary_ceiling(fov):
    assert all(float(m) <= 1.6 for m in re.findall(r"([\d.]+) m above", signals_advice(seen_from(1.2, fov))))


def test_a_hand_outside_the_picture_is_a_problem_but_a_head_outside_it_is_not():
    assert "hand would lie outside" in view_advice(seen_from(0.55))
    assert view_advice(seen_from(1.2)) is None
