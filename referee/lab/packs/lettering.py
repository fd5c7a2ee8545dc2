"""The numbers, letters and pips of invented packs, as masks of ink."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from referee.lab.detector import paint
from referee.lab.detector.paint import Rng, pick
from referee.media.frames import Image
from referee.table.geometry import Points

Lettering = Callable[[str], Image]
"""From a text to its ink, cropped to fit."""

# Card makers draw their own tall, square-shouldered letters, which no font has. Each is a few strokes on a grid of
# 10 by 10, given as x and y digits with "a" for 10. Corners within a stroke are rounded. Serifs follow the "|".
_STROKES = {
    "0": ["50 a0 aa 0a 00 50"],
    "1": ["50 5a", "50 5a|20 50,2a 8a"],
    "2": ["02 00 a0 a4 06 0a,0a aa|aa a8", "02 00 a0 a4 0a,0a aa|aa a8"],
    "3": ["00 a0,a0 44,44 a4 aa 0a 08|00 02", "02 00 a0 a5 45,45 a5 aa 0a 08"],
    "4": ["80 8a,80 07,07 a7|6a aa"],
    "5": ["a0 00,00 04,04 a4 aa 0a 08|a0 a1", "a0 10,10 05,05 23 a3 aa 0a 08"],
    "6": ["80 00 0a aa a4 04", "a2 a0 00 0a aa a4 04", "70 03 0a aa a4 14"],
    "7": ["00 a0,a0 45 4a|00 02", "00 a0,a0 3a|00 02"],
    "8": ["54 14 10 90 94 54,54 04 0a aa a4 54", "55 a7 aa 0a 07 55 93 90 10 13 55"],
    "9": ["2a aa a0 00 06 a6", "08 0a aa a0 00 06 a6", "3a a7 a0 00 06 96"],
    "A": ["1a 50,50 9a,27 87|0a 3a,7a aa"],
    "J": ["80 8a 0a 07|50 a0"],
    "Q": ["50 90 9a 1a 10 50,07 46 6a aa", "50 90 9a 1a 10 50,57 aa", "50 90 99 19 10 50,46 5a aa"],
    "K": ["20 2a,80 26,44 8a|00 40,0a 4a,60 a0,6a aa"],
    "B": ["10 1a,10 90 95 15,15 a5 aa 1a|00 10,0a 1a"],
    "D": ["10 1a,10 a0 aa 1a|00 10,0a 1a"],
    "V": ["10 5a,5a 90|00 30,70 a0"],
    "R": ["20 2a,20 90 95 25,55 9a|00 20,0a 4a,7a aa"],
}
_DRAWN_WH = (36, 64)


def any_lettering(rng: Rng, fonts: Sequence[Path]) -> Lettering:
    if fonts and rng.random() < 0.55:
        return partial(_typeset, pick(rng, fonts), pick(rng, [0, 0, 1, 2]))
    shapes = {letter: pick(rng, options) for letter, options in _STROKES.items()}
    weight, radius, serifs = rng.uniform(5, 12), rng.uniform(8, 20), bool(rng.random() < 0.7)

    def write(text: str) -> Image:
        return np.hstack([_drawn(shapes[letter], weight, radius, serifs) for letter in text])

    return lambda text: _cropped(write(text))


def small_print(rng: Rng, fonts: Sequence[Path]) -> Lettering:
    """A lettering that has the whole alphabet."""
    return partial(_typeset, pick(rng, fonts) if fonts else None, 1)


@cache
def _typeset(font: Path | None, extra_weight: int, text: str) -> Image:
    page = Pillow.new("L", (90 * len(text) + 20, 130))
    face = ImageFont.truetype(font, 80) if font else ImageFont.load_default(80)
    ImageDraw.Draw(page).text((15, 10), text, 255, face, stroke_width=extra_weight)
    return _cropped(np.asarray(page))


def _drawn(shape: str, weight: float, radius: float, serifs: bool) -> Image:
    margin = 8
    ink = np.zeros(np.add(_DRAWN_WH[::-1], 2 * margin), np.uint8)
    for stroke in (shape.replace("|", ",") if serifs else shape.split("|")[0]).split(","):
        points = np.array([[int(digit, 11) for digit in point] for point in stroke.split()]) / 10 * _DRAWN_WH
        paint.stroke(ink, _rounded(points, radius) + margin, (255.0,) * 3, weight)
    columns = np.flatnonzero(ink.any(axis=0))
    return ink[:, max(0, columns[0] - 4) : columns[-1] + 5]


def _rounded(points: Points, radius: float) -> Points:
    along, curve = np.linspace(0, 1, 6)[:, None], [points[:1]]
    for before, corner, after in zip(points, points[1:], points[2:], strict=False):
        start, end = (corner + way * min(0.5, radius / np.hypot(*way)) for way in (before - corner, after - corner))
        curve.append((1 - along) ** 2 * start + 2 * along * (1 - along) * corner + along**2 * end)
    return np.concatenate([*curve, points[-1:]])


def pip(rng: Rng, suit: str) -> Image:
    ink, white = np.zeros((64, 64), np.uint8), (255.0,) * 3
    around = np.linspace(0, 2 * np.pi, 40)
    if suit == "diamond":
        sides = np.column_stack([np.cos(around), np.sin(around)])
        paint.fill(ink, 32 + 30 * np.sign(sides) * np.abs(sides) ** rng.uniform(1.9, 2.6), white)
    elif suit == "club":
        leaf = rng.uniform(24, 29)
        for at, size in (((32, 16), leaf), ((16, 37), leaf), ((48, 37), leaf), ((32, 32), 14)):
            paint.fill(ink, paint.oval(at, size, size), white)
    else:
        down = -sum(size * np.cos(n * around) for n, size in enumerate((13, -5, -2, -1), 1))
        heart = np.column_stack([np.sign(np.sin(around)) * np.abs(np.sin(around)) ** rng.uniform(1.8, 3), down / 17])
        paint.fill(ink, heart * (30, 30 if suit == "heart" else -28) + (32, 30), white)
    if suit in ("club", "spade"):
        foot = rng.uniform(6, 13)
        paint.fill(ink, [(32, 30), (34, 52), (32 + foot, 62), (32 - foot, 62), (30, 52)], white)
    return _cropped(ink)


def _cropped(ink: Image) -> Image:
    x, y, width, height = cv2.boundingRect(ink)
    return ink[y : y + height, x : x + width]
