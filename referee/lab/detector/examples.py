"""What the detector learns from: scenes of every sort of deck, with a box for each card."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from referee.lab.detector.scenes import Recipe, Sources, scene

RECIPE = Recipe(
    side_px=192,
    widths_px=(*[(22, 58)] * 5, *[(58, 110)] * 2),
    pack_share=0.3,
    photo_share=0.18,
    arm_share=0.42,
    crowding=1.05,
)
MOST_CARDS = 64


def examples(sources: Sources, seed: int, count: int, step: int) -> dict[str, NDArray[Any]]:
    """`count` new scenes, and for each `MOST_CARDS` rows of x, y, length, width and angle. Spare rows are zero."""
    rng = np.random.default_rng([seed, step])
    scenes = [scene(rng, sources, RECIPE) for _ in range(count)]
    boxes = np.zeros((count, MOST_CARDS, 5), np.float32)
    for rows, shown in zip(boxes, scenes, strict=True):
        for row, card in zip(rows, shown.cards, strict=False):
            row[:] = card.box.x, card.box.y, card.box.length, card.box.width, card.box.angle
    return {"scenes": np.array([shown.image for shown in scenes]), "boxes": boxes}
