"""Rendered rounds are judged with the real models, and everything public is searched for their secrets.

In `open-fan.mp4` east holds a fan flat and open, the others hold theirs tilted, and north shows a hand after an
argument. In `stoop.mp4` north's head comes over the table while west shows. The boxes below are model-labelled.
"""

from dataclasses import replace
from itertools import takewhile
from pathlib import Path

import cv2
import numpy as np
import pytest

from referee.cards.deck.file import read_deck
from referee.game import Call, Seat
from referee.game import events as ev
from referee.game.events import NoScore, Reading, Reason
from referee.judge.explanation import Role
from referee.media.decode.recording import Recording
from referee.pipeline.recorded import Inputs, judge_recording
from referee.replay.picture import CLOTH, DrawnTable, real_table_top
from referee.replay.reel import Reel
from referee.table.file import read_table
from referee.table.scanner import Scanner
from tests.replay.watching import on_the_tv, watch

FILMS = Path(__file__).parent.parent / "fixtures" / "secrets"
EASTS_FAN, SOUTHS_FAN, WESTS_FAN = (0.76, 0.4, 0.92, 0.62), (0.4, 0.83, 0.62, 0.93), (0.1, 0.38, 0.18, 0.56)
FANS = (EASTS_FAN, SOUTHS_FAN, WESTS_FAN)
NORTHS_HEAD = (0.42, 0.02, 0.64, 0.3)
NORTHS_HAND, CENTRE = (0.36, 0.17, 0.68, 0.28), (0.3, 0.33, 0.7, 0.7)


@pytest.fixture
def judge(runtime, store):
    """Judges a film. `meanwhile` has, by time, what to do while it is being played."""

    def judge_(name, call, meanwhile):
        now = [0.0]

        def progress(t):
            now[0] = t
            for due in list(takewhile(lambda due: due <= t, meanwhile)):
                meanwhile.pop(due)()

        store.change_settings(gestures=False)
        runtime.begin_recording(name, lambda: now[0])
        runtime.status.watching = True
        inputs = Inputs(read_table(FILMS / "table.toml"), read_deck(FILMS), [call])
        with Recording(FILMS / name) as film:
            judge_recording(runtime, film, inputs, progress)
        assert not meanwhile

    return judge_


def canvas_of(runtime):
    return DrawnTable(Reel.of_recent(runtime.recent, 0, 99))


def part(image, canvas, box):
    (left, top), (right, bottom) = canvas.to_pixels(box).astype(int)
    return image[top:bottom, left:right]


def coloured(image):
    """The share of pixels that are redder than they are blue. The drawn table and its mittens have none."""
    return (image[..., 2].astype(int) > image[..., 0].astype(int) + 25).mean()


def everything_public(runtime, client, stranger, tmp_path):
    """After a press of "Watch again": the replay's frames, and each name that is drawn on them with its place."""
    assert client.post("/api/dispute").status_code == 200
    (video,), (overlay,) = on_the_tv(stranger, ".mp4"), on_the_tv(stranger, ".json")
    frames = [image for _, image in watch(stranger, video, tmp_path)[0]]
    shapes = [shape for moment in stranger.get(overlay).json["moments"] for shape in moment["shapes"]]
    return frames, [np.mean(shape["points"], axis=0) for shape in shapes if shape["is"] != "seat"]


def assert_no_fan(canvas, frames, named):
    assert len(frames) > 15 and coloured(part(frames[-1], canvas, CENTRE)) > 0.05, "the centre is public"
    for fan in FANS:
        low, high = canvas.place(fan)
        assert not any(((low < at) & (at < high)).all() for at in named)
        # A team's cuff is the only colour that an arm brings, and it is too light to be counted.
        for image in frames:
            held = part(image, canvas, fan)
            assert coloured(held[held[..., 1] < 150][None]) < 0.01


@pytest.mark.parametrize("detector_misses_fans", [False, True])
def test_no_held_card_is_named_or_in_colour(
    runtime, scorekeeper, client, stranger, judge, tmp_path, monkeypatch, detector_misses_fans
):
    look = Scanner._look

    def look_past_the_fans(scanner, *arguments):
        def is_held(x, y):
            return any(
                left - 0.04 < x < right + 0.04 and top - 0.04 < y < bottom + 0.04 for left, top, right, bottom in FANS
            )

        return [seen for seen in look(scanner, *arguments) if not is_held(*scanner._view.on_table(seen.box))]

    def during_the_argument():
        assert scorekeeper.game.playing
        assert_no_fan(canvas_of(runtime), *everything_public(runtime, client, stranger, tmp_path))
        assert sorted(stranger.get("/api/score").json["centre"]) == ["green", "pink", "red", "yellow"]

    if detector_misses_fans:
        monkeypatch.setattr(Scanner, "_look", look_past_the_fans)
    judge("open-fan.mp4", (5.96, Call.ON), {9.5: during_the_argument})
    assert scorekeeper.game.round.reading.shown_by is Seat.NORTH
    canvas, (frames, named) = canvas_of(runtime), everything_public(runtime, client, stranger, tmp_path)
    assert_no_fan(canvas, frames, named)
    assert coloured(part(frames[-1], canvas, NORTHS_HAND)) > 0.3 and named

    reel = Reel.of_recent(runtime.recent, 9, 10)
    real = part(real_table_top(canvas, next(reel.frames()), reel.table), canvas, EASTS_FAN)
    assert coloured(real[real[..., 1] < 150][None]) > 0.5, "the search finds a fan that is there"

    # Suppose that the judge had taken the open fan for the shown hand, and asked about it.
    fan = ev.HandSeen(EASTS_FAN, 8, 9)
    answers = (Reading(Call.ON, Seat.EAST, False, ("red", "purple", None, "red")), NoScore.PLAY_ON)
    for moment in runtime.recent.moments(8, 99):
        moment.explained.roles.update(
            {card.id: Role.SHOWN for card in moment.explained.seen.cards if card.at[0] > 0.76}
        )

    def picture_of_question(hand):
        scorekeeper.act(lambda game, t: [ev.Question(hand.clear + 1, 1, Reason.NO_CALL, answers, hand=hand)])
        return stranger.get(*on_the_tv(stranger, ".jpg")).data

    picture = picture_of_question(fan)
    if detector_misses_fans:
        assert picture == picture_of_question(replace(fan, area=(0, 0, 0.01, 0.01))), "it is only of the centre"
    else:
        assert coloured(cv2.imdecode(np.frombuffer(picture, np.uint8), cv2.IMREAD_COLOR)) == 0
    assert "purple" not in stranger.get("/").text + stranger.get("/api/score").text


def test_a_head_over_the_table_is_in_nothing_public(runtime, scorekeeper, client, stranger, judge, tmp_path):
    judge("stoop.mp4", (3.13, Call.OFF), {})
    client.post("/api/answer", json={"round": 1, "choice": 0})  # The film ends while north's place is still in doubt.
    assert scorekeeper.game.round.reading.shown_by is Seat.WEST

    def hair(image):
        return (part(image, canvas, NORTHS_HEAD).max(axis=2) < min(CLOTH) - 5).mean()

    canvas, reel = canvas_of(runtime), Reel.of_recent(runtime.recent, 5.3, 6)
    assert hair(real_table_top(canvas, next(reel.frames()), reel.table)) > 0.5, "the search finds a head that is there"
    frames, _ = everything_public(runtime, client, stranger, tmp_path)
    client.post("/review/1/clips/1/throw")
    frames += [image for _, image in watch(stranger, *on_the_tv(stranger, ".mp4"), tmp_path)[0]]
    assert len(frames) > 80 and max(map(hair, frames)) == 0
