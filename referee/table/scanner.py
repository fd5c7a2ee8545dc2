"""Runs the detector only where and when something new may be a card."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import combinations
from statistics import median

import cv2
import numpy as np

from referee.cards.boxes import Box
from referee.cards.deck.colours import Vector
from referee.cards.deck.kinds import Deck
from referee.cards.detector import Detector, whole_cards
from referee.media.frames import Frame, Image
from referee.table.surface import Mask, Surface, differs
from referee.table.thresholds import TrackingThresholds
from referee.table.top_view import Region, TopView

UNMEASURED_VIEW_PX = 560  # until a card has been measured, the view is tried at this size and at its own in turn
SIZES_ALLOWED = (0.55, 1.5)  # of the deck's card length. A held card is nearer the camera, and a tilted one is shorter
LARGE_CARD_WORTH = (1.15, 1.45), (1, 0.5)  # from those lengths, to the share of its score that an outline keeps
ZOOMS = (1, 0.88, 1.12)
OVERLAPPING = 0.72  # card lengths between the middles of two cards
MIDDLE_MARGIN, PICTURE_MARGIN = 0.35, 0.95  # card lengths round a change: where a card's middle, and its corner, may be
BESIDE = 4  # times a card, for its neighbours in a row
MEASURED = 12  # cards, after which a couple from each look keep the size up to date
WORTH_A_CLOSE_UP = 1.1  # times the view's resolution
SPECK_CELLS, PUZZLING_CELLS = 6, 25


@dataclass(frozen=True, eq=False)
class Detection:
    box: Box
    """In the top view."""
    look: Callable[[], Vector] | None
    """Names the card, which costs as much as finding it, and is often not needed."""

    @cached_property
    def scores(self) -> Vector | None:
        """For each of the deck's kinds. None with no deck."""
        return self.look() if self.look else None


@dataclass(frozen=True)
class Scan:
    regions: Sequence[Region]
    """Every card whose middle is in one of these was looked for."""
    found: list[Detection]

    def looked_at(self, box: Box) -> bool:
        return any(region.holds(box) for region in self.regions)


class Scanner:
    def __init__(self, view: TopView, detector: Detector, deck: Deck | None, thresholds: TrackingThresholds) -> None:
        self._view, self._detector, self._deck, self._limits = view, detector, deck, thresholds
        grid, (left, top, right, bottom) = view.table_grid(view.sketch_wh), view.table.centre
        near = thresholds.near_centre
        self._near_centre = ((grid + near > (left, top)) & (grid - near < (right, bottom))).all(axis=2)
        self._last_scanned = np.zeros((*grid.shape[:2], 3), np.float32)
        self._places_at = self._everything_at = -np.inf
        self._lengths_px: deque[float] = deque(maxlen=60)
        self._try_small, self._puzzled, self._looks = False, False, 0

    @property
    def card_px(self) -> float | None:
        """The length of this deck's cards in the view, once one has been seen clearly."""
        return median(self._lengths_px) if self._lengths_px else None

    def scan(
        self, frame: Frame, surface: Surface, doubtful: Iterable[Box], just_laid: Iterable[Box], hand_due: bool
    ) -> Scan:
        """`doubtful` are places to look at even if nothing has changed. The rest of a hand may be near `just_laid`."""
        due = self._due(frame.t, surface, hand_due)
        for box in just_laid if hand_due and self._places_at == frame.t else ():
            due |= self._view.cells(box, grown=BESIDE) & surface.foreign & self._view.on_cloth
        for box in doubtful:
            due |= self._view.cells(box, grown=0.5)
        regions = self._regions(due)
        self._looks += bool(regions)
        thorough = bool(due.all()) or (
            self._looks % 2 == 0 and (hand_due or (self._places_at == frame.t and self._puzzled))
        )
        found = [seen for region in regions for seen in self._look(frame, region, hand_due, thorough)]
        for region in regions:
            left, top, right, bottom = (round(side / self._view.cell_px) for side in region)
            self._last_scanned[top:bottom, left:right] = surface.now[top:bottom, left:right]
        if due.all():
            self._measure(found)
        return Scan(regions, found)

    def _due(self, t: float, surface: Surface, hand_due: bool) -> Mask:
        new = cv2.medianBlur((differs(surface.now, self._last_scanned) & surface.foreign).view(np.uint8), 3).view(bool)
        places_due = t >= self._places_at + self._limits.places_every_s
        unmeasured = not self._lengths_px and places_due and (new.any() or self._try_small)
        if unmeasured or t >= self._everything_at + self._limits.everything_every_s:
            self._everything_at = self._places_at = t
            return np.ones(new.shape, bool)
        if places_due:
            # Something that lies by itself and is not known as a card gets more looks, until it is taken for the table.
            unexplained = cv2.erode((surface.foreign & ~surface.arms).view(np.uint8), np.ones((3, 3))).view(bool)
            self._places_at, self._puzzled = t, np.count_nonzero(unexplained) > PUZZLING_CELLS
            return np.asarray((new | unexplained) & self._view.on_cloth)
        at_rest = self._view.on_cloth & ~surface.moving & hand_due
        return np.asarray(new & (self._near_centre | at_rest) & bool(self._lengths_px))

    def _regions(self, due: Mask) -> list[Region]:
        """Rectangles round the cells that are due. Those that come near each other are joined."""
        _, _, parts, _ = cv2.connectedComponentsWithStats(due.view(np.uint8))
        regions: list[Region] = []
        for left, top, width, height, cells in parts[1:].tolist():
            if cells >= SPECK_CELLS:
                sides = (round(side * self._view.cell_px) for side in (left, top, left + width, top + height))
                region = self._grown(Region(*sides), MIDDLE_MARGIN)
                while touching := [other for other in regions if _meet(region, other)]:
                    regions = [other for other in regions if other not in touching]
                    region = _around([region, *touching])
                regions.append(region)
        return regions

    def _look(self, frame: Frame, region: Region, hand_due: bool, thorough: bool) -> list[Detection]:
        crop = self._grown(region, PICTURE_MARGIN - MIDDLE_MARGIN)
        picture = self._view.crop(frame, crop)
        # The detector errs alike on the same picture, so while a hand is due each look is at a slightly other size.
        zoom = ZOOMS[self._looks % len(ZOOMS)] if hand_due else 1
        boxes = self._find(picture, [zoom * scale for scale in self.scales(thorough)])
        if hand_due and self._limits.close_look_px and (card_px := self.card_px):
            boxes = self._count_closely(picture, boxes, card_px, zoom)
        return [
            Detection(
                placed, partial(self._read, self._deck, frame, placed, picture, box, boxes) if self._deck else None
            )
            for box in boxes
            if region.holds(placed := box.moved(crop.left, crop.top)) and self._is_credible(placed)
        ]

    def _read(self, deck: Deck, frame: Frame, placed: Box, picture: Image, box: Box, boxes: list[Box]) -> Vector:
        """The view of a long table is coarser than the camera's picture, so a small card is read from that instead."""
        if self._view.spare_zoom > WORTH_A_CLOSE_UP and box.length < deck.ENOUGH_PX:
            return deck.scores(*self._view.close_up(frame, placed))
        return deck.scores(picture, box, boxes)

    def _count_closely(self, picture: Image, boxes: list[Box], card_px: float, zoom: float) -> list[Box]:
        """Cards that overlap are easily miscounted, so each such group is looked at again, enlarged."""
        packed = [box for pair in combinations(boxes, 2) if Box.distance(*pair) < OVERLAPPING * card_px for box in pair]
        for group in _touching(packed, card_px):
            middles = _around([Region(round(box.x), round(box.y), round(box.x), round(box.y)) for box in group])
            inner, crop = self._grown(middles, 0.7), self._grown(middles, 1.3)
            close_up = picture[crop.top : crop.bottom, crop.left : crop.right]
            found = self._find(close_up, [zoom * length_px / card_px for length_px in self._limits.close_look_px])
            placed = (box.moved(crop.left, crop.top) for box in found)
            boxes = whole_cards([*(box for box in boxes if not inner.holds(box)), *filter(inner.holds, placed)])
        return boxes

    def scales(self, thorough: bool) -> list[float]:
        """By how much the view is shrunk for the detector."""
        if card_px := self.card_px:
            return [self._limits.detect_at_px[thorough] / card_px]
        self._try_small = not self._try_small
        return [min(1, UNMEASURED_VIEW_PX / max(self._view.size_wh)) if self._try_small else 1]

    def _find(self, picture: Image, scales: Sequence[float]) -> list[Box]:
        card_px, (least, most) = self.card_px, SIZES_ALLOWED
        boxes = self._detector.find_at_scales(picture, scales)
        if card_px:
            boxes = [_doubted_if_large(box, card_px) for box in boxes if least < box.length / card_px < most]
        return whole_cards([box for box in boxes if box.score >= self._limits.least_score])

    def _is_credible(self, box: Box) -> bool:
        """Where a patterned cloth meets the picture's straight edge, the detector half sees a card."""
        return box.score >= self._limits.clear_score or self._view.is_clear_of_edges(box)

    def _measure(self, found: list[Detection]) -> None:
        """Take the card size from a look at the whole table. With no clear card in it, the size may be wrong."""
        clear = [
            seen.box.length
            for seen in (found if len(self._lengths_px) < MEASURED else found[:2])
            if seen.box.score >= self._limits.clear_score
            and (self._deck is None or seen.scores is None or self._deck.guess(seen.scores).sure)
        ]
        self._lengths_px.extend(clear)
        if not found:
            self._lengths_px.clear()

    def _grown(self, region: Region, lengths: float) -> Region:
        width, height = self._view.size_wh
        by = round(lengths * (self.card_px or max(width, height) / 10))
        left, top, right, bottom = region
        return Region(max(0, left - by), max(0, top - by), min(width, right + by), min(height, bottom + by))


def _doubted_if_large(box: Box, card_px: float) -> Box:
    """It is more often two cards that touch than one that is held up to the camera."""
    return replace(box, score=box.score * float(np.interp(box.length / card_px, *LARGE_CARD_WORTH)))


def _touching(boxes: list[Box], card_px: float) -> list[list[Box]]:
    groups: list[list[Box]] = []
    for box in dict.fromkeys(boxes):
        near = [group for group in groups if any(box.distance(other) < 1.5 * card_px for other in group)]
        groups = [group for group in groups if group not in near] + [[box, *(b for group in near for b in group)]]
    return groups


def _meet(a: Region, b: Region) -> bool:
    return a.left < b.right and b.left < a.right and a.top < b.bottom and b.top < a.bottom


def _around(regions: Sequence[Region]) -> Region:
    lefts, tops, rights, bottoms = zip(*regions, strict=True)
    return Region(min(lefts), min(tops), max(rights), max(bottoms))
