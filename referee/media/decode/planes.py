"""Colours read straight from a decoder's planes of brightness and chroma, so that no whole picture is converted."""

from __future__ import annotations

from functools import cache
from typing import cast

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from referee.media.frames import Image, PixelMap

# FFmpeg's numbers, from ITU-T H.273. An unspecified matrix counts as BT.601, as it does in FFmpeg.
BT601_MATRICES, BT709_MATRIX, FULL_RANGE = (2, 5, 6), 1, 2
_RED_AND_BLUE_SHARES = {BT709_MATRIX: (0.2126, 0.0722)} | dict.fromkeys(BT601_MATRICES, (0.299, 0.114))
_BOTH, _ACROSS = slice(2), slice(1)
_HALVED_AXES = {"yuv420p": _BOTH, "yuvj420p": _BOTH, "yuv422p": _ACROSS, "yuvj422p": _ACROSS}
"""Of x and y, those along which a format has one chroma for two pixels."""
_NO_CHROMA = 128
_NO_MAP = np.empty(0)


class Planes:
    def __init__(self, picture: av.VideoFrame) -> None:
        self._luma, *self._chromas = (
            np.frombuffer(plane, np.uint8).reshape(plane.height, plane.line_size)[:, : plane.width]
            for plane in picture.planes
        )
        self._black, self._to_bgr = _levels(picture.colorspace, picture.color_range == FULL_RANGE)
        self._halved = _HALVED_AXES[picture.format.name]

    @classmethod
    def of(cls, picture: av.VideoFrame) -> Planes | None:
        """None for a format that ordinary cameras do not give."""
        is_usual = picture.format.name in _HALVED_AXES and picture.colorspace in _RED_AND_BLUE_SHARES
        return cls(picture) if is_usual else None

    def sample(self, points: PixelMap) -> Image:
        luma = cv2.remap(self._luma, points, _NO_MAP, cv2.INTER_LINEAR, borderValue=(self._black,))
        nearest = np.asarray(cv2.convertMaps(points, _NO_MAP, cv2.CV_16SC2, nninterpolation=True)[0], np.int16)
        nearest[..., self._halved] >>= 1
        chromas = (
            cv2.remap(chroma, nearest, _NO_MAP, cv2.INTER_NEAREST, borderValue=(_NO_CHROMA,))
            for chroma in self._chromas
        )
        return cast(Image, cv2.transform(cv2.merge([luma, *chromas]), self._to_bgr))

    def coarse_grey(self, size_wh: tuple[int, int]) -> Image:
        luma = cv2.resize(self._luma, size_wh, interpolation=cv2.INTER_NEAREST)
        return cast(Image, cv2.convertScaleAbs(cv2.subtract(luma, self._black), alpha=self._to_bgr[0, 0]))  # type: ignore[call-overload]


@cache
def _levels(matrix: int, is_full_range: bool) -> tuple[int, NDArray[np.float64]]:
    """The luma of black, and the (3, 4) transform from Y, Cb, Cr and 1 to B, G and R."""
    red, blue = _RED_AND_BLUE_SHARES[matrix]
    black, spans = (0, (255, 255, 255)) if is_full_range else (16, (219, 224, 224))
    luma = np.array([blue, 1 - red - blue, red])
    from_bgr = np.array([luma, ((1, 0, 0) - luma) / (2 - 2 * blue), ((0, 0, 1) - luma) / (2 - 2 * red)])
    to_bgr = np.linalg.inv(from_bgr) * 255 / spans
    return black, np.column_stack([to_bgr, -to_bgr @ (black, _NO_CHROMA, _NO_CHROMA)])
