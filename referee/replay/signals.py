"""After the game: a team's signal as a close-up of the player making it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from referee.errors import RefereeError
from referee.game import events as ev
from referee.game.seats import Seat, Team
from referee.game.signals import LEAST_CALLS, Signal, calls_on
from referee.game.state import Game
from referee.gestures.body import Vantage
from referee.gestures.room import UP, Camera, seats_out_of_view
from referee.media.clips.encoder import VideoWriter
from referee.media.clips.ring import CLIP_RATE_HZ
from referee.media.frames import Frame, Image
from referee.replay.clocks import as_filmed
from referee.replay.reel import Reel
from referee.store.clips import Clip, Clips
from referee.table.geometry import Table

SIZE_WH = (640, 480)
WIDTH_M = 0.95  # the head, the shoulders and a raised hand
HEAD_AT = (0.5, 0.4)  # of the close-up
AROUND_S, LONGEST_S = 0.7, 3.0
MOST_SIGHTINGS = 3


def filmed(game: Game, signal: Signal, clips: Mapping[int, Clip]) -> list[tuple[ev.Gesture, Clip]]:
    """The latest sightings of a signal that are in a clip, each with that clip."""

    def as_it_was_filmed(seen: ev.Gesture) -> ev.Gesture:
        index = game.rounds[seen.round - 1].gestures.index(seen)
        return as_filmed(game, seen.round).rounds[seen.round - 1].gestures[index]

    found = {
        seen: clip
        for seen in map(as_it_was_filmed, signal.before_calls)
        for clip in clips.values()
        if clip.round == seen.round and clip.table and clip.start <= seen.t <= clip.end - AROUND_S
    }
    return list(found.items())[-MOST_SIGHTINGS:]


def close_ups(clips: Clips, sightings: list[tuple[ev.Gesture, Clip]]) -> Iterator[Image]:
    """One sighting after another, at the clips' rate."""
    for seen, clip in sightings:
        reel = Reel.of_clip(clips, clip).between(seen.t - AROUND_S, min(seen.end, seen.t + LONGEST_S) + AROUND_S)
        framing = _framing(reel.table.scaled_to(clip.size_wh), seen.seat)
        for frame in reel.steady_frames():
            upright = cv2.warpAffine(frame.image, framing, SIZE_WH, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
            yield np.asarray(upright, np.uint8)


def write_signal_video(clips: Clips, sightings: list[tuple[ev.Gesture, Clip]], path: Path) -> None:
    with VideoWriter(path, SIZE_WH) as video:
        for number, image in enumerate(close_ups(clips, sightings)):
            video.write(Frame(number / CLIP_RATE_HZ, SIZE_WH, partial(np.asarray, image)))


def why_unknown(game: Game, team: Team, clips: Clips, kept: Mapping[int, Clip]) -> tuple[str, str]:
    """A heading and a sentence, for a team whose signal was not found."""
    latest = next((clip for clip in reversed(list(kept.values())) if clip.table), None)
    try:
        unseen = seats_out_of_view(Reel.of_clip(clips, latest).table) if latest else frozenset()
    except RefereeError:  # the clip is lost or damaged
        unseen = frozenset()
    if out := [game.names.player(seat) for seat in team.seats if seat in unseen]:
        return "Out of the picture", f"The camera could not see {' or '.join(out)}."
    if calls_on(game, team) < LEAST_CALLS:
        return "Too few calls to tell", "It takes two calls of “Lights on!” to spot a signal."
    return "I could not spot it", "No gesture that I saw came before enough of their calls."


def _framing(table: Table, seat: Seat) -> cv2.typing.MatLike:
    """The affine map that puts a player upright in the close-up."""
    camera = Camera.over(table)
    head = camera.head(seat) - camera.position
    # From straight above, the room's "up" has no direction in the picture, but away from the table has.
    up = UP + camera.outward(seat) * (camera.vantage(seat) is Vantage.ABOVE)
    at, above = camera.pixels_along([head, head + 0.1 * up])
    scale = SIZE_WH[0] * float(np.linalg.norm(head)) / (WIDTH_M * camera.focal_px)
    turn_deg = float(np.degrees(np.arctan2(above[0] - at[0], at[1] - above[1])))
    framing = np.asarray(cv2.getRotationMatrix2D(at.tolist(), turn_deg, scale), np.float64)
    framing[:, 2] += np.multiply(HEAD_AT, SIZE_WH) - at
    return framing
