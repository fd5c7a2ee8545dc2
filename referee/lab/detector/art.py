"""Invented card faces and backs. Variety here is what lets the detector find a deck it has never met."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

import cv2
import numpy as np

from referee.game.rules import BACK
from referee.lab.detector import paint
from referee.lab.detector.paint import Colour, Rng, any_colour, dark, fill, oval, pale, pick, stroke, vivid
from referee.media.frames import Image
from referee.table.geometry import Points

WIDTH, HEIGHT = SIZE = 100, 140
MIDDLE = (WIDTH / 2, HEIGHT / 2)
RED, BLACK = (35.0, 25.0, 200.0), (25.0, 22.0, 22.0)


@dataclass(frozen=True, eq=False)
class Face:
    """One side of a card."""

    image: Image
    kind: str | None = None
    """As the rank reader names it. None for a card that is of no pack."""
    suit: int = 0
    indices: Points = field(default_factory=lambda: np.zeros((0, 4, 2)))
    """The corners of each index, in a card that is 1 by 1."""


@dataclass(frozen=True)
class Dealer:
    face: Callable[[], Face]
    back: Face
    all_differ: bool = False
    """Even four of a kind do not look alike."""


def symbol(image: Image, rng: Rng, at: tuple[float, float], size_wh: tuple[float, float], colour: Colour) -> None:
    """A solid, outlined or tinted pip."""
    points = oval(at, *size_wh, corners=pick(rng, [3, 4, 4, 10, 24]))
    if len(points) == 10:
        points[::2] = (points[::2] + at) / 2
    style = rng.random()
    if style < 0.65:
        fill(image, points, colour if style < 0.45 else tuple((channel + 510) / 3 for channel in colour))
    stroke(image, points, colour, rng.uniform(1, 2.4), closed=True)


def scribble(image: Image, rng: Rng, palette: Sequence[Colour], count: int) -> None:
    height, width = image.shape[:2]
    for _ in range(count):
        points = rng.uniform((0, 0), (width, height)) + rng.normal(0, width * rng.uniform(0.04, 0.2), (4, 2))
        (fill if rng.random() < 0.5 else stroke)(image, points, pick(rng, palette))


def bulb(image: Image, rng: Rng, colour: Colour) -> None:
    size, tilt = rng.uniform(0.6, 1.15), rng.normal(0, 0.25)
    wire = pick(rng, [(40.0, 100.0, 30.0), dark(rng), any_colour(rng)])
    along = np.linspace(0, WIDTH, 12)
    stroke(image, np.c_[along, rng.uniform(95, 125) + rng.uniform(2, 12) * np.sin(along / 14)], wire, rng.uniform(1, 5))
    if rng.random() < 0.3:
        fill(image, oval(MIDDLE, 75 * size, 90 * size), tuple((np.array(colour) + image[70, 50]) / 2))
    glass = oval((50, 60), 48 * size, 72 * size, tilt)
    fill(image, paint.rectangle(paint.turned((0, 42 * size), tilt) + np.array([50, 60]), 20, 24, tilt), wire)
    fill(image, glass, colour)
    if rng.random() < 0.6:
        stroke(image, glass, dark(rng), 2, closed=True)
    fill(image, oval((42, 48), 7, 18, tilt), pale(rng))
    if rng.random() < 0.6:
        symbol(image, rng, (17, 19), (13, 15), colour)
        symbol(image, rng, (83, 121), (13, 15), colour)


def _bulb_card(rng: Rng, ground: Colour, pattern_seed: int) -> Image:
    colour = vivid(rng)
    image = _backdrop(np.random.default_rng(pattern_seed), ground, colour)
    if pattern_seed % 4:
        bulb(image, rng, colour)
    else:  # some other drawing
        symbol(image, rng, MIDDLE, (rng.uniform(40, 80), rng.uniform(50, 100)), colour)
        scribble(image[30:110, 20:80], rng, [colour, any_colour(rng), dark(rng)], int(rng.integers(0, 8)))
    return image


def _backdrop(rng: Rng, ground: Colour, colour: Colour) -> Image:
    """Plain or patterned, and perhaps tinted with the card's own `colour`."""
    tint = pick(rng, [0, 0, rng.uniform(0.1, 0.4), rng.uniform(0.1, 0.9)])
    image = paint.filled(SIZE, paint.mix(ground, colour, tint))
    ink, pattern = paint.mix(ground, pick(rng, [colour, any_colour(rng)]), rng.uniform(0, 0.7)), rng.random()
    if pattern < 0.2:
        for at in rng.uniform((0, 0), SIZE, (20, 2)):
            fill(image, oval(at, 5, 5, corners=6), ink)
    elif pattern < 0.35:
        for wedge in oval(MIDDLE, 300, 300, corners=2 * int(rng.integers(5, 14))).reshape(-1, 2, 2):
            fill(image, [MIDDLE, *wedge], ink)
    elif pattern < 0.45:
        step, slant = int(rng.integers(12, 36)), pick(rng, [0, 50, 100])
        for y in range(-100, HEIGHT, step):
            stroke(image, [(0, y), (WIDTH, y + slant)], ink, step / 3)
    elif pattern < 0.55:
        stroke(image, paint.rounded(MIDDLE, 84, 124, 6), colour, rng.uniform(1, 5), closed=True)
    return image


def _panelled_card(rng: Rng, ground: Colour) -> Image:
    """A trading card: a frame that holds a title, a picture and a panel of text."""
    frame = pick(rng, [vivid, any_colour, paint.muted])(rng)
    image = paint.lit(paint.filled(SIZE, frame), 1 + paint.noise(rng, SIZE, (14, 20)) * rng.uniform(0, 0.12))
    left, top, split = int(rng.integers(5, 14)), int(rng.integers(8, 20)), int(rng.integers(64, 86))
    picture, panel = image[top:split, left:-left], image[split + int(rng.integers(3, 11)) : -left - 4, left:-left]
    picture[:] = (paint.noise(rng, (WIDTH - 2 * left, split - top), (5, 4)) * 30)[..., None].clip(-40, 40) + 45
    picture += np.multiply(any_colour(rng), 0.66).astype(np.uint8)
    palette = [pick(rng, [vivid, any_colour])(rng) for _ in range(4)]
    for _ in range(rng.integers(0, 4)):
        at, (width, height) = rng.uniform((0, 0), (80, 60)), rng.uniform(12, 60, 2)
        fill(picture, oval(at, width, height, rng.random()), pick(rng, palette))
    scribble(picture, rng, palette, int(rng.integers(2, 25)))
    paper = paint.mix(frame, pale(rng), rng.uniform(0.3, 1) ** 2)
    panel[:], ink = paper, paint.mix(paper, BLACK, rng.uniform(0.25, 0.9))
    for line in range(10, len(panel) - int(rng.integers(0, 20)), int(rng.integers(6, 12))):
        paint.write(panel, rng, (4, line), 4, ink, int(rng.integers(12, 20)))
    paint.write(image, rng, (left, top - 3), 4, paint.mix(frame, pick(rng, [pale, dark])(rng), 0.6), 9)
    edging, weight = paint.mix(frame, pick(rng, [pale, pale, dark])(rng), rng.random()), int(rng.integers(1, 4))
    for part in (picture, panel):
        cv2.rectangle(part, (0, 0), (part.shape[1] - 1, part.shape[0] - 1), edging, weight)
    return image


def _shapes_card(rng: Rng, ground: Colour) -> Image:
    image, colour, count, seed = paint.filled(SIZE, ground), vivid(rng), rng.integers(1, 4), rng.integers(2**31)
    size_wh = (rng.uniform(35, 72), rng.uniform(20, 32))
    for place in range(count):
        symbol(image, np.random.default_rng(seed), (50, 70 + 38 * (place - (count - 1) / 2)), size_wh, colour)
    return image


def _number_card(rng: Rng, ground: Colour) -> Image:
    colour = vivid(rng)
    image = paint.filled(SIZE, colour)
    if rng.random() < 0.7:
        fill(image, oval(MIDDLE, 62, 118, 0.5), ground)
    paint.write(image, rng, (32, 90), 42, pick(rng, [colour, BLACK]))
    paint.write(image, rng, (10, 28), 14, ground)
    return image


def picture_card(rng: Rng, ground: Colour) -> Image:
    wash = paint.noise(rng, SIZE, (3, 4), 3) * rng.uniform(5, 45) + np.array(any_colour(rng), np.float32)
    image: Image = wash.clip(0, 255).astype(np.uint8)
    scribble(image, rng, [any_colour(rng) for _ in range(4)], int(rng.integers(4, 25)))
    if rng.random() < 0.5:
        top = int(rng.integers(75, 115))
        image[top:] = ground
        for line in range(top + 12, HEIGHT - 6, 10):
            paint.write(image, rng, (10, line), 6, BLACK, 14)
    return image


def back(rng: Rng) -> Image:
    ground, ink = pick(rng, [vivid, vivid, dark])(rng), pick(rng, [pale, any_colour])(rng)
    image, step = paint.filled(SIZE, ground), int(rng.integers(6, 22))
    if rng.random() < 0.7:
        for x in range(-HEIGHT, WIDTH + HEIGHT, step):
            stroke(image, [(x, 0), (x + HEIGHT, HEIGHT)], ink)
            stroke(image, [(x, 0), (x - HEIGHT, HEIGHT)], ink)
    if rng.random() < 0.75:
        fill(image, oval(MIDDLE, rng.uniform(35, 70), rng.uniform(35, 90)), any_colour(rng))
        paint.write(image, rng, (32, 79), 18, ink, 2)
    return bordered(image, pale(rng), rng.uniform(3, 9)) if rng.random() < 0.75 else image


def bordered(image: Image, colour: Colour, width: float) -> Image:
    inside = np.zeros(image.shape[:2], np.uint8)
    fill(inside, paint.rounded(np.subtract(MIDDLE, 0.5), WIDTH - 2 * width, HEIGHT - 2 * width, 5), (255.0,) * 3)
    return np.asarray(cv2.copyTo(image, inside, paint.filled(SIZE, colour)), np.uint8)


def dealer(rng: Rng) -> Dealer:
    """A dealer of faces in one invented style."""
    bulbs = partial(_bulb_card, pattern_seed=int(rng.integers(2**31)))
    styles: list[Callable[[Rng, Colour], Image]] = [_number_card, picture_card, _shapes_card, _shapes_card]
    styles += [bulbs] * 7
    styles += [_panelled_card] * 5
    style = pick(rng, styles)
    plain = style in (_shapes_card, _number_card) and rng.random() < 0.9
    ground = pale(rng) if plain else pick(rng, [pale, pale, pale, dark, dark, any_colour])(rng)
    border = pick(rng, [dark, dark, any_colour] if style is _panelled_card else [pale, pale, pale, dark, any_colour])(
        rng
    )
    border_px = rng.uniform(2, 8)
    bordered_share = 0.1 if style is _shapes_card else 0.8 if style is _panelled_card else 0.55
    has_border = rng.random() < bordered_share

    def deal() -> Face:
        face = style(rng, ground)
        return Face(bordered(face, border, border_px) if has_border else face)

    return Dealer(deal, Face(back(rng), BACK))
