"""The clips on the disk, and the cap on the space they take."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from referee.errors import RefereeError
from referee.store.database import Database

LEAVE_FREE_BYTES = 200_000_000  # clips stop while there is still room for the score, and for the rest of the laptop

Quad = tuple[tuple[float, float], ...]
"""Four corners, clockwise, in 0..1 of the picture."""


class Clip(BaseModel):
    """Times are on the clock of `recording`."""

    model_config = ConfigDict(frozen=True)

    round: int
    recording: int
    file: str
    start: float
    end: float
    moment: float
    """The call, or whatever else the clip was kept for."""
    size_wh: tuple[int, int]
    has_sound: bool
    waveform: list[float]
    centre: Quad
    hand: Quad | None = None
    hand_from: float | None = None
    """When the shown hand was down. Before that its place may show hidden cards."""


class Clips:
    """A clip is listed only once its file is whole. Files made from it are named `<its stem>.*`, and go with it."""

    def __init__(self, database: Database, folder: Path) -> None:
        self._db, self._folder = database, folder
        folder.mkdir(exist_ok=True)

    def new_path(self) -> Path:
        if shutil.disk_usage(self._folder).free < LEAVE_FREE_BYTES:
            raise RefereeError("The disk is nearly full, so no clips are kept. Scoring goes on.")
        return self._folder / f"clip-{secrets.token_hex(6)}.mp4"

    def path(self, clip: Clip) -> Path:
        return self._folder / clip.file

    def add(self, game_id: int, clip: Clip) -> None:
        """List a finished clip, unless its game was deleted while it was being written."""
        statement = "INSERT INTO clips (game, fields) SELECT id, ? FROM games WHERE id = ?"
        self._db.write(statement, clip.model_dump_json(), game_id)

    def of_game(self, game_id: int) -> dict[int, Clip]:
        """By id, oldest first."""
        rows = self._db.read("SELECT id, fields FROM clips WHERE game = ? ORDER BY id", game_id)
        return {clip_id: Clip.model_validate_json(fields) for clip_id, fields in rows}

    def trim(self, cap_bytes: int, was_disputed: Callable[[int, int], bool]) -> None:
        """Delete clips until they fit: oldest first, those of disputed rounds last, and never the newest."""
        excess = sum(path.stat().st_size for path in self._folder.glob("clip-*")) - cap_bytes
        if excess <= 0:
            return
        rows = self._db.read("SELECT id, game, fields FROM clips ORDER BY id")[:-1]
        clips = [(clip_id, game_id, Clip.model_validate_json(fields)) for clip_id, game_id, fields in rows]
        for clip_id, _, clip in sorted(clips, key=lambda row: was_disputed(row[1], row[2].round)):
            if excess <= 0:
                break
            self._db.write("DELETE FROM clips WHERE id = ?", clip_id)
            excess -= self.erase(clip)

    def erase(self, clip: Clip) -> int:
        """Remove a clip's files, and return the bytes freed."""
        freed = 0
        for path in self._folder.glob(f"{self.path(clip).stem}.*"):
            with suppress(OSError):  # Windows holds a file that is being played; `sweep` takes it next time
                freed += path.stat().st_size
                path.unlink()
        return freed

    def sweep(self) -> None:
        """Remove what a crash left: half-written files, and whole ones that were never listed."""
        listed = {file for (file,) in self._db.read("SELECT json_extract(fields, '$.file') FROM clips")}
        for path in [*self._folder.glob("clip-*.mp4"), *self._folder.glob(".*.part")]:
            if path.name not in listed:
                with suppress(OSError):
                    path.unlink()
