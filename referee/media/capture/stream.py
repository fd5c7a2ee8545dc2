"""A phone or a network camera: MJPEG over HTTP, or RTSP."""

from __future__ import annotations

import errno
import re
from collections.abc import Generator
from contextlib import ExitStack, suppress
from functools import partial
from urllib.parse import urlsplit

import av
from av.container import InputContainer

from referee.errors import RefereeError
from referee.media.decode.timeline import Clock, LiveTimeline
from referee.media.decode.tracks import decode_tracks, picture_track, sound_track
from referee.media.frames import Frame, Sound

SCHEMES = ("http", "https", "rtsp", "rtsps")
OPEN_TIMEOUT_S = 5.0
READ_TIMEOUT_S = 3.0  # Wi-Fi that has been silent for longer is quicker to reconnect than to wait for
MAX_LAG_S = 2.0  # later than this, the camera's clock has jumped or drifted

_NO_TIMESTAMPS = ("mpjpeg", "mjpeg", "h264", "hevc")  # FFmpeg makes some up, at 25 frames a second
_OPTIONS = {
    "protocol_whitelist": "http,https,tcp,tls,rtp,udp",
    "format_whitelist": "mpjpeg,mjpeg,h264,hevc,rtsp,mpegts,flv,matroska",
    "http_proxy": "",  # the family's picture never goes by way of a proxy that the environment names
    "rtsp_flags": "prefer_tcp",  # UDP loses packets on Wi-Fi, which smears the cards
    "fpsprobesize": "0",
    "analyzeduration": "2000000",
}
_HOST = re.compile(r"[\w\[]")  # how a name, an IPv4 address or an IPv6 address begins
_PLAIN_PATH = re.compile(r"[\w./-]*")
_NOT_VIDEO = (
    "what it sends is not live video. If that is the camera app's home page, "
    "use the address of its MJPEG or RTSP video, which often ends in /video"
)


def public_name(url: str) -> str:
    """The stream as it may be shown. Cameras take passwords before the host, in the path and in the query."""
    origin = _origin(url)
    return f"the stream at {origin}" if origin else "the stream"


def masked_address(url: str) -> str:
    """The address for its owner to check, with dots for every part that may hold a password."""
    origin = _origin(url)
    if origin is None:
        return "•••"
    parts = urlsplit(url)
    login = "•••@" if "@" in parts.netloc else ""
    path = parts.path if _PLAIN_PATH.fullmatch(parts.path) else "/•••"
    return origin.replace("://", f"://{login}") + path + ("?•••" if parts.query else "")


def _origin(url: str) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url)
        # An @ further on may end a password with a / or a # in it, and then the "host" is a piece of that password.
        if parts.hostname and "@" not in parts.path + parts.query + parts.fragment and parts.port != 0:
            return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"
    return None


class StreamConnection:
    def __init__(self, url: str, clock: Clock) -> None:
        name = public_name(url)
        scheme, _, rest = url.partition("://")
        if scheme.lower() not in SCHEMES:
            raise RefereeError("That kind of stream cannot be read. Give an address that begins http:// or rtsp://.")
        if not _HOST.match(rest.rpartition("@")[2]):
            raise RefereeError("That address names no camera. Copy the whole address from the camera app.")
        try:
            self._container = _open(f"{scheme.lower()}://{rest}", name)
        except av.FFmpegError as error:
            raise RefereeError(f"Cannot open {name}: {_explain(error)}.") from None  # FFmpeg's error has the password
        with ExitStack() as on_failure:
            on_failure.callback(self._container.close)
            if self._container.duration and self._container.format.name != "rtsp" and self._container.size:
                raise RefereeError(f"What comes from {name} is a recording, not live video. Download it first.")
            timeline = LiveTimeline(clock, 0 if self._container.format.name in _NO_TIMESTAMPS else MAX_LAG_S)
            self._pictures = picture_track(self._container, timeline, name)
            if self._pictures is None:
                raise RefereeError(f"There is no picture in {name}. Use the address of the camera's video.")
            self._sound = sound_track(self._container, timeline)
            on_failure.pop_all()
        self.has_sound = self._sound is not None

    def read(self) -> Generator[Frame | Sound, None, None]:
        with self._container, suppress(av.FFmpegError):
            yield from decode_tracks(self._container, self._pictures, self._sound)


def _open(url: str, name: str) -> InputContainer:
    open_ = partial(av.open, url, "r", timeout=(OPEN_TIMEOUT_S, READ_TIMEOUT_S), metadata_errors="replace")
    if not url.startswith("http"):
        return open_(container_options=_OPTIONS)
    # FFmpeg's usual reader refuses MJPEG parts that are typed image/jpg, or not at all. Its raw reader finds the
    # JPEGs whatever lies between them, but each only once the next has begun.
    for reader, options in [(None, _OPTIONS), ("mjpeg", _OPTIONS | {"probesize": "32"})]:
        with suppress(av.InvalidDataError):
            container = open_(format=reader, container_options=options)
            if container.format.name not in ("mpjpeg", "mjpeg") or container.streams.video[0].width:
                return container
            container.close()
    raise RefereeError(f"Cannot open {name}: {_NOT_VIDEO}.")


def _explain(error: av.FFmpegError) -> str:
    match error:
        case av.HTTPUnauthorizedError() | av.HTTPForbiddenError():
            return "it wants another user name or password. Put them before the host, as in http://name:password@host/"
        case av.HTTPNotFoundError():
            return "it has nothing at that path. Copy the video's whole address from the camera app"
        case av.InvalidDataError() | av.error.ArgumentError() | av.error.EOFError():
            return _NOT_VIDEO
        case OSError(errno=errno.EIO):  # a page that ends without having given its length, or an unknown host
            return f"either the address is mistyped, or {_NOT_VIDEO}"
        case av.ExitError():
            return "it does not answer. Check that the camera app is running and on the same network"
    return f"{error.strerror}. Check the address, and that the camera app is running and on the same network"
