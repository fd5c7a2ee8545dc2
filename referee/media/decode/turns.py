"""A phone that looks straight down cannot tell which way up it is, and may turn its picture at any moment."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from referee.media.decode.pixels import turned, upright_size
from referee.media.frames import Frame, Image, Packet

LIKENESS_PX = 64  # the side of the grey squares in which two pictures are compared


class TurnUndoer:
    """Turns frames back once a source has gone from landscape to portrait, or the other way."""

    def __init__(self) -> None:
        self._before: Frame | None = None
        self._quarter_turns = 0

    def undo(self, frame: Frame, wanted_wh: tuple[int, int]) -> Frame:
        """`frame` the same way up as a picture of the size `wanted_wh`, if the source has ever been that way up."""
        (width, height), (wanted_width, wanted_height) = frame.size_wh, wanted_wh
        if (width - height) * (wanted_width - wanted_height) >= 0:
            self._before, self._quarter_turns = frame, 0
            return frame
        if self._before is None or (self._before.size_wh[0] > self._before.size_wh[1]) == (width > height):
            return frame
        if not self._quarter_turns:
            before, now = _likeness(self._before.image), _likeness(frame.image)
            self._quarter_turns = min((1, 3), key=lambda turns: cv2.norm(before, turned(now, turns), cv2.NORM_L1))
        return _turned_frame(frame, self._quarter_turns)


def _likeness(image: Image) -> Image:
    small = cv2.resize(image, (LIKENESS_PX, LIKENESS_PX), interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.equalizeHist(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)), np.uint8)


def _turned_frame(frame: Frame, turns: int) -> Frame:
    """Its packets say how to turn them too, so that a clip stays the same way up as what was judged."""

    def turned_packet(packet: Packet) -> Packet:
        coding = packet.coding
        if upright_size(coding) != frame.size_wh:  # it was carried over from before the turn
            return packet
        total = coding.quarter_turns + (-turns if coding.mirrored else turns)
        return replace(packet, coding=replace(coding, quarter_turns=total % 4))

    packets = frame.packets and tuple(map(turned_packet, frame.packets))
    return Frame(frame.t, frame.size_wh[::-1], lambda: turned(frame.image, turns), packets, 1 / frame.stretch)
