"""A phone on slow Wi-Fi gets a page before the page's scripts."""

import pytest
from playwright.sync_api import expect

from tests.browser import PHONE


@pytest.mark.parametrize(
    ("path", "script", "button"),
    [("control", "control.js", "Lights on!"), ("control/players", "choosing.js", "Start their game")],
)
def test_nothing_can_be_tapped_before_its_script_has_run(server, open_page, path, script, button):
    phone, held = open_page("about:blank", PHONE), []
    phone.route(f"**/{script}", lambda route: held.append(route))
    with phone.expect_request(f"**/{script}"):
        phone.goto(server.url + path, wait_until="commit")
    tapped = phone.locator("button", has_text=button)
    expect(tapped).to_be_attached()
    expect(tapped).to_be_hidden()
    held[0].continue_()
    with phone.expect_response("**/api/*") as answer:
        tapped.click()
    assert answer.value.ok
