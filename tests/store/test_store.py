import random
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from referee.cards.deck.file import read_deck
from referee.errors import RefereeError
from referee.game import Call, Reading, Seat, Team, actions
from referee.game.events import Finding, Question, Reason, Reviewed, Ruling
from referee.pipeline.runtime import Runtime
from referee.store.clips import Clip
from referee.store.folder import Store
from referee.store.games import Origin

PLUG = Reading(Call.ON, Seat.NORTH, True, ("red",) * 4)
FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "format-1"


def score_a_plug(runtime):
    runtime.scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, PLUG))


def add_clip(runtime, round_number, size=400_000):
    path = runtime.store.clips.new_path()
    path.write_bytes(bytes(size))
    times = {"start": 0, "end": 1, "moment": 0}
    picture = {"size_wh": (2, 2), "has_sound": False, "waveform": [], "centre": ()}
    runtime.store.clips.add(
        runtime.scorekeeper.game_id, Clip(round=round_number, recording=1, file=path.name, **times, **picture)
    )
    return path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_what_format_1_stored_opens_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as connection:
        connection.executescript((FORMAT_1 / "games.sql").read_text(encoding="utf-8"))
    shutil.copy(FORMAT_1 / "settings.json", tmp_path)
    with Store(tmp_path) as store:
        game = store.games.load(1)
        assert len({event.name for event in game.log}) == 19
        assert (game.score.plugs(Team.NORTH_SOUTH), game.score.broken(Team.EAST_WEST)) == (1, 1)
        assert (store.settings.names.team(Team.EAST_WEST), len(store.clips.of_game(1))) == ("Tinsel ✨", 1)
    assert read_deck(FORMAT_1).kinds == ("back", "red")


def test_a_second_referee_is_refused(store):
    with pytest.raises(RefereeError, match="Another referee"):
        Store(store.folder)


def test_a_folder_from_a_newer_version_is_refused_untouched(tmp_path):
    with closing(sqlite3.connect(tmp_path / "games.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = contents(tmp_path)
    with pytest.raises(RefereeError, match="newer referee"):
        Store(tmp_path)
    assert contents(tmp_path) == before


def test_the_log_cannot_be_rewritten(store):
    score_a_plug(Runtime(store, Origin.PLAY))
    with closing(sqlite3.connect(store.folder / "games.sqlite")) as other, pytest.raises(sqlite3.IntegrityError):
        other.execute("UPDATE events SET name = 'x'")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_names_come_back_exactly_as_typed_however_the_settings_were_saved(tmp_path, encoding):
    with Store(tmp_path) as store:
        store.change_settings(teams={"east-west": "“Bulbs” №1"})
    path = tmp_path / "settings.json"
    path.write_text(path.read_text(encoding="utf-8"), encoding=encoding)
    with Store(tmp_path) as store:
        assert store.settings.names.team(Team.EAST_WEST) == "“Bulbs” №1"


def test_a_name_that_is_too_long_is_refused_and_nothing_changes(store):
    with pytest.raises(RefereeError, match="24 characters"):
        store.change_settings(muted=True, players={"north": "x" * 25})
    assert not store.settings.muted


def test_the_cap_takes_the_oldest_undisputed_clips_first(runtime, store, scorekeeper):
    for _ in range(3):
        score_a_plug(runtime)
    scorekeeper.act(lambda game, t: actions.dispute(game, t, 1))
    paths = [add_clip(runtime, number) for number in (1, 2, 3, 3)]
    store.change_settings(clips_mb=1)
    store.trim_clips()
    assert [path.exists() for path in paths] == [True, False, False, True]
    assert [clip.round for clip in store.clips.of_game(scorekeeper.game_id).values()] == [1, 3]


def test_an_open_dispute_or_question_keeps_its_clip_whatever_the_cap(runtime, store, scorekeeper):
    score_a_plug(runtime)
    scorekeeper.act(actions.dispute)
    scorekeeper.act(lambda game, t: [*actions.deal(game, t), Question(t, 2, Reason.NO_HAND, (PLUG,))])
    scorekeeper.act(lambda game, t: [*actions.deal(game, t), Ruling(t, 3, PLUG), Reviewed(t, 3, Finding.UPHELD)])
    paths = [add_clip(runtime, number, size=900_000) for number in (1, 2, 3, 3)]
    store.change_settings(clips_mb=1)
    store.trim_clips()
    assert [path.exists() for path in paths] == [True, True, False, True]


def test_deleting_a_game_takes_its_clips_and_their_crops(runtime, store, scorekeeper):
    score_a_plug(runtime)
    add_clip(runtime, 1).with_suffix(".crop.mp4").touch()
    runtime.game_night.delete_game(scorekeeper.game_id)
    assert (list((store.folder / "clips").iterdir()), scorekeeper.game.rounds) == ([], [])


def test_a_full_disk_spends_the_reserve_and_then_says_so(runtime, store, scorekeeper):
    score_a_plug(runtime)
    store.games._db.read("PRAGMA max_page_count = 1")  # SQLite's own way to run out of room
    with pytest.raises(RefereeError, match="Free some space"):
        store.games.keep_thumbnail(scorekeeper.game_id, bytes(100_000))
    assert not (store.folder / "reserve").exists()
    assert store.games.load(scorekeeper.game_id).score.plugs(Team.NORTH_SOUTH) == 1


SCORER = """
import sys
from pathlib import Path
import numpy as np
from referee.game import Call, Reading, Seat, actions
from referee.pipeline.clipper import Clipper
from referee.pipeline.runtime import Runtime
from referee.media.frames import Frame
from referee.store.folder import Store
from referee.store.games import Origin
from referee.table.geometry import Table

runtime = Runtime(Store(Path(sys.argv[1])), Origin.PLAY)
scorekeeper = runtime.scorekeeper
clipper = Clipper(runtime, lambda: Table.whole_picture((64, 64)), lambda: None)
scorekeeper.observers.append(clipper.notice)
while True:
    if scorekeeper.game.score.winner:
        runtime.game_night.new_game()
    scorekeeper.act(lambda game, t: actions.call(game, t, Call.ON))
    scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.NORTH, True)))
    print(scorekeeper.game_id, len(scorekeeper.game.rounds), flush=True)
    clipper.add(Frame.of(runtime.clock.now(), np.zeros((64, 64, 3), np.uint8)))
    for cut in clipper.cuts():
        clipper.save(cut)
"""


def test_a_kill_at_any_moment_loses_no_shown_ruling_and_lists_no_broken_clip(tmp_path):
    from referee.media.decode.recording import Recording

    rng, shown = random.Random(7), []
    for _ in range(6):
        with subprocess.Popen([sys.executable, "-c", SCORER, tmp_path], stdout=subprocess.PIPE, text=True) as scorer:
            shown += [scorer.stdout.readline(), scorer.stdout.readline()]
            time.sleep(rng.uniform(0, 0.15))
            scorer.kill()
            shown += [line for line in scorer.stdout if line.endswith("\n")]
    with Store(tmp_path) as store:
        for game_id, round_number in (map(int, line.split()) for line in shown):
            assert store.games.load(game_id).rounds[round_number - 1].reading
        clips = [clip for game in store.games.page(999) for clip in store.clips.of_game(game.id).values()]
        assert {path.name for path in (tmp_path / "clips").iterdir()} == {clip.file for clip in clips} != set()
        for clip in clips:
            with Recording(store.clips.path(clip)) as recording:
                assert list(recording)
