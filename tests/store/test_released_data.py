"""What earlier releases stored opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from referee.game import Team
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.runtime import Runtime
from referee.server.app import create_app
from referee.store.folder import Store
from referee.store.games import Origin
from referee.store.observations import read_observations
from tests.commands import referee
from tests.store.test_damage import zero_each_page

RELEASES = Path(__file__).parents[1] / "fixtures" / "data-folders"


@pytest.fixture(params=["1.0.0", "1.1.0"])
def release(request):
    return RELEASES / request.param


@pytest.fixture
def folder(release, tmp_path):
    return shutil.copytree(release / "data", tmp_path / "data")


def stored_events(folder):
    with closing(sqlite3.connect(folder / "games.sqlite")) as connection:
        return connection.execute("SELECT * FROM events ORDER BY game, position").fetchall()


def test_every_game_keeps_its_log_and_the_score_that_its_release_gave(release, folder, demo_deck):
    before = stored_events(folder)
    with Store(folder) as store:
        games = {info.id: store.games.load(info.id) for info in store.games.every()}
        assert (store.damage, stored_events(folder)) == ({}, before)
        assert [event.name for game in games.values() for event in game.log] == [row[3] for row in before]
        assert games[1].round.reading.cards == ("yellow",) * 4

        runtime = Runtime(store, Origin.PLAY)
        client = create_app(runtime, Equipment(runtime, EquipmentOptions(deck=demo_deck))).test_client()
        assert runtime.scorekeeper.game_id == 3
        for said in json.loads((release / "scores.json").read_bytes()):
            runtime.scorekeeper.take_up(said["game"])
            score = client.get("/api/score").json
            assert {field: score[field] for field in said} == said


def test_its_settings_table_deck_and_clip_are_used(folder, demo_table, demo_deck):
    with Store(folder) as store:
        runtime = Runtime(store, Origin.PLAY)
        equipment = Equipment(runtime, EquipmentOptions())
        assert (equipment.table, equipment.deck.kinds, store.damage) == (demo_table, demo_deck.kinds, {})
        assert (store.settings.names.team(Team.EAST_WEST), store.settings.house.wild_bubbles) == ("Tinsel ✨", True)
        client = create_app(runtime, equipment).test_client()
        pages = ["/review", "/records", "/records/games.csv", "/review/1/1", "/review/2/4", "/review/3/1"]
        for path in (*pages, "/review/1/clips/1.mp4", "/review/1/clips/1.mp4?view=wide&secrets=1"):
            with client.get(path) as answer:
                assert answer.status_code == 200, path


def test_whichever_page_is_zeroed_before_the_upgrade_no_score_is_misstated_in_silence(folder):
    with Store(shutil.copytree(folder, folder.with_name("whole"))) as store:
        scores = {info.id: store.games.load(info.id).score for info in store.games.every()}
    for store in zero_each_page(folder):
        games = {info.id: store.games.load(info.id) for info in store.games.every()}
        assert games.keys() == scores.keys()
        assert all(game.score == scores[game_id] or game.damaged for game_id, game in games.items())


def test_saved_observations_open_and_are_drawn(tmp_path, demo_deck):
    with Store(shutil.copytree(RELEASES / "1.1.0" / "data", tmp_path / "data")) as store:
        moments = read_observations(store.clips.observations_path(store.clips.of_game(1)[1]))
        assert [card.kind for card in moments[-1].explained.seen.cards].count("yellow") >= 4
        runtime = Runtime(store, Origin.PLAY)
        client = create_app(runtime, Equipment(runtime, EquipmentOptions(deck=demo_deck))).test_client()
        assert "yellow" in client.get("/review/1/clips/1/seen?view=wide&secrets=1").text


def test_a_report_is_judged_again_as_it_was_ruled(tmp_path):
    run = referee("judge", RELEASES / "1.1.0" / "report.zip", "--data", tmp_path, "--json")
    rulings = [event for event in map(json.loads, run.stdout.splitlines()) if event["event"] == "ruling"]
    assert [(ruling["call"], ruling["shown_by"], ruling["cards"]) for ruling in rulings] == [
        ("on", "north", ["yellow"] * 4)
    ]
