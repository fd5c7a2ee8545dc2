"""The graphics of the highlights film: its backdrop, its scoreboard and its words, in the scoreboard's own font."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache
from itertools import groupby

import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFilter, ImageFont

from referee.assets import WEB
from referee.game.events import Names
from referee.game.rules import AWARDS_TO_END
from referee.game.score import Score
from referee.game.seats import Seat, Team
from referee.media.frames import Image

SIZE_WH = (1280, 720)
NIGHT, PANEL, TEXT, QUIET = "#0b1b2b", "#1b3650", "#fff8e8", "#adc0d2"
GOLD, GREEN, RED, BLUE, UNLIT = "#ffd66b", "#6fe3a3", "#ff938b", "#8fd0ff", "#2c4863"
TEAM_COLOURS = {Team.NORTH_SOUTH: GOLD, Team.EAST_WEST: BLUE}
BULBS = ("#ff5a52", "#ffcf3f", "#3fd17f", "#55a4ff", "#ff9ccb", "#b283ff")
FINER = 2  # Pillow's shapes have hard edges, so everything is drawn this much larger and then reduced

# The font comes in two files, whose ranges are those in base.css.
_FONT_FILES = {
    "nunito-latin-800.woff2": ((0, 0xFF), (0x131, 0x131), (0x152, 0x153), (0x2000, 0x206F)),
    "nunito-latin-ext-800.woff2": ((0x100, 0x2BA), (0x1E00, 0x1EFF)),
}

Line = tuple[str, int, str]
"""A text, its height in pixels and its colour."""


def writable(names: Names) -> Names:
    """A player whose name the font cannot write goes by their seat, and such a team by its players."""
    players = {seat: name for seat in Seat if all(map(_file_of, name := names.player(seat)))}
    return Names(players, {team: name for team, name in names.teams.items() if all(map(_file_of, name))})


class Slide:
    """A picture of the film's size, with a string of lights along its top."""

    def __init__(self) -> None:
        self._picture = _backdrop().copy()
        self._pen = ImageDraw.Draw(self._picture)

    def image(self) -> Image:
        return np.asarray(self._picture.reduce(FINER))[..., ::-1].copy()

    def score(self, names: Names, score: Score) -> Slide:
        for left, team in zip((24, 652), Team, strict=True):
            self._pen.rounded_rectangle(_finer(left, 52, left + 604, 116), 16 * FINER, PANEL)
            self.write([(names.team(team), 34, TEAM_COLOURS[team])], (left + 12, 56, left + 310, 112))
            for slot in range(AWARDS_TO_END):
                self._plug(left + 342 + 44 * slot, 84, GREEN if slot < score.plugs(team) else UNLIT)
                self._broken_bulb(left + 488 + 42 * slot, 84, RED if slot < score.broken(team) else UNLIT)
        return self

    def write(self, lines: Sequence[Line], box: tuple[int, int, int, int]) -> Slide:
        """Centred in `box`, wrapped, and made smaller until it fits."""
        left, top, right, bottom = _finer(*box)
        for scale in FINER * 0.93 ** np.arange(20):
            rows = [
                (row, round(size * scale), colour, 0.55 * size * scale * (n == 0))
                for text, size, colour in lines
                for n, row in enumerate(_wrapped(text, round(size * scale), right - left))
            ]
            height = sum(1.15 * size + gap for _, size, _, gap in rows) - rows[0][3]
            if height <= bottom - top and all(_width(row, size) <= right - left for row, size, _, _ in rows):
                break
        y = (top + bottom - height) / 2 - rows[0][3]
        for row, size, colour, gap in rows:
            x, y = (left + right - _width(row, size)) / 2, y + gap + 1.15 * size
            for font, run in _runs(row, size):
                self._pen.text((x, y - 0.24 * size), run, colour, font, anchor="ls")
                x += font.getlength(run)
        return self

    def _plug(self, x: int, y: int, colour: str) -> None:
        for prong in (-8, 3):
            self._pen.rounded_rectangle(_finer(x + prong, y - 20, x + prong + 5, y - 6), 2 * FINER, colour)
        self._pen.rounded_rectangle(_finer(x - 16, y - 8, x + 16, y - 2), 2 * FINER, colour)
        self._pen.pieslice(_finer(x - 13, y - 17, x + 13, y + 12), 0, 180, colour)
        self._pen.rectangle(_finer(x - 3, y + 10, x + 3, y + 20), colour)

    def _broken_bulb(self, x: int, y: int, colour: str) -> None:
        self._pen.ellipse(_finer(x - 13, y - 20, x + 13, y + 11), colour)
        self._pen.rounded_rectangle(_finer(x - 6, y + 12, x + 6, y + 20), 2 * FINER, colour)
        crack = _finer(x + 4, y - 22, x - 4, y - 12, x + 4, y - 6, x - 2, y + 4)
        self._pen.line(crack, PANEL, 3 * FINER)


@cache
def _backdrop() -> Pillow.Image:
    picture = Pillow.new("RGB", _finer(*SIZE_WH), NIGHT)  # type: ignore[arg-type]
    wire = [(x, 4 + 16 * abs(math.sin(math.pi * x / 256))) for x in range(0, SIZE_WH[0] + 1, 8)]
    bulbs = [(x, y + 12, BULBS[n % len(BULBS)]) for n, (x, y) in enumerate(wire[4::8])]
    for x, y, colour in bulbs:
        ImageDraw.Draw(picture).circle(_finer(x, y), 11 * FINER, colour)
    picture = picture.filter(ImageFilter.BoxBlur(12 * FINER))
    pen = ImageDraw.Draw(picture)
    pen.line([_finer(*point) for point in wire], "#2b7553", 3 * FINER)
    for x, y, colour in bulbs:
        pen.ellipse(_finer(x - 7, y - 10, x + 7, y + 12), colour)
    return picture


def _finer(*values: float) -> tuple[int, ...]:
    return tuple(round(value * FINER) for value in values)


def _file_of(letter: str) -> str | None:
    return next((file for file, spans in _FONT_FILES.items() if any(a <= ord(letter) <= b for a, b in spans)), None)


@cache
def _font(file: str, size_px: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(WEB / "shared" / "fonts" / file, size_px)


def _runs(text: str, size_px: int) -> list[tuple[ImageFont.FreeTypeFont, str]]:
    return [(_font(file, size_px), "".join(run)) for file, run in groupby(text, _file_of) if file]


def _width(text: str, size_px: int) -> float:
    return sum(font.getlength(run) for font, run in _runs(text, size_px))


def _wrapped(text: str, size_px: int, width_px: int) -> list[str]:
    rows: list[str] = []
    for word in text.split(" "):
        if rows and _width(f"{rows[-1]} {word}", size_px) <= width_px:
            rows[-1] += f" {word}"
        else:
            rows.append(word)
    return rows
