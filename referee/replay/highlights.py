"""A game's calls as one film, with the names and the running score."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from itertools import chain, repeat
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.errors import RefereeError
from referee.game import words
from referee.game.calls import likeliest
from referee.game.events import Names, Reading
from referee.game.round import Round
from referee.game.rules import Award, Call
from referee.game.seats import Team
from referee.game.signals import likeliest_signal
from referee.game.state import Game
from referee.media.clips.encoder import writing_mp4
from referee.media.clips.ring import CLIP_RATE_HZ
from referee.media.clips.writer import encode_frames
from referee.media.frames import SAMPLE_RATE_HZ, Frame, Image
from referee.replay import lettering as art
from referee.replay import signals
from referee.replay.clocks import as_filmed
from referee.replay.picture import PublicPicture, real_table_top
from referee.replay.programme import clip_of, stretch_of
from referee.replay.reel import Reel
from referee.replay.secrecy import Clearance, signalling_until
from referee.store.folder import Store

TITLE_S, RULING_S, RESULT_S = 2.5, 2.2, 3.5
FADE_S = 0.4
PICTURE_BOX, WORDS_BOX, WHOLE_BOX = (24, 132, 844, 704), (860, 132, 1256, 704), (80, 132, 1200, 690)


@dataclass(frozen=True)
class Part:
    count: int
    """Of frames."""
    pictures: Callable[[], Iterator[Image]]
    samples: NDArray[np.float32] | None = None

    @property
    def sound(self) -> NDArray[np.float32]:
        """Exactly as long as the pictures."""
        track = np.zeros(self.count * SAMPLE_RATE_HZ // CLIP_RATE_HZ, np.float32)
        if self.samples is not None:
            track[: len(self.samples)] = self.samples[: len(track)]
        return track


def write_highlights(store: Store, game_id: int, path: Path) -> None:
    """The film is made to be sent, so it holds nothing that is not public, and no signal unless they were revealed."""
    game, began = store.games.load(game_id), datetime.fromtimestamp(store.games.info(game_id).began_at)
    names = art.writable(game.names)
    calls = [
        _call(store, game_id, game, names, round_, round_.reading) for round_ in game.counted_rounds if round_.reading
    ]
    if not calls:
        raise RefereeError(f"Game {game_id} has no ruled call yet, so it has no highlights.")
    teams = [(names.team(team), 56, art.TEAM_COLOURS[team]) for team in Team]
    title = [("Lights On", 120, art.TEXT), teams[0], ("against", 30, art.QUIET), teams[1]]
    parts = [
        _still(art.Slide().write([*title, (f"{began.day} {began:%B %Y}", 28, art.QUIET)], WHOLE_BOX), TITLE_S),
        *calls,
        *(_signals(store, game_id, game, names) if game.signals_were_revealed else ()),
        _still(art.Slide().score(names, game.score).write(_result(game, names), WHOLE_BOX), RESULT_S),
    ]
    pictures = chain.from_iterable(part.pictures() for part in parts)
    frames = (Frame.of(number / CLIP_RATE_HZ, picture) for number, picture in enumerate(pictures))
    with writing_mp4(path) as container:
        encode_frames(container, frames, 0, art.SIZE_WH, np.concatenate([part.sound for part in parts]))


def _call(store: Store, game_id: int, game: Game, names: Names, round_: Round, reading: Reading) -> Part:
    """A round whose clip is gone, or that no camera saw, is told in words."""
    clearance, number = Clearance.of(game, round_.number), round_.number
    round_ = as_filmed(game, number).rounds[number - 1]
    heading = (f"Round {number}", 32, art.QUIET)
    shout = (words.call_words(reading.call), 68, art.GOLD if reading.call is Call.ON else art.BLUE)
    award = (
        words.award_words(reading.verdict, names),
        44,
        art.GREEN if reading.verdict.award is Award.PLUG else art.RED,
    )
    ruled = [heading, shout, award, (words.reason_words(reading, names, round_.deck), 30, art.TEXT)]
    start, end = stretch_of(game, number, round_.began)
    clip = clip_of(store.clips.of_round(game_id, number), start, end)
    if not (clip and (round_.calls or clearance.hands) and store.clips.path(clip).is_file()):
        return _still(art.Slide().score(names, game.score_after(number)).write(ruled, WHOLE_BOX), RESULT_S)
    reel, held = Reel.of_clip(store.clips, clip).between(start, end), round(RULING_S * CLIP_RATE_HZ)
    called = likeliest(round_.calls)[0].t if round_.calls else start

    def pictures() -> Iterator[Image]:
        waiting, calling, decided = (
            art.Slide().score(names, game.score_after(after)).write(lines, WORDS_BOX).image()
            for after, lines in ((number - 1, [heading]), (number - 1, [heading, shout]), (number, ruled))
        )
        for index, picture in enumerate(_footage(reel, game, round_, clearance)):
            yield _framed(picture, waiting if reel.start + index / CLIP_RATE_HZ < called else calling)
        yield from repeat(_framed(picture, decided), held)

    return Part(reel.count + held, pictures, reel.samples())


def _footage(reel: Reel, game: Game, round_: Round, clearance: Clearance) -> Iterator[Image]:
    """The whole picture after a reveal. Otherwise the drawn table, which in a settled game fades into the real one."""
    if game.signals_were_revealed:
        yield from (_narrowed(frame.image) for frame in reel.steady_frames())
        return
    public, real_from = PublicPicture(reel, clearance), signalling_until(round_, clearance)
    for frame in reel.steady_frames():
        picture = public.draw(public.times.index(frame.t))
        if (share := min((frame.t - real_from) / FADE_S, 1)) > 0:
            real = real_table_top(public.canvas, frame, reel.table_at(frame.t))
            picture = np.asarray(cv2.addWeighted(real, share, picture, 1 - share, 0), np.uint8)
        yield picture


def _signals(store: Store, game_id: int, game: Game, names: Names) -> Iterator[Part]:
    for team in Team:
        signal = likeliest_signal(game, team)
        if signal and (sightings := signals.filmed(game, signal, store.clips.of_game(game_id))):
            lines = [(names.team(team), 40, art.TEAM_COLOURS[team]), ("Their signal seemed to be", 28, art.QUIET)]
            lines.append((words.gesture_words(signal.gesture), 56, art.TEXT))
            slide = art.Slide().score(names, game.score).write(lines, WORDS_BOX).image()
            close_ups = list(signals.close_ups(store.clips, sightings[-2:]))
            yield Part(len(close_ups), partial(map, partial(_framed, slide=slide), close_ups))


def _result(game: Game, names: Names) -> list[art.Line]:
    if not (game.settled and (winner := game.score.winner)):
        return [("To be continued…", 80, art.TEXT)]
    return [("The winners!", 56, art.TEXT), (names.team(winner), 120, art.TEAM_COLOURS[winner])]


def _still(slide: art.Slide, seconds: float) -> Part:
    count = round(seconds * CLIP_RATE_HZ)
    return Part(count, lambda: repeat(slide.image(), count))


def _narrowed(picture: Image) -> Image:
    """A wide picture without its sides, so that it fills its box."""
    left, top, right, bottom = PICTURE_BOX
    spare = max(picture.shape[1] - picture.shape[0] * (right - left) // (bottom - top), 0) // 2
    return picture[:, spare : picture.shape[1] - spare]


def _framed(picture: Image, slide: Image) -> Image:
    left, top, right, bottom = PICTURE_BOX
    scale = min((right - left) / picture.shape[1], (bottom - top) / picture.shape[0])
    fitted = cv2.resize(
        picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 0.5 else cv2.INTER_LINEAR
    )
    height, width = fitted.shape[:2]
    x, y, framed = (left + right - width) // 2, (top + bottom - height) // 2, slide.copy()
    framed[y : y + height, x : x + width] = fitted
    return framed
