"""A video that someone has sent to Review, from its upload until its games are stored."""

from __future__ import annotations

import secrets
import shutil
import threading
from collections.abc import Callable
from enum import StrEnum
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

from referee.errors import RefereeError
from referee.pipeline.background import Background, Progress
from referee.pipeline.film_work import Choices, Survey, judge_video, survey_video
from referee.store.clips import LEAVE_FREE_BYTES
from referee.store.copying import take_judged_game
from referee.store.folder import Store
from referee.table.geometry import Table

T = TypeVar("T")

MAX_FILM_GB = 8  # over an hour of a phone's 1080p
MOST_GAMES = 1000


class Step(StrEnum):
    UPLOADING = "uploading"
    SURVEYING = "surveying"
    CHECKING = "checking"
    """A person is checking the table, the cards and the calls."""
    JUDGING = "judging"
    DONE = "done"
    FAILED = "failed"
    """The video cannot be read."""


class Film:
    """Safe to use from any thread. Its copy of the video is deleted when it is done or discarded."""

    def __init__(self, store: Store, name: str, size_bytes: int) -> None:
        self.id, self.name, self.size_bytes = secrets.token_hex(6), name, size_bytes
        self.step, self.received_bytes = Step.UPLOADING, 0
        self.survey: Survey | None = None
        self.form: dict[str, Any] = {}
        """What the page last sent, so that it can start from there after a failure."""
        self.messages: list[str] = []
        self.game_ids: list[int] = []
        self._store, self._lock = store, threading.Lock()
        self._work: Background[Any] | None = None
        try:
            _folder(store).mkdir(exist_ok=True)
            self._folder = TemporaryDirectory(dir=_folder(store), ignore_cleanup_errors=True)
        except OSError as error:
            raise RefereeError(f"There is nowhere to keep the video: {error.strerror}.") from error
        self.video = Path(self._folder.name, "video")

    @property
    def progress(self) -> float:
        if self.step is Step.UPLOADING:
            return self.received_bytes / self.size_bytes
        return min(self._work.progress, 1) if self._work else 0

    def receive(self, offset: int, piece: bytes) -> None:
        """A piece that is not the next is passed over, so a sender that lost an answer can simply send it again."""
        with self._lock:
            if self.step is not Step.UPLOADING or offset != self.received_bytes:
                return
            if offset + len(piece) > self.size_bytes:
                raise RefereeError("That is more than the video's size. Cancel, and send it again.")
            try:
                with self.video.open("r+b" if offset else "wb") as file:
                    file.seek(offset)
                    file.write(piece)
            except OSError as error:
                raise RefereeError(f"The video cannot be saved: {error.strerror}.") from error
            self.received_bytes += len(piece)
            if self.received_bytes == self.size_bytes:
                self._start(Step.SURVEYING, partial(survey_video, self.video, None), self._surveyed)

    def survey_again(self, table: Table) -> None:
        with self._lock:
            self._require_checking()
            self._start(Step.SURVEYING, partial(survey_video, self.video, table), self._surveyed)

    def judge(self, choices: Choices) -> None:
        with self._lock:
            self._require_checking()
            data = self.video.with_name("data")
            shutil.rmtree(data, ignore_errors=True)
            work = partial(judge_video, self.video, choices, self._store.settings, data)
            self._start(Step.JUDGING, work, partial(self._judged, data))

    def stop(self) -> None:
        """Stop judging, and keep the video so that the choices can be changed."""
        with self._lock:
            if self._work and self.step is Step.JUDGING:
                self._work.cancel()
                self.step = Step.CHECKING if self.step is Step.JUDGING else self.step

    def discard(self) -> None:
        with self._lock:
            if self._work:
                self._work.cancel()
            self.step = Step.FAILED
            self._folder.cleanup()

    def _require_checking(self) -> None:
        if self.step is not Step.CHECKING:
            raise RefereeError(f"The video is not ready for that: it is {self.step}.")

    def _start(self, step: Step, work: Callable[[Progress], T], done: Callable[[T], None]) -> None:
        self.step, self.messages, self._work = step, [], None
        self._work = Background(work, done, self._failed)

    def _surveyed(self, survey: Survey) -> None:
        self.survey, self.step = survey, Step.CHECKING

    def _judged(self, data: Path, warnings: list[str]) -> None:
        with Store(data) as judged:
            played = sorted(info.id for info in judged.games.page(MOST_GAMES) if judged.games.load(info.id).rounds)
            if not played:
                raise RefereeError("I saw no round. Check that the green box holds the row of four face-up cards.")
            self.game_ids = [take_judged_game(judged, game_id, self._store, self.name) for game_id in played]
        self._store.trim_clips()
        self._end(Step.DONE, warnings)

    def _failed(self, problem: str) -> None:
        self._end(Step.CHECKING if self.survey else Step.FAILED, [problem])

    def _end(self, step: Step, messages: list[str]) -> None:
        if step is not Step.CHECKING:
            self._folder.cleanup()
        self.messages, self.step = [text.replace(str(self.video), self.name) for text in messages], step


class FilmSlot:
    """Holds one film at a time, since a second would only slow the first."""

    def __init__(self) -> None:
        self.film: Film | None = None
        self._lock = threading.Lock()

    def begin(self, store: Store, name: str, size_bytes: int) -> Film:
        """A film that was partly uploaded is carried on if this is the same file."""
        if not size_bytes:
            raise RefereeError(f"{name} is empty. Save or copy it again.")
        if size_bytes > MAX_FILM_GB * 10**9:
            raise RefereeError(f"{name} is over {MAX_FILM_GB} GB. Trim it, or use `referee judge`, which has no limit.")
        with self._lock:
            if (old := self.film) and old.step not in (Step.DONE, Step.FAILED):
                if (old.step, old.name, old.size_bytes) == (Step.UPLOADING, name, size_bytes):
                    return old
                raise RefereeError(f"I am busy with {old.name}. Finish or cancel that first.")
            if shutil.disk_usage(store.folder).free < size_bytes + LEAVE_FREE_BYTES:
                raise RefereeError(f"The referee's disk has no room for {name}. Free some space.")
            self.film = Film(store, name, size_bytes)
            return self.film

    def discard(self, film: Film) -> None:
        with self._lock:
            film.discard()
            self.film = None if self.film is film else self.film

    def close(self) -> None:
        if self.film:
            self.discard(self.film)


def remove_leftovers(store: Store) -> None:
    """Delete the copy of a video that was left when the referee was killed."""
    shutil.rmtree(_folder(store), ignore_errors=True)


def _folder(store: Store) -> Path:
    return store.folder / "films"
