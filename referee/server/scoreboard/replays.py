"""Putting a round on the TV. All that is made here is public, so it is made by what `replay.secrecy` allows."""

from __future__ import annotations

import time
from dataclasses import replace
from functools import partial

from referee.errors import RefereeError
from referee.game.state import Game
from referee.media.decode.pictures import encode_jpeg
from referee.replay.clocks import last_seen
from referee.replay.overlay import public_overlay, wide_overlay
from referee.replay.picture import DrawnTable, public_still, write_public_video
from referee.replay.programme import NO_CALL_S, clip_of, direct, stretch_of
from referee.replay.reel import Reel
from referee.replay.secrecy import NOTHING_KNOWN, Clearance
from referee.server.context import clock, display, runtime, scorekeeper, status, store
from referee.server.review import replay as clip_files
from referee.server.scoreboard.display import Replay, Subject
from referee.store.clips import Clip

STILL_WITHIN_S = 1.5  # either side of a still, in which each of its cards is likely to be seen clear
SETTLES_S = 0.7
LATE_START_S = 0.5  # the ring has a stretch if it has all but this much of its start


def instant_replay(subject: Subject) -> None:
    """The video is made when the TV asks for it, so that the TV answers the press at once."""
    game, number, pressed_at = scorekeeper().load(subject.game_id), subject.round, subject.pressed_at or 0
    if number is None:
        reel, clearance = Reel.of_recent(runtime().recent, pressed_at - NO_CALL_S, pressed_at), NOTHING_KNOWN
        replay = Replay(None, "I am catching up", subject=subject, directed=True)
    else:
        clearance = Clearance.of(game, number)
        stretch = stretch_of(game, number, pressed_at)
        reel = _reel(subject.game_id, game, number, *stretch)
        place = DrawnTable(reel).place if reel else None
        stretch = (reel.start, reel.end) if reel else stretch
        programme = direct(game, number, stretch, stretch[0], place)
        replay = Replay(None, f"Round {number}", subject=subject, programme=programme, directed=True)
    if reel:
        make = partial(clip_files.made_once, display().new_path(), partial(write_public_video, reel, clearance))
        overlay = public_overlay(reel, clearance, game.names)
        replay = replace(replay, make=make, overlay=overlay, length_s=reel.end - reel.start)
    display().show(replay)


def of_clip(game_id: int, game: Game, clip: Clip, with_overlay: bool, directed: bool) -> Replay:
    """The whole clip, or with `directed` only its call. Once the game is settled it is the whole picture."""
    clips, clearance = store().clips, Clearance.of(game, clip.round)
    reel, stretch = Reel.of_clip(clips, clip), (clip.start, clip.end)
    if directed:
        call = reel.between(*stretch_of(game, clip.round, clip.end))
        stretch = (call.start, call.end) if call.start < call.end else stretch
    # A dispute's clip may run on into the next game.
    if wide := clearance.settled and not clip.for_dispute:
        place, overlay = reel.place, wide_overlay(reel.moments, clip.start, game.names, clearance.hands)
    else:
        place, overlay = DrawnTable(reel).place, public_overlay(reel, clearance, game.names)
    programme = direct(game, clip.round, stretch, clip.start, place)
    return Replay(
        clip_files.video_path(clips, clip, game, wide),
        f"Round {clip.round}",
        position_s=programme.from_s,
        length_s=programme.until_s,
        subject=Subject(game_id, clip.round),
        programme=programme,
        directed=directed,
        overlay=overlay if with_overlay else None,
    )


def picture_of(game_id: int, game: Game, number: int) -> bytes | None:
    """A JPEG of the hand that a round's question or ruling is about, or else of the table. None without footage."""
    clearance = Clearance.of(game, number)
    hands = clearance.hands
    t = max(hand.clear for hand in hands) if hands else stretch_of(game, number, clock().now())[1]
    _wait_until_judged(t + SETTLES_S)
    reel = _reel(game_id, game, number, t - STILL_WITHIN_S, t + STILL_WITHIN_S)
    return encode_jpeg(public_still(reel, clearance, t)) if reel else None


def _wait_until_judged(t: float) -> None:
    """A question may be asked before its cards have been seen to lie still, and the TV fetches its picture once."""
    deadline = time.monotonic() + STILL_WITHIN_S
    while status().watching and time.monotonic() < deadline:
        if not 0 < t - (runtime().recent.judged_until or t) <= STILL_WITHIN_S:
            return
        time.sleep(0.1)


def _reel(game_id: int, game: Game, number: int, start: float, end: float) -> Reel | None:
    """From memory if it is still there, since its clip may not yet be written and is slower to read."""
    round_, recording = game.rounds[number - 1], clock().recording
    if round_.calls or not round_.in_play:
        recording, _ = store().games.entries(game_id)[last_seen(game, number)]
    recent = Reel.of_recent(runtime().recent, start, end) if recording == clock().recording else None
    if recent and recent.start < start + LATE_START_S:
        return recent
    clips = {n: clip for n, clip in store().clips.of_round(game_id, number).items() if clip.recording == recording}
    try:
        return Reel.of_clip(store().clips, clip).between(start, end) if (clip := clip_of(clips, start, end)) else recent
    except RefereeError:  # the clip is lost or damaged, and the findings are shown without it
        return recent
