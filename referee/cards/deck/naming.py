"""First guesses at the names of cards laid out to be taught. A person checks them, so they need only save taps."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

from referee.cards.deck.colours import CARD, Vector
from referee.cards.deck.variations import telling_ink
from referee.game.decks import UNO
from referee.game.rules import BACK, BOX_KINDS
from referee.media.frames import Image

UNO_KINDS = tuple(UNO.counts)

# What the names mean to most people, as blue, green, red.
_COLOURS = {
    "red": (40, 35, 220),
    "green": (70, 160, 45),
    "yellow": (45, 215, 250),
    "blue": (215, 110, 45),
    "purple": (165, 60, 125),
    "pink": (185, 135, 250),
}
# The cost of giving a card a name, in the units of CIELAB, in which two of those colours are at least 45 apart.
_SCANT_INK_COST = 60  # for a colour's name, when the card has hardly any ink of its own
_LEFTOVER_COST = 50  # for a name that is no colour's, such as bubble
_ODD_CARD_COSTS = (1.3, 3), (55, -30)  # for the back, by how many times further than usual it is from the rest
_REPEAT_COST = 35  # for each other card that already has the name
_NOISE_LEVELS = 8  # of 255: how far apart two pictures of one card are


def propose_names(patches: Sequence[Image], kinds: Sequence[str] = BOX_KINDS) -> list[str]:
    """One of `kinds`, or the back, for each card. A kind may be missing, or there more than once."""
    if not patches:
        return []
    white = np.percentile([patch[CARD > 0] for patch in patches], 99, axis=(0, 1)) + 1  # one light for them all
    faces = [(patch * (230 / white)).clip(0, 255).astype(np.uint8) for patch in patches]
    inks = np.array([telling_ink(face, [other for other in faces if other is not face]) for face in faces])
    # Of two cards with one ink, such as a red bulb and a bubble bulb's red base, the plain bulb has more of it.
    shares = np.array([_share(face, ink) for face, ink in zip(faces, inks, strict=True)])
    scant = _SCANT_INK_COST * (1 - shares / np.median(shares)).clip(0)

    costs_of = {name: np.linalg.norm(_lab(inks) - _lab([ink]), axis=1) + scant for name, ink in _COLOURS.items()}
    costs_of[BACK] = np.interp(_oddness(faces), *_ODD_CARD_COSTS) + 2 * scant  # a back is full of its own ink
    names = list(dict.fromkeys([*kinds, BACK]))
    costs = np.column_stack([costs_of.get(name, np.full(len(faces), _LEFTOVER_COST)) for name in names])
    _, chosen = linear_sum_assignment(np.hstack([costs + repeats * _REPEAT_COST for repeats in range(len(faces))]))
    return [names[column % len(names)] for column in chosen]


def _oddness(faces: list[Image]) -> Vector:
    """Faces share their layout and most of their art, whichever way up they lie. A back shares none of it."""
    blurs = np.array([cv2.GaussianBlur(face, (0, 0), 2)[CARD > 0][::3] for face in faces], np.float32)
    apart = [np.median(np.abs(blurs[:, None] - turned).mean(axis=3), axis=2) for turned in (blurs, blurs[:, ::-1])]
    from_the_rest = np.median(np.min(apart, axis=0), axis=1) + _NOISE_LEVELS
    return np.asarray(from_the_rest / np.median(from_the_rest), np.float32)


def _lab(colours: ArrayLike) -> NDArray[np.float32]:
    return np.asarray(cv2.cvtColor(np.array([colours], np.float32) / 255, cv2.COLOR_BGR2Lab)[0], np.float32)


def _share(face: Image, ink: NDArray[np.int16]) -> float:
    return float((np.abs(face[CARD > 0][::13] - ink).sum(axis=1) < 90).mean())
