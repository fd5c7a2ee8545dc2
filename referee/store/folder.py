"""The data folder, which one referee at a time may open."""

from __future__ import annotations

import threading
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pydantic import ValidationError

from referee.errors import RefereeError
from referee.store.clips import Clips
from referee.store.database import Database, refuse_newer
from referee.store.games import Games
from referee.store.settings import Settings, first_problem, read_settings, write_settings


def default_folder() -> Path:
    return user_data_path("lights-on-referee", appauthor=False)


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.absolute()
        self.table_path, self.deck_path = folder / "table.toml", folder / "deck"
        self._settings_path, self._settings_lock = folder / "settings.json", threading.Lock()
        with ExitStack() as opened:
            try:
                refuse_newer(folder / "games.sqlite")
                folder.mkdir(parents=True, exist_ok=True)
                opened.enter_context(FileLock(folder / "lock", timeout=0, thread_local=False))
                database = Database(folder / "games.sqlite")
                opened.callback(database.close)
                self.games, self.clips = Games(database), Clips(database, folder / "clips")
            except Timeout as error:
                raise RefereeError(f"Another referee is using {folder}. Stop it, or use --data.") from error
            except OSError as error:
                raise RefereeError(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
            if not self._settings_path.exists():
                write_settings(self._settings_path, Settings())
            self.settings = read_settings(self._settings_path)
            for practice in self.games.practices():
                self.games.delete(practice.id)
            self.clips.sweep()
            self._opened = opened.pop_all()

    def change_settings(self, **changes: object) -> None:
        with self._settings_lock:
            try:
                changed = Settings.model_validate(self.settings.model_dump() | changes)
            except ValidationError as error:
                raise RefereeError(f"That cannot be saved. {first_problem(error)}.") from error
            write_settings(self._settings_path, changed)
            self.settings = changed

    def delete_game(self, game_id: int) -> None:
        clips = self.clips.of_game(game_id)
        self.games.delete(game_id)
        for clip in clips.values():
            self.clips.erase(clip)

    def trim_clips(self) -> None:
        load = cache(self.games.load)

        def was_disputed(game_id: int, number: int) -> bool:
            round_ = load(game_id).rounds[number - 1]
            return round_.disputed or round_.finding is not None

        self.clips.trim(self.settings.clips_mb * 10**6, was_disputed)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
