"""“Watch again”, with a tiny live picture and a clock that the test moves."""

import pytest

from referee.game import Call, Reading, Seat
from referee.game import events as ev
from referee.judge.explanation import Role
from referee.media.decode.pictures import encode_jpeg
from referee.media.decode.pixels import jpeg_frame
from referee.media.frames import Sound
from referee.pipeline.clipper import Clipper
from referee.server.scoreboard.display import FOOTAGE_COMES_S
from referee.table.geometry import Table
from tests.media.films import BLUE, SIZE_WH, beeps, picture
from tests.replay.watching import on_the_tv, share_of, watch, words_on
from tests.server.review.review_games import HAND_AREA, START_S, add, card, moment

PLUG = Reading(Call.ON, Seat.NORTH, True)
RULED = ev.Ruling(13, 1, PLUG, hand=ev.HandSeen(HAND_AREA, 12, 13))
JPEG = encode_jpeg(picture(0))


class Live:
    def __init__(self, runtime, display):
        self.t, self.judged_t, self._runtime = 0, 0, runtime
        runtime.begin_recording("camera", lambda: self.t)
        runtime.status.watching, display.clock = True, lambda: self.t
        self._clipper = Clipper(runtime, lambda: Table.whole_picture(SIZE_WH), lambda: None)
        runtime.scorekeeper.observers.append(self._clipper.notice)
        add(runtime, ev.Dealt(0, 1, Seat.SOUTH))

    def film(self, until, judged_until=None):
        while self.t < until:
            for item in (jpeg_frame(self.t, JPEG), Sound(self.t, beeps(self.t, self.t + 0.25))):
                self._clipper.add(item, self.judged_t)
            self.t += 0.25
            self._judge(min(self.t, judged_until or until))

    def _judge(self, until):
        while self.judged_t < until:
            hand = {card(1, (0.825, 0.25), "blue"): Role.SHOWN} if self.judged_t >= 12 else {}
            self._clipper.observe(moment(self.judged_t - START_S, hand).explained)
            self._runtime.calls.release(self.judged_t)
            for cut in self._clipper.cuts(self.judged_t):
                self._clipper.save(cut)
            self.judged_t += 0.25
        self._runtime.status.behind = self.judged_t < self.t - 3


@pytest.fixture
def live(runtime, display):
    return Live(runtime, display)


@pytest.mark.parametrize("pressed_at", [14, 70], ids=["before its clip is written", "when only its clip is left"])
def test_one_press_plays_the_call_and_the_hand_with_sound(runtime, client, stranger, live, tmp_path, pressed_at):
    add(runtime, ev.Called(10, 1, Call.ON), RULED)
    live.film(pressed_at)
    client.post("/api/dispute")
    frames, has_sound = watch(stranger, *on_the_tv(stranger, ".mp4"), tmp_path)
    assert has_sound and frames[-1][0] == pytest.approx(14 - 7.5, abs=0.3)
    assert min(t for t, image in frames if share_of(BLUE, image) > 0.002) == pytest.approx(12 - 7.5)
    assert "The ruling stands Fix it" in words_on(stranger) and runtime.scorekeeper.game.disputed == [1]


def test_a_second_phones_press_does_not_start_it_again(runtime, client, display, live):
    live.film(10)
    client.post("/api/dispute")
    first = display.replay.token
    for until, same in ((11, True), (15, False)):
        live.film(until)
        client.post("/api/dispute")
        assert (display.replay.token == first) == same


def test_the_referee_does_not_listen_until_the_slowed_replay_has_ended(runtime, client, stranger, live, tmp_path):
    add(runtime, ev.Called(10, 1, Call.ON), RULED)
    live.film(15)
    client.post("/api/dispute")
    live.film(18)  # a slow computer takes this long to make the video
    watch(stranger, *on_the_tv(stranger, ".mp4"), tmp_path)
    assert runtime.own_sound.covers(18 + 6.5 + 1.5) and not runtime.own_sound.covers(18 + 9)


def test_a_ruling_that_comes_during_the_replay_joins_it(runtime, client, stranger, live):
    add(runtime, ev.Called(10, 1, Call.ON))
    live.film(12)
    client.post("/api/dispute")
    assert "Play on Fix it" in words_on(stranger)
    add(runtime, RULED)
    live.film(13 + FOOTAGE_COMES_S)
    assert "North&#39;s cards came out" in words_on(stranger) and "The ruling stands" in words_on(stranger)


def test_while_behind_it_marks_the_ruling_that_the_tv_has_just_shown(runtime, scorekeeper, client, stranger, live):
    add(runtime, ev.Called(10, 1, Call.ON), RULED, ev.Dealt(18, 2, Seat.WEST))
    live.film(45, judged_until=20)
    client.post("/api/dispute")
    assert scorekeeper.game.disputed == [1] and on_the_tv(stranger, ".mp4")


def test_while_behind_a_newer_call_is_played_at_once_and_marked_when_its_round_is_reached(
    runtime, scorekeeper, client, stranger, live, tmp_path
):
    add(runtime, ev.Called(10, 1, Call.ON), RULED)
    runtime.calls.add_heard(43, Call.OFF)
    live.film(45, judged_until=20)
    client.post("/api/dispute")
    frames, has_sound = watch(stranger, *on_the_tv(stranger, ".mp4"), tmp_path)
    assert has_sound and not any(share_of(BLUE, image) for _, image in frames) and not scorekeeper.game.disputed
    add(runtime, ev.Dealt(25, 2, Seat.WEST))
    live.film(46)
    assert scorekeeper.game.disputed == [2] and "I am catching up" in words_on(stranger)
    live.film(46 + FOOTAGE_COMES_S)
    assert "Replay · Round 2" in words_on(stranger) and "The call was “Lights off!”" in words_on(stranger)


def test_play_that_goes_on_takes_the_replay_down(runtime, client, display, live):
    live.film(10)
    client.post("/api/dispute")
    add(runtime, ev.Called(30, 1, Call.ON))
    assert display.replay is None


def test_a_questions_picture_is_public_only_while_it_is_asked(runtime, client, stranger, live):
    add(runtime, ev.Question(13, 1, ev.Reason.UNCLEAR_HAND, (PLUG,), hand=RULED.hand))
    live.film(14)
    (url,) = on_the_tv(stranger, ".jpg")
    assert stranger.get(url).data.startswith(b"\xff\xd8")
    client.post("/api/answer", json={"round": 1, "choice": 0})
    assert stranger.get(url).status_code == 404
