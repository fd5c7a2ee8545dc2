"""The data folder, which one referee at a time may open."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Self, TypeVar

from filelock import FileLock, Timeout
from platformdirs import user_data_path
from pydantic import ValidationError

from referee.errors import NewerFormatError, RefereeError
from referee.game.events import Lost
from referee.store.clips import Clips, Worth
from referee.store.database import DamagedError, Database, refuse_newer
from referee.store.games import Games, Origin
from referee.store.rescue import rescue_database, set_aside
from referee.store.reserve import Reserve
from referee.store.settings import Settings, first_problem, read_settings, write_settings

log = logging.getLogger(__name__)

T = TypeVar("T")


def default_folder() -> Path:
    return user_data_path("lights-on-referee", appauthor=False)


class Store:
    """A damaged file is set aside and never deleted, and the store opens without it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder = folder.absolute()
        self.table_path, self.deck_path = folder / "table.toml", folder / "deck"
        self._settings_path, self._settings_lock = folder / "settings.json", threading.Lock()
        self.reserve = Reserve(folder / "reserve")
        self.damage: dict[str, str] = {}
        """By the file's name: what was found damaged and what to do about it, in words for the TV."""
        with ExitStack() as opened:
            try:
                refuse_newer(folder / "games.sqlite")
                folder.mkdir(parents=True, exist_ok=True)
                opened.enter_context(FileLock(folder / "lock", timeout=0, thread_local=False))
                self._database = database = self._open_database(folder / "games.sqlite")
                opened.callback(database.close)
                self.games, self.clips = Games(database), Clips(database, folder / "clips")
                self.clips.sweep()
            except Timeout as error:
                raise RefereeError(f"Another referee is using {folder}. Stop it, or use --data.") from error
            except OSError as error:
                raise RefereeError(f"Cannot use {folder} as the data folder: {error.strerror}.") from error
            self.settings = self._open_settings()
            for practice in self.games.practices():
                self.delete_game(practice.id)
            self._leave_damaged_game()
            self.reserve.fill()
            self._opened = opened.pop_all()

    def read_saved(self, path: Path, read: Callable[[Path], T], what: str, advice: str) -> T | None:
        """A file that set-up saved, or None if there is none or it is damaged."""
        try:
            return read(path) if path.exists() else None
        except NewerFormatError:
            raise
        except RefereeError as error:
            log.warning("%s", error)  # it names a path, so it is not for the TV
            kept = set_aside(path)
            self._report(path, f"The saved {what} could not be read, and is kept as {kept.name}. {advice}")
            return None

    def change_settings(self, **changes: object) -> None:
        with self._settings_lock:
            try:
                changed = Settings.model_validate(self.settings.model_dump() | changes)
            except ValidationError as error:
                raise RefereeError(f"That cannot be saved. {first_problem(error)}.") from error
            if changed != self.settings:
                self._save_settings(changed)
            self.settings = changed

    def delete_game(self, game_id: int) -> None:
        clips = self.clips.of_game(game_id)
        self.games.delete(game_id)
        for clip in clips.values():
            self.clips.erase(clip)

    def trim_clips(self) -> None:
        load = cache(self.games.load)

        def worth(game_id: int, number: int) -> Worth:
            try:
                round_ = load(game_id).rounds[number - 1]
            except (RefereeError, IndexError):  # its record is damaged or lost, so the clip is all that is left
                return Worth.REVIEWED
            if round_.disputed or round_.question:
                return Worth.NEEDED
            return Worth.REVIEWED if round_.finding else Worth.ORDINARY

        self.clips.trim(self.settings.clips_mb * 10**6, worth)

    def together(self, work: Callable[[], T]) -> T:
        """Make all of the changes that `work` makes to the games and the list of clips, or none of them."""
        return self._database.transact(lambda _: work())

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _open_database(self, path: Path) -> Database:
        if not (path.exists() and path.stat().st_size) and any(self.folder.glob("clips/*.mp4")):
            self._report(path, f"The list of games, {path.name}, was lost. Their clips are still in the data folder.")
        try:
            return Database(path, self.reserve)
        except DamagedError:
            kept = rescue_database(path)
        database = Database(path, self.reserve)
        lost = _what_was_lost(Games(database))
        self._report(path, f"The list of games was damaged, and is kept as {kept.name}. {lost}")
        return database

    def _open_settings(self) -> Settings:
        advice = "Choose the camera and enter the names again in set-up."
        if saved := self.read_saved(self._settings_path, read_settings, "settings file", advice):
            return saved
        # The lost settings may have allowed more clips than the default does, and those must not be trimmed away.
        fresh = Settings(clips_mb=Settings().clips_mb + self.clips.used_bytes() // 10**6)
        self._save_settings(fresh)
        return fresh

    def _save_settings(self, settings: Settings) -> None:
        self.reserve.spend_if_needed(lambda: write_settings(self._settings_path, settings))

    def _leave_damaged_game(self) -> None:
        try:
            if last := self.games.last_chosen():
                self.games.load(last.id)
        except DamagedError:
            self.games.begin(Origin.PLAY)
            self._report(self.folder / "games.sqlite", "The last game's record is damaged, so a new game has begun.")

    def _report(self, path: Path, text: str) -> None:
        self.damage[path.name] = f"{self.damage.get(path.name, '')} {text}".strip()
        log.warning("%s (%s)", text, path.parent)


def _what_was_lost(games: Games) -> str:
    """Takes stock after a rescue, in words for the TV."""

    def is_damaged(game_id: int) -> bool:
        return any(isinstance(event, Lost) for _, event in games.entries(game_id))

    games.check_endings()
    saved = games.every()
    if not saved:
        return "No game could be read from it, so a new game has begun."
    if damaged := [str(info.id) for info in saved if is_damaged(info.id)]:
        return f"Part of game {' and '.join(damaged)} was lost. Review has all that could be read."
    return "Review has every game that was found in it."
