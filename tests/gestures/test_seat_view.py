import math
import subprocess
import sys

import cv2
import numpy as np
import pytest

from referee.game.seats import Seat
from referee.gestures.body import Vantage
from referee.gestures.room import (
    HEAD_ABOVE_TABLE_M,
    Camera,
    camera_height_m,
    heads_in_view,
    height_needed_m,
    seats_out_of_view,
)
from referee.gestures.seat_view import VIEW_PX, SeatView, WholeView
from referee.media.frames import Frame
from referee.table.geometry import Table
from tests.players import CORNERS, body

PICTURE = (1280, 720)


def mount(height_m, fov=100, *, turn_deg=45, aside_m=0.0, size=(0.9, 0.9), **more):
    """A table seen from `aside_m` south of its middle, and a function from room points to pixels."""
    position = np.array([0, aside_m, -height_m])
    tilt = cv2.Rodrigues(np.array([-math.atan2(aside_m, height_m), 0, 0]))[0]
    rotation = cv2.Rodrigues(np.array([0, 0, math.radians(turn_deg)]))[0] @ tilt
    focal_px = math.hypot(*PICTURE) / 2 / math.tan(math.radians(fov) / 2)
    lens = Table.whole_picture(PICTURE).model_copy(update={"distortion": more.get("distortion", 0)})

    def project(points):
        rays = (np.array(points) - position) @ rotation.T
        return lens.distort(rays[:, :2] / rays[:, 2:] * focal_px + np.array(PICTURE) / 2)

    corners = project([(x * size[0] / 2, y * size[1] / 2, 0) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))])
    return Table(picture=PICTURE, corners=corners.tolist(), fov=fov, size=size, **more), project


@pytest.mark.parametrize(
    "setting", [{}, {"aside_m": 0.8}, {"size": (1.6, 0.8)}, {"distortion": 0.3}, {"turn_deg": 200}]
)
def test_the_camera_is_placed_from_the_corners(setting):
    table, _ = mount(1.5, **setting)
    assert Camera.over(table).position == pytest.approx([0, setting.get("aside_m", 0), -1.5], abs=0.01)


def test_an_unmeasured_table_keeps_its_shape():
    table, _ = mount(1.5, size=(1.5, 0.9), aside_m=0.4)
    assert Camera.over(table.model_copy(update={"size": None})).table_m == pytest.approx([1.5, 0.9], abs=0.01)


def test_a_marked_head_is_found_in_the_room():
    table, project = mount(1.5, aside_m=0.3)
    head = (0.1, -0.62, -HEAD_ABOVE_TABLE_M)
    marked = table.model_copy(update={"heads": {Seat.NORTH: tuple(project([head])[0])}})
    assert Camera.over(marked).head(Seat.NORTH) == pytest.approx(head, abs=0.05)


def test_players_two_to_a_side_sit_behind_their_places():
    places = {"north": (0.25, 0.1), "east": (0.75, 0.1), "south": (0.75, 0.9), "west": (0.25, 0.9)}
    camera = Camera.over(mount(1.8, size=(1.6, 0.8), places=places)[0])
    assert camera.head(Seat.EAST)[:2] == pytest.approx([0.4, -0.52])
    assert camera.head(Seat.WEST)[:2] == pytest.approx([-0.4, 0.52])


@pytest.mark.parametrize("seat", Seat)
@pytest.mark.parametrize("setting", [{}, {"aside_m": 0.57, "turn_deg": 10}, {"distortion": 0.3}])
def test_each_view_has_the_head_in_the_middle_and_the_table_below_it(seat, setting):
    table, project = mount(1.7, **setting)
    camera = Camera.over(table)
    image = np.zeros((*PICTURE[::-1], 3), np.uint8)
    spots = project([camera.head(seat), camera.outward(seat) * 0.2])
    for spot, colour in zip(spots, ((255, 0, 0), (0, 255, 0)), strict=True):
        cv2.circle(image, np.rint(spot).astype(int), 6, colour, -1)

    view = SeatView(camera, seat)
    picture = view.picture(Frame.of(0, image))
    head, cards = (np.argwhere(picture[..., channel] > 128).mean(axis=0)[::-1] for channel in (0, 1))

    assert head == pytest.approx([VIEW_PX / 2, VIEW_PX * 0.44], abs=50)
    assert cards[1] - head[1] > 2 * abs(cards[0] - head[0])
    assert view.to_frame(np.array([head]))[0] == pytest.approx(spots[0], abs=2)


@pytest.mark.parametrize(("aside_m", "near"), [(0.8, Vantage.ABOVE), (1.4, Vantage.BEHIND)])
def test_a_low_camera_sees_the_far_player_from_the_front(aside_m, near):
    camera = Camera.over(mount(1.0, aside_m=aside_m, turn_deg=0)[0])
    assert [camera.vantage(seat) for seat in (Seat.NORTH, Seat.SOUTH)] == [Vantage.FRONT, near]


def test_a_shelf_at_one_side_sees_two_players_in_profile():
    camera = Camera.over(mount(1.0, aside_m=1.4, turn_deg=0)[0])
    assert {camera.vantage(seat) for seat in (Seat.EAST, Seat.WEST)} == {Vantage.SIDE}


def test_a_skeleton_must_be_of_human_size_and_in_the_chair():
    view = SeatView(Camera.over(CORNERS), Seat.NORTH)
    assert view.could_be_player(body(head_px=36))
    assert view.could_be_player(body(head_px=70))
    assert not view.could_be_player(body(head_px=15))
    assert not view.could_be_player(body(head_px=120))
    assert not view.could_be_player(body(head=(4, 0)))


def test_seats_at_the_short_sides_of_the_picture_are_lost_first():
    assert seats_out_of_view(mount(1.5)[0]) == frozenset()
    assert seats_out_of_view(mount(1.1, turn_deg=0)[0]) == {Seat.NORTH, Seat.SOUTH}
    assert seats_out_of_view(Table.whole_picture(PICTURE)) == set(Seat)


@pytest.mark.parametrize("fov", [60, 78, 110])
def test_raising_the_camera_as_advised_brings_everyone_into_view(fov):
    low, _ = mount(0.9, fov, turn_deg=0)
    needed_m = height_needed_m(low)
    assert camera_height_m(low) == pytest.approx(0.9, abs=0.01)
    assert [heads_in_view(mount(needed_m * share, fov, turn_deg=0)[0]) for share in (1, 0.8)] == [4, 2]


@pytest.mark.parametrize(
    "corners",
    [
        [(0, 0), (1, 0), (1, 1), (0, 1)],
        [(-9e4, -9e4), (9e4, -9e4), (9e4, 9e4), (-9e4, 9e4)],
        [(639, 0), (641, 0), (9e4, 700), (-9e4, 700)],
    ],
)
def test_absurd_corners_still_give_an_answer(corners):
    table = Table(picture=PICTURE, corners=corners, heads={"north": (5e4, -5e4)})
    assert math.isfinite(camera_height_m(table) + height_needed_m(table))
    assert Seat.NORTH in seats_out_of_view(table)


@pytest.mark.parametrize("shape", [(200, 3000), (900, 400)])
def test_the_whole_view_keeps_any_picture_whole(shape):
    image = np.zeros((*shape, 3), np.uint8)
    image[-20:, -20:] = 255
    view = WholeView()
    corner = np.argwhere(view.picture(Frame.of(0, image))[..., 0] > 128).mean(axis=0)[::-1]
    assert view.to_frame(np.array([corner]))[0] == pytest.approx(np.array(shape[::-1]) - 10, abs=5)


def test_set_up_can_ask_without_loading_mediapipe():
    code = "import sys, referee.gestures.room; sys.exit('mediapipe' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
