from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.game import Call, Reading, Seat, actions
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.player_stage import PlayerStage
from referee.table.camera_motion import RENEW_EVERY_S
from referee.table.geometry import EDGE_MIDDLES, Table
from tests.browser import PHONE, TV
from tests.media.capture.webcam import Webcam
from tests.media.films import film
from tests.server.setup.setup_family import (
    PATIENCE_MS,
    TABLE,
    card_names,
    cards_laid_out,
    drag,
    go_on,
    press,
    still_camera,
    wait_until,
    way_to,
)
from tests.streams import MjpegServer

SCALE = 0.25  # of the demo's picture: these tests need its outline, not its cards
PLACES = dict(zip(Seat, [(0.3, 0.1), (0.7, 0.1), (0.7, 0.9), (0.3, 0.9)], strict=True))
# Its north is not where the finder would put it.
SEATED = Table(picture=TABLE.picture, corners=np.roll(TABLE.corners, 1, axis=0).tolist(), places=PLACES)


@pytest.fixture
def equipment(runtime, monkeypatch):
    equipment = Equipment(runtime, EquipmentOptions(speech_model=None))
    monkeypatch.setattr(PlayerStage, "see", lambda *_: None)  # MediaPipe is slow to load, and no test here needs it
    yield equipment
    equipment.stop()


@pytest.fixture(autouse=True)
def webcam(monkeypatch):
    """Stands in for this computer's cameras, so that no test switches on a real one."""
    return Webcam(monkeypatch, has_mjpeg=True)


@pytest.fixture
def watch(equipment, tmp_path):
    """Gives the referee a camera that shows one picture."""
    with ExitStack() as stack:

        def watch_(image):
            phone = stack.enter_context(MjpegServer(still_camera(tmp_path, image), rate_hz=2))
            equipment.watch(phone.url)
            wait_until(lambda: equipment.picture() is not None)
            return phone

        yield watch_


@pytest.fixture
def at_outline(equipment, server, open_page, watch):
    """The outline editor, on the demo's table with two to a side."""
    equipment.set_table(SEATED)
    watch(small(cards_laid_out()))

    def open_(**options):
        page = open_page(f"{server.url}setup?step=outline", **options)
        expect(page.get_by_label("corner 1")).to_be_visible(timeout=PATIENCE_MS)
        return page

    return open_


def two_views(folder, first, second):
    options = {"codec": "mjpeg", "pix_fmt": "yuvj420p", "sound": None, "size_wh": first.shape[1::-1]}
    return film(folder / "moved.avi", times=[0, 1], paint=lambda t, _: (first, second)[round(t)], **options)


def small(image):
    return cv2.resize(image, None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)


def heading(page):
    return page.get_by_role("heading")


def near(pixels, within=1.5):
    return pytest.approx(np.multiply(pixels, SCALE), abs=within)


def test_a_camera_is_chosen_by_its_preview_and_remembered_by_its_name(store, server, open_page):
    page = open_page(f"{server.url}setup")
    expect(page.get_by_role("button", name="Cards", exact=True)).to_be_disabled()
    press(page, "Table camera")
    expect(heading(page)).to_have_text("Is this your table?")
    expect(page.get_by_label("The camera's picture")).to_be_visible(timeout=PATIENCE_MS)
    assert store.settings.source == "camera:Table camera"


def test_without_a_camera_set_up_is_names_and_play_and_the_next_evening_one_click(scorekeeper, server, open_page):
    page = open_page(f"{server.url}setup", PHONE)
    go_on(page, "Who is playing", "No camera: just keep the score")
    page.get_by_label("North's name").fill("<b>Upstairs</b>")
    page.keyboard.press("Enter")
    page.keyboard.type("Downstairs")
    go_on(page, "House rules", "House rules")
    page.get_by_label("Bubbles are wild").check()
    go_on(page, "Who is playing", "Done")
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_url(server.url)
    assert scorekeeper.game.house.wild_bubbles and not scorekeeper.practising
    assert scorekeeper.game.names.players == {Seat.NORTH: "<b>Upstairs</b>", Seat.EAST: "Downstairs"}

    scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.EAST, True)))
    scorekeeper.paused = True
    page.goto(f"{server.url}setup")
    expect(page.locator(".standing").first).to_contain_text("<b>Upstairs</b>")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(page, "Play")
    page.wait_for_url(server.url)
    assert scorekeeper.game.rounds and not scorekeeper.paused


def test_leaving_the_page_ends_the_practice_and_coming_back_begins_none(
    store, scorekeeper, practice, server, open_page
):
    store.change_settings(set_up=True)
    page, tv = open_page(f"{server.url}setup?step=players"), open_page(server.url)
    expect(tv.get_by_text("Practice:")).to_be_visible()
    practice.end()
    press(page, "Carry on setting up")
    assert scorekeeper.practising
    page.goto(f"{server.url}setup")
    expect(tv.get_by_text("Practice:")).to_be_hidden()
    assert not scorekeeper.practising


def test_the_table_is_found_again_once_the_camera_is_mounted_and_saved_on_going_on(
    equipment, server, open_page, tmp_path
):
    mounted = small(cards_laid_out())
    with MjpegServer(two_views(tmp_path, np.full_like(mounted, 200), mounted), rate_hz=3) as phone:
        equipment.watch(phone.url)
        page = open_page(f"{server.url}setup")
        expect(page.get_by_text("I cannot make out the table's edge")).to_be_visible(timeout=PATIENCE_MS)
        phone.seek(1)
        expect(page.get_by_text("I have found the table")).to_be_visible(timeout=PATIENCE_MS)
        assert equipment.table is None and page.locator(".notice:visible").count() == 0
        go_on(page, "Who is playing", "Players")
        assert np.array(equipment.table.corners) == near(TABLE.corners, within=5)
        boxes = {seat: page.get_by_label(f"{seat}'s name").bounding_box() for seat in Seat}
        assert boxes["west"]["x"] < boxes["north"]["x"] and boxes["north"]["y"] < boxes["east"]["y"]

        go_on(page, "Is this your table", "Camera")
        phone.seek(0)
        expect(page.get_by_text("Looking for the table")).to_be_visible(timeout=PATIENCE_MS)
        go_on(page, "Who is playing", "Players")
        assert np.array(equipment.table.corners) == near(TABLE.corners, within=5)  # a covered lens wipes nothing


def test_crossed_corners_are_not_saved_and_no_change_of_outline_moves_a_player(equipment, at_outline):
    page = at_outline(size=PHONE)
    first, second, third, fourth = SEATED.corners
    screen = page.context.new_cdp_session(page)
    for dot, corner in [("corner 1", np.add(second, (300, 0))), ("corner 2", first)]:
        start, end = way_to(page, dot, corner)
        for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
            touches = [{"x": x, "y": y} for x, y in points]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    expect(page.locator("#outline .advice")).to_contain_text("no lines cross")
    press(page, "Done")
    expect(heading(page)).to_have_text("The table's outline")
    assert np.array(equipment.table.corners) == near(SEATED.corners)

    # The dots are uncrossed the long way round, so that each ends on another corner than it began on.
    drag(page, "corner 3", np.add(fourth, (0, 110)))
    drag(page, "corner 4", third)
    expect(page.locator("#outline .advice")).to_contain_text("all that I need")
    page.reload()
    expect(page.get_by_label("corner 1")).to_be_visible()
    moved = [first, np.add(second, (300, 0)), third, np.add(fourth, (0, 110))]
    assert np.array(equipment.table.corners) == near(moved, within=3)

    press(page, "Find the table")
    go_on(page, "Is this your table", "Done")
    assert np.array(equipment.table.corners) == near(SEATED.corners, within=5) and equipment.table.places == PLACES


def test_a_round_table_is_marked_by_its_rim_as_the_referee_will_see_it(equipment, at_outline):
    page = at_outline()
    page.get_by_text("Round or oval").click()
    page.get_by_text("Lens and table size").click()
    page.get_by_label("Bend the outline").fill("0.3")
    page.get_by_label("Lens angle").fill("110")
    rim = [(700, 290), (1230, 300), (1220, 800), (720, 790)]
    for number, pixel in enumerate(rim, 1):
        drag(page, f"rim {number}", pixel)
    go_on(page, "Is this your table", "Done")
    assert equipment.table.to_picture(list(EDGE_MIDDLES.values())) == near(rim)
    assert (equipment.table.distortion, equipment.table.fov, equipment.table.shape) == (0.3, 110, "round")


def test_turning_the_seats_renames_them_and_moves_nothing_and_back_is_a_screen_back(equipment, at_outline):
    page = at_outline()
    place, centre_corner = SEATED.to_picture([(0.6, 0.05), (0.2, 0.35)])
    drag(page, "east's place", place)
    drag(page, "centre 1", centre_corner)
    press(page, "Turn the seats")
    go_on(page, "Who is playing", "Players")
    table = equipment.table
    assert np.array(table.corners) == near(TABLE.corners)
    assert table.to_picture(table.places[Seat.NORTH])[0] == near(place)
    assert table.centre == pytest.approx((0.35, 0.3, 0.7, 0.8), abs=0.02)
    page.go_back()
    expect(heading(page)).to_have_text("The table's outline")


def test_names_are_saved_as_typed_and_an_open_page_undoes_none_from_a_phone(store, server, open_page):
    laptop, phone = (open_page(f"{server.url}setup?step=players", size) for size in (TV, PHONE))
    phone.get_by_label("North's name").fill("Upstairs")
    expect(laptop.get_by_label("North's name")).to_have_value("Upstairs")
    laptop.get_by_label("East's name").fill("Downstairs")
    laptop.get_by_role("link", name="Control").click()
    wait_until(lambda: store.settings.players == {Seat.NORTH: "Upstairs", Seat.EAST: "Downstairs"})


def test_the_rest_is_one_tap_away_and_sound_comes_forward_when_it_fails(store, status, server, open_page):
    server.network.lan = True
    page = open_page(f"{server.url}setup?step=players", PHONE)
    status.show("hearing", "There is no microphone.")
    expect(page.get_by_role("button", name="Check the sound")).to_be_visible()
    go_on(page, "Where can the camera go", "Mounting")
    page.get_by_label("Watch for signals").uncheck()
    wait_until(lambda: not store.settings.gestures)
    go_on(page, "Phones and the TV", "Phones and TV")
    page.evaluate("window.confirm = (question) => { window.asked = question; return false; }; null")
    page.get_by_role("button", name="This computer only").click()
    assert "cuts off every phone" in page.evaluate("asked") and server.network.lan


def test_saying_that_the_outline_fits_ends_the_camera_has_moved(store, status, equipment, server, open_page, tmp_path):
    store.change_settings(set_up=True)
    equipment.set_table(TABLE)
    scenes = np.random.default_rng(0).integers(0, 255, (2, 27, 48, 3), np.uint8).repeat(10, axis=1).repeat(10, axis=2)
    with MjpegServer(two_views(tmp_path, *scenes), rate_hz=5) as phone:
        equipment.watch(phone.url)
        page = open_page(f"{server.url}setup")
        wait_until(lambda: equipment.explained)
        proven_at = equipment.explained.seen.t + 2 * RENEW_EVERY_S  # only landmarks that have stayed can be missed
        wait_until(lambda: equipment.explained.seen.t > proven_at)
        phone.seek(1)
        expect(page.get_by_text("camera has moved")).to_be_visible(timeout=PATIENCE_MS)
        press(page, "Play")
        wait_until(lambda: status.trouble is None)


def test_a_persons_names_for_cards_outlive_everything_and_the_referees_guesses_do_not(
    equipment, server, open_page, watch
):
    equipment.set_table(TABLE)
    watch(cards_laid_out("red", "green", "yellow", "blue", "pink", "bubble", "back"))
    page = open_page(f"{server.url}setup?step=cards")
    expect(page.get_by_text("No card is named purple yet")).to_be_visible(timeout=PATIENCE_MS)
    names, guessed = page.get_by_label("This card's name"), card_names(page)
    for kind, name in [("red", " <i>Holly "), ("green", None)]:
        page.evaluate("(name) => { window.prompt = () => name; }", name)
        names.nth(guessed.index(kind)).select_option(label="another name…")
    names.nth(guessed.index("yellow")).select_option(label="not a card")
    chosen = card_names(page)

    page.get_by_text("UNO", exact=True).click()
    expect(names.nth(guessed.index("bubble"))).not_to_have_value("bubble")
    page.get_by_text("The box", exact=True).click()
    press(page, "look again")
    assert sorted(card_names(page)) == sorted(chosen) and {"<i>holly", "green", "bubble"} < set(chosen)
    page.reload()
    expect(names).to_have_count(7)
    go_on(page, "Who is playing")
    assert set(equipment.deck.kinds) == set(chosen) - {""}

    go_on(page, "Try one call", "Try a call")
    press(page, "Lights on!")
    expect(page.locator(".tasks .done")).to_have_count(2)
    go_on(page, "Show me your cards", "Cards")
    expect(page.locator("#taught img")).to_have_count(6)
    page.get_by_label("The name of <i>holly").select_option(label="remove")
    go_on(page, "Who is playing")
    assert set(equipment.deck.kinds) == set(chosen) - {"", "<i>holly"}
