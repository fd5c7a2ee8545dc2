"""A family's own deck: which kind a card is, learnt from a few pictures of each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import cycle

import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.cards.deck.colours import CARD, Vector, balanced, cut_patch, describe, is_on_paper, own_pixels, rim_colour
from referee.cards.deck.variations import repainted, seen_again, strange_ink, telling_ink
from referee.game.decks import spec_of
from referee.game.rules import BUBBLE, NEVER_IN_A_HAND
from referee.media.frames import Image

VARIATIONS_PER_KIND = 130
STRANGERS_PER_KIND = 50
SMOOTHING = 0.1  # the ridge of the regression
STRANGER_SMOOTHING = 0.25  # more, or one that falls near a taught kind would carve a hole in it
REACH = 1.5  # how far a taught look carries, in units of the usual distance between two looks of one kind
STRANGE = 0.3  # in the same units: a repainted card nearer than this to a taught look is that kind after all
# Over the number of kinds, how far a stranger's hue keeps from a taught one. Another camera can shift a hue by 25
# degrees, and a deck of few kinds can afford to allow for that.
BERTH_DEG = 165
DARK_RIM = 0.6  # of the brightest ink: a deck with darker rims has no white to go by
COLOURED_RIM = 0.45  # kinds whose rims differ in tint by more than this have art to the edge

# Both were set on rendered fans, fingers and untaught kinds, and checked on real photos.
TEMPERATURE = 0.12  # a score this much higher makes a kind e times as likely
SURE = 0.6  # the probability at which a kind is named


@dataclass(frozen=True)
class Guess:
    likeliest: str
    confidence: float
    """The probability that it is right."""
    sure: bool

    @property
    def kind(self) -> str | None:
        return self.likeliest if self.sure else None


class Deck:
    """Kernel ridge regression from a card's colours to a score for each kind, fitted on imagined variations."""

    def __init__(self, patches: Mapping[str, Sequence[Image]]) -> None:
        self.patches = {kind: list(patches[kind]) for kind in sorted(patches)}
        self.kinds = tuple(self.patches)
        self.spec = spec_of(self.kinds)
        faces = [patches for kind, patches in self.patches.items() if kind not in NEVER_IN_A_HAND]
        on_paper = 2 * sum(is_on_paper(patches[0]) for patches in faces) > len(faces)
        self._balanced = partial(balanced, by_rim=_rims_agree(faces), on_paper=on_paper)
        looks = np.array([self._variations(kind) for kind in self.kinds])
        self._spread = float(2 * looks.var(axis=1).sum(axis=1).mean())
        taught = looks.reshape(-1, looks.shape[2])
        self._looks = np.concatenate([taught, self._strangers(taught)])
        self._squares = _squares(self._looks)
        targets = np.zeros((len(self._looks), len(self.kinds)), np.float32)
        targets[: len(taught)] = np.repeat(np.eye(len(self.kinds)), VARIATIONS_PER_KIND, axis=0)
        ridge = np.diag(np.where(targets.any(axis=1), SMOOTHING, STRANGER_SMOOTHING).astype(np.float32))
        self._weights = np.linalg.solve(self._likeness(self._looks) + ridge, targets)

    def scores(self, image: Image, box: Box, neighbours: Sequence[Box] = ()) -> Vector:
        """For each of `kinds`, near 1 for a taught look and 0 for an unknown one. Average them over frames."""
        look = describe(self._balanced(cut_patch(image, box)), own_pixels(box, neighbours))
        return np.asarray(self._likeness(look[None])[0] @ self._weights, np.float32)

    def probabilities(self, scores: Vector) -> Vector:
        """The chance of each of `kinds` and, last, that it is none of them. A blank view favours no answer."""
        weights = np.exp(np.append(scores, 1 - scores.sum()).clip(0, 1) / TEMPERATURE)
        return np.asarray(weights / weights.sum(), np.float32)

    def guess(self, scores: Vector) -> Guess:
        chances = self.probabilities(scores)[:-1]
        best = int(chances.argmax())
        return Guess(self.kinds[best], float(chances[best]), bool(chances[best] >= SURE))

    def name(self, patch: Image) -> str | None:
        """The kind of a card that is in full view, if that is sure."""
        return self.guess(self.patch_scores(patch)).kind

    def patch_scores(self, patch: Image) -> Vector:
        return np.asarray(self._likeness(describe(self._balanced(patch))[None])[0] @ self._weights, np.float32)

    def mix_ups(self) -> dict[tuple[str, str], float]:
        """For each kind and its nearest rival, how likely the rival seems when a card of the kind is in full view."""
        chances = {}
        for index, (kind, patches) in enumerate(self.patches.items()):
            looks = np.array([describe(self._balanced(patch)) for patch in patches])
            rivals = self.probabilities((self._likeness(looks) @ self._weights).mean(axis=0))[:-1]
            rivals[index] = -1
            chances[kind, self.kinds[rivals.argmax()]] = float(rivals.max())
        return chances

    def _variations(self, kind: str) -> NDArray[np.float32]:
        """Every kind is varied in the same ways, so a view that hides what tells them apart counts for all alike."""
        patches = self.patches[kind]
        return np.array([self._imagine(patches[seed % len(patches)], seed) for seed in range(VARIATIONS_PER_KIND)])

    def _imagine(self, patch: Image, seed: int) -> Vector:
        return describe(self._balanced(seen_again(patch, np.random.default_rng(seed))))

    def _strangers(self, taught: NDArray[np.float32]) -> NDArray[np.float32]:
        """Looks of cards like these but of other colours, less those that happen to be a taught kind."""
        cards = [patches[n % len(patches)] for n in range(3) for patches in self.patches.values()]
        inks = np.array([telling_ink(card, [other for other in cards if other is not card]) for card in cards])
        rng, count = np.random.default_rng(0), STRANGERS_PER_KIND * len(self.kinds)
        of_one_colour = [kind not in NEVER_IN_A_HAND | {BUBBLE} for kind in self.kinds]
        taken = inks[: len(self.kinds)][of_one_colour] if any(of_one_colour) else inks
        painted = (
            repainted(card, ink, strange_ink(taken, BERTH_DEG / len(self.kinds), rng))
            for card, ink in cycle(zip(cards, inks, strict=True))
        )
        strangers = np.array([self._imagine(next(painted), n % VARIATIONS_PER_KIND) for n in range(count)])
        nearest = _squared_distances(strangers, taught, _squares(taught)).min(axis=1)
        return np.asarray(strangers[nearest > STRANGE * self._spread])

    def _likeness(self, looks: NDArray[np.float32]) -> NDArray[np.float32]:
        distances = _squared_distances(looks, self._looks, self._squares)
        return np.asarray(np.exp(distances / np.float32(-REACH * self._spread)), np.float32)


def _rims_agree(faces: list[list[Image]]) -> bool:
    rims = np.log([np.median([rim_colour(patch) for patch in patches], axis=0) for patches in faces])
    brightest = np.percentile([patch[CARD > 0] for patches in faces for patch in patches], 99)
    tints = rims - rims.mean(axis=1, keepdims=True)
    return bool(np.exp(rims.mean()) > DARK_RIM * brightest and np.ptp(tints, axis=0).max() < COLOURED_RIM)


def _squared_distances(a: NDArray[np.float32], b: NDArray[np.float32], b_squares: Vector) -> NDArray[np.float32]:
    return np.asarray(_squares(a)[:, None] + b_squares - 2 * (a @ b.T), np.float32)


def _squares(looks: NDArray[np.float32]) -> Vector:
    return np.asarray(np.einsum("ij,ij->i", looks, looks), np.float32)
