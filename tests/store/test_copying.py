"""A judged film's game is moved into the data folder."""

import shutil
import subprocess
import sys

import pytest

from referee.pipeline.runtime import Runtime
from referee.store.copying import take_judged_game
from referee.store.folder import Store
from referee.store.games import Origin
from tests.store.test_store import add_clip, score_a_plug

KILLED_AFTER = """
import os, pkgutil, sys
from pathlib import Path
from referee.store.copying import take_judged_game
from referee.store.folder import Store

owner, _, name = sys.argv[3].rpartition(".")
step = getattr(owner := pkgutil.resolve_name(owner), name)
source, target = Store(Path(sys.argv[1])), Store(Path(sys.argv[2]))
setattr(owner, name, lambda *arguments: (step(*arguments), os._exit(9)))
take_judged_game(source, 1, target, "film.mp4")
"""


@pytest.fixture
def judged(tmp_path):
    with Store(tmp_path / "film") as store:
        runtime = Runtime(store, Origin.JUDGE)
        score_a_plug(runtime)
        for _ in range(2):
            add_clip(runtime, 1, size=10)
    return store.folder


def contents(store):
    """How many rounds and clips each game has, and how many files there are."""
    games = [(len(store.games.load(info.id).rounds), len(store.clips.of_game(info.id))) for info in store.games.every()]
    return games, len(list((store.folder / "clips").iterdir()))


def test_it_needs_no_room_for_new_clips(judged, store, monkeypatch):
    nearly_full = shutil.disk_usage(judged)._replace(free=5_000_000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with Store(judged) as source:
        take_judged_game(source, 1, store, "film.mp4")
    assert contents(store) == ([(1, 2)], 2)


@pytest.mark.parametrize(("step", "whole"), [("take", False), ("enter", False), ("keep", True)])
def test_a_kill_leaves_it_whole_or_absent(judged, tmp_path, step, whole):
    command = [sys.executable, "-c", KILLED_AFTER, judged, tmp_path / "data", f"referee.store.clips:Clips.{step}"]
    assert subprocess.run(command, check=False).returncode == 9
    with Store(tmp_path / "data") as store:
        assert contents(store) == (([(1, 2)], 2) if whole else ([], 0))
