"""A frame of the demo, spoilt as cameras and lamps spoil it."""

import weakref

import cv2
import numpy as np
import pytest

from referee.assets import DEMO
from referee.media.decode.recording import Recording
from referee.media.frames import Frame
from referee.table import picture_check
from referee.table.file import read_table
from referee.table.geometry import UNIT_SQUARE
from referee.table.picture_check import PictureCheck
from referee.table.top_view import TopView

SIZE_WH = (960, 540)
TABLE = read_table(DEMO / "table.toml").scaled_to(SIZE_WH)
VIEW = TopView(TABLE)


@pytest.fixture(scope="module")
def scene():
    with Recording(DEMO / "game.mp4") as game:
        return cv2.resize(game.first_frame.image, SIZE_WH, interpolation=cv2.INTER_AREA)


def watch(picture_at, seconds=3):
    """The check, the troubles that it named, and the sketch of each frame that it passed."""
    check, troubles, sketches = PictureCheck(TABLE), set(), []
    for t in np.arange(0, seconds, 0.1).tolist():
        if steady := check.see(Frame.of(t, picture_at(t))):
            sketches.append(VIEW.sketch(steady).astype(float))
        troubles.add(check.trouble)
    return check, troubles - {None}, np.array(sketches)


def moved(image, x, y, degrees=0.0, tilt=0.0):
    move = np.vstack([cv2.getRotationMatrix2D((480, 270), degrees, 1) + np.array([[0, 0, x], [0, 0, y]]), (0, tilt, 1)])
    return cv2.warpPerspective(image, move, SIZE_WH, borderMode=cv2.BORDER_REPLICATE)


MOVES = {
    "swaying": lambda t: (6 * np.sin(5 * t), 4 * np.sin(4 * t), 0.5 * np.sin(3 * t)),
    "drifting": lambda t: (0.8 * t, -0.5 * t),
    "hand-held": lambda t: (40 * np.sin(2 * t), 25 * np.sin(3 * t), 4 * np.sin(t), 1e-4 * np.sin(2 * t)),
    "knocked": lambda t: (70, 40, 9) if t > 1.4 else (0, 0),
}


@pytest.mark.parametrize("camera", MOVES)
def test_a_moving_camera_gives_a_steady_view_and_no_trouble(scene, camera):
    _, troubles, sketches = watch(lambda t: moved(scene, *MOVES[camera](t)))
    assert not troubles and np.abs(sketches[16:] - sketches[0]).mean(axis=(1, 2, 3)).max() < 3


def test_the_table_is_reported_where_it_is_after_a_knock(scene):
    check, *_ = watch(lambda t: moved(scene, 60 * (t > 0.5), 0), seconds=1)
    assert np.subtract(check.table.corners, TABLE.corners) == pytest.approx(np.tile((60, 0), (4, 1)), abs=1)


def test_a_body_that_crosses_the_table_does_not_drag_the_view_along(scene):
    jumper = cv2.resize(np.random.default_rng(0).integers(0, 255, (14, 14, 3), np.uint8), (200, 200))

    def crossed(t):
        picture, left = scene.copy(), 200 + round(120 * t)
        picture[170:370, left : left + 200] = jumper
        return picture

    _, troubles, sketches = watch(crossed)
    assert not troubles and (sketches[:, :8, :8] == sketches[0, :8, :8]).all()


def test_a_covered_camera_is_bumped_then_lost_and_recovers(scene):
    check, troubles, _ = watch(lambda t: np.full_like(scene, 90) if 1.4 < t < 4.2 else scene, seconds=5)
    assert (troubles, check.trouble) == ({picture_check.MOVING, picture_check.LOST}, None)


@pytest.mark.parametrize("axis", [0, 1], ids=["rows", "columns"])
def test_rolling_bands_are_taken_out(scene, axis):
    def banded(t):
        gains = 0.85 + 0.15 * np.sin(np.arange(scene.shape[axis]) / 20 + 7 * t)
        return (scene * np.expand_dims(gains, (1 - axis, 2)).astype(np.float32)).astype(np.uint8)

    _, troubles, sketches = watch(banded)
    assert not troubles and np.abs(np.diff(sketches[12:], axis=0)).mean() < 1  # 4 with the bands left in


def test_a_picture_without_colour_is_reported_and_still_passed_on(scene):
    grey = cv2.cvtColor(cv2.cvtColor(scene, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)
    check, troubles, sketches = watch(lambda t: grey if 0.5 < t < 1.5 else scene, seconds=2)
    assert (troubles, check.colourless, len(sketches)) == ({picture_check.NO_COLOUR}, False, 20)


def test_a_table_laid_afresh_in_the_same_room_is_not_a_moved_camera(scene):
    covered = cv2.fillPoly(scene.copy(), [TABLE.to_picture(1.2 * UNIT_SQUARE - 0.1).astype(np.int32)], (60, 130, 40))
    _, troubles, _ = watch(lambda t: covered if t > 1.4 else scene, seconds=2)
    assert not troubles


def test_a_steadied_frame_is_freed_as_soon_as_it_is_let_go(scene):
    steady = PictureCheck(TABLE).see(Frame.of(0, scene))
    reference = weakref.ref(steady)
    del steady
    assert reference() is None


def test_an_arm_that_takes_the_only_card_off_a_plain_cloth_as_the_exposure_swings_is_no_bump():
    cloth = np.full((*SIZE_WH[::-1], 3), (60, 110, 50), np.uint8)
    with_card = cloth.copy()
    with_card[170:370, 380:580] = cv2.resize(
        np.random.default_rng(0).integers(0, 255, (14, 14, 3), np.uint8), (200, 200)
    )
    with_arm = cv2.line((cloth * 1.3).astype(np.uint8), (300, 540), (480, 260), (150, 170, 220), 150)
    _, troubles, _ = watch(lambda t: with_card if t < 2.4 else with_arm, seconds=4)
    assert not troubles
