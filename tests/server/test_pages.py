"""The TV and the phone in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from referee.assets import DEMO, WEB
from referee.game import Call, Seat, Team, actions
from referee.pipeline.status import Status
from referee.server.scoreboard.display import Replay
from referee.server.serve import Server
from referee.store.settings import MAX_NAME_LENGTH
from tests.browser import PHONE
from tests.server import situations
from tests.server.review import review_games
from tests.server.situations import PLUG_FOR_NORTH, SITUATIONS, rule

SPILLS = """() => [...document.querySelectorAll('main :not(svg *)')].filter(element => {
    const box = element.getBoundingClientRect();
    const frame = (element.parentNode.closest('[data-fit]') || document.documentElement).getBoundingClientRect();
    const sideways = box.left < frame.left - 2 || box.right > frame.right + 2;
    const upright = getComputedStyle(element).display != 'inline' && !element.matches('svg');
    if (!box.width || element.closest('.stage, .notes li:not(.past)')) return false;
    return (sideways || upright && (box.top < frame.top - 2 || box.bottom > frame.bottom + 2));
}).map(element => element.outerHTML.slice(0, 80))"""
PICTURES_LOADED = """() => [...document.querySelectorAll('main img, main video')]
    .every(element => element.hidden || element.naturalWidth || element.videoWidth)"""
COUNT_CHIMES = """() => {
    window.chimes = 0;
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (when) { window.chimes++; start.call(this, when); };
}"""

# No voice is installed where the tests run, so the browser is given a list of them.
RECORD_SPEECH = """voices => {
    window.spoken = [];
    window.SpeechSynthesisUtterance = function (text) { this.text = text; };
    speechSynthesis.getVoices = () => voices;
    speechSynthesis.speak = said => spoken.push([said.voice.name, said.text]);
}"""


@pytest.fixture
def display(server):
    return server.app.extensions["referee"].display


def plugs(page, team="north-south"):
    return page.locator(f".team.{team} .plugs .won")


def name_everyone(runtime, name):
    runtime.store.change_settings(players=dict.fromkeys(Seat, name))
    runtime.seating.agree()


def test_every_situation_fits_every_tv_with_the_widest_names(
    runtime, scorekeeper, status, practice, display, server, open_page
):
    tv = open_page(server.url)
    tv.emulate_media(reduced_motion="reduce")
    tv.evaluate("document.fonts.ready.then(() => {})")
    clock = display.clock
    for situation, words in SITUATIONS.items():
        practice.end()
        runtime.game_night.new_game(leave=True)
        vars(status).update(vars(Status()))
        display.clock = clock
        name_everyone(runtime, "W" * MAX_NAME_LENGTH)
        situation(runtime, display)
        tv.wait_for_selector(
            f"[data-game='{scorekeeper.game_id}'][data-revision='{scorekeeper.game.revision}']", state="attached"
        )
        expect(tv.locator("main")).to_contain_text(words)
        tv.wait_for_function(PICTURES_LOADED)
        assert tv.evaluate(SPILLS) == [], situation.__name__
    for width, height in [(3840, 2160), (1024, 768), (1920, 900)]:
        tv.set_viewport_size({"width": width, "height": height})
        tv.wait_for_function(f"() => ({SPILLS})().length == 0")


def test_the_phone_never_scrolls_sideways(runtime, display, server, open_page):
    name_everyone(runtime, "W" * MAX_NAME_LENGTH)
    situations.crowded(runtime, display)
    phone = open_page(server.url, {"width": 320, "height": 640})

    def assert_fit(*paths):
        for path in paths:
            phone.goto(server.url + path)
            phone.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
            assert phone.evaluate("document.documentElement.scrollWidth") == 320, path

    assert_fit("", "control", "control/players", "control/carry-on/1", "review/1/3", "review/1/4")
    runtime.game_night.new_game(leave=True)
    situations.winner(runtime, display)
    assert_fit("", "control", "review", "records")


def test_a_phone_keeps_score_and_the_tv_follows(server, open_page):
    tv, phone = open_page(server.url), open_page(server.url + "control", PHONE)
    phone.get_by_label("This device calls for").select_option("south")
    phone.reload()
    phone.get_by_role("button", name="Lights on!").click()
    expect(tv.locator(".scene")).to_contain_text("South called")

    for _ in range(4):
        phone.locator(".hand-kinds [data-kind=pink]").click()
    phone.get_by_role("button", name="Score it").click()
    expect(tv.locator(".scene")).to_contain_text("North had four pink bulbs")
    expect(plugs(tv)).to_have_count(1)
    expect(plugs(phone)).to_have_count(1)
    expect(phone.locator(".hand-picked button")).to_have_count(0)

    phone.get_by_role("button", name="Fix it").click()
    phone.get_by_text("Correct the score").click()
    phone.locator("[data-count='east-west plug']").get_by_role("button", name="3").click()
    expect(tv.locator(".scene.winner h1")).to_have_text("East & West")
    phone.get_by_role("button", name="New game, same teams").click()
    expect(plugs(tv, "east-west")).to_have_count(0)


def test_a_half_entered_hand_is_dropped_when_the_camera_rules_first(runtime, server, open_page):
    phone = open_page(server.url + "control", PHONE)
    phone.keyboard.press("f")
    phone.locator(".hand-kinds [data-kind=red]").click()
    rule(runtime, PLUG_FOR_NORTH)
    expect(phone.locator("#hand")).to_be_hidden()
    expect(phone.locator(".hand-picked button")).to_have_count(0)


def test_a_half_entered_hand_outlasts_another_phones_call_and_is_refused_in_its_form(scorekeeper, server, open_page):
    phone = open_page(server.url + "control", PHONE, expected=["400"])
    phone.get_by_text("Enter a hand").click()
    phone.locator(".choice", has_text="North").click()
    for _ in range(4):
        phone.locator(".hand-kinds [data-kind=red]").click()
    scorekeeper.act(lambda game, t: actions.call(game, t, Call.OFF, Seat.SOUTH))
    expect(phone.locator("[name=call][value=off]")).to_be_checked()
    phone.get_by_role("button", name="Score it").click()
    expect(phone.locator(".hand-problem")).to_contain_text("the hand that counts is East's or West's")
    expect(phone.locator(".hand-picked button")).to_have_count(4)


def test_the_second_half_of_a_double_tap_does_not_press_what_moved_under_it(scorekeeper, server, open_page):
    phone = open_page(server.url + "control", {"width": 390, "height": 1600})
    phone.clock.set_fixed_time(0)
    phone.keyboard.press("o")
    for label in ("North", "Not four of a kind"):
        phone.locator(".choice", has_text=label).click()
    spot = phone.get_by_role("button", name="Score it").bounding_box()
    x, y = spot["x"] + 30, spot["y"] + 20
    phone.mouse.click(x, y)
    undo = phone.get_by_role("button", name="Undo broken bulb")
    undo.evaluate(f"button => Object.assign(button.style, {{position: 'fixed', left: '{x - 9}px', top: '{y - 9}px'}})")
    phone.mouse.click(x, y)
    phone.keyboard.press("d")
    expect(phone.locator("#toast")).to_have_text("Done: round 1 disputed.")
    assert scorekeeper.game.round.reading


def test_the_winners_screen_leads_to_each_kind_of_next_game(runtime, scorekeeper, display, server, open_page):
    runtime.store.change_settings(players=dict(zip(Seat, ["Ann", "Bo", "Cy", "Di"], strict=True)))
    runtime.seating.agree()
    situations.game_night(runtime, display)
    tv = open_page(server.url)
    expect(tv.locator(".tonight")).to_have_text("Tonight: Ann & Cy 1 Bo & Di 1")
    tv.wait_for_function("() => document.querySelector('.winner video').currentTime > 0")
    for key, shown in [("r", ".scene.signals"), ("b", ".scene.winner"), ("w", ".replay video")]:
        tv.keyboard.press(key)
        expect(tv.locator(shown)).to_be_visible()
    tv.wait_for_function("() => document.querySelector('.replay video').currentTime > 0")
    tv.keyboard.press("s")
    expect(tv.locator(".team h2")).to_have_text(["Di & Cy", "Ann & Bo"])

    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    tv.get_by_role("link", name="New players").click()
    tv.get_by_label("North").fill("Ed")
    tv.get_by_role("button", name="Start their game").click()
    expect(tv.locator(".tv .team h2")).to_have_text(["Ed & Cy", "Ann & Bo"])


def test_a_ruling_is_spoken_only_by_a_voice_on_the_device(runtime, server, open_page):
    online = {"name": "online", "lang": "en-GB", "localService": False, "default": True}
    without, with_own = open_page(server.url), open_page(server.url)
    without.evaluate(RECORD_SPEECH, [online])
    with_own.evaluate(RECORD_SPEECH, [online, {"name": "own", "lang": "en-US", "localService": True}])
    rule(runtime, PLUG_FOR_NORTH)
    expect(plugs(without)).to_have_count(1)
    with_own.wait_for_function("() => spoken.length")
    without.evaluate("new Promise(done => setTimeout(done, 800))")
    said = "North had four red bulbs. The signal worked! A plug for North and South."
    assert (with_own.evaluate("spoken"), without.evaluate("spoken")) == ([["own", said]], [])


def test_the_laptops_keys_run_the_tv(runtime, display, server, open_page):
    tv = open_page(server.url)
    for key, now_s, words in [("c", 0, "3"), ("o", 9, "Lights on!"), ("w", 9, "Lights off!"), ("x", 9, "Swap away!")]:
        display.clock = lambda now_s=now_s: now_s
        tv.keyboard.press(key)
        expect(tv.locator(".scene")).to_contain_text(words)

    situations.ten_answers(runtime, display)
    expect(tv.locator(".answer")).to_have_count(4)
    tv.keyboard.press("6")
    expect(tv.locator(".scene")).to_contain_text("Play the round again")
    expect(tv.locator(".answer")).to_have_count(0)

    tv.keyboard.press("p")
    expect(tv.get_by_role("button", name="Open to the home network")).to_be_visible()
    tv.keyboard.press("Escape")
    expect(tv.locator("#pairing")).to_be_hidden()


def test_a_question_is_asked_in_steps_that_the_tv_and_the_phone_share(runtime, display, server, open_page):
    situations.ten_answers(runtime, display)
    tv, phone = open_page(server.url), open_page(server.url + "control", PHONE)
    phone.get_by_role("button", name="West", exact=True).click()
    expect(tv.locator(".asked")).to_have_text("Four of a kind?")
    tv.keyboard.press("b")
    expect(phone.locator(".asked")).to_have_text("Who showed?")
    expect(tv.locator(".asked")).to_have_text("Who showed?")
    tv.keyboard.press("2")
    expect(tv.locator(".scene .eyebrow")).to_have_text("“Lights off!” East's hand.")
    phone.get_by_role("button", name="Yes").click()
    expect(tv.locator(".scene")).to_contain_text("East had four of a kind. Caught!")


def test_watch_again_plays_slows_and_ends_on_a_choice_and_the_phones_buttons_stay_put(runtime, server, open_page):
    review_games.play_round(runtime)
    review_games.keep_clip(runtime)
    tv, phone = open_page(server.url), open_page(server.url + "control", PHONE)
    tv.evaluate(
        "document.addEventListener('ratechange', event => window.slowed ||= event.target.playbackRate < 1, true)"
    )
    places = [button.bounding_box() for button in phone.locator(".call, .three button").all()]
    expect(tv.locator(".keys")).to_have_css("opacity", "0")
    phone.get_by_role("button", name="Watch again").click()
    expect(tv.locator(".notes")).to_contain_text("West's swap began 1.5 s before the call")
    expect(tv.locator(".ending")).to_have_css("opacity", "1")
    assert tv.evaluate("document.querySelector('.stage video').currentTime > 2.8 && window.slowed")
    expect(phone.get_by_role("button", name="The ruling stands")).to_be_visible()
    assert [button.bounding_box() for button in phone.locator(".call, .three button").all()] == places
    for key, then in [("2", "What was the call?"), ("1", "Who showed?"), ("3", "Four of a kind?"), ("2", "overturned")]:
        tv.keyboard.press(key)
        expect(tv.locator(".scene")).to_contain_text(then)
    expect(tv.locator(".scene")).to_contain_text("South did not have four of a kind")
    tv.mouse.move(9, 9)
    expect(tv.locator(".keys")).to_have_css("opacity", "1")


def test_nothing_can_be_pressed_before_a_pages_scripts_have_run(server, open_page):
    page, held = open_page(server.url + "review"), []
    page.route("**/control.js", lambda route: held.append(route))
    with page.expect_request("**/control.js"):
        page.goto(server.url + "control", wait_until="commit")
    expect(page.locator("#fix-it")).to_be_attached()
    expect(page.locator("#fix-it")).to_be_hidden()
    held[0].continue_()
    page.get_by_role("button", name="Fix it").click()
    expect(page.get_by_text("Correct the score")).to_be_visible()


def test_a_double_tap_counts_once_even_if_the_page_redraws_between(runtime, scorekeeper, server, open_page):
    rule(runtime, PLUG_FOR_NORTH, PLUG_FOR_NORTH)
    phone = open_page(server.url + "control", PHONE)
    phone.clock.set_fixed_time(0)
    phone.get_by_role("button", name="Undo").click()
    expect(plugs(phone)).to_have_count(1)
    phone.get_by_role("button", name="Undo").click()
    phone.get_by_role("button", name="Dispute round 1").click()
    expect(phone.locator(".dispute")).to_contain_text("Round 1 is disputed")
    assert scorekeeper.game.score.plugs(Team.NORTH_SOUTH) == 1


def test_names_and_kinds_stay_text(runtime, status, display, server, open_page):
    name = "<i id=x>{{7}}\"'&amp;"
    name_everyone(runtime, name)
    situations.earlier_question(runtime, display)
    status.centre, status.notices["x"] = (name,), name
    for path in ("", "control"):
        page = open_page(server.url + path)
        expect(page.locator(".team h2").first).to_have_text(f"{name} & {name} 3")
        expect(page.locator("#x")).to_have_count(0)


def test_sound_effects_play_until_muted_and_the_mute_is_kept(runtime, store, server, open_page):
    tv = open_page(server.url)
    tv.evaluate(COUNT_CHIMES)
    tv.mouse.click(5, 5)
    tv.wait_for_function("() => !sounds.blocked()")
    rule(runtime, PLUG_FOR_NORTH)
    tv.wait_for_function("() => chimes == 4")
    tv.keyboard.press("m")
    expect(tv.get_by_role("button", name="Unmute")).to_be_visible()
    rule(runtime, PLUG_FOR_NORTH)
    expect(plugs(tv)).to_have_count(2)
    assert tv.evaluate("chimes") == 4
    assert store.settings.muted


def test_a_replay_on_the_tv_obeys_its_commands_and_outlasts_a_reload(display, server, open_page):
    tv = open_page(server.url)

    def video_is(condition):
        tv.wait_for_function(f"() => {{ const video = document.querySelector('video'); return video && {condition}; }}")

    display.show(Replay(DEMO / "game.mp4", "Round 1", position_s=2))
    video_is("!video.paused && video.currentTime > 2")
    display.steer(playing=False, position_s=1.5, rate=0.25)
    video_is("video.paused && video.currentTime == 1.5 && video.playbackRate == 0.25")
    display.clock = lambda: 0
    display.steer(playing=True, rate=1)
    display.clock = lambda: 30
    display.steer(playing=False)
    tv.reload()
    video_is("video.paused && video.currentTime == 31.5 && !video.seeking")
    tv.keyboard.press("b")
    expect(tv.locator("video")).to_have_count(0)


def test_the_tv_says_when_it_is_disconnected_and_catches_up(runtime, equipment, server, open_page):
    tv = open_page(server.url, expected=["net::ERR_"])
    server.stop()
    expect(tv.locator("#disconnected")).to_be_visible()
    rule(runtime, PLUG_FOR_NORTH)
    again = Server(runtime, equipment, server.network.port)
    again.start()
    try:
        expect(plugs(tv)).to_have_count(1)
        expect(tv.locator("#disconnected")).to_be_hidden()
    finally:
        again.stop()


@pytest.mark.parametrize(
    "name",
    [
        "api.js",
        "sounds.js",
        "speech.js",
        "tv.js",
        "replay.js",
        "seen.js",
        "asking.css",
        "tv-replay.css",
        "base.css",
        "tv.css",
        "tv-scenes.css",
    ],
)
def test_the_tv_needs_nothing_newer_than_es5_and_chromium_53(name):
    newer = {
        "js": r"=>|`|\.\.\.|\?\.|\?\?|\b(let|const|class|async|import|fetch|Promise)\b",
        "css": r"grid|[ ;{]gap:|[ ;{]inset:|\b(clamp|min|max)\(|#[0-9a-f]{8}\b|:(is|has|where)\(|sticky|https?:",
    }
    code = re.sub(r"/\*.*?\*/|// [^\n]*", "", next(WEB.glob(f"*/{name}")).read_text(encoding="utf-8"), flags=re.DOTALL)
    assert not re.search(newer[name.rpartition(".")[2]], code)
