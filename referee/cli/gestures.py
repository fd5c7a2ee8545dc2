"""`referee gestures`: the players' gestures in a recording or a photo."""

from __future__ import annotations

import json
import mimetypes
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli.options import JsonOption
from referee.errors import RefereeError

if TYPE_CHECKING:
    from referee.gestures.episodes import SeenGesture
    from referee.gestures.watcher import PlayerWatcher
    from referee.table.geometry import Table


def gestures(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A recording, or a photo.")],
    table: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The table file. Without one: one upright person, and no seat.")
    ] = None,
    as_json: JsonOption = False,
    draw: Annotated[
        Path | None, typer.Option(metavar="OUT", help="Save a copy with the skeletons on it: an MP4, or a JPG or PNG.")
    ] = None,
) -> None:
    """List the players' gestures in a recording or a photo."""
    from referee.table.file import read_table

    if draw and draw.exists() and video.exists() and draw.samefile(video):
        raise RefereeError(f"--draw would overwrite {video}. Give it another name.")
    marked = read_table(table) if table else None
    watch = _in_photo if _is_photo(video) else _in_recording
    seen = False
    for gesture in watch(video, marked, draw):
        seen = True
        typer.echo(_as_event(gesture) if as_json else _for_people(gesture))
    if not seen and not as_json:
        typer.echo("No gestures seen.")


def _is_photo(path: Path) -> bool:
    kind = mimetypes.guess_type(f"photo{path.suffix}", strict=False)[0] or ""
    return kind.startswith("image/") and kind != "image/gif"


def _in_photo(path: Path, table: Table | None, draw: Path | None) -> Iterable[SeenGesture]:
    from referee.gestures.overlay import overlay
    from referee.media.decode.pictures import read_picture, write_picture
    from referee.media.frames import Frame

    frame = Frame.of(0, read_picture(path))
    with _watcher(table and table.fitted_to(frame)) as watcher:
        seen = watcher.see(frame) + watcher.finish()
        if draw:
            write_picture(draw, overlay(frame, watcher.skeletons(), seen))
    return seen


def _in_recording(path: Path, table: Table | None, draw: Path | None) -> Iterator[SeenGesture]:
    from referee.gestures.overlay import overlay
    from referee.media.clips.encoder import VideoWriter
    from referee.media.decode.recording import Recording
    from referee.media.frames import Frame
    from referee.table.picture_check import PictureCheck

    if draw and draw.suffix.lower() != ".mp4":
        raise RefereeError(f"Cannot save a video as {draw}. End the name with .mp4.")
    seen: list[SeenGesture] = []
    with ExitStack() as stack:
        recording = stack.enter_context(Recording(path))
        writer = stack.enter_context(VideoWriter(draw, recording.size_wh)) if draw else None
        table = table and table.fitted_to(recording.first_frame)
        check = table and PictureCheck(table)
        watcher = stack.enter_context(_watcher(table))
        for frame in (item for item in recording if isinstance(item, Frame)):
            steady = check.see(frame) if check else frame
            yield from (ended := watcher.see(steady) if steady else [])
            if writer:
                seen += ended
                writer.write(Frame.of(frame.t, overlay(steady, watcher.skeletons(), seen)) if steady else frame)
        yield from watcher.finish()
    for warning in recording.warnings:
        typer.echo(warning, err=True)


def _watcher(table: Table | None) -> closing[PlayerWatcher]:
    from referee.game.seats import Seat
    from referee.gestures.room import camera_height_m, height_needed_m
    from referee.gestures.watcher import PlayerWatcher

    watcher = PlayerWatcher(table)
    if table and watcher.out_of_view:
        seats = ", ".join(seat for seat in Seat if seat in watcher.out_of_view)
        typer.echo(
            f"Out of the picture, so not watched: {seats}. The camera is about {camera_height_m(table):.1f} m above "
            f"the table, and would see everyone from {height_needed_m(table):.1f} m.",
            err=True,
        )
    return closing(watcher)


def _as_event(seen: SeenGesture) -> str:
    return json.dumps(
        {
            "t": round(seen.t, 2),
            "event": "gesture",
            "seat": seen.seat,
            "gesture": seen.gesture,
            "end": round(seen.end, 2),
            "confidence": round(seen.confidence, 2),
        }
    )


def _for_people(seen: SeenGesture) -> str:
    minutes, seconds = divmod(round(seen.t, 1), 60)
    return f"{minutes:3.0f}:{seconds:04.1f}  {seen.label} ({seen.end - seen.t:.1f} s, confidence {seen.confidence:.2f})"
