"""The TV's page against a screensaver, with a stand-in for the browser's wake lock."""

from playwright.sync_api import expect

WAKE_LOCK = """
    window.locks = [];
    const request = async () => locks[locks.push({ released: false }) - 1];
    Object.defineProperty(navigator, "wakeLock", { value: localStorage.tv ? undefined : { request } });
"""


def test_the_screen_is_kept_awake_or_else_the_tv_says_what_to_do_for_a_while(server, open_page):
    page = open_page(server.url)
    page.add_init_script(WAKE_LOCK)
    page.clock.install()
    page.reload()
    page.evaluate("locks[0].released = true")
    page.clock.fast_forward(6000)
    assert page.evaluate("locks.map((lock) => lock.released)") == [True, False]
    advice = page.get_by_text("If a screensaver covers the score")
    expect(advice).to_be_hidden()

    page.evaluate("localStorage.tv = true")
    page.reload()
    expect(advice).to_be_visible()
    page.clock.fast_forward(21_000)
    expect(advice).to_be_hidden()
