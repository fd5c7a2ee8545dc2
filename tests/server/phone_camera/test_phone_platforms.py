"""The camera page against stand-ins for what Android and iOS are known to do."""

from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from referee.media.capture.phone import PhoneFeed
from referee.media.frames import Frame
from tests.browser import PHONE, launch

# Chromium on Android puts off `toBlob` until the page is idle, which may be never.
ANDROID = "HTMLCanvasElement.prototype.toBlob = () => {};"
# Safari 15 has no OffscreenCanvas, lists the selfie camera first, and grants a first wake lock only during a tap.
IPHONE = """
    delete window.OffscreenCanvas;
    const lenses = { selfie: "Ultra-Weitwinkel-Frontkamera", main: "Rückkamera", wide: "Ultra-Weitwinkel-Rückkamera" };
    const devices = navigator.mediaDevices, open = devices.getUserMedia.bind(devices);
    devices.enumerateDevices = async () =>
        Object.entries(lenses).map(([deviceId, label]) => ({ kind: "videoinput", deviceId, label }));
    devices.getUserMedia = async ({ video }) => {
        const deviceId = video.deviceId?.exact ?? "main", stream = await open({ video: true });
        const [track] = stream.getVideoTracks();
        track.getSettings = () => ({ deviceId, facingMode: deviceId === "selfie" ? "user" : "environment" });
        Object.defineProperty(track, "muted", { get: () => window.inACall });
        return stream;
    };
    Object.defineProperty(navigator, "wakeLock", { value: { request: async () => {
        if (window.event?.type !== "click") throw new DOMException("", "NotAllowedError");
        return (window.lock = { released: false, release() {} });
    } } });
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = launch(playwright, "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream")
        yield chromium
        chromium.close()


@pytest.fixture
def equipment():
    """Takes the phone's posts, and judges nothing."""
    return SimpleNamespace(source=PhoneFeed())


@pytest.fixture
def start(server, open_page):
    def start_(platform):
        phone = open_page(f"{server.url}camera", PHONE, expected=("net::ERR_",))
        phone.add_init_script(platform)
        phone.reload()
        phone.get_by_role("button", name="Start the camera").click()
        expect(phone.get_by_text("The referee is watching")).to_be_visible()
        return phone

    return start_


def test_an_android_phone_sends_pictures_without_idle_time_and_needs_no_tap_after_a_reload(start, equipment):
    phone = start(ANDROID)
    phone.reload()
    expect(phone.get_by_text("The referee is watching")).to_be_visible()
    assert next(item for item in equipment.source if isinstance(item, Frame)).size_wh == (1920, 1080)
    phone.get_by_role("button", name="Stop").click()
    phone.reload()
    expect(phone.get_by_role("button", name="Start the camera")).to_be_visible()
    expect(phone.locator("#state")).to_be_empty()


def test_an_iphone_films_with_its_widest_back_lens_stays_awake_and_says_when_it_is_muted(start):
    phone = start(IPHONE)
    expect(phone.get_by_label("Lens")).to_have_value("wide")
    assert phone.evaluate("lock") and not phone.locator(".notice:visible", has_text="awake").count()
    phone.evaluate("window.inACall = true")
    expect(phone.get_by_text("has paused its camera")).to_be_visible()
    phone.evaluate("window.inACall = false")
    expect(phone.get_by_text("The referee is watching")).to_be_visible()

    phone.reload()
    phone.get_by_text("Tap the screen once").click()
    expect(phone.get_by_text("Tap the screen once")).to_be_hidden()
