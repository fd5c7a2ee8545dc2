"""Telling when a live source has stopped giving a living picture."""

from __future__ import annotations

import zlib
from collections import deque

from referee.media.frames import Frame, Outage
from referee.media.light import TOO_DARK, glance, is_dark

STALLED_AFTER_S = 1.5  # leaves time to tell the TV within 2 s; a webcam in the dark still gives 5 frames a second
FROZEN_AFTER_S = 1.4  # a sensor's noise makes every real frame differ; with LOOK_EVERY_S this stays within 2 s
LONGEST_STILL_S = 10.0  # for pictures without noise: cameras send a fresh keyframe every 1 to 8 s
LOOK_EVERY_S = 0.15  # comparing decoded frames costs a colour conversion, so not every one is compared
REPEAT_EVERY_S = 1.0
RATE_WINDOW_S = 3.0

# A picture that has stood still for this long and then moved on by itself has no noise to go by. Phones that send
# each frame twice or three times stay under it.
_TELLING_STILL_S = 0.5


class Watchdog:
    """Sees every frame and every lost connection, and says when there is an outage. `what` names the device."""

    def __init__(self, what: str) -> None:
        self._what = what
        self._lost: str | None = None
        self._seen_at = 0.0
        self._looked_at = -LOOK_EVERY_S
        self._changed_at = 0.0
        self._fingerprint: int | None = None
        self._is_noise_free = False
        self._frozen: str | None = None
        self._next_report_at = 0.0
        self._recent: deque[float] = deque()
        self.rate_hz: float | None = None

    def see(self, frame: Frame) -> bool:
        """Whether `frame` is a living picture, to be passed on."""
        self._seen_at, self._lost = frame.t, None
        if frame.t - self._looked_at >= LOOK_EVERY_S:
            self._compare(frame)
        if self._frozen:
            return False
        self._next_report_at = 0.0
        self._measure_rate(frame.t)
        return True

    def lose(self, reason: str) -> None:
        self._lost = reason

    def outage(self, now: float) -> Outage | None:
        """An outage when one begins, and then once a second."""
        if self._lost:
            reason = self._lost
        elif now - self._seen_at > STALLED_AFTER_S:
            reason = f"The {self._what} has stopped sending pictures."
        elif self._frozen:
            reason = self._frozen
        else:
            return None
        if now < self._next_report_at:
            return None
        self._next_report_at = now + REPEAT_EVERY_S
        self._recent.clear()
        self.rate_hz = None
        return Outage(now, reason)

    def _compare(self, frame: Frame) -> None:
        fingerprint = zlib.crc32(frame.jpeg or frame.image[::2].tobytes())
        if fingerprint != self._fingerprint:
            if not self._frozen and self._looked_at - self._changed_at >= _TELLING_STILL_S:
                self._is_noise_free = True
            self._fingerprint, self._changed_at = fingerprint, frame.t
        # Codecs such as H.264 drop the noise, and repeat a still picture exactly until their next keyframe.
        is_smoothed = frame.packets is not None and frame.jpeg is None
        patience_s = LONGEST_STILL_S if is_smoothed or self._is_noise_free else FROZEN_AFTER_S
        if frame.t - self._changed_at <= patience_s:
            self._frozen = None
        elif not self._frozen:
            # In the dark a camera clips its noise away, so darkness looks like a freeze.
            self._frozen = TOO_DARK if is_dark(glance(frame)) else f"The {self._what}'s picture is frozen."
        self._looked_at = frame.t

    def _measure_rate(self, t: float) -> None:
        self._recent.append(t)
        while self._recent[0] < t - RATE_WINDOW_S:
            self._recent.popleft()
        if (span_s := t - self._recent[0]) >= RATE_WINDOW_S / 3:
            self.rate_hz = (len(self._recent) - 1) / span_s
