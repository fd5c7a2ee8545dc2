"""Players for tests: cuts of the rendered games, and skeletons made to measure."""

from functools import cache
from pathlib import Path

import numpy as np

from referee.gestures.body import Body, Fingers
from referee.media.decode.recording import Recording
from referee.media.frames import Frame
from referee.table.geometry import Table

FIXTURES = Path(__file__).parent / "fixtures"
SIZE_WH = (1280, 720)

# gestures-corners.mp4 and gestures-ear.mp4: straight down from 1.45 m, with the seats towards the picture's corners.
CORNERS = Table(
    picture=(1920, 1080),
    corners=[(960, 154), (1346, 540), (960, 926), (574, 540)],
    fov=103,
    heads={"south": (658, 842), "west": (658, 238), "north": (1262, 238), "east": (1262, 842)},
).scaled_to(SIZE_WH)
# gestures-edges.mp4: higher, off centre and in dim orange light.
EDGES = Table(
    picture=(1920, 1080),
    corners=[(737, 243), (1243, 327), (1180, 833), (656, 769)],
    fov=94,
    heads={"south": (936, 910), "west": (603, 469), "north": (1040, 158), "east": (1352, 579)},
).scaled_to(SIZE_WH)
# gestures-shelf.mp4: from a shelf behind north and west.
SHELF = Table(
    picture=(1920, 1080),
    corners=[(960, 915), (583, 540), (960, 317), (1337, 540)],
    fov=96,
    heads={"south": (1179, 203), "west": (1271, 523), "north": (649, 523), "east": (741, 203)},
).scaled_to(SIZE_WH)
# gestures-end.mp4: from a shelf at the end of an oblong table, with two to a side. MakeHuman's bodies, CC0.
END = Table(
    picture=SIZE_WH,
    corners=[(750, 264), (909, 663), (427, 705), (481, 281)],
    places={"north": (0.3, 0.14), "east": (0.7, 0.14), "south": (0.7, 0.86), "west": (0.3, 0.86)},
)


def cut(name):
    with Recording(FIXTURES / f"gestures-{name}.mp4") as recording:
        yield from (item for item in recording if isinstance(item, Frame))


@cache
def picture_at(name, t):
    return next(frame.image for frame in cut(name) if frame.t >= t)


def body(*, hand=None, elbow=(-1.5, 3), wrist=(-1.5, 4.5), head=(0, 0), tilt=0, head_px=50):
    """Someone facing the camera, in head widths from between the ears. The arguments move the right arm."""
    points = np.zeros((33, 2))
    points[[0, 2, 5, 7, 8]] = (0, 0.1), (0.2, -0.12), (-0.2, -0.12), (0.5, 0), (-0.5, 0)
    points[[9, 10]] = (0.15, 0.38), (-0.15, 0.38)
    points[:11] += head
    points[[11, 12, 13, 14]] = (1.15, 1.3 + tilt), (-1.15, 1.3 - tilt), (1.5, 3), elbow
    points[15:23:2] = (1.5, 4.5)
    points[16:23:2] = wrist = wrist if hand is None else hand[0]
    points[18:23:2] += 0.4 * (np.subtract(wrist, elbow)) / np.linalg.norm(np.subtract(wrist, elbow))
    return Body(points * head_px + 256, (None, None if hand is None else Fingers(hand * head_px + 256, 0.9)))


def hand(wrist, towards, straight="", thumb_out=False):
    """A hand one head width long. `straight` names fingers by their initials: index, middle, ring, little."""
    along = np.subtract(towards, wrist) / np.linalg.norm(np.subtract(towards, wrist))
    across = np.array([along[1], -along[0]])
    thumb = (
        [(0.1, 0.1), (0.3, 0.2), (0.35, 0.42), (0.38, 0.6)]
        if thumb_out
        else [(0.1, 0.1), (0.25, 0.2), (0.4, 0.22), (0.52, 0.2)]
    )
    points = [(0, 0), *thumb]
    for finger, side in zip("imrl", (0.16, 0.05, -0.05, -0.16), strict=True):
        points += [(reach, side) for reach in ((0.5, 0.7, 0.85, 1) if finger in straight else (0.5, 0.65, 0.55, 0.42))]
    return np.array(points) @ [along, across] + wrist


def pointing_at(tip, start):
    """A hand that comes from the direction of `start`, with the tip of its index finger at `tip`."""
    points = hand(start, tip, "i")
    return points + np.subtract(tip, points[8])
