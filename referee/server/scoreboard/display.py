"""What the TV shows besides the game: a countdown, a replay, or how far a question has got. None of it is stored."""

from __future__ import annotations

import secrets
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from referee.errors import RefereeError
from referee.game import events as ev
from referee.game.state import Game
from referee.game.steps import Said
from referee.replay.programme import Programme

COUNTDOWN = ("3", "2", "1", "Go!")
BEAT_S = 1.0
USUAL_LONGEST_REPLAY_S = 40.0
TV_LAGS_S = 0.5  # a screen obeys a command about this much later
FOOTAGE_COMES_S = 1.5  # after a ruling, until the camera has seen all that its replay plays

_LEAVES_THE_TV_ALONE = (ev.Swap, ev.Gesture, ev.NewLights, ev.Gap, ev.Agreed, ev.Resumed, ev.GameOver)


@dataclass(frozen=True)
class Subject:
    """The round that a replay is of."""

    game_id: int
    round: int | None
    """None until a referee that is behind has reached it."""
    pressed_at: float | None = None
    """For an instant replay, when it was asked for, on the recording's clock."""


@dataclass(frozen=True)
class Replay:
    path: Path | None
    """None if there is no footage, and only the findings are shown."""
    title: str
    playing: bool = True
    position_s: float | None = 0
    """Where in the file the latest command sent it. None if that command left it where it was."""
    rate: float = 1
    length_s: float = USUAL_LONGEST_REPLAY_S
    subject: Subject | None = None
    programme: Programme | None = None
    directed: bool = False
    """The TV slows down, looks closer and stops as the programme says, until a person sets the speed."""
    overlay: Mapping[str, Any] | None = field(default=None, compare=False)
    """What the referee saw, with no secret in it, for the TV to draw on the picture."""
    make: Callable[[], Path] | None = field(default=None, compare=False)
    """Writes the video if it is not yet written. The TV shows the findings meanwhile."""
    token: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    """Names the file in its address, which stops working when the replay is taken down."""
    command: int = 0
    """Counts the commands, so that a screen obeys each once."""
    commanded_at: float = 0
    commanded_position_s: float = 0
    """Where it had got to at the latest command, by the clock."""

    def position_at(self, now: float) -> float:
        played_s = (now - self.commanded_at) * self.rate if self.playing else 0
        return min(self.commanded_position_s + played_s, self.length_s)


@dataclass(frozen=True)
class Asking:
    """How far the table has got with a question or a fix, so that every screen shows the same step."""

    game_id: int
    round: int
    said: Said


class Display:
    """Safe to use from any thread."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.clock = clock
        self.on_sound: Callable[[float], None] = lambda seconds: None
        """Told for how many seconds more the replay will be heard in the room."""
        self.asking: Asking | None = None
        self.earlier_signals: tuple[int, Game] | None = None
        """A game that is not the one on the TV, with its id, whose signals the TV shows."""
        self._counting_since: float | None = None
        self._replay: Replay | None = None
        self._outdated: tuple[float, Subject] | None = None
        self._lock = threading.Lock()

    @property
    def countdown(self) -> str | None:
        """The word on the TV just now."""
        if self._counting_since is None:
            return None
        beat = int((self.clock() - self._counting_since) / BEAT_S)
        return COUNTDOWN[beat] if beat < len(COUNTDOWN) else None

    def count_down(self) -> None:
        """A second tap does not start it again."""
        self.take_down()
        if self.countdown is None:
            self._counting_since = self.clock()

    @property
    def replay(self) -> Replay | None:
        replay = self._replay
        return replay if replay and (replay.make or replay.path is None or replay.path.is_file()) else None

    def said(self, game_id: int, number: int) -> Said:
        """What has been answered so far about a round."""
        asking = self.asking
        return asking.said if asking and (asking.game_id, asking.round) == (game_id, number) else Said()

    def new_path(self) -> Path:
        """For a video that is of no use once it has left the TV. Those before it are deleted."""
        for old in Path(self._folder.name).glob("*.mp4"):
            with suppress(OSError):  # Windows holds a file that is being played
                old.unlink()
        return Path(self._folder.name, f"{secrets.token_hex(6)}.mp4")

    def show(self, replay: Replay) -> None:
        """Anyone who can read the scoreboard can fetch its video until it is taken down."""
        with self._lock:
            self.asking = self.earlier_signals = self._outdated = None
            self._command(replay, replay.playing, replay.position_s, replay.rate)

    def video(self, replay: Replay) -> Path | None:
        """A replay's file. The time that it takes to make does not count as time for which it has played."""
        if not replay.make:
            return replay.path
        path = replay.make()
        with self._lock:
            if (shown := self._replay) and shown.token == replay.token and shown.make:
                made = replace(shown, path=path, make=None)
                self._command(made, shown.playing, shown.commanded_position_s, shown.rate, counts=False)
        return path

    def steer(self, playing: bool | None = None, position_s: float | None = None, rate: float | None = None) -> None:
        """Play, pause, seek or change speed. What is not given stays as it is."""
        with self._lock:
            if not (old := self._replay):
                raise RefereeError("No replay is on the TV.")
            old = replace(old, directed=old.directed and rate is None)
            self._command(old, old.playing if playing is None else playing, position_s, rate or old.rate)

    def take_down(self) -> None:
        with self._lock:
            if self._replay and self._replay.playing:
                self.on_sound(TV_LAGS_S)
            self._replay = self._outdated = self.asking = self.earlier_signals = None

    def take_outdated(self) -> Subject | None:
        """The subject of an instant replay that should be made again, since the referee now knows more of it."""
        with self._lock:
            if not self._outdated or self.clock() < self._outdated[0]:
                return None
            subject, self._outdated = self._outdated[1], None
            return subject

    def observe(self, game_id: int, event: ev.Event) -> None:
        """Whatever may change what is public, or needs the TV, takes a replay down.

        An instant replay outlasts what the referee finds out about the moment that it shows.
        """
        if isinstance(event, _LEAVES_THE_TV_ALONE):
            return
        with self._lock:
            subject = self._outdated[1] if self._outdated else self._replay.subject if self._replay else None
            if subject and subject.game_id == game_id and _is_news_of(subject, event):
                if isinstance(event, ev.Disputed):
                    subject = replace(subject, round=event.round)
                if isinstance(event, ev.RoundEvent) and event.round == subject.round:
                    self._outdated = (self.clock() + FOOTAGE_COMES_S, subject)
                return
        self.take_down()

    @cached_property
    def _folder(self) -> TemporaryDirectory[str]:
        return TemporaryDirectory(prefix="referee-replay-", ignore_cleanup_errors=True)

    def _command(self, old: Replay, playing: bool, position_s: float | None, rate: float, counts: bool = True) -> None:
        now = self.clock()
        at_s = old.position_at(now) if position_s is None else position_s
        self._replay = replace(
            old,
            playing=playing,
            position_s=position_s,
            rate=rate,
            command=old.command + counts,
            commanded_at=now,
            commanded_position_s=at_s,
        )
        slowed_s = old.programme.slowed_by_s if old.programme and old.directed else 0
        sounds = playing and (old.path or old.make)
        self.on_sound(TV_LAGS_S + (max(old.length_s - at_s, 0) / rate + slowed_s if sounds else 0))


def _is_news_of(subject: Subject, event: ev.Event) -> bool:
    """Whether the referee has only now logged something from before the press, or has judged the round since."""
    if subject.pressed_at is None or not isinstance(event, ev.RoundEvent):
        return False
    judged = isinstance(event, ev.Question) or (isinstance(event, ev.Ruling) and not event.by_person)
    seen = judged or isinstance(event, ev.Dealt | ev.Called | ev.Lapsed | ev.Withdrawn | ev.Disputed)
    return seen and (event.t <= subject.pressed_at or (judged and event.round == subject.round))
