"""Footage with its observations, whether it is still in memory or has been kept as a clip."""

from __future__ import annotations

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np
from numpy.typing import ArrayLike, NDArray

from referee.errors import RefereeError
from referee.media.clips.ring import CLIP_RATE_HZ, Thinner
from referee.media.clips.writer import decode_packets, joined_samples
from referee.media.decode.recording import frames_from, read_sound
from referee.media.frames import Frame, Sound
from referee.pipeline.recent import Recent
from referee.store.clips import Clip, Clips
from referee.store.observations import Moment, read_observations
from referee.table.geometry import Points, Table

CONTEXT_S = 5.0  # of observations on either side of a stretch, in which a card may be seen to lie free


@dataclass(frozen=True)
class Reel:
    """Times are on the clock of the recording, as those of its events are."""

    start: float
    end: float
    table: Table
    moments: Sequence[Moment]
    """Oldest first. The first release kept none, and a referee that is behind has none yet of the last seconds."""
    _frames: Callable[[float], Iterator[Frame]]
    """From a time, or from somewhat before it."""
    _sounds: Callable[[], Sequence[Sound]]

    @classmethod
    def of_clip(cls, clips: Clips, clip: Clip) -> Reel:
        path, seen = clips.path(clip), clips.observations_path(clip)
        if not path.is_file():
            raise RefereeError("That clip is no longer on the disk.")

        def frames(since: float) -> Iterator[Frame]:
            for frame in frames_from(path, since - clip.start):
                frame.t += clip.start
                yield frame

        def sounds() -> list[Sound]:
            return [replace(sound, t=clip.start + sound.t) for sound in read_sound(path)] if clip.has_sound else []

        moments = read_observations(seen) if seen.exists() else []
        return cls(clip.start, clip.end, moments[0].table if moments else _table_of(clip), moments, frames, sounds)

    @classmethod
    def of_recent(cls, recent: Recent, start: float, end: float) -> Reel | None:
        """As much of a stretch as the ring holds, or None."""
        footage, table = recent.ring.cut(start, end), recent.table()
        if not (table and footage.packets):
            return None
        times = [packet.t for packet in footage.packets]
        moments = recent.moments(start - CONTEXT_S, end + CONTEXT_S)
        first, last = max(start, min(times)), max(times)
        if last <= first:
            return None
        return cls(first, last, table, moments, lambda _: decode_packets(footage.packets), lambda: footage.sounds)

    def between(self, start: float, end: float) -> Reel:
        return replace(self, start=max(start, self.start), end=min(end, self.end))

    def frames(self) -> Iterator[Frame]:
        """At no more than the clips' rate."""
        thinner = Thinner()
        for frame in takewhile(lambda frame: frame.t <= self.end, self._frames(self.start)):
            if frame.t >= self.start and thinner.wants(frame.t):
                yield frame

    def steady_frames(self) -> Iterator[Frame]:
        """Exactly `count` frames at the clips' rate. One is repeated where the camera gave fewer."""
        frames = self.frames()
        showing, coming = next(frames, None), next(frames, None)
        if showing is None:
            raise RefereeError("There is no replay, because the camera gave no picture at that time.")
        for t in self.start + np.arange(1, self.count + 1) / CLIP_RATE_HZ:
            while coming and coming.t < t:
                showing, coming = coming, next(frames, None)
            yield showing

    @property
    def count(self) -> int:
        return round((self.end - self.start) * CLIP_RATE_HZ)

    def samples(self) -> NDArray[np.float32] | None:
        return joined_samples(self._sounds(), self.start, self.end)

    def place(self, points: ArrayLike) -> Points:
        """From table coordinates to 0..1 of the camera's picture."""
        return np.asarray(self.table.to_picture(points) / self.table.picture)

    def table_at(self, t: float) -> Table:
        """Where the table was in the picture, which changes when the camera sways."""
        before = bisect(self.moments, t, key=lambda moment: moment.t)
        return self.moments[max(before - 1, 0)].table if self.moments else self.table


def _table_of(clip: Clip) -> Table:
    """The first release kept no table with a clip, so its centre zone then stands for the whole table."""
    corners, centre = (np.multiply(quad, clip.size_wh) for quad in (clip.table or clip.centre, clip.centre))
    table = Table(picture=clip.size_wh, corners=corners.tolist())
    low, high = table.to_table(centre)[[0, 2]].clip(0, 1).tolist()
    return table.model_copy(update={"centre": (*low, *high)})
