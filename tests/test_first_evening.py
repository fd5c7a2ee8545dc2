"""A family's first evening, in a real browser, with the real pipeline watching a recording of one round."""

import numpy as np
import pytest
from playwright.sync_api import expect

from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.server.serve import Server
from tests.browser import PHONE, browser, open_page  # noqa: F401
from tests.media.films import film
from tests.pipeline.first_round import CALLS, ENDS_S, RATE_HZ, SIZE_WH, picture_at
from tests.server.setup.setup_family import PATIENCE_MS, card_names, go_on, press


@pytest.fixture
def referee(runtime, tmp_path):
    """A referee on an empty data folder, with a recording for its camera and a script for its ears."""
    times = np.arange(0, ENDS_S, 1 / RATE_HZ)
    video = film(tmp_path / "evening.mp4", paint=picture_at, size_wh=SIZE_WH, sound=None, times=times)
    equipment = Equipment(runtime, EquipmentOptions(script=CALLS, speech_model=None))
    server = Server(runtime, equipment, port=0)
    server.start()
    yield server.url, lambda: equipment.watch(str(video))
    server.stop()
    equipment.stop()


def see(locator):
    expect(locator).to_be_visible(timeout=PATIENCE_MS)


def test_from_an_empty_folder_to_a_ruling_in_three_taps_and_on_to_overturning_it(referee, open_page):  # noqa: F811
    url, start_recording = referee
    laptop = open_page(f"{url}setup")
    start_recording()
    see(laptop.get_by_text("I have found the table"))
    go_on(laptop, "Show me your cards")
    see(laptop.locator("#seen"))
    assert "yellow" in card_names(laptop)
    go_on(laptop, "Who is playing")
    laptop.get_by_label("North's name").fill("Upstairs")
    laptop.get_by_role("button", name="Play", exact=True).click()
    laptop.wait_for_url(url)

    tv, phone = laptop, open_page(f"{url}control", PHONE)
    team = tv.locator(".north-south")
    see(tv.get_by_text("Upstairs had four yellow bulbs"))
    see(team.get_by_label("1 of 3 plugs"))

    see(phone.get_by_text("Upstairs had four yellow bulbs"))  # a tap on a screen that is out of date is refused
    phone.get_by_role("button", name="Watch again").click()
    see(tv.locator(".replay.ready"))
    see(tv.locator(".notes .past").get_by_text("cards came out"))
    phone.get_by_role("link", name="Look closer").click()
    see(phone.get_by_role("button", name="Hand", exact=True))
    see(phone.locator("#player.ready"))
    press(phone, "Play")
    phone.wait_for_function("() => document.querySelector('video').currentTime > 0.5", timeout=PATIENCE_MS)

    phone.get_by_role("button", name="Fix it").click()
    phone.get_by_text("Not four of a kind").click()
    press(phone, "Rule again")
    see(team.get_by_label("1 of 3 broken bulbs"))
    see(team.get_by_label("0 of 3 plugs"))
    see(phone.get_by_text("Overturned: A broken bulb for Upstairs & South"))
    see(phone.get_by_text("The referee ruled: A plug for Upstairs & South"))
