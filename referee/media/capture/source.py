"""One interface over a webcam, a phone, a stream and a file."""

from __future__ import annotations

import re
import threading
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Protocol

from referee.errors import RefereeError
from referee.media.capture.camera import CameraConnection, attached_cameras
from referee.media.capture.feed import ReconnectingFeed
from referee.media.capture.phone import PHONE, PhoneFeed
from referee.media.capture.stream import SCHEMES, StreamConnection, public_name
from referee.media.decode.recording import Recording
from referee.media.frames import Frame, Outage, Sound

NAMED_CAMERA = "camera:"
"""Comes before a camera's lasting name, in the settings and after `--source`."""

_NUMBERED_CAMERA = re.compile(r"(?:/dev/video)?([0-9]{1,4})")
_URL = re.compile(r"[A-Za-z][A-Za-z0-9+]+://")
_BARE_ADDRESS = re.compile(r"[^/\\]{2,}:.*@|[\w.-]{2,}:\d+(/|$)|\d+(\.\d+){3}(/|$)")


class Source(Protocol):
    """Frames, sound and outages on one clock, which starts at 0 and never goes back, even across a reconnect.

    Frames and outages come in time order, and so does sound. Live sound may trail the frames a little.
    """

    name: str
    """Safe to show: it has no password in it."""
    size_wh: tuple[int, int]
    """Of the latest frame, upright. Zeros until a source that is waited for has come."""
    has_sound: bool
    warnings: list[str]

    @property
    def rate_hz(self) -> float | None:
        """Frames a second, as measured. None in the first second and during an outage."""

    def now(self) -> float:
        """The time on this source's clock. Any thread may ask."""

    def close(self) -> None:
        """End the iteration and let go of the device. Any thread may call it."""

    def __iter__(self) -> Iterator[Frame | Sound | Outage]:
        """Blocks for each item. Only a file ends by itself."""


def lasting_name(name: str) -> str:
    """`name`, but with a camera's number replaced by a name that a replug does not change."""
    if match := _NUMBERED_CAMERA.fullmatch(name):
        names = {index: NAMED_CAMERA + camera for camera, index in attached_cameras().items()}
        return names.get(int(match[1]), name)
    return name


def is_stream(name: str) -> bool:
    return name.lower().startswith(tuple(f"{scheme}://" for scheme in SCHEMES))


def is_live(name: str) -> bool:
    """Whether `name` is a camera, a phone or a stream. Anything else is taken for a file's name."""
    return is_stream(name) or name == PHONE or name.startswith(NAMED_CAMERA) or bool(_NUMBERED_CAMERA.fullmatch(name))


def open_source(name: str, *, paced: bool, wait: bool = False) -> Source:
    """Open a camera, a phone, a stream by its URL, or a file, which plays at its own speed if `paced`.

    With `wait`, a camera or a stream that is not there yet begins with an outage, as a phone always does.
    """
    name = lasting_name(name.strip())
    if name == PHONE:
        return PhoneFeed()
    if name.startswith(NAMED_CAMERA):
        camera = name.removeprefix(NAMED_CAMERA)
        return ReconnectingFeed(camera, "camera", partial(CameraConnection, camera), wait=wait)
    if match := _NUMBERED_CAMERA.fullmatch(name):
        return ReconnectingFeed(f"camera {match[1]}", "camera", partial(CameraConnection, int(match[1])), wait=wait)
    if _URL.match(name):
        return ReconnectingFeed(public_name(name), "stream", partial(StreamConnection, name), wait=wait)
    if _BARE_ADDRESS.match(name) and not Path(name).exists():
        raise RefereeError("That looks like a stream's address without its beginning. Put http:// or rtsp:// first.")
    return Playback(Recording(Path(name), every_frame=False), paced=paced)


class Playback:
    """The `Source` for a file. Its clock starts with the iteration."""

    def __init__(self, recording: Recording, *, paced: bool) -> None:
        self.path, self.name = recording.path, recording.path.name
        self.size_wh = recording.size_wh
        self.has_sound = recording.has_sound
        self.warnings = recording.warnings
        self._recording = recording
        self._paced = paced
        self._began: float | None = None
        self._reached = 0.0
        self._frames = 0
        self._closed = threading.Event()
        self._decoding = threading.Lock()  # closing a file under its decoder would crash the process

    @property
    def rate_hz(self) -> float | None:
        return (self._frames - 1) / self._reached if self._reached >= 1 else None

    def now(self) -> float:
        return self._reached if self._began is None else time.perf_counter() - self._began

    def close(self) -> None:
        self._closed.set()
        with self._decoding:
            self._recording.close()

    def __iter__(self) -> Iterator[Frame | Sound]:
        items = iter(self._recording)
        if self._paced:
            self._began = time.perf_counter()
        while True:
            with self._decoding:
                item = None if self._closed.is_set() else next(items, None)
            if item is None or (self._paced and self._closed.wait(item.t - self.now())):
                break
            self._reached = item.t
            if isinstance(item, Frame):
                self._frames += len(item.packets or ())
                self.size_wh = item.size_wh
            yield item
        self.close()
