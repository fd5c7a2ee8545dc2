"""A clip as the player needs it: the file to play, its frames, where in its picture to zoom, and what was seen."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import av
import numpy as np
from numpy.typing import ArrayLike

from referee.errors import RefereeError
from referee.game.state import Game
from referee.replay.overlay import Overlay, public_overlay, wide_overlay
from referee.replay.picture import Box, DrawnTable, write_public_video
from referee.replay.programme import close_up
from referee.replay.reel import Reel
from referee.replay.secrecy import Clearance
from referee.store.clips import Clip, Clips


@dataclass(frozen=True)
class Zoom:
    name: str
    box: Box
    """In 0..1 of the video."""
    from_s: float = 0
    """When there is something to see."""
    best_s: float | None = None
    """When a hand was all down."""


def made_once(path: Path, write: Callable[[Path], None]) -> Path:
    """A browser asks for one video several times at once, and all but the first request wait."""
    with _lock_of(path):
        if not path.is_file():
            write(path)
    return path


def made_from(clips: Clips, clip: Clip, what: str, version: object, write: Callable[[Path], None]) -> Path:
    """A video that is kept beside a clip, and deleted with it. A new `version` takes the place of the old."""
    whole = clips.path(clip)
    path = whole.with_suffix(f".{what}-{hashlib.sha256(repr(version).encode()).hexdigest()[:12]}.mp4")
    for outdated in {*whole.parent.glob(f"{whole.stem}.{what}-*.mp4")} - {path}:
        with suppress(OSError):  # Windows holds a file that is being played
            outdated.unlink()
    return made_once(path, write)


def whole_video(clips: Clips, clip: Clip) -> Path:
    if not clips.path(clip).is_file():
        raise RefereeError("That clip is no longer on the disk.")
    return clips.path(clip)


def video_path(clips: Clips, clip: Clip, game: Game, wide: bool) -> Path:
    """The whole picture, or the public one, which is made again whenever more or less of the round is public."""
    if wide:
        return whole_video(clips, clip)
    clearance = Clearance.of(game, clip.round)
    return made_from(
        clips, clip, "public", clearance, lambda path: write_public_video(Reel.of_clip(clips, clip), clearance, path)
    )


def overlay(clips: Clips, clip: Clip, game: Game, wide: bool) -> Overlay:
    """What `seen.js` draws over the video."""
    reel, clearance = Reel.of_clip(clips, clip), Clearance.of(game, clip.round)
    if wide:
        return wide_overlay(reel.moments, clip.start, game.names, clearance.hands)
    return public_overlay(reel, clearance, game.names)


def frame_times_s(path: Path) -> list[float]:
    """When each frame begins. A browser cannot step by frames, and in dim light they come unevenly."""
    try:
        with av.open(path) as container:
            packets = container.demux(container.streams.video[0])
            return sorted(float(p.pts * p.time_base) for p in packets if p.pts is not None and p.time_base)
    except (av.FFmpegError, IndexError) as error:
        raise RefereeError("That clip is damaged, and cannot be played.") from error


def zooms(clips: Clips, clip: Clip, game: Game, wide: bool) -> list[Zoom]:
    """None for a clip that is lost or damaged, of which the player itself tells."""
    if wide:
        areas = [Zoom(name, _bounds(quad)) for name, quad in (("table", clip.table), ("centre", clip.centre)) if quad]
        hands = [(_bounds(hand.quad), hand.began, hand.clear) for hand in clip.hands]
    else:
        try:
            canvas = DrawnTable(Reel.of_clip(clips, clip))
        except RefereeError:
            return []
        box_of = partial(close_up, place=canvas.place)
        areas, shown = [Zoom("centre", box_of(canvas.layout.centre))], Clearance.of(game, clip.round).hands
        hands = [(box_of(hand.area), hand.began, hand.clear) for hand in shown if clip.start <= hand.clear <= clip.end]
    return areas + [
        Zoom("hand" if len(hands) == 1 else f"hand {n}", box, began - clip.start, clear - clip.start)
        for n, (box, began, clear) in enumerate(hands, 1)
    ]


@lru_cache(maxsize=64)
def _lock_of(path: Path) -> threading.Lock:
    return threading.Lock()


def _bounds(quad: ArrayLike) -> Box:
    xs, ys = np.clip(quad, 0, 1).T.tolist()
    return min(xs), min(ys), max(xs), max(ys)
