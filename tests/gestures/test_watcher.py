"""The real models, on cuts of the rendered games."""

from contextlib import closing

import cv2
import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from referee.game.seats import Seat
from referee.gestures.landmarks import SeatLandmarker
from referee.gestures.watcher import PlayerWatcher
from referee.lab.benchmarks.stock_gestures import stock_watcher
from referee.media.frames import Frame
from referee.table.geometry import Table
from tests.players import CORNERS, EDGES, END, SHELF, SIZE_WH, cut, picture_at

IN_CORNERS = [(1.9, "east", "touch_nose"), (3.7, "west", "touch_head"), (6.0, "north", "touch_nose")]


def watch(table, frames, new_watcher=PlayerWatcher):
    with closing(new_watcher(table)) as watcher:
        return [gesture for frame in frames for gesture in watcher.see(frame)] + watcher.finish()


def film(seconds, picture, rate_hz=15):
    return (Frame.of(t, picture(t)) for t in np.arange(0, seconds, 1 / rate_hz))


def assert_seen(seen, expected, within_s=0.4):
    seen = sorted(seen, key=lambda gesture: gesture.t)
    assert [(gesture.seat, gesture.gesture) for gesture in seen] == [(seat, name) for _, seat, name in expected]
    assert [gesture.t for gesture in seen] == pytest.approx([t for t, *_ in expected], abs=within_s)


def test_touches_are_named_among_swaps_and_are_the_same_every_time():
    seen = watch(CORNERS, cut("corners"))
    assert_seen(seen, IN_CORNERS)
    for gesture in seen:
        assert 0.5 < gesture.end - gesture.t < 1.5
        assert 0.5 < gesture.confidence <= 1
        assert len(gesture.thumbnail) < 15_000
        assert cv2.imdecode(np.frombuffer(gesture.thumbnail, np.uint8), cv2.IMREAD_COLOR).std() > 20
    assert watch(CORNERS, cut("corners")) == seen


def test_a_lean_and_a_touch_from_another_mount_in_dim_light():
    assert_seen(watch(EDGES, cut("edges")), [(2.1, "south", "lean"), (4.6, "west", "touch_nose")])


def test_from_a_shelf_far_players_touches_are_named_and_a_near_ones_is_plain():
    expected = [(0.6, "north", "touch"), (1.5, "east", "touch_nose"), (2.4, "south", "touch_head")]
    assert_seen(watch(SHELF, cut("shelf")), expected)


def test_from_the_end_of_a_table_heads_are_found_unmarked_and_most_touches_are_seen_in_profile():
    touches = enumerate(("north", "west", "east", "south", "west", "east", "south"))
    seen = watch(END, cut("end"))
    found = [any(g.seat == seat and abs(g.t - 2.1 - 1.2 * n) < 0.6 for g in seen) for n, seat in touches]
    assert sum(found) >= 4 and len(seen) <= sum(found) + 2


def test_the_corners_alone_are_enough():
    frames = (frame for frame in cut("ear") if frame.t < 4)
    assert_seen(watch(Table(picture=SIZE_WH, corners=CORNERS.corners), frames), [(1.6, "east", "touch_head")])


def test_an_ear_is_told_from_the_head():
    assert_seen([seen for seen in watch(CORNERS, cut("ear")) if seen.t > 4], [(5.9, "east", "touch_ear")])


@pytest.mark.parametrize("side_m", [0.65, 1.25])
def test_players_much_smaller_or_larger_than_expected(side_m):
    table = CORNERS.model_copy(update={"size": (side_m, side_m)})
    assert_seen(watch(table, cut("corners")), IN_CORNERS)


def test_frames_thinned_at_random_give_the_same_gestures():
    rng = np.random.default_rng(1)
    assert_seen(watch(CORNERS, (frame for frame in cut("corners") if rng.random() < 0.5)), IN_CORNERS, within_s=0.8)


def test_a_gesture_does_not_run_on_through_a_break_in_the_picture():
    touching = picture_at("corners", 2.4)
    seen = watch(CORNERS, (Frame.of(start + t, touching) for start in (0, 4) for t in (0, 0.2, 0.4)))
    assert_seen(seen, [(0, "east", "touch_nose"), (4, "east", "touch_nose")])


def test_a_quiet_table_in_flickering_light_is_hardly_looked_at(monkeypatch):
    looks, find = [], SeatLandmarker.find
    monkeypatch.setattr(SeatLandmarker, "find", lambda *arguments: looks.append(1) or find(*arguments))
    rng = np.random.default_rng(0)
    assert not watch(
        CORNERS, film(5, lambda _: cv2.convertScaleAbs(picture_at("corners", 0), alpha=rng.uniform(0.8, 1)))
    )
    assert len(looks) == len(Seat)


def test_seats_out_of_view_cost_nothing():
    with closing(PlayerWatcher(Table.whole_picture(SIZE_WH))) as watcher:
        assert watcher.out_of_view == set(Seat)
        assert watcher.see(Frame(0, SIZE_WH, lambda: pytest.fail("the pixels were asked for"))) == []


def test_the_other_seats_are_watched_when_one_is_out_of_view():
    table = CORNERS.model_copy(update={"heads": CORNERS.heads | {Seat.WEST: (300, -40)}})
    assert_seen(watch(table, [Frame.of(0, picture_at("corners", 2.4))]), [(0, "east", "touch_nose")])
    assert watch(table, [Frame.of(0, picture_at("corners", 4.2))]) == []


def moved(image, middle, radius_px, shift):
    """`image` with what is round `middle` pushed by `shift`, as if it were rubber."""
    pixels = np.indices(image.shape[:2], np.float32)[::-1].transpose(1, 2, 0)
    weight = np.clip(2.5 - 1.5 * np.linalg.norm(pixels - np.float32(middle), axis=2, keepdims=True) / radius_px, 0, 1)
    return cv2.remap(image, pixels - weight * np.float32(shift), None, cv2.INTER_LINEAR)


def test_a_shaken_head_is_a_repeated_movement():
    steps = [moved(picture_at("corners", 0), CORNERS.heads[Seat.WEST], 75, (step, -step)) for step in range(-8, 9, 2)]
    frames = film(4.5, lambda t: steps[4 + round(4 * np.sin(4 * np.pi * t)) * (1.5 < t < 3.5)])
    assert_seen(watch(CORNERS, frames), [(1.5, "west", "repeated_movement")])


def test_empty_chairs_and_a_passer_by_give_nothing():
    touching = picture_at("corners", 4.2)
    room = np.full_like(touching, touching[50, 200])
    for seat in Seat:
        cv2.fillConvexPoly(room, cv2.boxPoints((CORNERS.heads[seat], (170, 170), 45)).astype(np.int32), (15, 35, 65))
    cv2.fillConvexPoly(room, np.int32(CORNERS.corners), (20, 80, 160))

    def passing(t):
        # Someone with a hand on their head crosses west's chair at a walk.
        left = round(280 + (t - 3.1) * 500)
        image = room.copy()
        if 0 <= left < 900:
            image[:360, left : left + 360] = touching[:360, 280:640]
        return image

    with closing(PlayerWatcher(CORNERS)) as watcher:
        found = []
        for frame in film(7, passing):
            assert watcher.see(frame) == []
            found.append(bool(watcher.skeletons()))
        assert watcher.finish() == []
    assert any(found)
    assert not found[0]
    assert not found[-1]


def test_with_no_table_one_person_is_found_anywhere():
    portrait = cv2.imread(str(get_sample_data("grace_hopper.jpg", asfileobj=False)))

    def leaning(t):
        turn = cv2.getRotationMatrix2D((256, 900), float(np.interp(t, (2, 2.3, 3.2, 3.5), (0, 18, 18, 0))), 0.8)
        return cv2.warpAffine(portrait, turn + np.array([[0, 0, 650], [0, 0, -30]]), SIZE_WH)

    assert_seen(watch(None, film(4.2, leaning)), [(2.2, None, "lean")])


def test_the_plain_way_runs_the_same_rules_on_stock_models():
    frames = (frame for frame in cut("shelf") if 1.7 < frame.t < 2.05)
    assert ("east", "touch_nose") in [(seen.seat, seen.gesture) for seen in watch(SHELF, frames, stock_watcher)]
