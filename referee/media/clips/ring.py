"""The last stretch of a source, kept compressed, from which clips are cut."""

from __future__ import annotations

import threading
from collections import deque
from dataclasses import dataclass
from math import inf

from referee.media.clips.encoder import PacketEncoder
from referee.media.frames import Frame, Packet, Sound

KEEP_S = 45.0
MAX_BYTES = 256_000_000  # 45 s of a webcam's 1080p JPEGs at the clips' rate, and a quarter of the memory budget
CLIP_RATE_HZ = 15  # enough to step through a hand being laid down, at half the cost of 30


@dataclass(frozen=True)
class Footage:
    """What a ring held from `start` to `end`. The packets are in decoding order, and begin with a keyframe."""

    start: float
    end: float
    packets: tuple[Packet, ...]
    sounds: tuple[Sound, ...]


class Thinner:
    """Picks frames at no more than `rate_hz`, and all of a source that slow, even if they come unevenly."""

    def __init__(self, rate_hz: float = CLIP_RATE_HZ) -> None:
        self._step_s, self._due = 1 / rate_hz, -inf

    def wants(self, t: float) -> bool:
        if t < self._due:
            return False
        self._due = max(self._due, t - 0.4 * self._step_s) + self._step_s
        return True


class Ring:
    """One thread adds every frame and sound of a source, and any thread may cut."""

    def __init__(self, keep_s: float = KEEP_S, max_bytes: int = MAX_BYTES) -> None:
        self._keep_s = keep_s
        self._max_bytes = max_bytes
        self._runs: deque[list[Packet]] = deque()
        """Each is a keyframe and the packets that depend on it."""
        self._sounds: deque[Sound] = deque()
        self._bytes = 0
        self._thinner = Thinner()
        self._encoder: PacketEncoder | None = None
        self._lock = threading.Lock()

    @property
    def size_bytes(self) -> int:
        return self._bytes

    def add(self, item: Frame | Sound, judged_until: float = inf) -> None:
        """While the judge lags, the stretch that is kept is counted back from `judged_until`."""
        packets = self._packets_of(item) if isinstance(item, Frame) else ()
        with self._lock:
            if isinstance(item, Sound):
                self._sounds.append(item)
                self._bytes += item.samples.nbytes
            for packet in packets:
                if packet.is_keyframe:
                    self._runs.append([])
                if self._runs:
                    self._runs[-1].append(packet)
                    self._bytes += len(packet.data)
            self._forget(before=min(item.t, judged_until) - self._keep_s)

    def cut(self, start: float, end: float) -> Footage:
        """As much of `start` to `end` as is held, from the keyframe before `start`. No data is copied."""
        with self._lock:
            runs = [run for run in self._runs if run[0].t <= end]
            first = max((i for i, run in enumerate(runs) if run[0].t <= start), default=0)
            packets = [packet for run in runs[first:] for packet in run]
            sounds = tuple(self._sounds)
        while packets and packets[-1].t > end:
            packets.pop()
        begins = min(start, packets[0].t) if packets else start
        return Footage(start, end, tuple(packets), tuple(s for s in sounds if s.end > begins and s.t < end))

    def _packets_of(self, frame: Frame) -> tuple[Packet, ...]:
        if frame.packets is not None and not frame.jpeg:
            return frame.packets
        if not self._thinner.wants(frame.t):
            return ()
        if frame.packets:
            return frame.packets
        if self._encoder is None or self._encoder.frame_wh != frame.size_wh:
            self._encoder = PacketEncoder(frame.size_wh, CLIP_RATE_HZ)
        return self._encoder.encode(frame)

    def _forget(self, before: float) -> None:
        runs = self._runs
        while runs and (self._bytes > self._max_bytes or self._has_expired(before)):
            self._bytes -= sum(len(packet.data) for packet in runs.popleft())
        # A clip that begins at the oldest keyframe has its sound, unless keyframes are very rare.
        oldest = max(min(before, runs[0][0].t), before - self._keep_s) if runs else before
        while self._sounds and self._sounds[0].end < oldest:
            self._bytes -= self._sounds.popleft().samples.nbytes

    def _has_expired(self, before: float) -> bool:
        return len(self._runs) > 1 and self._runs[1][0].t <= before
