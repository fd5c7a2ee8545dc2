"""What the three networks learn from: pieces of scenes of playing cards."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.cards.deck.indices import CELL_PX, GLYPH_WH, VECTOR_UNITS_PX, cell_centres, cut_glyph
from referee.cards.deck.ranks import CROP_WH, KINDS, RANKS, cut_crop
from referee.lab.detector import paint
from referee.lab.detector.canvas import IndexLabel, Label
from referee.lab.detector.paint import Rng, pick
from referee.lab.detector.scenes import Recipe, Scene, Sources, scene
from referee.media.frames import Image
from referee.table.geometry import Points

RECIPE = Recipe(
    side_px=256,
    widths_px=((32, 56), *[(56, 110)] * 7),
    pack_share=0.93,
    photo_share=0.2,
    arm_share=0.15,
    crowding=1.8,
    tight_fans=True,
)
NO_CARD = len(KINDS)
IGNORED = -1
READABLE, GLIMPSED = 0.55, 0.2  # Of an index in sight. Between them, the finder is neither right nor wrong to find it.
SMALLEST_INDEX_PX = 5
WINDOW_CELLS = 24
CUTS_PER_CARD = 3

_SIDE = RECIPE.side_px // CELL_PX
_CELLS = cell_centres(np.indices((_SIDE, _SIDE))[::-1].transpose(1, 2, 0))


def examples(sources: Sources, seed: int, count: int, step: int) -> dict[str, NDArray[Any]]:
    """From `count` new scenes, pictures and their truths for each of the three networks."""
    rng = np.random.default_rng([seed, step])
    scenes = [scene(rng, sources, RECIPE) for _ in range(count)]
    crops = [(cut_crop(shown.image, box), kind) for shown in scenes for box, kind in _boxes(shown, rng)]
    windows = [window for shown in scenes for window in _windows(shown, rng)]
    glyphs = [glyph for shown in scenes for glyph in _glyphs(shown, rng)]
    return {
        "crops": np.array([crop for crop, _ in crops], np.uint8).reshape(-1, *CROP_WH[::-1], 4),
        "kinds": np.array([kind for _, kind in crops], np.int64),
        "windows": np.array([picture for picture, _ in windows]),
        "maps": np.array([cells for _, cells in windows]),
        "glyphs": np.array([glyph for glyph, _ in glyphs], np.uint8).reshape(-1, *GLYPH_WH[::-1], 3),
        "names": np.array([name for _, name in glyphs], np.int64).reshape(-1, 2),
    }


def index_map(shown: Scene) -> NDArray[np.float16]:
    """(7, y, x): for each cell, whether it is on an index, and that index's three vectors."""
    cells = np.zeros((_SIDE, _SIDE, 7), np.float16)
    unmarked = np.zeros((_SIDE, _SIDE), np.uint8)
    for card in shown.cards:
        if card.face.kind in RANKS and not len(card.face.indices):
            cv2.fillConvexPoly(unmarked, (card.corners / CELL_PX).round().astype(np.int32), (1,))
    cells[cv2.dilate(unmarked, np.ones((3, 3))) > 0, 0] = IGNORED
    for index in shown.indices:
        (at, up), readable = _pose(index), _is_readable(index)
        apart, radius = np.hypot(*np.moveaxis(at - _CELLS, 2, 0)), max(3, 0.22 * np.hypot(*up))
        cells[(apart < radius + 2.5) & (cells[..., 0] == 0) & (index.in_sight > GLIMPSED), 0] = IGNORED
        near = (apart < radius) & readable
        cells[near] = 1, 0, 0, *up, *(index.middle - at)
        cells[near, 1:3] = at - _CELLS[near]
        cells[near, 1:] /= VECTOR_UNITS_PX
    return cells.transpose(2, 0, 1)


def _windows(shown: Scene, rng: Rng) -> Iterator[tuple[Image, NDArray[np.float16]]]:
    """Parts of the scene with their maps: one anywhere, and the rest round indices."""
    cells = index_map(shown)
    on_index = np.argwhere(cells[0] == 1)
    corners = [pick(rng, list(on_index)) - rng.integers(5, WINDOW_CELLS - 5, 2) for _ in range(len(on_index) // 5)[:5]]
    for y, x in np.clip([rng.integers(0, _SIDE, 2), *corners], 0, _SIDE - WINDOW_CELLS):
        picture = shown.image[CELL_PX * y :, CELL_PX * x :][: CELL_PX * WINDOW_CELLS, : CELL_PX * WINDOW_CELLS]
        yield picture, cells[:, y : y + WINDOW_CELLS, x : x + WINDOW_CELLS]


def _glyphs(shown: Scene, rng: Rng) -> Iterator[tuple[Image, tuple[int, int]]]:
    """Each index as the finder might place it, with its rank and suit; and other ink that it might take for one."""
    for index in [index for index in shown.indices if _is_readable(index)] * CUTS_PER_CARD:
        at, up = _pose(index)
        at, up = at + rng.normal(0, 0.1, 2) * np.hypot(*up), paint.turned(up, rng.normal(0, 0.2))
        name = KINDS.index(index.face.kind), index.face.suit
        yield cut_glyph(shown.image, at.astype(np.float32), up * np.exp(rng.normal(0, 0.16), dtype=np.float32)), name
    marked = [index for index in shown.indices if index.in_sight > GLIMPSED]
    places = [(at, paint.turned(up, rng.uniform(1.2, 2 * np.pi - 1.2))) for at, up in map(_pose, marked[::3])]
    places.append((rng.uniform(0, RECIPE.side_px, 2), rng.normal(0, 10, 2)))
    for card in shown.cards:
        if len(card.face.indices) or card.face.kind not in RANKS:
            at = rng.dirichlet([0.4] * 4) @ card.corners
            up = paint.turned(
                (card.box.length * rng.uniform(0.08, 0.18), 0), card.box.angle + rng.integers(4) * np.pi / 2
            )
            if all(np.hypot(*at - _pose(index)[0]) > 0.6 * np.hypot(*up) for index in marked):
                places.append((at, up))
    for at, up in places:
        yield cut_glyph(shown.image, at.astype(np.float32), up.astype(np.float32)), (len(RANKS), IGNORED)


def _pose(index: IndexLabel) -> tuple[Points, Points]:
    """Its middle, and the way from its foot to its head."""
    return index.corners.mean(axis=0), index.corners[:2].mean(axis=0) - index.corners[2:].mean(axis=0)


def _is_readable(index: IndexLabel) -> bool:
    return bool(index.in_sight > READABLE and np.hypot(*_pose(index)[1]) > SMALLEST_INDEX_PX)


def _boxes(shown: Scene, rng: Rng) -> list[tuple[Box, int]]:
    """Cards as the detector might outline them, and perhaps something else that it might take for a card.

    Slivers and cards with no rank are cut only once, since there is less to learn from them.
    """
    boxes = [
        (_roughly(card, rng), KINDS.index(card.face.kind) if card.face.kind else NO_CARD)
        for card in shown.cards
        for _ in range(CUTS_PER_CARD if card.face.kind in RANKS and card.box.width > 0.2 * card.box.length else 1)
    ]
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
