"""Changing the camera from a page."""

from __future__ import annotations

from referee.errors import RefereeError
from referee.media.capture.source import is_live, lasting_name, open_source
from referee.server.context import equipment, settings, status, store


def change_camera(name: str | None) -> None:
    """Watch a camera, a phone or a stream from now on, or with None nothing, and remember it."""
    if name is not None and not is_live(name):  # a phone may not open this computer's files
        raise RefereeError("Copy the whole address from the camera app. It begins with http:// or rtsp://.")
    name = name and lasting_name(name)
    earlier = settings().source if equipment().source else None
    equipment().stop()
    for topic in ("source", "battery"):
        status().notice(topic, None)
    try:
        if name:
            equipment().watch(name)
    except RefereeError:
        if earlier:  # a mistyped address must not cost the family the camera that they had
            equipment().watch(open_source(earlier, paced=True, wait=True))
        raise
    store().change_settings(source=name, address=settings().stream_address)
