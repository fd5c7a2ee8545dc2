"""Rendered decks, tables and lamps for measuring. None of their painters is used in training."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.game.rules import BACK, BUBBLE
from referee.lab.detector import paint
from referee.lab.detector.art import MIDDLE, SIZE, Face, bordered
from referee.lab.detector.canvas import Canvas
from referee.lab.detector.paint import Colour, Rng, fill, hsv, oval, stroke
from referee.media.frames import Image

SIDE_PX = 480
STRANGERS = {"teal": ("blue", "green"), "lime": ("green", "yellow"), "grey": ("blue", "purple"), "brown": ("red",)}
"""Kinds that are never taught, with the taught ones that each is most like."""
STYLES = ("white", "night", "kraft", "borderless", "baubles", "digits")

# Hue, saturation and value, from which each deck's printing strays a little.
_INKS = {
    "red": (0.99, 0.85, 0.85),
    "green": (0.37, 0.75, 0.62),
    "yellow": (0.14, 0.82, 0.97),
    "blue": (0.6, 0.78, 0.82),
    "purple": (0.77, 0.65, 0.6),
    "pink": (0.92, 0.45, 0.97),
    "teal": (0.49, 0.8, 0.78),
    "lime": (0.24, 0.8, 0.8),
    "grey": (0, 0.07, 0.55),
    "brown": (0.07, 0.6, 0.42),
}
_GROUNDS = {"night": (0.66, 0.6, 0.2), "kraft": (0.1, 0.35, 0.78), "borderless": (0.4, 0.55, 0.2)}
_WHITE, _WIRE, _GOLD = (240.0, 244.0, 246.0), (45.0, 75.0, 30.0), (70.0, 175.0, 215.0)

Placed = tuple[str, float, float, float]
"""A card's kind, its x and y in table coordinates, and its angle."""


class InventedDeck:
    def __init__(self, style: str, rng: Rng) -> None:
        self._style, self._rng = style, rng
        self._inks = {
            kind: hsv(h + rng.normal(0, 0.01), s + rng.uniform(-0.07, 0.07), v - rng.uniform(0, 0.08))
            for kind, (h, s, v) in _INKS.items()
        }
        self._ground = hsv(*_GROUNDS[style]) if style in _GROUNDS else _WHITE
        self._back, self._bulb_size = paint.vivid(rng), rng.uniform(0.8, 1.1)

    def face(self, kind: str) -> Image:
        if kind == BACK:
            image = paint.filled(SIZE, self._back)
            for size in range(15, 160, 18):
                stroke(image, oval(MIDDLE, size, size, corners=8), _GOLD, 2, closed=True)
            return bordered(image, _WHITE, 6)
        if self._style == "digits":
            image = paint.filled(SIZE, self._inks.get(kind, (30.0, 28.0, 28.0)))
            fill(image, paint.rectangle(MIDDLE, 52, 52, np.pi / 4), _WHITE)
            paint.write(image, self._rng, (36, 84), 30, self._inks.get(kind, _GOLD))
            return bordered(image, _WHITE, 7)
        image = paint.filled(SIZE, self._ground)
        stroke(image, [(0, 30), (25, 16), (50, 24), (75, 12), (100, 26)], _WIRE, 4)
        fill(image, paint.rectangle((50, 33), 20, 22), _GOLD if self._style == "baubles" else _WIRE)
        if kind == BUBBLE:
            stroke(image, [(50, 60), (50, 122)], (60.0, 150.0, 240.0), 11)
            fill(image, oval((50, 52), 46, 22), self._inks["green"])
            fill(image, oval((50, 62), 46, 20), self._inks["red"])
        else:
            self._glass(image, self._inks[kind])
        return image if self._style in ("white", "borderless") else bordered(image, _WHITE, 4)

    def _glass(self, image: Image, ink: Colour) -> None:
        outline = oval((0, 0), 56, 56 if self._style == "baubles" else 84) * self._bulb_size
        if self._style != "baubles":
            outline[:, 0] *= 1 - 0.45 * outline[:, 1] / outline[:, 1].max()
        middle = np.array([50, 42 + outline[:, 1].max()])
        for step, brightness in ((1, 0.78), (0.88, 0.92), (0.62, 1)):
            fill(image, outline * step + middle, paint.shade(ink, brightness))
        stroke(image, outline[12:17] * 0.65 + middle, _WHITE, 3)


def table_top(rng: Rng) -> Image:
    """Marble, a white cloth, polka dots, plaid or herringbone."""
    x, y = np.meshgrid(np.arange(SIDE_PX), np.arange(SIDE_PX))
    veins = np.abs(np.sin((x + y) / 60 + 2 * paint.noise(rng, (SIDE_PX, SIDE_PX), (6, 6)))) ** 12
    zigzag = (x + np.abs(y % 48 - 24)) // 12 % 3 / 3
    ground, figure, mix = paint.pick(
        rng,
        [
            (hsv(0.1, 0.04, 0.82), hsv(0.6, 0.1, 0.5), veins),
            (hsv(0.12, 0.03, 0.88), hsv(0.12, 0.05, 0.8), (x // 3 + y // 3) % 2 * 0.5),
            (hsv(0.99, 0.8, 0.6), _WHITE, np.hypot(x % 34 - 17, y % 34 - 17) < 5),
            (hsv(0.38, 0.7, 0.35), hsv(0.99, 0.8, 0.6), (x % 70 < 22) * 0.5 + (y % 70 < 22) * 0.5),
            (hsv(0.08, 0.55, 0.62), hsv(0.07, 0.65, 0.4), zigzag),
        ],
    )
    return np.asarray(ground + np.asarray(mix)[..., None] * np.subtract(figure, ground), np.uint8)


def lay_out(top: Image, deck: InventedDeck, cards: Sequence[Placed], width_px: float) -> Image:
    canvas = Canvas(top.copy())
    for kind, x, y, angle in cards:
        canvas.lay_card(
            Face(deck.face(kind)), paint.rectangle((x * SIDE_PX, y * SIDE_PX), width_px, 1.4 * width_px, angle)
        )
    return canvas.image


@dataclass(frozen=True)
class Lamp:
    """Works in linear light, as a room does."""

    gain: NDArray[np.float32]
    glare: NDArray[np.float32]

    @classmethod
    def daylight(cls) -> Lamp:
        return cls(np.full(3, 0.85, np.float32), np.zeros(3, np.float32))

    @classmethod
    def evening(cls, rng: Rng, near: tuple[float, float]) -> Lamp:
        """Dimmer, often orange, falling off across the table, and one time in three glaring `near` a point."""
        x, y = np.meshgrid(*[np.linspace(0, 1, SIDE_PX)] * 2)
        warmth = rng.uniform(-0.2, 1)
        tint = np.array([1 - 0.68 * warmth, 1 - 0.35 * warmth, 1]) * paint.log_uniform(rng, 0.15, 0.9)
        fall_off = 1 / (1 + 1.5 * ((x - rng.random()) ** 2 + (y - rng.random()) ** 2))
        spot_x, spot_y = near + rng.normal(0, 0.08, 2)
        spot = np.exp(-((x - spot_x) ** 2 + (y - spot_y) ** 2) / 0.01) * rng.uniform(0.1, 0.35) * (rng.random() < 1 / 3)
        return cls((fall_off[..., None] * tint).astype(np.float32), (spot[..., None] * tint).astype(np.float32))

    @classmethod
    def sunbeam(cls, rng: Rng, through: tuple[float, float]) -> Lamp:
        """Daylight, and a band two cards wide that is one and a half to four stops brighter, `through` a point."""
        x, y = np.meshgrid(*[np.linspace(0, 1, SIDE_PX)] * 2)
        angle, stops = rng.uniform(0, np.pi), rng.uniform(1.5, 4)
        across = (x - through[0]) * np.cos(angle) + (y - through[1]) * np.sin(angle)
        gain = 2 ** (stops * np.interp(np.abs(across), (0.07, 0.08), (1, 0)))
        return cls(cls.daylight().gain * gain[..., None].astype(np.float32), np.zeros(3, np.float32))

    def light(self, scene: Image) -> Image:
        linear = cv2.LUT(scene, np.linspace(0, 1, 256, dtype=np.float32) ** 2.2) * self.gain + self.glare
        return np.asarray(cv2.convertScaleAbs(cv2.pow(cv2.GaussianBlur(linear, (0, 0), 0.7), 1 / 2.2), alpha=255))


def webcam(lit: Image, rng: Rng) -> Image:
    """One frame: fresh sensor noise, and the JPEG that a webcam sends."""
    noisy = cv2.add(lit, rng.integers(-5, 6, lit.shape, np.int8), dtype=cv2.CV_8U)
    jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
