"""What a source delivers."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""(height, width, 3) in BGR order, or (height, width) for grey."""
Mask = NDArray[np.bool_]
PixelMap = NDArray[np.float32]
"""(height, width, 2): for each pixel of a new picture, the x and y to take it from, as `cv2.remap` counts them."""

SAMPLE_RATE_HZ = 16_000
LOOKS_HZ = 7.5
"""How often the cards and the players are looked at. A hand that is shown for under a second is seen five times, and
a brisk nod three."""
JPEG = "mjpeg"
"""FFmpeg's name for the codec in which every packet is a JPEG."""


@dataclass(frozen=True)
class Coding:
    """What it takes to decode a run of packets, or to copy them into a clip."""

    codec: str
    """FFmpeg's name for the decoder."""
    size_wh: tuple[int, int]
    """As stored, before it is turned upright."""
    extradata: bytes = b""
    quarter_turns: int = 0
    """Anticlockwise, to make the picture upright."""
    transfer: int = 0
    """FFmpeg's number for the light curve, which tells HDR from ordinary video."""
    plays_in_browsers: bool = False
    """Whether a bare copy of the packets would, which keeps no mirroring or pixel shape."""
    mirrored: bool = False
    """Left to right, after the turns."""
    pixel_aspect: float = 1
    """A stored pixel's width over its height."""


@dataclass(frozen=True, slots=True)
class Packet:
    """One compressed picture, as its source sent it. It is shown at `t`."""

    t: float
    data: bytes
    is_keyframe: bool
    coding: Coding


class Frame:
    """One upright picture. Its pixels are converted on first use, so a frame that nobody looks at is cheap.

    `packets` are those that the source has read since its previous frame, in decoding order. A codec may send
    pictures ahead of their turn, so they need not include this one. A raw camera frame has None.
    """

    def __init__(
        self,
        t: float,
        size_wh: tuple[int, int],
        pixels: Callable[[], Image],
        packets: tuple[Packet, ...] | None = None,
        stretch: float = 1,
    ) -> None:
        self.t = t
        self.size_wh = size_wh
        self.packets = packets
        self.stretch = stretch
        """How much wider the picture has been made than its source stored it."""
        self._pixels: Callable[[], Image] | Image = pixels
        # Not `cached_property`: on Python 3.11 its one lock makes every thread wait for every frame.
        self._lock = threading.Lock()

    @classmethod
    def of(cls, t: float, image: Image) -> Frame:
        return cls(t, (image.shape[1], image.shape[0]), lambda: image)

    @property
    def jpeg(self) -> bytes | None:
        """The JPEG that this frame came as, if it did."""
        return self.packets[-1].data if self.packets and self.packets[-1].coding.codec == JPEG else None

    @property
    def image(self) -> Image:
        with self._lock:
            if callable(self._pixels):
                self._pixels = self._pixels()
            return self._pixels

    def sample(self, points: PixelMap) -> Image:
        """The picture's colours at `points`, and black where they lie outside it."""
        return np.asarray(cv2.remap(self.image, points, np.empty(0), cv2.INTER_LINEAR), np.uint8)

    def coarse_grey(self, size_wh: tuple[int, int]) -> Image:
        """The brightness of the nearest pixels, with no smoothing."""
        coarse = cv2.resize(self.image, size_wh, interpolation=cv2.INTER_NEAREST)
        return np.asarray(cv2.cvtColor(coarse, cv2.COLOR_BGR2GRAY), np.uint8)


@dataclass(frozen=True)
class Sound:
    """A stretch of mono sound at `SAMPLE_RATE_HZ`, in -1..1, that begins at `t` on the same clock as the frames."""

    t: float
    samples: NDArray[np.float32]

    @property
    def end(self) -> float:
        return self.t + len(self.samples) / SAMPLE_RATE_HZ


@dataclass(frozen=True)
class Outage:
    """At `t` a live source has no picture. `reason` is a sentence for the TV."""

    t: float
    reason: str
