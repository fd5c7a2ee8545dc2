"""The clips on the disk, and the cap on the space they take."""

from __future__ import annotations

import secrets
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from enum import IntEnum
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from referee.errors import RefereeError
from referee.media.files import PARTIAL_SUFFIX
from referee.store.database import Database

LEAVE_FREE_BYTES = 200_000_000  # clips stop while there is still room for the score, and for the rest of the laptop
UNLISTED = ".unlisted"

Quad = tuple[tuple[float, float], ...]
"""Four corners, clockwise, in 0..1 of the picture."""


class Worth(IntEnum):
    """How much a round's clips would be missed."""

    ORDINARY = 0
    REVIEWED = 1
    NEEDED = 2
    """A dispute or a question is open. Such clips are kept whatever the cap."""


class ClipHand(BaseModel):
    """A shown hand, for Review to mark and to zoom in on."""

    model_config = ConfigDict(frozen=True)

    quad: Quad
    began: float
    clear: float
    """When all its cards were best seen."""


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
    table: Quad | None = None
    hands: tuple[ClipHand, ...] = ()
    for_dispute: bool = False
    uploaded: bool = False
    """It was cut from a video that was sent to Review, so its wide picture is no secret from whoever sent it."""

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, fields: Any) -> Any:
        """The first release kept one hand, and only the time of its first card."""
        if isinstance(fields, dict) and fields.get("hand") and (began := fields.get("hand_from")) is not None:
            return fields | {"hands": [{"quad": fields["hand"], "began": began, "clear": began}]}
        return fields


def main_clip(clips: Mapping[int, Clip]) -> int:
    """Of a round's clips by id, the one that tells most: the latest that was kept for a shown hand, or the latest."""
    return max(clips, key=lambda n: (bool(clips[n].hands) and not clips[n].for_dispute, n))


class Clips:
    """A clip is listed only once its file is whole. Files made from it are named `<its stem>.*`, and go with it.

    While a clip is being written or deleted, an empty file marks it as unlisted. Only marked clips are swept away, so
    those that a lost or damaged database no longer lists are safe.
    """

    def __init__(self, database: Database, folder: Path) -> None:
        self._db, self._folder = database, folder
        self.observers: list[Callable[[int], None]] = []
        """Told the id of each game that is given a new clip."""
        folder.mkdir(exist_ok=True)

    def new_path(self) -> Path:
        if shutil.disk_usage(self._folder).free < LEAVE_FREE_BYTES:
            raise RefereeError("The disk is nearly full, so no clips are kept. Scoring goes on.")
        return self._unlisted_path()

    def _unlisted_path(self) -> Path:
        path = self._folder / f"clip-{secrets.token_hex(6)}.mp4"
        _mark_unlisted(path)
        return path

    def path(self, clip: Clip) -> Path:
        return self._folder / clip.file

    def observations_path(self, clip: Clip) -> Path:
        return self.path(clip).with_suffix(".seen.jsonl.gz")

    def deck_path(self, clip: Clip) -> Path:
        """The deck by which the clip was judged."""
        return self.path(clip).with_suffix(".deck.json")

    def take(self, source: Clips, clip: Clip) -> Clip:
        """Move a clip's files here from another folder on the same disk. Returns the clip to `add`.

        Moving needs no space, so it works on a disk that is too full for a new clip.
        """
        path = self._unlisted_path()
        for old in list(source._folder.glob(f"{source.path(clip).stem}.*")):
            old.replace(path.with_suffix("".join(old.suffixes)))
        return clip.model_copy(update={"file": path.name})

    def add(self, game_id: int, clip: Clip) -> None:
        """List a finished clip, unless its game was deleted while it was being written."""
        if self.enter(game_id, clip):
            self.keep(clip)
            for observer in self.observers:
                observer(game_id)
        else:
            self.erase(clip)

    def enter(self, game_id: int, clip: Clip) -> bool:
        """The half of `add` that can be part of a transaction. Returns whether the game is there."""
        statement = "INSERT INTO clips (game, fields) SELECT id, ? FROM games WHERE id = ?"
        return bool(self._db.transact(lambda db: db.execute(statement, (clip.model_dump_json(), game_id)).rowcount))

    def keep(self, clip: Clip) -> None:
        """The other half of `add`, for when the transaction is on the disk."""
        self.path(clip).with_suffix(UNLISTED).unlink(missing_ok=True)

    def move(self, clip_id: int, game_id: int, clip: Clip) -> None:
        self._db.write("UPDATE clips SET game = ?, fields = ? WHERE id = ?", game_id, clip.model_dump_json(), clip_id)

    def of_game(self, game_id: int) -> dict[int, Clip]:
        """By id, oldest first."""
        return {clip_id: clip for clip_id, _, clip in self._listed("game = ?", game_id)}

    def of_round(self, game_id: int, number: int) -> dict[int, Clip]:
        return {clip_id: clip for clip_id, clip in self.of_game(game_id).items() if clip.round == number}

    def used_bytes(self) -> int:
        """The space that the listed clips take, with the files made from them."""
        stems = {self.path(clip).stem for _, _, clip in self._listed()}
        return sum(path.stat().st_size for path in self._folder.iterdir() if path.name.partition(".")[0] in stems)

    def trim(self, cap_bytes: int, worth: Callable[[int, int], Worth]) -> None:
        """Delete clips until they fit: by the `worth` of their round, then oldest first, and never the newest."""
        excess = self.used_bytes() - cap_bytes
        if excess <= 0:
            return
        ranked = sorted((worth(game_id, clip.round), n, clip) for n, game_id, clip in list(self._listed())[:-1])
        for rank, clip_id, clip in ranked:
            if excess <= 0 or rank is Worth.NEEDED:
                break
            self._db.write("DELETE FROM clips WHERE id = ?", clip_id)
            excess -= self.erase(clip)

    def erase(self, clip: Clip) -> int:
        """Remove a clip's files, and return the bytes freed."""
        _mark_unlisted(self.path(clip))
        return _erase(self.path(clip).with_suffix(UNLISTED))

    def sweep(self) -> None:
        """Remove what a crash left: half-written files, and clips that were never listed or were being deleted."""
        listed = {self.path(clip).stem for _, _, clip in self._listed()}
        for mark in self._folder.glob(f"clip-*{UNLISTED}"):
            if mark.stem in listed:
                mark.unlink()
            else:
                _erase(mark)
        for path in self._folder.glob(f".*{PARTIAL_SUFFIX}"):
            with suppress(OSError):
                path.unlink()

    def _listed(self, condition: str = "1", *values: object) -> Iterator[tuple[int, int, Clip]]:
        """Each clip with its id and its game's, oldest first. One whose rows are both damaged is passed over."""
        spare = "(SELECT CAST(fields AS BLOB) FROM spare_clips WHERE id = clips.id)"
        query = f"SELECT id, game, CAST(fields AS BLOB), {spare} FROM clips WHERE {condition} ORDER BY id"
        for clip_id, game_id, *copies in self._db.read(query, *values):
            if clip := next(filter(None, map(_parsed, copies)), None):
                yield clip_id, game_id, clip


def _parsed(fields: bytes | None) -> Clip | None:
    try:
        return Clip.model_validate_json(fields or b"")
    except ValidationError:
        return None


def _mark_unlisted(path: Path) -> None:
    with suppress(OSError):  # a full disk must not stop a deletion
        path.with_suffix(UNLISTED).touch()


def _erase(mark: Path) -> int:
    freed = 0
    with suppress(OSError):  # Windows holds a file that is being played; the mark then stays for the next sweep
        for path in [*{*mark.parent.glob(f"{mark.stem}.*")} - {mark}, mark]:
            size = path.stat().st_size
            path.unlink()
            freed += size
    return freed
