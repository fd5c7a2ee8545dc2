"""The table in a small picture: what it looks like bare, which cards rest on it, and what else is over it now."""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.judge.observations import GRID
from referee.media.frames import Image
from referee.table.top_view import TopView

Mask = NDArray[np.bool_]
Cells = NDArray[np.intp]
"""Flat indices into a sketch."""
Colours = NDArray[np.float32]

DIFFERENT = 0.18  # of a cell's brightness: less is noise, or a soft shadow
NOISE_LEVELS = 7
BLACK_LEVEL = 4  # added to every cell, so that ratios of dark ones are steady
LOCAL_LIGHT = (0.7, 1.3)  # how far a lamp or a shadow may change one part of the table; more is something in the way
DEEPEST_SHADOW = 0.5
TINT = 0.05  # a mean over a card's cells is far steadier than one cell
THING_SETTLES_S = 1.0  # something still that does not reach the table's edge, such as a mug, is then part of the table
ARM_SETTLES_S = 30.0
COMMON_SHARE = 0.01  # of the cloth: a colour that is commoner than this is the cloth's own
DRIFT = 0.05  # the share of each frame that is blended into the remembered table

_NEIGHBOURS = np.ones((3, 3), np.uint8)
_LEEWAY = np.tile([DIFFERENT / 3] * 3 + [NOISE_LEVELS], (3, 1))
_LOWEST, _HIGHEST = np.eye(3, 4) - _LEEWAY, np.eye(3, 4) + _LEEWAY  # from a colour and 1, to its bounds
_COARSE_PLACES = np.array([[256, 16, 1]])


def differs(sketch: Colours, other: Colours) -> Mask:
    """The cells in which two sketches disagree by more than noise."""
    return np.asarray(cv2.inRange(sketch, cv2.transform(other, _LOWEST), cv2.transform(other, _HIGHEST)) == 0)


def share(mask: Mask, cells: Cells) -> float:
    return np.count_nonzero(mask.take(cells)) / max(1, len(cells))


class Surface:
    def __init__(self, view: TopView, sketch: Image) -> None:
        self._view = view
        self.now: Colours = sketch.astype(np.float32) + BLACK_LEVEL
        """The latest sketch, as it would look in the first one's light."""
        self._bare, self._expected, self._steady = self.now.copy(), self.now.copy(), self.now.copy()
        shape = sketch.shape[:2]
        self._cards = np.zeros(shape, np.int16)
        self._guessed = np.zeros(shape, bool)
        self._like_cloth = np.zeros(shape, bool)
        self._moved_at = np.zeros(shape)
        self.moving: Mask = np.zeros(shape, bool)
        self.changed: Mask = np.zeros(shape, bool)
        """Unlike the table with its resting cards."""
        self.foreign: Mask = np.zeros(shape, bool)
        """Unlike the bare table too."""
        self.arms: Mask = np.zeros(shape, bool)
        """Foreign, and joined to the table's edge."""

    def see(self, t: float, sketch: Image) -> None:
        raw = sketch.astype(np.float32) + BLACK_LEVEL
        self.now = now = np.asarray(cv2.divide(raw, self._light(raw)), np.float32)
        self.moving = differs(now, self._steady)
        cv2.accumulateWeighted(now, self._steady, 1, self.moving.view(np.uint8))
        self._moved_at[self.moving] = t

        self.changed = differs(now, self._expected)
        self.foreign = self.changed & differs(now, self._bare)
        joined = cv2.dilate(cv2.medianBlur((self.foreign | self.moving).view(np.uint8), 3), _NEIGHBOURS)
        count, parts = cv2.connectedComponents(joined)
        reaches_edge = np.bincount(parts[self._view.rim], minlength=count) > 0
        reaches_edge[0] = False
        self.arms = reaches_edge[parts]
        self._remember(t, joined.view(bool))

    def lay(self, cells: Cells, around: Cells) -> None:
        """A card has come to rest on `cells`, which are part of `around`."""
        if self.looks_bare(cells):
            # It was there before the table was ever seen bare, so what is under it can only be guessed.
            bare, beside = self._bare.reshape(-1, 3), np.setdiff1d(around, cells)
            bare[cells] = np.median(bare[beside if len(beside) else cells], axis=0)
            self._guessed.put(cells, True)
        self._cards.reshape(-1)[cells] += 1

    def lift(self, cells: Cells) -> None:
        self._cards.reshape(-1)[cells] -= 1

    def expect(self, cells: Cells) -> None:
        """What is on `cells` now is a resting card."""
        self._expected.reshape(-1, 3)[cells] = self.now.reshape(-1, 3)[cells]

    def looks_bare(self, cells: Cells, shaded: bool = False) -> bool:
        """With `shaded`, it may also be darker all over."""
        now, bare = self.now.reshape(-1, 1, 3)[cells], self._bare.reshape(-1, 1, 3)[cells]
        if shaded:
            now = now / np.float32(np.clip(now.sum() / bare.sum(), DEEPEST_SHADOW, 1))
        return bool(differs(now, bare).mean() < 0.2)

    def has_bare_tint(self, cells: Cells) -> bool:
        """Taken together, `cells` are no brighter than the bare table and of its very hue. Skin on wood is not."""
        ratio = self.now.reshape(-1, 3)[cells].sum(axis=0) / self._bare.reshape(-1, 3)[cells].sum(axis=0)
        return bool(ratio.mean() < 1 + TINT and np.ptp(ratio) < 2 * TINT * ratio.mean())

    def may_be_bare(self, cells: Cells) -> bool:
        """Whether `cells`, which were never seen bare, have the cloth's colours."""
        return share(self._guessed, cells) > 0.5 and share(self._like_cloth, cells) > 0.5

    def paper_level(self, cells: Cells) -> float:
        """The brightness of the lightest part of `cells`, which on a card is its paper."""
        levels = np.sort(self.now.reshape(-1, 3)[cells].max(axis=1))
        return float(levels[len(levels) * 4 // 5]) if len(levels) else 0

    def hidden_rows(self) -> tuple[int, ...]:
        """Where arms and heads are over the table, as `Observation.hidden` gives it."""
        (left, top), (right, bottom) = (self._view.from_table([(0, 0), (1, 1)]) / self._view.cell_px).astype(int)
        unseen = (self.arms | ~self._view.on_cloth)[top:bottom, left:right].astype(np.float32)
        hidden = cv2.resize(unseen, (GRID, GRID), interpolation=cv2.INTER_AREA) > 0.5
        return tuple((hidden @ (1 << np.arange(GRID))).tolist())

    def still_since(self, cells: Cells) -> float:
        return float(np.median(self._moved_at.take(cells)))

    def _light(self, raw: Colours) -> Colours:
        """How much more light falls on each cell than in the remembered table. Medians ignore the arms."""
        ratio = cv2.divide(raw[::4, ::4].copy(), self._expected[::4, ::4].copy())
        overall = np.median(ratio[self._view.on_cloth[::4, ::4]], axis=0)
        local = cv2.medianBlur(cv2.convertScaleAbs(ratio / overall, alpha=128), 11).astype(np.float32) / 128
        smooth = cv2.blur(local.clip(*LOCAL_LIGHT), (3, 3)) * overall
        return np.asarray(cv2.resize(smooth, raw.shape[1::-1]), np.float32)

    def _remember(self, t: float, busy: Mask) -> None:
        """Let the remembered table follow slow changes, and take in what has come to stay."""
        free = self._cards == 0
        still_s = t - self._moved_at
        stays = still_s >= np.where(self.arms, ARM_SETTLES_S, THING_SETTLES_S)
        # Where a hand or a card was taken for the table, the cloth itself is "foreign" once that has gone.
        colours, remembered = _coarse(self.now), _coarse(self._bare)
        cloth = colours[self._view.on_cloth & free & ~busy]
        common = np.bincount(cloth, minlength=2**12) > COMMON_SHARE * len(cloth)
        self._like_cloth = common.take(colours)
        uncovered = self._like_cloth & ~common.take(remembered) & ~self.moving
        taken_in = self.foreign & ((stays & free) | uncovered)
        cv2.accumulateWeighted(self.now, self._bare, 1, taken_in.view(np.uint8))
        cv2.accumulateWeighted(self.now, self._bare, DRIFT, (free & ~busy).view(np.uint8))
        cv2.accumulateWeighted(self.now, self._expected, DRIFT, (~self.changed & ~busy).view(np.uint8))
        cv2.accumulateWeighted(self._bare, self._expected, 1, free.view(np.uint8))
        self._guessed &= ~free


def _coarse(colours: Colours) -> NDArray[np.uint16]:
    """Each cell's colour as one of 4,096."""
    levels = cv2.convertScaleAbs(colours).astype(np.uint16) >> 4
    return np.asarray(cv2.transform(levels, _COARSE_PLACES), np.uint16)
