"""Packs that nobody has printed, so that the models meet more letterings and layouts than real packs give."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from referee.cards.deck.indices import SUITS
from referee.cards.deck.ranks import RANKS
from referee.lab.detector import art, paint
from referee.lab.detector.paint import Colour, Rng, pick
from referee.lab.packs import lettering
from referee.lab.packs.sheets import HEIGHT, SIZE, WIDTH, Sheet
from referee.media.frames import Image
from referee.table.geometry import Points

_ALPHABETS = [*["AJQK"] * 7, "ABDK", "1VDR", "AVDR"]
_COURT_INKS = [art.RED, art.BLACK, (40.0, 190.0, 230.0), (150.0, 70.0, 30.0), (250.0, 250.0, 250.0)]
_OTHER_COURT_SHARE = 0.15  # These get another rank's picture, so that the index counts for more than the picture.


def _sides(*rows: float) -> list[tuple[float, float]]:
    return [(x, y) for y in rows for x in (-1, 1)]


# By rank, each way to lay the pips, from -1 to 1 across and down.
_PIPS: dict[str, list[list[tuple[float, float]]]] = {
    "2": [[(0, -1), (0, 1)]],
    "3": [[(0, -1), (0, 0), (0, 1)]],
    "4": [_sides(-1, 1)],
    "5": [[*_sides(-1, 1), (0, 0)]],
    "6": [_sides(-1, 0, 1)],
    "7": [[*_sides(-1, 0, 1), (0, -0.5)]],
    "8": [*[[*_sides(-1, 0, 1), (0, -0.5), (0, 0.5)]] * 2, _sides(-1, -1 / 3, 1 / 3, 1)],
    "9": [*[[*_sides(-1, -1 / 3, 1 / 3, 1), (0, 0)]] * 5, [*_sides(-1, -1 / 3, 1 / 3, 1), (0, -2 / 3)]],
    "10": [[*_sides(-1, -1 / 3, 1 / 3, 1), (0, -2 / 3), (0, 2 / 3)]],
}


class InventedPack:
    """Lengths are in the pixels of a card of `SIZE`."""

    def __init__(self, rng: Rng, sheets: Sequence[Sheet], fonts: Sequence[Path]) -> None:
        self._rng, self._fonts = rng, fonts
        self._sheet = pick(rng, sheets) if sheets else None
        self._write = lettering.any_lettering(rng, fonts)
        self._letters = dict(zip(("ace", "jack", "queen", "king"), pick(rng, _ALPHABETS), strict=True))
        jumbo, black = rng.random() < 0.25, rng.random() < 0.04
        height = rng.uniform(34, 54) if jumbo else rng.uniform(17, 32)
        width = height * rng.uniform(0.42, 0.75)
        left, top = rng.uniform(4, 11), rng.uniform(7, 15)
        self._index_at, self._index_wh = np.array([left + width / 2, top + height / 2]), np.array([width, height])
        self.index = paint.rectangle(self._index_at, width, height) / SIZE
        self.four_indices = bool(rng.random() < 0.22)
        self._margin = min(left + width + rng.uniform(0, 5), 46)
        self._pip_wh = (WIDTH - 2 * self._margin) * rng.uniform(0.24, 0.36) * np.array([1, rng.uniform(1, 1.25)])
        self._field_top = rng.uniform(30, 55) if jumbo else rng.uniform(15, 30)
        self._small_pip = min(width * rng.uniform(0.8, 1.15), 30)
        self._pip_gap = rng.uniform(2, 7)
        self._framed, self._frames_pips = rng.random() < 0.75, jumbo and rng.random() < 0.7
        self._pips = {suit: lettering.pip(rng, suit) for suit in SUITS}
        self._paper = paint.dark(rng) if black else paint.pale(rng)
        red = paint.hsv(rng.normal(0.99, 0.015), rng.uniform(0.65, 1), rng.uniform(0.55, 1))
        dark = paint.pale(rng) if black else paint.hsv(rng.random(), rng.uniform(0, 0.4), rng.uniform(0.03, 0.28))
        self._inks = dict(zip(SUITS, (dark, red, red, dark), strict=True))
        if rng.random() < 0.06:
            self._inks |= {"club": (50.0, 130.0, 20.0), "diamond": pick(rng, [(190.0, 80.0, 20.0), (20.0, 150, 240)])}

    def face(self, rank: str, suit: str) -> Image:
        card, ink = paint.filled(SIZE, self._paper), np.zeros((HEIGHT, WIDTH), np.uint8)
        is_court = rank in self._letters and rank != "ace"
        if is_court:
            self._draw_court(card, rank, suit)
        if self._frames_pips or (is_court and self._framed):
            field = paint.rectangle(np.divide(SIZE, 2), WIDTH - 2 * self._margin, HEIGHT - 2 * self._field_top)
            paint.stroke(card, field, pick(self._rng, [self._inks[suit], art.BLACK, _COURT_INKS[3]]), closed=True)
        self._draw_indices(ink, rank, suit)
        if rank == "ace":
            self._draw_ace(ink, suit)
        reach = np.divide(SIZE, 2) - (self._margin + 2, self._field_top + 2) - self._pip_wh / 2
        for x, y in pick(self._rng, _PIPS[rank]) if rank in _PIPS else ():
            shape = self._pips[suit][:: -1 if y > 0 else 1]
            _stamp(ink, shape, np.divide(SIZE, 2) + reach * (x, y), self._pip_wh)
        return _printed(card, ink, self._inks[suit])

    def joker(self) -> Image:
        """The word runs down the corner, so its J stands just where a jack's does."""
        rng, card, ink = self._rng, paint.filled(SIZE, self._paper), np.zeros((HEIGHT, WIDTH), np.uint8)
        if self._sheet and self._sheet.jokers:
            card[25:-25, 30:-30] = cv2.resize(pick(rng, self._sheet.jokers)[25:-25, 25:-25], (WIDTH - 60, HEIGHT - 50))
        else:
            art.scribble(card[40:-40, 35:-35], rng, _COURT_INKS, 30)
        write, height = lettering.small_print(rng, self._fonts), rng.uniform(10, 20)
        for place, letter in enumerate("JOKER"):
            _stamp(ink, write(letter), np.array([15, 18 + 1.2 * height * place]), np.array([0.7, 1]) * height)
        return _printed(card, np.maximum(ink, ink[::-1, ::-1]), pick(rng, list(self._inks.values())))

    def _draw_indices(self, ink: Image, rank: str, suit: str) -> None:
        text = self._letters.get(rank, rank)
        shape = self._write(text)
        width, height = self._index_wh
        natural = shape.shape[1] / shape.shape[0] * height
        size_wh = np.array([min(natural, width * (1.3 if len(text) > 1 else 1.1 if text.isalpha() else 1)), height])
        below = (0, (height + 1.15 * self._small_pip) / 2 + self._pip_gap)
        for x in (self._index_at[0], WIDTH - self._index_at[0])[: 1 + self.four_indices]:
            at = np.array([x, self._index_at[1]])
            _stamp(ink, shape, at, size_wh)
            _stamp(ink, self._pips[suit], at + below, np.array([1, 1.15]) * self._small_pip)
        ink[:] = np.maximum(ink, ink[::-1, ::-1])

    def _draw_court(self, card: Image, rank: str, suit: str) -> None:
        left, top = round(self._margin), round(self._field_top)
        field = card[top:-top, left:-left]
        if self._sheet is None:
            art.scribble(field, self._rng, _COURT_INKS, 60)
            return
        shown = pick(self._rng, RANKS[-3:]) if self._rng.random() < _OTHER_COURT_SHARE else rank
        inset = round(self._sheet.index[:, 0].max() * WIDTH) + 5
        picture = self._sheet.faces[SUITS.index(suit), RANKS.index(shown), 18:-18, inset:-inset]
        fitted = cv2.resize(picture[:, :: pick(self._rng, [1, 1, -1])], field.shape[1::-1])
        field[:] = cv2.multiply(fitted, np.maximum(field, 150), scale=1 / 255)

    def _draw_ace(self, ink: Image, suit: str) -> None:
        """The ace of spades is often large and ornate, with the maker's name under it."""
        rng, middle = self._rng, np.divide(SIZE, 2)
        ornate = rng.random() < (0.75 if suit == "spade" else 0.1)
        size_wh = rng.uniform(55, 95) * np.array([1, 1.15]) if ornate else self._pip_wh * rng.uniform(1, 1.5)
        _stamp(ink, self._pips[suit], middle, size_wh)
        if ornate:
            art.scribble(ink[75:150, 52:-52], rng, [(0.0,) * 3, (255.0,) * 3], int(rng.integers(0, 25)))
            if rng.random() < 0.4:
                paint.stroke(ink, paint.oval(middle, 100, 120), (255.0,) * 3, rng.uniform(1, 7), closed=True)
            for line in range(rng.integers(3)):
                paint.write(ink, rng, (45, 178 + 11 * line), 6, (255.0,) * 3, 12)


def _stamp(ink: Image, shape: Image, at: Points, size_wh: Points) -> None:
    width, height = np.maximum(size_wh.round().astype(int), 1).tolist()
    left, top = np.clip((at - size_wh / 2).round().astype(int), 0, (WIDTH - width, HEIGHT - height)).tolist()
    place = ink[top : top + height, left : left + width]
    np.maximum(place, cv2.resize(shape, (width, height), interpolation=cv2.INTER_AREA), out=place)


def _printed(card: Image, ink: Image, colour: Colour) -> Image:
    share = ink.astype(np.float32) / 255
    return np.asarray(cv2.blendLinear(paint.filled(SIZE, colour), card, share, 1 - share), np.uint8)
