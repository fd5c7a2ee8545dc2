"""A family's own deck: which kind a card is, learnt from a few pictures of each."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import cycle
from math import exp

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve

from referee.cards.boxes import Box
from referee.cards.deck.colours import (
    CARD,
    FACE,
    Vector,
    balanced,
    clipping,
    cut_patch,
    describe,
    is_on_paper,
    own_pixels,
    rim_colour,
)
from referee.cards.deck.kinds import Deck
from referee.cards.deck.variations import repainted, seen_again, strange_ink, telling_ink
from referee.game.decks import spec_of
from referee.game.rules import BUBBLE, NEVER_IN_A_HAND
from referee.media.frames import Image

VARIATIONS_PER_KIND = 130
STRANGERS_PER_KIND = 60
EXPOSURES = [None] * VARIATIONS_PER_KIND, np.geomspace(1, 1.6, 26).tolist(), np.geomspace(1.9, 3.5, 24).tolist()
"""The light on a kind's variations: as usual, bright, and so strong that colours are lost. At 1 paper just clips."""
CLIPPING_WEIGHT = np.array([0.4, 0.6], np.float32)
SOME_CLIPPING = 0.3
CLIPPED_SCORES = 0.25, 0.45  # From the first to the second, the odds of a card's kinds become flat.
SMOOTHING = 0.1  # the ridge of the regression
STRANGER_SMOOTHING = 0.25  # more, or one that falls near a taught kind would carve a hole in it
REACH = 1.5  # how far a taught look carries, in units of the usual distance between two looks of one kind
STRANGE = 0.3  # in the same units: a repainted card nearer than this to a taught look is that kind after all
# Over the number of kinds, how far a stranger's hue keeps from a taught one. Another camera can shift a hue by 25
# degrees, and a deck of few kinds can afford to allow for that.
BERTH_DEG = 165
DARK_RIM = 0.6  # of the brightest ink: a deck with darker rims has no white to go by
COLOURED_RIM = 0.45  # kinds whose rims differ in tint by more than this have art to the edge

# Both were fitted to rendered rows of cards, of which one in seven was of an untaught colour.
TEMPERATURE = 0.11  # A score this much higher makes a kind e times as likely.
HEAD_START = 0.1  # Of the score for being none of the kinds.


class TaughtDeck(Deck):
    """Kernel ridge regression from a card's colours to a score for each kind, fitted on imagined variations."""

    SURE = 0.6
    NARROWEST_PX = 25  # The detector is measured on nothing narrower.
    ENOUGH_PX = 45

    def __init__(self, patches: Mapping[str, Sequence[Image]]) -> None:
        self.patches = {kind: list(patches[kind]) for kind in sorted(patches)}
        self.kinds = tuple(self.patches)
        self.spec = spec_of(self.kinds)
        self.corrected: TaughtDeck | None = None
        """The same kinds, taught again with people's corrections. It does the reading while there is one."""
        faces = [patches for kind, patches in self.patches.items() if kind not in NEVER_IN_A_HAND]
        on_paper = 2 * sum(is_on_paper(patches[0]) for patches in faces) > len(faces)
        self._brightest = float(np.percentile([patch[CARD > 0] for patches in faces for patch in patches], 99)) + 1
        self._balanced = partial(balanced, by_rim=_rims_agree(faces, self._brightest), on_paper=on_paper)
        usual, bright, clipped = (
            np.array([self._variations(kind, exposures) for kind in self.kinds]) for exposures in EXPOSURES
        )
        self._spread = float(2 * usual.var(axis=1).sum(axis=1).mean())
        taught = np.concatenate([usual, bright], axis=1)
        clipped = clipped[clipped[..., -2:].sum(axis=2) > SOME_CLIPPING]  # A dark strip survives any light.
        # A row of targets has a column for each kind, and one more for a card that is clipped.
        groups = [*taught, clipped, self._strangers(np.concatenate(taught))]
        self._looks = np.concatenate(groups)
        self._squares = _squares(self._looks)
        targets = np.eye(len(groups), len(groups) - 1, dtype=np.float32).repeat(list(map(len, groups)), axis=0)
        ridge = np.diag(np.where(targets.any(axis=1), SMOOTHING, STRANGER_SMOOTHING).astype(np.float32))
        self._weights = solve(self._likeness(self._looks) + ridge, targets, assume_a="pos")

    def scores(self, image: Image, box: Box, neighbours: Sequence[Box] = ()) -> Vector:
        """For each of `kinds`, near 1 for a taught look and 0 for an unknown one; and last, the same for clipping."""
        return self.patch_scores(cut_patch(image, box), own_pixels(box, neighbours))

    def probabilities(self, scores: Vector) -> Vector:
        *of_kinds, clipping_score = scores.tolist()
        strangeness = _clamped(1 - sum(of_kinds) - clipping_score) + HEAD_START
        weights = [exp(score / TEMPERATURE) for score in (*map(_clamped, of_kinds), strangeness)]
        (low, high), total = CLIPPED_SCORES, sum(weights)
        clipped = _clamped((clipping_score - low) / (high - low))
        return np.array([(1 - clipped) * weight / total + clipped / len(weights) for weight in weights], np.float32)

    def is_clipped(self, scores: Vector) -> bool:
        return bool(scores[-1] >= sum(CLIPPED_SCORES) / 2)

    def name(self, patch: Image) -> str | None:
        """The kind of a card that is in full view, if that is sure."""
        return self.guess(self.patch_scores(patch)).kind

    def patch_scores(self, patch: Image, mask: Image = FACE) -> Vector:
        if corrected := self.corrected:
            return corrected.patch_scores(patch, mask)
        return np.asarray(self._likeness(self._look(patch, mask)[None])[0] @ self._weights, np.float32)

    def mix_ups(self) -> dict[tuple[str, str], float]:
        """For each kind and its nearest rival, how likely the rival seems when a card of the kind is in full view."""
        chances = {}
        for index, (kind, patches) in enumerate(self.patches.items()):
            rivals = self.probabilities(np.mean([self.patch_scores(patch) for patch in patches], axis=0))[:-1]
            rivals[index] = -1
            chances[kind, self.kinds[rivals.argmax()]] = float(rivals.max())
        return chances

    def _look(self, patch: Image, mask: Image = FACE) -> Vector:
        return np.concatenate([describe(self._balanced(patch), mask), CLIPPING_WEIGHT * clipping(patch, mask)])

    def _variations(self, kind: str, exposures: Sequence[float | None]) -> NDArray[np.float32]:
        """Every kind is varied in the same ways, so a view that hides what tells them apart counts for all alike."""
        patches = self.patches[kind]
        return np.array([self._imagine(patches[n % len(patches)], n, level) for n, level in enumerate(exposures)])

    def _imagine(self, patch: Image, seed: int, exposure: float | None = None) -> Vector:
        gain = exposure and exposure * 255 / self._brightest
        return self._look(seen_again(patch, np.random.default_rng(seed), gain))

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


def _clamped(share: float) -> float:
    return min(max(share, 0), 1)


def _rims_agree(faces: list[list[Image]], brightest: float) -> bool:
    rims = np.log([np.median([rim_colour(patch) for patch in patches], axis=0) for patches in faces])
    tints = rims - rims.mean(axis=1, keepdims=True)
    return bool(np.exp(rims.mean()) > DARK_RIM * brightest and np.ptp(tints, axis=0).max() < COLOURED_RIM)


def _squared_distances(a: NDArray[np.float32], b: NDArray[np.float32], b_squares: Vector) -> NDArray[np.float32]:
    return np.asarray(_squares(a)[:, None] + b_squares - 2 * (a @ b.T), np.float32)


def _squares(looks: NDArray[np.float32]) -> Vector:
    return np.asarray(np.einsum("ij,ij->i", looks, looks), np.float32)
