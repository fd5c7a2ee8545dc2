"""What a source delivers."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""(height, width, 3) in BGR order, or (height, width) for grey."""

SAMPLE_RATE_HZ = 16_000


class Frame:
    """One upright picture. Its pixels are converted on first use, so a frame that nobody looks at is cheap."""

    def __init__(self, t: float, size_wh: tuple[int, int], pixels: Callable[[], Image]) -> None:
        self.t = t
        self.size_wh = size_wh
        self._pixels = pixels

    @classmethod
    def of(cls, t: float, image: Image) -> Frame:
        return cls(t, (image.shape[1], image.shape[0]), lambda: image)

    @cached_property
    def image(self) -> Image:
        return self._pixels()


@dataclass(frozen=True)
class Sound:
    """A stretch of mono sound at `SAMPLE_RATE_HZ`, in -1..1, that begins at `t` on the same clock as the frames."""

    t: float
    samples: NDArray[np.float32]

    @property
    def end(self) -> float:
        return self.t + len(self.samples) / SAMPLE_RATE_HZ
