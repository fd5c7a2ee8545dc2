"""A report: one round in a zip, with all that is needed to judge it again on another computer."""

from __future__ import annotations

import hashlib
import json
import platform
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from referee.assets import MODELS
from referee.cards.deck.file import FILE_NAME as DECK
from referee.errors import RefereeError
from referee.game import events as ev
from referee.game.rules import HouseRules
from referee.game.state import Game, Round
from referee.media.files import require_file
from referee.store.clips import Clip
from referee.store.folder import Store
from referee.store.observations import read_observations
from referee.store.settings import first_problem
from referee.table.file import write_table

FORMAT_VERSION = 1
MAX_NOTE_LENGTH = 2000
MAX_REPORT_MB = 400  # the ring, and so a clip, holds at most 256

SUMMARY, CLIP, TABLE, CALLS, OBSERVATIONS = "report.json", "clip.mp4", "table.toml", "calls.csv", "seen.jsonl.gz"
_MAX_MB = {SUMMARY: 2, CLIP: MAX_REPORT_MB, TABLE: 1, DECK: 20}
"""The only files that are taken out of a zip, and how large each may be once unpacked."""
_LIBRARIES = ("lights-on-referee", "av", "numpy", "onnxruntime", "opencv-contrib-python")


class Summary(BaseModel):
    """The contents of report.json. Times are on the clock of the game's recording."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: int = FORMAT_VERSION
    note: str = Field("", max_length=MAX_NOTE_LENGTH)
    clip_start: float
    round_start: float = 0
    """A clip begins at a keyframe, so it may show the end of the round before, which is not judged again."""
    house: HouseRules
    calls: list[ev.Called] = Field(max_length=100)
    ruled: dict[str, Any] | None = None
    """The referee's last ruling or question."""
    correction: dict[str, Any] | None = None
    """The last decision that a person made."""
    events: list[dict[str, Any]] = []
    versions: dict[str, str] = {}

    @property
    def calls_in_clip(self) -> list[ev.Called]:
        """Timed from the clip's start."""
        return [replace(call, t=max(call.t - self.clip_start, 0)) for call in self.calls]


@dataclass(frozen=True)
class Report:
    """A report that has been unpacked."""

    summary: Summary
    clip: Path
    table: Path | None
    deck: Path | None


def write_report(file: IO[bytes], store: Store, game_id: int, clip: Clip, note: str) -> None:
    """For a clip of the first release, which kept no table or deck of its own, those from set-up stand in."""
    if len(note) > MAX_NOTE_LENGTH:
        raise RefereeError(f"A note can have at most {MAX_NOTE_LENGTH} letters.")
    if not store.clips.path(clip).is_file():
        raise RefereeError("That clip is no longer on the disk.")
    summary = _summary(store, game_id, clip, note)
    observations, own_deck = store.clips.observations_path(clip), store.clips.deck_path(clip)
    with TemporaryDirectory() as scratch, zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as report:
        table = store.table_path
        if observations.exists():
            write_table(table := Path(scratch, TABLE), read_observations(observations)[0].table)
        report.writestr(SUMMARY, summary.model_dump_json(indent=1))
        calls = "".join(f"{call.t:.2f},{call.call}\n" for call in summary.calls_in_clip)
        report.writestr(CALLS, f"time,call\n{calls}")
        deck = own_deck if own_deck.exists() or observations.exists() else store.deck_path / DECK
        for name, path in {CLIP: store.clips.path(clip), TABLE: table, DECK: deck, OBSERVATIONS: observations}.items():
            if path.exists():
                report.write(path, name)


def is_report(path: Path) -> bool:
    require_file(path, "video")
    with path.open("rb") as file:
        return path.suffix.lower() == ".zip" or file.read(4) == b"PK\x03\x04"


@contextmanager
def unpacked(path: Path) -> Iterator[Report]:
    """Files are written under our own names, in a temporary folder, whatever paths the zip gives them."""
    if path.stat().st_size > MAX_REPORT_MB * 10**6:
        raise RefereeError(f"{path} is over {MAX_REPORT_MB} MB, too big for a report. Check the name.")
    with TemporaryDirectory(prefix="referee-report-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        try:
            _unpack(path, folder)
        except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
            raise RefereeError(f"{path} is damaged or is not a zip. Save the report again.") from error
        except OSError as error:
            raise RefereeError(f"{path} cannot be unpacked: {error.strerror}.") from error
        found = {name: folder / name for name in _MAX_MB if (folder / name).exists()}
        if missing := [name for name in (SUMMARY, CLIP) if name not in found]:
            raise RefereeError(f"{path} is not a report: it has no {missing[0]}. Make one with `referee report`.")
        try:
            yield Report(_read_summary(found[SUMMARY], path), found[CLIP], found.get(TABLE), found.get(DECK))
        except RefereeError as error:
            raise RefereeError(as_named_by_user(str(error), folder, path)) from error


def as_named_by_user(text: str, folder: Path, report: Path) -> str:
    """`text` with each file of an unpacked report called by its place in the zip, and not by its temporary path."""
    for name in _MAX_MB:
        text = text.replace(str(folder / name), f"{name} in {report}")
    return text


def _unpack(path: Path, folder: Path) -> None:
    with zipfile.ZipFile(path) as report:
        for member in report.infolist():
            name = PurePosixPath(member.filename.replace("\\", "/")).name  # zipping it again may add a folder
            if name not in _MAX_MB or member.is_dir():
                continue
            if (folder / name).exists():
                raise RefereeError(f"{path} holds more than one {name}. Give one report at a time.")
            if member.file_size > _MAX_MB[name] * 10**6:  # `zipfile` never gives more than this size
                raise RefereeError(f"The {name} in {path} is over {_MAX_MB[name]} MB, too big for a report.")
            if member.flag_bits & 1 or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise RefereeError(f"{path} has a password or unusual compression. Zip it again in the plain way.")
            with report.open(member) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)


def _read_summary(path: Path, report: Path) -> Summary:
    try:
        fields = json.loads(path.read_bytes())  # `json` knows the encodings that Notepad saves
        if isinstance(fields, dict) and isinstance(version := fields.get("format"), int) and version > FORMAT_VERSION:
            raise RefereeError(f"{report} is from a newer referee. Update this one.")
        return Summary.model_validate(fields)
    except (ValueError, RecursionError) as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else "It is not JSON"
        raise RefereeError(f"The {SUMMARY} in {report} cannot be used. {problem}.") from error


def _summary(store: Store, game_id: int, clip: Clip, note: str) -> Summary:
    entries = store.games.entries(game_id)
    game = Game(event for _, event in entries)
    own = [(at, e) for at, (_, e) in enumerate(entries) if isinstance(e, ev.RoundEvent) and e.round == clip.round]
    standing = [event for at, event in own if at not in game.undone]
    on_its_clock = [(at, event) for at, event in own if entries[at][0] == clip.recording]
    ruled = [e for _, e in own if isinstance(e, ev.Question) or (isinstance(e, ev.Ruling) and not e.by_person)]
    decided = [e for e in standing if isinstance(e, ev.Reviewed | ev.Unscored | ev.Ruling) and e not in ruled]
    return Summary(
        note=note,
        clip_start=clip.start,
        round_start=next((e.t for _, e in on_its_clock if isinstance(e, ev.Dealt)), 0),
        house=Game(game.log[: on_its_clock[-1][0] if on_its_clock else None]).house,
        calls=_calls(clip, [event for at, event in on_its_clock if at not in game.undone]),
        ruled=ruled[-1].as_json() if ruled else None,
        correction=decided[-1].as_json() if decided else None,
        events=[e.as_json() | {"undone": at in game.undone} for at, e in own if not isinstance(e, ev.Gesture)],
        versions=_versions(),
    )


def _calls(clip: Clip, events: list[ev.RoundEvent]) -> list[ev.Called]:
    """As people corrected them. A call that lapsed during the clip is kept, since the lapse may be the mistake."""
    round_ = Round(clip.round, Game().dealer)
    for event in events:
        lapsed = isinstance(event, ev.Lapsed) and (event.dismissed or event.t < clip.start)
        played_on = isinstance(event, ev.Unscored) and event.t < clip.start
        if lapsed or played_on or (isinstance(event, ev.Called | ev.Flipped) and event.t <= clip.end):
            round_.apply(event)
    return round_.reports


def _versions() -> dict[str, str]:
    installed = {package.name: package.version for package in metadata.distributions()}
    models = {path.name: hashlib.sha256(path.read_bytes()).hexdigest()[:12] for path in sorted(MODELS.glob("*.onnx"))}
    system = {"python": platform.python_version(), "system": f"{platform.system()} {platform.machine()}"}
    return {name: installed[name] for name in _LIBRARIES if name in installed} | models | system
