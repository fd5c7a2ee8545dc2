"""A phone's browser as the camera and the microphone. The phone posts to the server, which hands it all over here."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import av
import numpy as np

from referee.errors import RefereeError
from referee.media.capture.feed import Feed
from referee.media.decode.pixels import check_video_size, jpeg_frame
from referee.media.decode.splicer import Splicer
from referee.media.frames import Outage

PHONE = "phone"
"""This source's name in the settings and after `--source`."""

SOUND_SLACK_S = 0.1  # a browser's sound clock moves in steps, and each quicker post moves all times a little
OFFSETS_KEPT = 100  # several seconds of posts: one of them was quick, and the two clocks have not drifted meanwhile
MOST_DELAY_S = 1.0  # if two posts running seem later than this, the phone's clock has lost time
ASLEEP_AFTER_S = 3.0  # a phone's clock may stand still while it sleeps, so after such a gap it is compared afresh


class OtherPhoneError(RefereeError):
    """Another phone has taken over as the camera."""


@dataclass(frozen=True)
class Batch:
    """One post from the phone. Every time in it is in seconds on the phone's own clock."""

    sender: str
    """Stands for one loading of the phone's page, and so for one clock."""
    sent_at: float
    pictures: Sequence[tuple[float, bytes]]
    """When each JPEG was taken."""
    sounds: Sequence[tuple[float, bytes]]
    """When each block of mono, 16-bit, little-endian samples began."""
    rate_hz: int


class PhoneFeed(Feed):
    """Takes from one phone at a time: the first that sends, until another takes over."""

    def __init__(self) -> None:
        super().__init__("the phone", "phone")
        self.has_sound = True
        self._sender: str | None = None
        self._offsets_s: deque[float] = deque(maxlen=OFFSETS_KEPT)
        self._received_at = self._sent_at = self._shown_at = 0.0
        self._splicer = Splicer(SOUND_SLACK_S)
        self._receiving = threading.Lock()
        self._put(Outage(self.now(), "Waiting for the phone. Open its camera page, or scan the code in set-up."))

    def hand_over(self, sender: str, only_from: str | None = None) -> None:
        """A page that was reloaded names its earlier self in `only_from`, and so takes over from no other phone."""
        with self._receiving:
            if only_from and self._sender not in (None, only_from):
                raise OtherPhoneError("Another phone is the camera now.")
            self._sender = sender
            self._offsets_s.clear()

    def receive(self, batch: Batch) -> None:
        with self._receiving:
            if self._sender not in (None, batch.sender):
                raise OtherPhoneError("Another phone is the camera now.")
            self._sender = batch.sender
            offset_s = self._offset_s(batch.sent_at)
            for t, jpeg in batch.pictures:
                # A picture from just before a jump of the phone's clock would otherwise land far in the past.
                self._shown_at = max(min(t, batch.sent_at) + offset_s, self._shown_at)
                if frame := jpeg_frame(self._shown_at, jpeg):
                    check_video_size(frame.size_wh, self.name)
                    self._put(frame)
            for t, data in batch.sounds:
                if count := len(data) // 2:
                    block = av.AudioFrame.from_ndarray(np.frombuffer(data, "<i2", count)[None], "s16", "mono")
                    block.sample_rate = batch.rate_hz
                    for sound in self._splicer.add(block, min(t, batch.sent_at) + offset_s):
                        self._put(sound)

    def _offset_s(self, sent_at: float) -> float:
        """From the phone's clock to this one, by the quickest of the recent posts, so that Wi-Fi adds no jitter."""
        now = self.now()
        offset_s, offsets_s = now - sent_at, self._offsets_s
        late_again = offsets_s and min(offset_s, offsets_s[-1]) > min(offsets_s) + MOST_DELAY_S
        if late_again or sent_at < self._sent_at or now - self._received_at > ASLEEP_AFTER_S:
            offsets_s.clear()
        self._received_at, self._sent_at = now, sent_at
        offsets_s.append(offset_s)
        return min(offsets_s)
