"""How else a taught card might look, and what a card of no taught kind might look like.

A family teaches one to three cards of each kind, in one light. The rest of the evening is imagined here.
"""

from __future__ import annotations

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from referee.cards.deck.colours import CARD, PATCH_WH, rim_colour
from referee.media.frames import Image

Rng = np.random.Generator
Face = NDArray[np.float32]

_WIDTH, _HEIGHT = PATCH_WH
_X, _Y = np.meshgrid(np.linspace(-1, 1, _WIDTH, dtype=np.float32), np.linspace(-1, 1, _HEIGHT, dtype=np.float32))
_LIKE_COLOUR = 60  # levels, summed over the channels, within which two pixels are the same ink
_GREY_SHARE = 0.3


def seen_again(patch: Image, rng: Rng, gain: float | None = None) -> Image:
    """The card on another table, partly covered, roughly outlined, and in other light, by default no stronger."""
    card, white = patch.copy(), rim_colour(patch)
    white *= max(1, patch.max() / 1.3 / white.max())
    if rng.random() < 0.3:
        card[CARD == 0] = (white * rng.uniform(0.1, 0.9) * rng.uniform(0.45, 1, 3)).clip(0, 255)
    if rng.random() < 0.25:
        _cover_with_fingers(card, float(white.max()), rng)
    face = _through_a_camera(_reframed(card, rng).astype(np.float32), float(white.max()), rng)
    if rng.random() < 0.5:
        # Glare adds to the light, not to the pixel's value, so it greys dark inks long before pale ones.
        glare = (rng.uniform(0, 0.8) + _slope(rng) * np.float32(rng.uniform(0, 0.25))).clip(0) * white.max()
        face = np.asarray(cv2.magnitude(face, cv2.merge([glare.astype(np.float32)] * 3)), np.float32)
    warmth, slope = rng.normal(0.1, 0.2), _slope(rng)
    gains = np.exp([-warmth, rng.normal(0, 0.05), warmth / 2]) * (gain or rng.uniform(0.45, 1.1))
    shading = rng.normal(0, 0.08) + rng.normal(0, 0.015, 3)
    face *= cv2.merge(
        [gain + gain * shade * slope for gain, shade in zip(gains.tolist(), shading.tolist(), strict=True)]
    )
    curve = 255 * np.linspace(0, 1, 256) ** rng.uniform(0.85, 1.2)
    return np.asarray(cv2.LUT(cv2.convertScaleAbs(face), curve.astype(np.uint8)), np.uint8)


def _cover_with_fingers(card: Image, white: float, rng: Rng) -> None:
    skin = np.array([rng.uniform(0.4, 0.78), rng.uniform(0.6, 0.86), 1]) * rng.uniform(0.2, 1) * white
    along, tip = rng.normal(0, 1, 2), rng.uniform(0.2, 0.8, 2) * PATCH_WH
    along /= np.hypot(*along)
    for finger in range(rng.integers(1, 4)):
        end = tip + along[::-1] * (13 * finger, -13 * finger)
        ends = np.array([end, end + along * _HEIGHT], np.int32)
        cv2.polylines(card, [ends], False, (skin * rng.uniform(0.8, 1)).tolist(), int(rng.integers(9, 16)))


def _through_a_camera(face: Face, white: float, rng: Rng) -> Face:
    """Video keeps colour at half resolution. Cameras and lamps differ in how vivid they make it, let the channels
    leak into each other, and crush or lift the darkest one."""
    grey = np.full((3, 3), 1 / 3)
    sharp = cv2.GaussianBlur(face, (5, 5), rng.uniform(0.3, 1.1))
    soft = cv2.GaussianBlur(sharp, (5, 5), rng.uniform(0.3, 1.4))
    mixed = cv2.transform(sharp, grey) + cv2.transform(soft, (np.eye(3) - grey) * rng.uniform(0.75, 1.2))
    leak, lift = rng.normal(0, 0.05, (3, 3)), rng.normal(-0.02, 0.04) + rng.normal(0, 0.035, 3)
    response = np.c_[(np.eye(3) + leak - np.diag(leak.sum(axis=1))) * (1 - lift[:, None]), white * lift]
    return np.asarray(np.maximum(cv2.transform(mixed, response), 0), np.float32)


def _slope(rng: Rng) -> Face:
    """From about -1 to 1 across the patch, in any direction."""
    angle = rng.uniform(0, 2 * np.pi)
    return np.asarray(_X * np.cos(angle) + _Y * np.sin(angle), np.float32)


def _reframed(patch: Image, rng: Rng) -> Image:
    """Outlined a little off or, two times in five, only the strip that the next card leaves in sight."""
    zoom, shift = rng.normal(1, 0.035, 2), rng.normal(0, 0.9, 2)
    if rng.random() < 0.4:
        axis, share = int(rng.random() < 0.25), rng.uniform(0.2, 0.75)
        zoom[axis] *= share
        shift[axis] += rng.choice([-1, 1]) * (1 - share) * 0.42 * PATCH_WH[axis]
    turn, slant, middle = rng.normal(0, 0.06), rng.normal(0, 0.06), np.array(PATCH_WH) / 2
    linear = np.array([[1, -turn], [turn + slant, 1]]) * zoom
    transform = np.c_[linear, middle + shift - linear @ middle]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(patch, transform, PATCH_WH, flags=flags, borderMode=cv2.BORDER_REPLICATE))


def telling_ink(patch: Image, others: list[Image]) -> NDArray[np.int16]:
    """The vivid colour that this card has much of and most `others` have little of."""
    cards = np.array([card[CARD > 0][::13] for card in (patch, *others)], np.int16)
    apart = cdist(cards[0], cards.reshape(-1, 3), "cityblock").reshape(-1, *cards.shape[:2])
    shares = (apart < _LIKE_COLOUR).mean(axis=2)
    elsewhere = np.median(shares[:, 1:], axis=1) if others else 0
    vividness = (np.ptp(cards[0], axis=1) + 10.0) ** 2
    return np.asarray(cards[0][np.argmax(vividness * shares[:, 0] / (elsewhere + 0.02))], np.int16)


def strange_ink(taught: NDArray[np.int16], berth_deg: float, rng: Rng) -> Face:
    """A colour in 0..1 that is grey, or whose hue is `berth_deg` or more from those of the `taught` inks, (n, 3)."""
    taken = cv2.cvtColor(taught[None].astype(np.float32), cv2.COLOR_BGR2HSV)[0, :, 0]
    apart = np.abs((np.arange(360)[:, None] - taken + 180) % 360 - 180).min(axis=1)
    # Most are drawn near the taught hues, since those are the ones that could pass for them.
    weights = (apart >= min(berth_deg, apart.max())) / (apart + 1.0) ** 2
    hue = rng.choice(360, p=weights / weights.sum())
    saturation = rng.uniform(0.1, 0.9) ** 0.5 if rng.random() > _GREY_SHARE else 0
    hsv = np.array([[[hue, saturation, rng.uniform(0.1, 1) ** 0.5]]], np.float32)
    return np.asarray(cv2.cvtColor(hsv, cv2.COLOR_HSV2BGR)[0, 0], np.float32)


def repainted(patch: Image, ink: NDArray[np.int16], colour: Face) -> Image:
    """The card with `ink` changed to `colour`."""
    likeness = np.clip(1.6 - np.abs(patch - ink).sum(axis=2, keepdims=True) / (2 * _LIKE_COLOUR), 0, 1)
    return np.asarray((patch + likeness * (colour * patch.max() - ink)).clip(0, 255), np.uint8)
