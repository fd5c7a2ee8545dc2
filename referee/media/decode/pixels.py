"""From what a decoder gives to an upright 8-bit BGR picture."""

from __future__ import annotations

import io
import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import Any, cast

import av
import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import JpegImagePlugin

from referee.errors import RefereeError
from referee.media.decode.planes import BT601_MATRICES, FULL_RANGE, Planes
from referee.media.frames import JPEG, Coding, Frame, Image, Packet, PixelMap

MAX_VIDEO_PIXELS = 4096 * 3072  # 4K in any shape; a decoder's buffers for more would not fit the memory budget
MOST_ASPECT = 5  # no camera gives a narrower strip, and OpenCV cannot resample one that is very long
MIN_SIDE_PX = 16  # one H.264 block, and the least that a table file may name

# FFmpeg's numbers, from ITU-T H.273.
PQ, HLG = 16, 18
HDR_TRANSFERS = (PQ, HLG)

_TURNS = {1: cv2.ROTATE_90_COUNTERCLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_CLOCKWISE}
# ITU-R BT.2087's matrix inverted, in BGR order.
_BT2020_TO_BT709 = np.array([[1.1187, -0.1006, -0.0182], [-0.0083, 1.1329, -0.1246], [-0.0728, -0.5876, 1.6605]])
_LINEAR_STEPS = 16383  # fine enough that the darkest 8-bit greys stay apart
_KNEE = 0.7  # light above this share of paper white is squeezed, so that glare keeps some detail


def check_video_size(size_wh: tuple[int, int], name: str) -> None:
    width, height = size_wh
    if width * height > MAX_VIDEO_PIXELS:
        raise RefereeError(f"The picture of {name} is {width} x {height}, more than 4K. Use 4K or 1080p.")
    if min(size_wh) < MIN_SIDE_PX:
        raise RefereeError(f"The picture of {name} is {width} x {height}, too small to see anything. Use 1080p.")
    if max(size_wh) > MOST_ASPECT * min(size_wh):
        raise RefereeError(f"The picture of {name} is {width} x {height}, too narrow to show a table. Use 1080p.")


def upright_size(coding: Coding) -> tuple[int, int]:
    """The size at which a player would display the picture."""
    width, height = _square_pixel_size(coding)
    return (height, width) if coding.quarter_turns % 2 else (width, height)


def to_image(picture: av.VideoFrame, coding: Coding) -> Image:
    image = _to_bgr(picture)
    if coding.transfer in HDR_TRANSFERS:
        image = _tone_map(image, coding.transfer)
    if coding.pixel_aspect != 1:
        image = cast(Image, cv2.resize(image, _square_pixel_size(coding)))
    image = turned(image, coding.quarter_turns)
    return cast(Image, cv2.flip(image, 1)) if coding.mirrored else image


def turned(image: Image, quarter_turns: int) -> Image:
    """Anticlockwise."""
    return cast(Image, cv2.rotate(image, _TURNS[quarter_turns])) if quarter_turns else image


def orientation(picture: av.VideoFrame) -> tuple[int, bool]:
    """The `quarter_turns` and `mirrored` of a `Coding`, from the picture's display matrix."""
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return 0, False
    # A stored pixel (x, y) is displayed at (ax + cy, bx + dy), as in FFmpeg's libavutil/display.h.
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    mirrored = a * d < b * c
    return round(math.atan2(-b, -a if mirrored else a) / (math.pi / 2)) % 4, mirrored


class DecodedFrame(Frame):
    """A frame as its decoder gives it. The referee samples little of each picture, and the rest is not converted."""

    def __init__(
        self, t: float, coding: Coding, decode: Callable[[], av.VideoFrame], packets: tuple[Packet, ...]
    ) -> None:
        picture = cache(decode)
        stretch = 1 / coding.pixel_aspect if coding.quarter_turns % 2 else coding.pixel_aspect
        super().__init__(t, upright_size(coding), lambda: to_image(picture(), coding), packets, stretch)
        is_as_shown = not (coding.quarter_turns or coding.mirrored or stretch != 1 or coding.transfer in HDR_TRANSFERS)
        self._planes = cache(lambda: Planes.of(picture()) if is_as_shown else None)

    def sample(self, points: PixelMap) -> Image:
        return planes.sample(points) if (planes := self._planes()) else super().sample(points)

    def coarse_grey(self, size_wh: tuple[int, int]) -> Image:
        return planes.coarse_grey(size_wh) if (planes := self._planes()) else super().coarse_grey(size_wh)


def jpeg_frame(t: float, data: bytes, like: Coding | None = None) -> Frame | None:
    """A frame that stays a JPEG until somebody looks at it, or None if the JPEG is broken or cut short.

    It is displayed `like` the other pictures of its track, though its size may differ.
    """
    try:
        size_wh = JpegImagePlugin.JpegImageFile(io.BytesIO(data)).size
    except (SyntaxError, OSError):
        return None
    if data.rfind(b"\xff\xd9") < data.rfind(b"\xff\xda"):  # no end mark after the last scan
        return None
    coding = replace(like, size_wh=size_wh) if like else Coding(JPEG, size_wh)
    packet = Packet(t, data, True, coding)
    return DecodedFrame(t, coding, lambda: _decode_jpeg(packet), (packet,))


def new_decoder(coding: Coding) -> av.VideoCodecContext:
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(coding.codec, "r"))
    decoder.thread_count, decoder.extradata = 1, coding.extradata or None
    decoder.width, decoder.height = coding.size_wh
    return decoder


def _square_pixel_size(coding: Coding) -> tuple[int, int]:
    return round(coding.size_wh[0] * coding.pixel_aspect), coding.size_wh[1]


def _decode_jpeg(packet: Packet) -> av.VideoFrame:
    # FFmpeg is a fifth quicker than OpenCV here, and does not print a warning for each of a webcam's odd JPEGs.
    try:
        return new_decoder(packet.coding).decode(to_av_packet(packet))[0]
    except (av.FFmpegError, IndexError):  # the frame has been handed out already, and nothing is ruled on a black one
        return av.VideoFrame.from_ndarray(np.zeros((*packet.coding.size_wh[::-1], 3), np.uint8), "bgr24")


def to_av_packet(packet: Packet) -> av.Packet[Any]:
    """A copy in FFmpeg's own memory, which has the padding that its decoders read into."""
    copy: av.Packet[Any] = av.Packet(len(packet.data))
    copy.update(packet.data)
    copy.is_keyframe = packet.is_keyframe
    return copy


def _to_bgr(picture: av.VideoFrame) -> Image:
    # OpenCV takes two thirds of swscale's time and rounds better, but knows only this one format.
    if (
        picture.format.name == "yuv420p"
        and picture.colorspace in BT601_MATRICES
        and picture.color_range != FULL_RANGE
        and picture.width % 2 == picture.height % 2 == 0
    ):
        return cast(Image, cv2.cvtColor(picture.to_ndarray(), cv2.COLOR_YUV2BGR_I420))
    return np.ascontiguousarray(picture.to_ndarray(format="bgr24", threads=1), np.uint8)


def _tone_map(image: Image, transfer: int) -> Image:
    linear = cv2.transform(cv2.LUT(image, _to_linear(transfer)), _BT2020_TO_BT709)
    return _to_srgb().take(cast(NDArray[np.uint16], linear), mode="clip")


@cache
def _to_linear(transfer: int) -> NDArray[np.uint16]:
    """Light for each 8-bit signal, by ITU-R BT.2100's curves, with paper white at BT.2408's 203 cd/m2."""
    signal = np.linspace(0, 1, 256)
    if transfer == HLG:
        scene = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12)
        nits = 1000 * scene**1.2
    else:
        root = signal ** (1 / 78.84375)
        nits = 10_000 * (np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)) ** (1 / 0.1593017578125)
    light = nits / 203
    squeezed = _KNEE + (1 - _KNEE) * np.tanh((light - _KNEE) / (1 - _KNEE))
    return np.asarray(np.round(np.where(light < _KNEE, light, squeezed) * _LINEAR_STEPS), np.uint16)


@cache
def _to_srgb() -> NDArray[np.uint8]:
    light = np.linspace(0, 1, _LINEAR_STEPS + 1)
    signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.round(signal * 255), np.uint8)
