"""A data folder after a power cut, a bad disk or a careless hand."""

import errno
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from referee.errors import RefereeError
from referee.game import Game, Seat, Team, actions
from referee.game.events import Ruling, Swap
from referee.game.notices import damage_words
from referee.pipeline.runtime import Runtime
from referee.store.database import migrate
from referee.store.folder import Store
from referee.store.games import Origin
from tests.store.test_store import PLUG, add_clip, score_a_plug

GAMES = 5
PAGE_BYTES = 4096


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """Finished games, and then an unfinished one with a clip."""
    won = Game()
    for number in (1, 2, 3):
        swaps = [Swap(t, number, Seat.NORTH, "red", "blue", t) for t in range(12)]
        won = won.after([*actions.deal(won, 0), *swaps, Ruling(20, number, PLUG)])
    with Store(tmp_path_factory.mktemp("data")) as store:
        recording = store.games.begin_recording("camera")
        for _ in range(GAMES - 1):
            store.games.append(store.games.begin(Origin.PLAY), recording, Game(), won.log)
        runtime = Runtime(store, Origin.PLAY)
        runtime.game_night.new_game()
        score_a_plug(runtime)
        add_clip(runtime, 1, size=3_000_000)
    return store.folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data")


def readable_games(store):
    """The plugs in each game."""
    return {info.id: store.games.load(info.id).score.plugs(Team.NORTH_SOUTH) for info in store.games.every()}


def sql(folder, script):
    with closing(sqlite3.connect(folder / "games.sqlite")) as connection:
        connection.executescript(script)


@pytest.mark.parametrize(
    "spoil", [Path.unlink, lambda path: path.write_text(""), lambda path: path.write_text("x" * 999)]
)
def test_a_lost_database_costs_no_clip_at_this_start_or_any_later(folder, spoil):
    (clip,) = (folder / "clips").iterdir()
    spoil(folder / "games.sqlite")
    with Store(folder) as store:
        assert "list of games" in store.damage["games.sqlite"]
        runtime = Runtime(store, Origin.PLAY)
        score_a_plug(runtime)
        newer = [add_clip(runtime, 1), add_clip(runtime, 1)]
        store.change_settings(clips_mb=1)
        store.trim_clips()
    with Store(folder) as store:
        assert (sorted((folder / "clips").iterdir()), store.damage) == (sorted([clip, *newer]), {})


def zero_each_page(folder):
    """Opens the folder once with each page of its database zeroed."""
    path = folder / "games.sqlite"
    whole = path.read_bytes()
    for at in range(0, len(whole), PAGE_BYTES):
        damaged = whole[:at] + bytes(PAGE_BYTES) + whole[at + PAGE_BYTES :]
        path.write_bytes(damaged)
        with Store(folder) as store:
            yield store
        for kept in folder.glob("games.damaged-*"):
            assert (kept.read_bytes(), kept.name in store.damage["games.sqlite"]) == (damaged, True)
            kept.unlink()


def everything(store):
    return [(info, store.games.entries(info.id), store.clips.of_game(info.id)) for info in store.games.every()]


def test_whichever_page_is_zeroed_every_game_is_listed_whole_and_play_goes_on(folder):
    with Store(folder) as store:
        before = everything(store)
    assert len(before) == GAMES
    for store in zero_each_page(folder):
        assert everything(store) == before
        runtime = Runtime(store, Origin.PLAY)
        score_a_plug(runtime)
        assert (runtime.scorekeeper.game_id, runtime.scorekeeper.game.score.plugs(Team.NORTH_SOUTH)) == (GAMES, 2)


def test_a_database_of_format_2_shows_all_that_can_be_read_and_says_what_is_missing(folder):
    """It has no spare copies, so a lost page does lose events."""
    (folder / "games.sqlite").rename(newer := folder.parent / "newer.sqlite")
    with closing(sqlite3.connect(folder / "games.sqlite")) as old, old:
        migrate(old, to_version=2)
        old.execute("ATTACH ? AS newer", [str(newer)])
        old.execute("INSERT INTO games SELECT id, origin, began_at, active_at, finished, 0, chosen FROM newer.games")
        for table in ("recordings", "events"):
            old.execute(f"INSERT INTO {table} SELECT * FROM newer.{table}")
        lengths = dict(old.execute("SELECT game, count(*) FROM main.events GROUP BY game"))
    partly_read = 0
    for store in zero_each_page(folder):
        games = {info.id: store.games.load(info.id) for info in store.games.every()}
        assert len(games) == GAMES
        for game_id, game in games.items():
            assert len(game.log) == lengths[game_id]
            assert game.score.plugs(Team.NORTH_SOUTH) == (1 if game_id == GAMES else 3) or game.damaged
            assert game.damaged == (str(game_id) in store.damage["games.sqlite"].partition("Part of game")[2])
            partly_read += game.damaged and bool(game.score.plugs(Team.NORTH_SOUTH))
    assert partly_read


def test_a_database_that_is_cut_short_gives_up_its_earlier_games(folder):
    path = folder / "games.sqlite"
    os.truncate(path, path.stat().st_size - PAGE_BYTES - 100)
    with Store(folder) as store:
        assert list(readable_games(store).values()).count(3) >= GAMES // 2


@pytest.mark.parametrize(
    "row", ["'ruling', '{'", "'nonsense', '{}'", "'ruling', CAST(x'ff' AS TEXT)", "'round_started', '[]'", None]
)
def test_a_damaged_event_is_read_from_its_copy_or_else_costs_only_itself(folder, row):
    with closing(sqlite3.connect(folder / "games.sqlite")) as connection:
        (at,) = connection.execute("SELECT min(position) FROM events WHERE game = 2 AND name = 'ruling'").fetchone()
    sql(folder, f"DROP TRIGGER events_added; DROP TRIGGER events_deleted; DELETE FROM events WHERE position = {at}")
    if row:
        sql(folder, f"INSERT INTO events VALUES (2, {at}, 1, {row}), (3, {at}, 1, {row})")
    sql(folder, f"DELETE FROM spare_events WHERE game = 2 AND position = {at}")
    with Store(folder) as store:
        assert readable_games(store) == {1: 3, 2: 2, 3: 3, 4: 3, 5: 1}
        assert "lost, with the result of round 1" in damage_words(store.games.load(2))


def test_a_clip_whose_rows_are_damaged_stays_on_the_disk(folder):
    sql(folder, "UPDATE clips SET fields = '{'")
    with Store(folder) as store:
        assert (store.clips.of_game(GAMES), len(list((folder / "clips").iterdir()))) == ({}, 1)


def test_a_locked_database_is_called_locked_and_is_not_taken_for_damaged(folder, monkeypatch):
    monkeypatch.setattr("referee.store.database.WAIT_FOR_LOCK_S", 0)
    with closing(sqlite3.connect(folder / "games.sqlite")) as other:
        with Store(folder) as store, pytest.raises(RefereeError, match="Another program has locked"):
            other.execute("BEGIN EXCLUSIVE")
            store.games.begin(Origin.PLAY)
        with pytest.raises(RefereeError, match="Another program has locked"):
            Store(folder)
    assert not list(folder.glob("*damaged*"))


def test_lost_settings_allow_the_clips_that_are_there(folder):
    (folder / "settings.json").write_text('{"clips_mb": 90')
    with Store(folder) as store:
        assert store.settings.clips_mb == 2003


def test_a_slip_in_the_settings_is_named_with_its_line(folder, caplog):
    (folder / "settings.json").write_text('{\n"clips_mb": 9 000\n}')
    with Store(folder):
        assert "line 2" in caplog.text


def test_on_a_full_disk_a_setting_spends_the_reserve(store, monkeypatch):
    def fsync(_):
        if (store.folder / "reserve").exists():
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    store.change_settings(muted=True, set_up=True)
    assert '"muted": true' in (store.folder / "settings.json").read_text()


def test_a_clip_that_could_not_be_deleted_goes_at_the_next_start(folder, monkeypatch):
    def in_use(*_, **__):
        raise PermissionError

    with Store(folder) as store, monkeypatch.context() as patch:
        patch.setattr(Path, "unlink", in_use)
        store.delete_game(GAMES)
    with Store(folder):
        assert not list((folder / "clips").iterdir())
