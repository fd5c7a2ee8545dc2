"""Which stretches are kept, from a game's events and a tiny picture."""

import pytest

from referee.game import Call, Reading, Seat
from referee.game import events as ev
from referee.media.decode.pictures import encode_jpeg
from referee.media.decode.pixels import jpeg_frame
from referee.pipeline.clipper import Clipper
from referee.store.observations import read_observations
from referee.table.geometry import Table
from tests.media.films import picture
from tests.server.review.review_games import START_S, moment

SIZE_WH = (64, 36)
PLUG = Reading(Call.ON, Seat.NORTH, True)
NORTHS, SOUTHS = ev.HandSeen((0.4, 0, 0.6, 0.2), 31, 32), ev.HandSeen((0.4, 0.8, 0.6, 1), 32, 33)
RULED = (ev.Dealt(0, 1, Seat.SOUTH), ev.Called(30, 1, Call.ON), ev.Ruling(33, 1, PLUG, hand=NORTHS))


@pytest.fixture
def clips_of(runtime, store, scorekeeper):
    def play(*events, filmed=True):
        clipper = Clipper(runtime, lambda: Table.whole_picture(SIZE_WH), lambda: None)
        scorekeeper.observers.append(clipper.notice)
        for t in range(round(events[-1].t) + 4):
            clipper.observe(moment(t - START_S, {}).explained)
            scorekeeper.act(lambda game, _, t=t: [event for event in events if event.t == t])
            if filmed:
                clipper.add(jpeg_frame(t, encode_jpeg(picture(t, SIZE_WH))))
            for cut in clipper.cuts(t):
                clipper.save(cut)
        return list(store.clips.of_game(scorekeeper.game_id).values())

    return play


def spans(clips):
    return [(clip.round, clip.start, int(clip.end), len(clip.hands)) for clip in clips]


def test_a_calls_clip_keeps_its_hand_and_what_the_judge_saw(store, clips_of):
    (clip,) = clips_of(*RULED)
    assert spans([clip]) == [(1, 20, 35, 1)]
    assert (clip.hands[0].began, clip.hands[0].clear) == (31, 32)
    assert [seen.t for seen in read_observations(store.clips.observations_path(clip))] == list(range(20, 36))


def test_every_dispute_keeps_the_twenty_seconds_before_it(clips_of):
    clips = clips_of(*RULED, ev.Disputed(40, 1), ev.Dealt(50, 2, Seat.WEST), ev.Disputed(60, 1))
    assert spans(clips) == [(1, 20, 35, 1), (1, 20, 40, 1), (1, 40, 60, 0)]


def test_a_dispute_does_not_wait_for_a_standing_call(clips_of):
    assert spans(clips_of(*RULED[:2], ev.Disputed(31, 1))) == [(1, 11, 31, 0)]


def test_a_ruling_long_after_its_question_gets_a_clip_with_the_call_in_it(clips_of):
    asked, late = ev.Question(42, 1, ev.Reason.NO_HAND, (PLUG,)), ev.HandSeen(NORTHS.area, 49, 50)
    assert spans(clips_of(*RULED[:2], asked, ev.Ruling(50, 1, PLUG, hand=late))) == [(1, 20, 44, 0), (1, 20, 52, 1)]


def test_both_of_two_hands_are_kept(clips_of):
    assert spans(clips_of(*RULED, ev.Question(34, 1, ev.Reason.TWO_HANDS, (PLUG,), hand=SOUTHS))) == [(1, 20, 36, 2)]


def test_a_call_with_no_picture_does_not_blame_the_disk(clips_of, status):
    assert clips_of(*RULED, filmed=False) == []
    assert "no picture" in status.notices["clips"]
