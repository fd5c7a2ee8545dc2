"""A card's colours as numbers that do not depend on the light or on where the art lies."""

from __future__ import annotations

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.media.frames import Image

PATCH_WH = (48, 64)
MARGIN_PX = 4
"""A patch is an upright picture of a card with this much table round it."""

Vector = NDArray[np.float32]

# Hue, the square root of saturation, and value are counted in fine bins, then blurred into coarse ones.
_FINE = (48, 12, 6)
_BRIGHTEST = 1.25  # of the white reference: a yellow bulb can outshine a thin, blurred border
_STRONGEST_CAST = 0.75  # the log of a channel's gain. A rim that needs more is coloured, not lit
_VEIL_LIFTED, _PALEST_BLACK = 0.8, 0.7  # not all of it, since a card need not have any black
_MOSTLY_PAPER = 0.7  # of the band round the art
_OUTSKIRTS_WEIGHT = 0.3  # the band round the art is what tells a red back from a red bulb
_CLIPPED = 246  # of 255, since noise and compression pull a clipped level down a little
_FAINT_INK = 0.012  # the share of a card that thin outlines cover. Less colour than this is not scaled up


def _ring(inset_px: int) -> Image:
    mask = np.zeros(PATCH_WH[::-1], np.uint8)
    mask[inset_px : -inset_px or None, inset_px : -inset_px or None] = 255
    return mask


CARD = _ring(MARGIN_PX)
FACE = _ring(MARGIN_PX + 2)
_OUTSKIRTS = FACE & ~_ring(MARGIN_PX + 6)
_RIM = np.flatnonzero(_ring(MARGIN_PX - 1) & ~_ring(MARGIN_PX + 5))
_CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.subtract(PATCH_WH, 2 * MARGIN_PX) + MARGIN_PX - 0.5


def cut_patch(image: Image, box: Box) -> Image:
    """The card in `box`, upright and `PATCH_WH` in size."""
    zoom = min(6, max(1, round(box.width / PATCH_WH[0])))  # averaging down keeps thin lines that sampling would miss
    transform = cv2.getAffineTransform(box.corners[:3], ((_CORNERS[:3] + 0.5) * zoom - 0.5).astype(np.float32))
    large = cv2.warpAffine(image, transform, (PATCH_WH[0] * zoom, PATCH_WH[1] * zoom), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(large, PATCH_WH, interpolation=cv2.INTER_AREA), np.uint8)


def own_pixels(box: Box, neighbours: Iterable[Box]) -> Image:
    """A mask of the part of `box`'s patch that is its own face. The larger of two overlapping outlines is on top."""
    mask, transform = FACE.copy(), cv2.getAffineTransform(box.corners[:3], _CORNERS[:3].astype(np.float32))
    for other in neighbours:
        if other.area > box.area and other.shared_area(box) > 0:
            cv2.fillConvexPoly(mask, cv2.transform(other.corners[None], transform).round().astype(np.int32), (0,))
    return mask


def rim_colour(patch: Image) -> Vector:
    """The brightest part of the card's edge: its border, its paper or, failing those, the table beside it."""
    rim = patch.reshape(-1, 1, 3).take(_RIM, axis=0)
    brightest = np.argpartition(rim[:, 0] @ np.ones(3, np.float32), -len(rim) // 4)[-len(rim) // 4 :]
    return np.array(cv2.mean(rim.take(brightest, axis=0))[:3], np.float32) + 2


def balanced(patch: Image, by_rim: bool = True, on_paper: bool = True) -> NDArray[np.float32]:
    """The patch from its black to its white. Where the rim is part of the art, its tint is left alone.

    `on_paper` says that all the deck's faces have bare paper round the art, so that a tint there is the light's.
    """
    face = _in_units_of_white(patch, by_rim)
    if by_rim and on_paper:
        face = _evenly_lit(face)
    # Glare adds the same light to every ink, so the darkest shows how much. Squares stand in for linear light.
    darkest = cv2.min(cv2.min(face[..., 0], face[..., 1]), face[..., 2])[FACE > 0]
    veil = _VEIL_LIFTED * min(float(np.partition(darkest, len(darkest) // 40)[len(darkest) // 40]), _PALEST_BLACK) ** 2
    return np.asarray(np.sqrt(np.maximum(face * face - veil, 0) / (1 - veil)), np.float32)


def _in_units_of_white(patch: Image, by_rim: bool) -> NDArray[np.float32]:
    if not by_rim:
        return patch * np.float32(1 / (np.percentile(patch[MARGIN_PX:-MARGIN_PX:2, MARGIN_PX:-MARGIN_PX:2], 98) + 2))
    white = np.log(rim_colour(patch))
    white = np.maximum(white, white.max() - 2 * _STRONGEST_CAST)
    return np.asarray(cv2.transform(patch.astype(np.float32), np.diag(np.exp(-white))), np.float32)


def is_on_paper(patch: Image) -> bool:
    return _bare_paper(_in_units_of_white(patch, by_rim=True)) is not None


def _bare_paper(face: NDArray[np.float32]) -> Image | None:
    """A mask of the paper in the band round the art, if that is most of the band."""
    hsv = cv2.cvtColor(face, cv2.COLOR_BGR2HSV)
    paper: Image = cv2.inRange(hsv, (0, 0, 0.45), (360, 0.45, 2)) & _OUTSKIRTS  # type: ignore[call-overload]
    return paper if cv2.countNonZero(paper) >= _MOSTLY_PAPER * cv2.countNonZero(_OUTSKIRTS) else None


def _evenly_lit(face: NDArray[np.float32]) -> NDArray[np.float32]:
    """A lamp on one side and a window on the other tint one card two ways. Bare paper round the art shows how."""
    if (paper := _bare_paper(face)) is None:
        return face
    weight = paper.astype(np.float32) / 255
    on_paper = cv2.merge([cv2.copyTo(face, paper), weight])
    spread = cv2.resize(on_paper, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
    spread = cv2.GaussianBlur(spread, (0, 0), 1.3) + 1e-4
    return np.asarray(face / cv2.resize(spread[..., :3] / spread[..., 3:], PATCH_WH), np.float32)


def describe(face: NDArray[np.float32], mask: Image = FACE) -> Vector:
    """How much of each colour a `balanced` patch has."""
    hsv = np.asarray(cv2.cvtColor(face, cv2.COLOR_BGR2HSV), np.float32)
    hsv[..., 1] = np.sqrt(hsv[..., 1])
    hsv[..., 2] = np.minimum(hsv[..., 2], _BRIGHTEST)
    (inks, greys), (outer_inks, outer_greys) = _count(hsv, mask), _count(hsv, mask & _OUTSKIRTS)
    outskirts = np.concatenate([_ROUGH_HUES[::2] @ outer_inks.sum(axis=1), outer_inks.sum(axis=0), outer_greys])
    inks /= inks.sum() + _FAINT_INK
    parts = [inks.ravel(), _ROUGH_HUES @ inks.sum(axis=1), 0.3 * greys, _OUTSKIRTS_WEIGHT * outskirts]
    return np.asarray(np.sqrt(np.concatenate(parts)), np.float32)


def clipping(patch: Image, mask: Image = FACE) -> Vector:
    """How much of the card the camera shows as pure white, and how much of the rest is at its limit in any colour."""
    white, clear = (
        cv2.countNonZero(cv2.bitwise_and(cv2.inRange(patch, np.full(3, low), np.full(3, high)), mask))
        for low, high in ((_CLIPPED, 255), (0, _CLIPPED - 1))
    )
    rest = cv2.countNonZero(mask) - white
    return np.sqrt(np.array([white / (white + rest + 1), (rest - clear) / (rest + 1)], np.float32))


def _count(hsv: NDArray[np.float32], mask: Image) -> tuple[Vector, Vector]:
    """The share of the masked pixels for each (hue, tone) of ink, and for each grey."""
    counts = cv2.calcHist([hsv], [0, 1, 2], mask, list(_FINE), [0, 360.01, 0, 1.001, 0, _BRIGHTEST + 0.001])
    shares = counts.reshape(_FINE[0], -1) / max(counts.sum(), 1)
    return _HUES.T @ shares @ _TONES, shares.sum(axis=0) @ _GREYS


def _bumps(values: NDArray[np.float64], centres: Iterable[float], width: float) -> NDArray[np.float64]:
    """(values, centres): each value shared out among the centres near it."""
    weights = np.exp(-0.5 * ((values[:, None] - np.array(list(centres))) / width) ** 2)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _coarse_bins() -> tuple[Vector, Vector, Vector]:
    hue, root, value = ((np.arange(count) + 0.5) / count for count in _FINE)
    apart = (hue[:, None] - np.arange(24) / 24 + 0.5) % 1 - 0.5
    hues = np.exp(-0.5 * (apart / 0.02) ** 2)
    saturation, value = (grid.ravel() for grid in np.meshgrid(root**2, value * _BRIGHTEST, indexing="ij"))
    inkiness = np.clip((saturation * np.minimum(value, 1) - 0.04) / 0.25, 0, 1) ** 1.5
    tones = _bumps(saturation, (0.2, 0.5, 0.85), 0.15)[:, :, None] * _bumps(value, (0.3, 0.65, 1), 0.17)[:, None]
    greys = _bumps(value, (0.15, 0.55, 0.95), 0.2) * (1 - inkiness)[:, None]
    tables = (hues / hues.sum(axis=1, keepdims=True), tones.reshape(len(value), -1) * inkiness[:, None], greys)
    return tables[0].astype(np.float32), tables[1].astype(np.float32), tables[2].astype(np.float32)


_HUES, _TONES, _GREYS = _coarse_bins()
# Hue again, loosely and weighing double: another lamp or camera shifts it a little, and changes tones much more.
_ROUGH_HUES = 2 * np.array([np.roll([0.1, 0.25, 0.3, 0.25, 0.1] + [0] * 19, hue - 2) for hue in range(24)])
