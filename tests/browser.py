"""A real Chromium for the tests of the pages. Import the fixtures into a conftest."""

import shutil
from contextlib import suppress

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.required import missing

TV = {"width": 1280, "height": 720}
PHONE = {"width": 390, "height": 844}
NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
QUIET = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
)

expect.set_options(timeout=30_000)  # a busy machine must not fail a test


def launch(playwright, *flags):
    """The system's Chromium, Chrome or Edge. Playwright's own would need a download, and does not play H.264."""
    if found := next(filter(None, map(shutil.which, NAMES)), None):
        return playwright.chromium.launch(executable_path=found, args=[*QUIET, *flags])
    for channel in ("chrome", "msedge"):  # on Windows and macOS they are not on the path
        with suppress(Error):
            return playwright.chromium.launch(channel=channel, args=[*QUIET, *flags])
    return missing("needs Chrome, Chromium or Edge")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = launch(playwright)
        yield chromium
        chromium.close()


@pytest.fixture
def open_page(browser):
    """`open_page(url, size)` gives a page on a device of its own, which says yes to dialogs.

    Any script error or console error fails the test, unless it holds one of the strings in `expected`, such as "409".
    """
    contexts, errors = [], []

    def open_(url, size=TV, expected=(), **context_options):
        def note(text):
            if not any(part in text for part in expected):
                errors.append(text)

        def note_console(message):
            if message.type == "error":
                note(f"{message.text} at {message.location['url']}")

        contexts.append(browser.new_context(viewport=size, **context_options))
        page = contexts[-1].new_page()
        page.on("console", note_console)
        page.on("pageerror", lambda error: note(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(url)
        return page

    yield open_
    for context in contexts:
        context.close()
    assert not errors, "\n".join(errors)
