import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from referee.errors import RefereeError
from referee.game import Seat
from referee.media.frames import Frame
from referee.table.geometry import UNIT_SQUARE, Table

CORNERS = ((500, 200), (1400, 260), (1500, 900), (-40, 950))


@pytest.mark.parametrize("distortion", [0, 0.3])
def test_table_coordinates_meet_the_marked_corners_and_come_back(distortion):
    table = Table(picture=(1920, 1080), corners=CORNERS, distortion=distortion)
    assert np.allclose(table.to_picture(UNIT_SQUARE), CORNERS, atol=0.01)
    assert np.allclose(table.to_table(table.to_picture([(0.3, 0.8)])), [(0.3, 0.8)])


def test_marked_places_seat_two_to_a_side():
    places = {"north": (0.25, 0), "east": (0.75, 0), "south": (0.75, 1), "west": (0.25, 1)}
    table = Table(picture=(1920, 1080), corners=CORNERS, places=places)
    assert [table.place(Seat.EAST), Table.whole_picture((99, 99)).place(Seat.EAST)] == [(0.75, 0), (1, 0.5)]


def test_an_oblong_table_is_measured_in_metres():
    long_table = Table(picture=(1920, 1080), corners=((60, 90), (1860, 90), (1860, 990), (60, 990)))
    assert long_table.size_m == pytest.approx((1.8, 0.9))


def test_a_round_table_has_no_corners():
    table = Table(picture=(1920, 1080), corners=((500, 100), (1400, 100), (1400, 1000), (500, 1000)), shape="round")
    assert (table.depth_m(table.to_table([(950, 110), (560, 160)])) >= 0).tolist() == [True, False]
    assert np.linalg.norm(table.outline() - (950, 550), axis=1) == pytest.approx(450, abs=0.1)


@pytest.mark.parametrize(("fov", "told"), [(60, True), (60, False), (110, False)])
def test_proportions_come_from_the_perspective(fov, told):
    focal_px = np.hypot(960, 540) / np.tan(np.radians(fov) / 2)
    lens = np.array([[focal_px, 0, 960], [0, focal_px, 540], [0, 0, 1]])
    turn = Rotation.from_euler("zx", [30, -50], degrees=True).as_matrix()
    rays = (np.column_stack([(UNIT_SQUARE - 0.5) * (1.5, 0.9), np.zeros(4)]) @ turn.T + (0, 0, 1.8)) @ lens.T
    table = Table(picture=(1920, 1080), corners=(rays[:, :2] / rays[:, 2:]).tolist(), fov=fov if told else None)
    assert table.size_m == pytest.approx((1.5, 0.9), rel=0.03)


def test_a_table_marked_on_a_videos_stored_pixels_fits_its_displayed_picture():
    marked = Table(picture=(1440, 1080), corners=((300, 100), (900, 100), (900, 900), (300, 900)))
    assert marked.fitted_to(Frame(0, (1920, 1080), list, stretch=4 / 3)).corners[2] == pytest.approx((1200, 900))
    with pytest.raises(RefereeError, match="another shape"):
        marked.fitted_to(Frame(0, (1920, 1080), list))
