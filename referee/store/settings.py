"""What the family chose in set-up."""

from __future__ import annotations

import json
import secrets
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from referee.errors import RefereeError
from referee.game.events import MAX_NAME_LENGTH, Names
from referee.game.rules import HouseRules
from referee.game.seats import Seat, Team
from referee.media.files import replacing, require_file

Name = Annotated[str, StringConstraints(strip_whitespace=True, max_length=MAX_NAME_LENGTH)]
Cards = Literal["box", "uno", "printed", "playing-cards"]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    set_up: bool = Field(False, description="set-up has been finished once")
    source: str | None = Field(None, description="a camera's name or number, a stream's address, or the phone")
    address: str | None = Field(None, description="the last network camera's, while another source is in use")
    round_table: bool = Field(False, description="the table is round, though saved before its file could say so")
    cards: Cards = Field("box", description="which cards the family plays with")
    listen: bool = Field(True, description="listen for calls")
    microphone: str | None = Field(None, description="by name; without one, the camera's sound or the system's default")
    gestures: bool = Field(True, description="watch the players as well as the cards")
    players: dict[Seat, Name] = {}
    teams: dict[Team, Name] = {}
    house: HouseRules = HouseRules()
    muted: bool = Field(False, description="no sound effects on the TV")
    lan: bool = Field(False, description="serve the home network, not only this computer")
    secret: str = Field(default_factory=lambda: secrets.token_urlsafe(16), min_length=16, description="pairs a phone")
    clips_mb: int = Field(2000, ge=1, description="the most disk space that clips may take")

    @property
    def names(self) -> Names:
        return Names(self.players, self.teams)

    @property
    def stream_address(self) -> str | None:
        """The address of the network camera that is in use, or else of the last one that was."""
        return self.source if self.source and "://" in self.source else self.address


def read_settings(path: Path) -> Settings:
    require_file(path, "settings file")
    try:
        return Settings.model_validate(json.loads(path.read_bytes()))  # `json` knows the encodings that Notepad saves
    except (ValueError, RecursionError) as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else error
        raise RefereeError(f"{path}: {problem}.") from error


def write_settings(path: Path, settings: Settings) -> None:
    with replacing(path) as partial:
        partial.touch(mode=0o600)  # it holds the pairing secret
        partial.write_text(settings.model_dump_json(indent=2), encoding="utf-8")


def first_problem(error: ValidationError) -> str:
    problem = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
