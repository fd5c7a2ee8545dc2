"""What a family does at the set-up page, and the table that its camera sees."""

import time
from functools import cache

import cv2
import numpy as np
from playwright.sync_api import expect

from referee.assets import DEMO
from referee.game.rules import BACK, BOX_KINDS
from referee.media.decode.pictures import read_picture
from referee.table.file import read_table
from tests.media.films import film

PATIENCE_MS = 90_000
"""For work that takes a second or two, but far longer on a busy machine."""
TABLE = read_table(DEMO / "table.toml")
SPOTS = {kind: (0.23 + 0.18 * (at % 4), 0.25 + 0.5 * (at // 4)) for at, kind in enumerate((*BOX_KINDS, BACK))}
"""Where on the table each card is laid out."""


@cache
def cards_laid_out(*kinds):
    """The demo's table with a card of each of `kinds`, or else of every kind, cut from the demo's photos."""
    photos = {kind: read_picture(DEMO / "deck-photos" / kind / "1.jpg") for kind in SPOTS}
    middle = TABLE.to_picture((0.5, 0.5))[0]
    picture = photos[BACK].copy()
    _copy(photos[BACK], picture, TABLE.to_picture((0.5, 0.8))[0], middle, half_wh=(0.2, 0.1))
    for kind, spot in zip(kinds or SPOTS, SPOTS.values(), strict=False):
        _copy(photos[kind], picture, middle, TABLE.to_picture(spot)[0], half_wh=(0.05, 0.075))
    return picture


def _copy(source, target, origin_px, to_px, half_wh):
    box = TABLE.to_picture(0.5 + np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * half_wh)
    mask = cv2.fillConvexPoly(np.zeros(source.shape[:2], np.uint8), np.int32(box - box.mean(axis=0) + to_px), 1) > 0
    target[mask] = np.roll(source, np.int32(to_px - origin_px)[::-1], axis=(0, 1))[mask]


def still_camera(folder, image):
    """A video of one picture, for `MjpegServer` to send."""
    path = folder / f"still-{len(list(folder.iterdir()))}.avi"
    options = {"codec": "mjpeg", "pix_fmt": "yuvj420p", "sound": None}
    return film(path, times=[0], size_wh=image.shape[1::-1], paint=lambda t, size_wh: image, **options)


def wait_until(holds):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not holds():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)


def wait_for_picture(client):
    wait_until(lambda: client.get("/setup/picture.jpg").status_code == 200)


def press(page, name):
    """Press a button, and wait until it has done its work."""
    page.get_by_role("button", name=name, exact=True).click()
    expect(page.locator("[aria-busy]")).to_have_count(0, timeout=PATIENCE_MS)


def go_on(page, heading, button="Next"):
    press(page, button)
    expect(page.get_by_role("heading", name=heading)).to_be_visible(timeout=PATIENCE_MS)


def way_to(page, handle, pixel):
    """Where on the screen a handle is, and where a pixel of the demo's picture is."""
    start = page.get_by_label(handle, exact=True).bounding_box()
    picture = page.get_by_label("The camera's picture").bounding_box()
    scale = picture["width"] / TABLE.picture[0]
    return (
        (start["x"] + start["width"] / 2, start["y"] + start["height"] / 2),
        (picture["x"] + pixel[0] * scale, picture["y"] + pixel[1] * scale),
    )


def drag(page, handle, pixel):
    start, end = way_to(page, handle, pixel)
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()


def card_names(page):
    return [select.input_value() for select in page.get_by_label("This card's name").all()]
