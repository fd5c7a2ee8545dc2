import re

import pytest
from playwright.sync_api import expect

from referee.game import Team, actions
from referee.judge.explanation import Role
from referee.store.report import unpacked
from tests.browser import PHONE
from tests.server.review.review_games import UNEVEN_FRAMES_S, card, keep_clip, moment, play_round, win

# The time that the frame on the screen says it was taken at, from the bars that `tests.media.films` paints.
TIME_SHOWN = """() => {
  const video = document.querySelector("#player video");
  if (video.seeking || video.readyState < 2) return null;
  const pen = new OffscreenCanvas(120, 4).getContext("2d");
  pen.drawImage(video, 0, 0, 120, 4);
  const bits = [...Array(12).keys()].map((bit) => (pen.getImageData(bit * 10 + 5, 3, 1, 1).data[1] > 128) << bit);
  return bits.reduce((sum, bit) => sum + bit) / 100;
}"""
IS_DRAWN = """([x, y]) => {
  const [video, canvas] = ["#player video", "canvas.seen"].map((name) => document.querySelector(name));
  const [inner, outer] = [video, canvas ?? video].map((element) => element.getBoundingClientRect());
  const at = [inner.left - outer.left + x * inner.width, inner.top - outer.top + y * inner.height];
  return canvas?.getContext("2d").getImageData(...at, 1, 1).data[3] > 0;
}"""


def wait_for_frame(page, seconds):
    page.wait_for_function(f"(seconds) => ({TIME_SHOWN})() === seconds", arg=seconds)


def press(page, name):
    page.get_by_role("button", name=name).click()


@pytest.fixture
def open_round(server, open_page):
    def open_(**options):
        page = open_page(f"{server.url}review", **options)
        with page.expect_response("**/frames*"):
            page.get_by_role("link", name="Round 1").click()
        page.wait_for_selector("#player.ready")
        return page

    return open_


def test_stepping_shows_every_frame_once_though_they_come_unevenly(runtime, open_round):
    win(runtime)
    keep_clip(runtime)
    page = open_round()
    for seconds in UNEVEN_FRAMES_S[1:7]:
        press(page, "One frame on")
        wait_for_frame(page, seconds)
    page.keyboard.press("ArrowLeft")
    wait_for_frame(page, UNEVEN_FRAMES_S[5])
    press(page, "West took purple")
    wait_for_frame(page, 0.5)
    expect(page.locator(".caption")).to_have_text("West took purple, gave bubble")
    press(page, "¼")
    page.keyboard.press("Space")
    page.wait_for_function(
        "() => (v => v.playbackRate === 0.25 && v.currentTime > 0.6)(document.querySelector('video'))"
    )


def test_zoom_fills_a_phones_screen_with_the_shown_hand(runtime, open_round):
    play_round(runtime)
    keep_clip(runtime)
    page = open_round(size=PHONE)
    page.emulate_media(reduced_motion="reduce")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    before = page.locator("video").bounding_box()
    page.get_by_role("button", name="Hand", exact=True).click()
    after, screen = page.locator("video").bounding_box(), page.locator(".screen").bounding_box()
    hand_middle = after["x"] + after["width"] * 0.79  # the blue patch, on a table with a rim
    assert after["height"] > 1.5 * before["height"]
    assert hand_middle == pytest.approx(screen["x"] + screen["width"] / 2, abs=15)
    assert page.evaluate("document.querySelector('video').currentTime") == pytest.approx(2.3, abs=0.01)


def test_the_wide_picture_is_two_taps_away(runtime, open_round):
    play_round(runtime)
    keep_clip(runtime)
    page = open_round()
    press(page, "Wide picture")
    press(page, "Keep them secret")
    expect(page.locator(".gestures")).to_have_count(0)
    press(page, "Wide picture")
    page.get_by_role("link", name="Show me").click()
    expect(page.get_by_role("button", name="North: touching the nose")).to_be_visible()
    page.get_by_role("link", name="Hide the secrets").click()
    expect(page.get_by_role("button", name="Wide picture")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("button", name="Wide picture")).to_be_visible()


def test_what_i_see_lies_on_the_card_and_can_be_switched_off(runtime, open_round):
    win(runtime)
    keep_clip(runtime, moments=[moment(0, {card(1, (0.25, 0.75), "red"): Role.DISCARD})])
    page = open_round()
    page.emulate_media(reduced_motion="reduce")
    page.wait_for_function(f"() => ({IS_DRAWN})([0.25, 0.72]) && !({IS_DRAWN})([0.75, 0.25])")
    press(page, "What I see")
    expect(page.locator("canvas.seen")).to_have_count(0)


def test_the_tv_follows_the_player_until_the_review_ends(runtime, scorekeeper, server, open_page, open_round):
    play_round(runtime)
    keep_clip(runtime, moments=[moment(t, {}) for t in range(3)])
    scorekeeper.act(actions.dispute)
    page, tv = open_round(), open_page(server.url)
    press(page, "Show on the TV")
    expect(page.get_by_role("button", name="Take it off the TV")).to_be_visible()
    tv.wait_for_function("() => document.querySelector('video')?.currentTime > 0")
    press(page, "One frame back")
    press(page, "A swap")
    paused_at_the_swap = (
        "() => (v => v.paused && Math.abs(v.currentTime - 0.5) < 0.05)(document.querySelector('video'))"
    )
    tv.wait_for_function(paused_at_the_swap)
    with tv.expect_response("**/tv/parts"), tv.expect_response("**/position"):
        tv.reload()
    tv.wait_for_selector("canvas.seen")
    tv.wait_for_function(paused_at_the_swap)
    press(page, "The ruling stands")
    expect(tv.locator("video")).to_be_hidden()
    expect(page.get_by_role("button", name="Show on the TV")).to_be_visible()


def test_a_clip_appears_by_itself_and_overturning_hides_a_reopened_games_picture(
    runtime, scorekeeper, server, open_page
):
    win(runtime)
    page = open_page(f"{server.url}review/1/3")
    expect(page.get_by_text("No replay of this round")).to_be_visible()
    keep_clip(runtime, 3)
    expect(page.locator("video")).to_have_attribute("src", re.compile("view=wide"))
    page.wait_for_selector("#player.ready")
    press(page, "Fix it")
    page.locator(".choice", has_text="West").click()
    page.locator(".choice", has_text="Not four").click()
    press(page, "Cancel")
    expect(page.locator("[name=shown_by][value=north]")).to_be_checked()
    press(page, "Fix it")
    expect(page.locator(".hand-picked [data-kind=yellow]")).to_have_count(4)
    page.locator(".hand-picked button").last.click()
    press(page, "Rule again")
    expect(page.locator("#overturn").get_by_text("tap all four cards")).to_be_visible()
    page.locator(".hand-kinds [data-kind=pink]").click()
    press(page, "Rule again")
    expect(page.locator("video")).to_have_attribute("src", re.compile(r"\.mp4$"))
    expect(page.locator("h1")).to_have_text("A broken bulb for North & South")
    assert scorekeeper.game.score.plugs(Team.NORTH_SOUTH) == 2


def test_a_report_is_saved_with_its_note_after_saying_what_it_shows(runtime, open_round):
    play_round(runtime)
    keep_clip(runtime)
    page = open_round()
    press(page, "Save this round for a report")
    expect(page.get_by_text("your room, faces")).to_be_visible()
    page.get_by_label("What went wrong?").fill("Four\nyellows")
    with page.expect_download() as saved:
        press(page, "Save the file")
    with unpacked(saved.value.path()) as report:
        assert report.summary.note == "Four\nyellows"


def test_a_game_is_deleted_only_once_confirmed(runtime, server, open_page):
    play_round(runtime)
    page = open_page(f"{server.url}review")
    page.evaluate("() => { window.confirm = () => false; }")
    press(page, "Delete this game")
    page.reload()
    press(page, "Delete this game")
    expect(page.get_by_text("Nothing to review yet")).to_be_visible()
