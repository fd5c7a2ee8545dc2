"""One round through the whole pipeline, as users' files and a bad evening deliver it."""

import shutil

import cv2
import numpy as np
import pytest

from referee.game import Call, Reading, Seat, actions
from referee.game.events import Gap, Swap
from referee.media.decode.recording import Recording
from referee.media.frames import Frame
from referee.pipeline.recorded import Inputs, judge_recording
from referee.pipeline.runtime import Runtime
from referee.pipeline.table_stage import TableStage
from referee.store.games import Origin
from referee.table.geometry import Table
from tests.media.films import film
from tests.pipeline.first_round import CALLS, ENDS_S, RATE_HZ, RULED, SIZE_WH, outcomes, picture_at

TIMES = np.arange(0, ENDS_S, 1 / RATE_HZ)


@pytest.fixture
def runtime(store):
    return Runtime(store, Origin.JUDGE)


@pytest.fixture
def judge(runtime, status, demo_table, demo_deck):
    def run(spoil=lambda t, image: image, items=None, **changes):
        """Returns every trouble that the TV showed. The table file is for 1080p."""
        troubles = []
        frames = items or (Frame.of(t, spoil(t, picture_at(t))) for t in TIMES.tolist())
        inputs = Inputs(**{"table": demo_table, "deck": demo_deck, "script": CALLS} | changes)
        judge_recording(runtime, frames, inputs, lambda _: troubles.append(status.trouble))
        return " ".join(filter(None, troubles))

    return run


@pytest.mark.parametrize(
    ("name", "options"),
    [
        (
            "phone.mov",
            {"codec": "libx265", "pix_fmt": "yuv420p10le", "quarter_turns": 1, "times": np.delete(TIMES, [3, 9])},
        ),
        ("webcam.avi", {"codec": "mjpeg", "pix_fmt": "yuvj420p"}),
        ("browser.webm", {"codec": "libvpx"}),
    ],
)
def test_users_recordings_give_the_same_ruling(store, scorekeeper, tmp_path, judge, name, options):
    video = film(tmp_path / name, paint=picture_at, size_wh=SIZE_WH, sound=None, **{"times": TIMES} | options)
    with Recording(video) as recording:
        assert judge(items=recording) == ""
    assert (outcomes(scorekeeper.game), len(store.clips.of_game(scorekeeper.game_id))) == (RULED, 1)


def test_a_narrow_camera_that_sees_only_the_table_still_knows_who_swapped(scorekeeper, status, judge, demo_table):
    corners = np.float32(demo_table.scaled_to(SIZE_WH).corners)
    square_up = cv2.getPerspectiveTransform(corners, np.float32(Table.whole_picture((720, 720)).corners))
    judge(lambda _, image: cv2.warpPerspective(image, square_up, (720, 720)), table=None)
    seats = [event.seat for event in scorekeeper.game.log if isinstance(event, Swap)]
    assert (outcomes(scorekeeper.game), bool(seats), None in seats) == (RULED, True, False)
    assert not status.notices


def test_with_the_lights_off_it_says_so_rules_nothing_and_then_goes_on(scorekeeper, judge):
    assert "too dark" in judge(lambda t, image: image // 14 if 7 < t < 9 else image)
    (gap,) = [event for event in scorekeeper.game.log if isinstance(event, Gap)]
    assert (outcomes(scorekeeper.game), scorekeeper.game.log[-1].t > gap.t >= 9) == (RULED, True)


def test_a_bumped_camera_is_followed(scorekeeper, status, judge):
    bump = cv2.getRotationMatrix2D((500, 200), 7, 1) + np.array([[0, 0, 45], [0, 0, 30]])
    judge(lambda t, image: cv2.warpAffine(image, bump, SIZE_WH) if t > 5 else image)
    assert (outcomes(scorekeeper.game), status.trouble) == (RULED, None)


def test_a_camera_that_was_turned_away_leads_to_a_question(scorekeeper, judge):
    assert "moved or is covered" in judge(lambda t, image: cv2.resize(image[:200, :350], SIZE_WH) if t > 5 else image)
    assert outcomes(scorekeeper.game) == ["no_hand"]


def test_a_picture_that_changes_size_is_judged_on(scorekeeper, judge):
    assert judge(lambda t, image: cv2.resize(image, (1600, 900)) if t > 5 else image) == ""
    assert outcomes(scorekeeper.game) == RULED


def test_a_full_disk_stops_clips_and_not_scoring(store, scorekeeper, status, judge, monkeypatch):
    usage = shutil.disk_usage(store.folder)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage._replace(free=1000))
    judge()
    assert (outcomes(scorekeeper.game), store.clips.of_game(scorekeeper.game_id)) == (RULED, {})
    assert "Scoring goes on" in status.notices["clips"]


def test_with_no_deck_it_asks(scorekeeper, judge):
    judge(items=[Frame.of(t, picture_at(min(t, 9.5))) for t in np.arange(0, 14, 1 / RATE_HZ).tolist()], deck=None)
    assert outcomes(scorekeeper.game) == ["unclear_hand"]


def test_a_deal_after_the_game_is_over_starts_a_new_one(runtime, scorekeeper, status, demo_table, demo_deck):
    for _ in range(3):
        scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.NORTH, True)))
    stage, finished, dealt = TableStage(runtime, demo_table, demo_deck), scorekeeper.game_id, picture_at(6)
    cleared = cv2.rectangle(dealt.copy(), (540, 260), (740, 460), dealt[360, 520].tolist(), -1)
    for t in np.arange(0, 4, 0.1).tolist():
        stage.see(Frame.of(t, cleared if t < 2 else dealt))
    assert (scorekeeper.game_id != finished, len(scorekeeper.game.rounds)) == (True, 1)


def test_the_players_get_the_frames_that_the_cards_pass_over(runtime, scorekeeper, status, demo_table, demo_deck):
    stage, steadied = TableStage(runtime, demo_table, demo_deck), []
    for number in range(8):
        stage.see(Frame.of(number / 15, picture_at(0)))
        steadied.append((stage.steady.t * 15, stage.explained.seen.t * 15))
    assert steadied == [pytest.approx((number, number - number % 2)) for number in range(8)]


def test_a_deal_after_a_disputed_win_is_refereed(runtime, scorekeeper, demo_table, demo_deck):
    for _ in range(3):
        scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.NORTH, True)))
    scorekeeper.act(actions.dispute)
    stage, dealt = TableStage(runtime, demo_table, demo_deck), picture_at(6)
    cleared = cv2.rectangle(dealt.copy(), (540, 260), (740, 460), dealt[360, 520].tolist(), -1)
    for t in np.arange(0, 4, 0.1).tolist():
        stage.see(Frame.of(t, cleared if t < 2 else dealt))
    assert [round_.number for round_ in scorekeeper.game.spare_rounds] == [4]
    scorekeeper.act(lambda game, t: actions.review(game, t, 3, actions.Finding.UPHELD))
    stage.see(Frame.of(4, dealt))
    assert (scorekeeper.game_id, len(scorekeeper.game.rounds), scorekeeper.game.playing.number) == (2, 1, 1)
