"""What the rank reader and the index finder learn from: scenes of playing cards, with crops and maps of them."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.cards.deck.indices import CELL_PX, VECTOR_UNITS_PX, cell_centres
from referee.cards.deck.ranks import CROP_WH, KINDS, RANKS, cut_crop
from referee.lab.detector import paint
from referee.lab.detector.canvas import Label
from referee.lab.detector.paint import Rng
from referee.lab.detector.scenes import Recipe, Scene, Sources, scene

RECIPE = Recipe(
    side_px=256, widths_px=((26, 48), *[(48, 115)] * 8), pack_share=0.93, photo_share=0.15, arm_share=0.2, crowding=1.8
)
NO_CARD = len(KINDS)
IGNORED = -1
READABLE, GLIMPSED = 0.55, 0.2  # Of an index in sight. Between them, the finder is neither right nor wrong to find it.
SMALLEST_INDEX_PX = 5

_SIDE = RECIPE.side_px // CELL_PX
_CELLS = cell_centres(np.indices((_SIDE, _SIDE))[::-1].transpose(1, 2, 0))


def examples(sources: Sources, seed: int, count: int, step: int) -> dict[str, NDArray[Any]]:
    """`count` new scenes with their maps, and the crops of their cards with their kinds."""
    rng = np.random.default_rng([seed, step])
    scenes = [scene(rng, sources, RECIPE) for _ in range(count)]
    boxes = [(shown.image, box, kind) for shown in scenes for box, kind in _boxes(shown, rng)]
    return {
        "scenes": np.array([shown.image for shown in scenes]),
        "maps": np.array([index_map(shown) for shown in scenes]),
        "crops": np.array([cut_crop(image, box) for image, box, _ in boxes], np.uint8).reshape(-1, *CROP_WH[::-1], 4),
        "kinds": np.array([kind for _, _, kind in boxes], np.int64),
    }


def index_map(shown: Scene) -> NDArray[np.float16]:
    """(9, y, x): for each cell, whether it is on an index, that index's rank and suit, and its three vectors."""
    cells = np.zeros((_SIDE, _SIDE, 9), np.float16)
    unmarked = np.zeros((_SIDE, _SIDE), np.uint8)
    for card in shown.cards:
        if card.face.kind in RANKS and not len(card.face.indices):
            cv2.fillConvexPoly(unmarked, (card.corners / CELL_PX).round().astype(np.int32), (1,))
    cells[cv2.dilate(unmarked, np.ones((3, 3))) > 0, 0] = IGNORED
    for index in shown.indices:
        at, up = index.corners.mean(axis=0), index.corners[:2].mean(axis=0) - index.corners[2:].mean(axis=0)
        height = float(np.hypot(*up))
        apart, radius = np.hypot(*np.moveaxis(at - _CELLS, 2, 0)), max(3, 0.22 * height)
        cells[(apart < radius + 2.5) & (cells[..., 0] == 0) & (index.in_sight > GLIMPSED), 0] = IGNORED
        if index.in_sight > READABLE and height > SMALLEST_INDEX_PX:
            near = apart < radius
            cells[near] = 1, KINDS.index(index.face.kind), index.face.suit, 0, 0, *up, *(index.middle - at)
            cells[near, 3:5] = at - _CELLS[near]
            cells[near, 3:] /= VECTOR_UNITS_PX
    return cells.transpose(2, 0, 1)


def _boxes(shown: Scene, rng: Rng) -> list[tuple[Box, int]]:
    """Each card as the detector might outline it, and perhaps something else that it might take for a card."""
    boxes = [(_roughly(card, rng), KINDS.index(card.face.kind) if card.face.kind else NO_CARD) for card in shown.cards]
    length, (x, y) = paint.log_uniform(rng, 40, 170), rng.uniform(0, RECIPE.side_px, 2)
    stray = Box(x, y, length * rng.uniform(0.3, 0.9), length, rng.uniform(0, 2 * np.pi))
    is_clear = all(stray.shared_area(card.box) < 0.1 * min(stray.area, card.box.area) for card in shown.cards)
    return [*boxes, (stray, NO_CARD)] if is_clear else boxes


def _roughly(card: Label, rng: Rng) -> Box:
    box, error = card.box, rng.normal(0, 1 if rng.random() < 0.8 else 2.2, 5)
    along, across = error[0] * 0.025 * box.length, error[1] * (0.03 * box.width + 0.01 * box.length)
    x, y = paint.turned((along, across), box.angle) + np.array([box.x, box.y])
    length, width = box.length * np.exp(0.05 * error[2]), box.width + error[3] * (0.04 * box.width + 0.015 * box.length)
    angle = box.angle + 0.04 * error[4] + np.pi * rng.integers(2) + (width > length) * np.pi / 2
    return Box(x, y, max(2, min(width, length)), max(width, length), angle)
