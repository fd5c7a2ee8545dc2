"""What the room's light and a cheap camera do to a picture."""

from __future__ import annotations

import cv2
import numpy as np

from referee.lab.detector import paint
from referee.lab.detector.paint import Rng
from referee.media.frames import Image


def light(image: Image, rng: Rng) -> Image:
    """Uneven lamps, a shadow, glare, a colour cast and exposure."""
    size_wh = (image.shape[1], image.shape[0])
    gain = 1 + paint.noise(rng, size_wh, (2, 2)) * rng.uniform(0, 0.18)
    if rng.random() < 0.35:
        gain *= 1 - rng.uniform(0.15, 0.55) * patch(rng, size_wh, rng.uniform(0.2, 0.6), rng.uniform(0.4, 4))
    image = paint.lit(image, gain)
    if rng.random() < 0.25:
        image = glare(image, patch(rng, size_wh, rng.uniform(0.05, 0.3), rng.uniform(1.5, 5)) * rng.uniform(0.2, 0.75))
    warmth = rng.normal(0.03, 0.16 if rng.random() < 0.88 else 0.35)
    cast = np.exp([-warmth, rng.normal(0, 0.06), warmth * 0.6]) * _exposure(rng)
    levels = (np.linspace(0, 1, 256)[:, None] * cast).clip(0, 1) ** paint.log_uniform(rng, 0.65, 1.25)
    haze = rng.uniform(0, 0.35) ** 2
    return np.asarray(cv2.LUT(image, (255 * (haze + levels * (1 - haze))).astype(np.uint8)[:, None]), np.uint8)


def _exposure(rng: Rng) -> float:
    return float(rng.uniform(*paint.pick(rng, [*[(0.75, 1.15)] * 15, *[(0.3, 0.75)] * 4, (1.15, 1.9)])))


def patch(rng: Rng, size_wh: tuple[int, int], spread: float, softness: float) -> paint.Field:
    """A soft-edged patch of 1 on 0, `spread` of the picture across."""
    small = np.zeros((64, 64), np.uint8)
    paint.fill(small, rng.uniform(0, 64, 2) + rng.normal(0, 64 * spread, (4, 2)), (255.0,) * 3)
    return np.asarray(cv2.resize(cv2.GaussianBlur(small.astype(np.float32) / 255, (0, 0), softness), size_wh))


def glare(image: Image, strength: paint.Field) -> Image:
    return np.asarray(cv2.blendLinear(np.full_like(image, 255), image, strength, 1 - strength), np.uint8)


def photograph(image: Image, rng: Rng) -> Image:
    """Blur, sharpening, sensor noise and compression."""
    if rng.random() < 0.2:  # a small or slanting picture, enlarged into a view from above
        fx, fy = rng.permutation([rng.uniform(0.4, 0.8), rng.uniform(0.6, 1)])
        image = np.asarray(cv2.resize(cv2.resize(image, None, fx=fx, fy=fy), image.shape[1::-1]), np.uint8)
    soft = cv2.GaussianBlur(image, (0, 0), rng.uniform(0.3, 1.2), sigmaY=rng.uniform(0.3, 1.2))
    sharpness = paint.pick(rng, [0, 0, 0.5, 1, 1, 1.6])
    focused = cv2.addWeighted(image, sharpness, soft, 1 - sharpness, 0)
    grain = rng.standard_normal(image.shape[:2], np.float32) * np.float32(rng.uniform(0, 2.6) ** 2)
    noisy = cv2.add(focused, cv2.merge([grain] * 3), dtype=cv2.CV_8U)
    _, jpeg = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(30, 96))])
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
