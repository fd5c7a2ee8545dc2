from contextlib import ExitStack

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from referee.game import Call, Reading, Seat, actions
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.player_stage import PlayerStage
from referee.server.setup.outline import size_wh
from referee.table.geometry import EDGE_MIDDLES, Table
from tests.browser import PHONE, TV
from tests.media.capture.webcam import Webcam
from tests.media.films import film
from tests.server.setup.setup_family import (
    PATIENCE_MS,
    TABLE,
    cards_laid_out,
    drag,
    go_on,
    mark_corners,
    press,
    still_camera,
    wait_until,
    way_to,
)
from tests.streams import MjpegServer

SCALE = 0.25  # of the demo's picture: these tests need its outline, not its cards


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
def at_table_step(server, open_page, watch, monkeypatch):
    """With a table that the referee cannot find by itself."""
    monkeypatch.setattr("referee.server.setup.table.find_table", lambda seen: Table.whole_picture(size_wh(seen[0])))
    watch(small(cards_laid_out()))

    def open_(**options):
        page = open_page(f"{server.url}setup?step=table", **options)
        expect(page.get_by_label("corner 1")).to_be_visible(timeout=PATIENCE_MS)
        return page

    return open_


def small(image):
    return cv2.resize(image, None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)


def heading(page):
    return page.get_by_role("heading")


def near(pixels):
    return pytest.approx(np.multiply(pixels, SCALE), abs=1.5)


def test_a_camera_is_chosen_by_its_preview_and_remembered_by_its_name(store, server, open_page):
    page = open_page(f"{server.url}setup")
    go_on(page, "Which camera", "Set up")
    expect(page.get_by_role("button", name="Next")).to_be_disabled()
    press(page, "Table camera")
    expect(page.get_by_label("The camera's picture")).to_be_visible(timeout=PATIENCE_MS)
    assert store.settings.source == "camera:Table camera"


def test_without_a_camera_set_up_is_names_and_play_and_the_next_evening_one_click(scorekeeper, server, open_page):
    page = open_page(f"{server.url}setup", PHONE)
    go_on(page, "Which camera", "Set up")
    go_on(page, "Who is playing", "No camera: just keep the score")
    page.get_by_label("team east-west").fill("<b>Tinsel</b>")
    page.get_by_label("Bubbles are wild").check()
    go_on(page, "Phones and the TV")
    press(page, "Play")
    page.wait_for_url(server.url)
    assert scorekeeper.game.house.wild_bubbles and not scorekeeper.practising

    scorekeeper.act(lambda game, t: actions.rule_by_hand(game, t, Reading(Call.ON, Seat.EAST, True)))
    scorekeeper.paused = True
    page.goto(f"{server.url}setup")
    expect(page.locator(".standing").last).to_contain_text("<b>Tinsel</b>")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(page, "Play")
    page.wait_for_url(server.url)
    assert scorekeeper.game.rounds and not scorekeeper.paused


def test_leaving_the_page_ends_the_practice_and_coming_back_begins_none(scorekeeper, practice, server, open_page):
    page, tv = open_page(f"{server.url}setup"), open_page(server.url)
    go_on(page, "Which camera", "Set up")
    expect(tv.get_by_text("Practice:")).to_be_visible()
    practice.end()
    press(page, "Carry on setting up")
    assert scorekeeper.practising
    page.goto(f"{server.url}setup")
    expect(tv.get_by_text("Practice:")).to_be_hidden()
    assert not scorekeeper.practising


def test_a_finger_drags_corners_in_any_order_and_out_of_the_picture(equipment, at_table_step):
    page = at_table_step(size=PHONE)
    screen = page.context.new_cdp_session(page)
    for corner in [(1500, 1150), (400, 900)]:  # the first drag crosses the outline, so two corners change names
        start, end = way_to(page, "corner 4", corner)
        for kind, points in [("touchStart", [start]), ("touchMove", [end]), ("touchEnd", [])]:
            touches = [{"x": x, "y": y} for x, y in points]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": touches})
    go_on(page, "Who sits where")
    assert np.array(equipment.table.corners[2:]) == near([(1500, 1150), (400, 900)])


def test_a_round_table_is_marked_by_its_rim_as_the_referee_will_see_it(equipment, at_table_step):
    page = at_table_step()
    page.get_by_text("Round or oval").click()
    page.get_by_text("Lens and table size").click()
    page.get_by_label("Bend the outline").fill("0.3")
    page.get_by_label("Lens angle").fill("110")
    rim = [(1000, 150), (1500, 500), (900, 1000), (450, 560)]
    for number, pixel in enumerate(rim, 1):
        drag(page, f"rim {number}", pixel)
    go_on(page, "Who sits where")
    assert equipment.table.to_picture(list(EDGE_MIDDLES.values())) == near(rim)
    assert (equipment.table.distortion, equipment.table.fov, equipment.table.shape) == (0.3, 110, "round")


def test_turning_the_seats_renames_them_and_moves_nothing(equipment, at_table_step):
    page = at_table_step()
    mark_corners(page)
    go_on(page, "Who sits where")
    page.get_by_text("Two to a side").click()
    place, centre_corner = TABLE.to_picture([(0.4, 0.05), (0.2, 0.35)])
    drag(page, "east's head", TABLE.heads[Seat.EAST])
    drag(page, "east's place", place)
    drag(page, "centre 1", centre_corner)
    press(page, "Turn the seats")
    go_on(page, "Which cards do you have")
    table = equipment.table
    assert np.array(table.corners) == near(np.roll(TABLE.corners, -1, axis=0))
    assert list(table.heads) == [Seat.NORTH] and np.array(table.heads[Seat.NORTH]) == near(TABLE.heads[Seat.EAST])
    assert table.to_picture(table.places[Seat.NORTH])[0] == near(place)
    assert table.centre == pytest.approx((0.35, 0.3, 0.7, 0.8), abs=0.02)


def test_no_way_out_of_the_table_step_saves_the_placeholder(equipment, at_table_step):
    page = at_table_step()
    page.get_by_text("Round or oval").click()
    for way_out in ("Next", "Names", "Mount", "Cards"):
        press(page, way_out)
        expect(heading(page)).to_have_text("Where can the camera go?" if way_out == "Mount" else "Where is the table?")
    expect(page.locator("#toast")).to_contain_text("First drag the dots")
    assert equipment.table is None


def test_the_table_that_the_referee_finds_is_saved_once_it_is_accepted(equipment, server, open_page, watch):
    watch(small(cards_laid_out()))
    page = open_page(f"{server.url}setup?step=table")
    expect(page.get_by_text("where I think the table is")).to_be_visible(timeout=PATIENCE_MS)
    assert equipment.table is None
    go_on(page, "Who sits where")
    assert np.array(equipment.table.corners) == pytest.approx(np.multiply(TABLE.corners, SCALE), abs=5)


def test_a_drag_outlives_a_reload_and_back_is_a_step_back(equipment, at_table_step):
    page = at_table_step()
    mark_corners(page)
    wait_until(lambda: equipment.table and np.array(equipment.table.corners) == near(TABLE.corners))
    page.reload()
    expect(heading(page)).to_have_text("Where is the table?")
    go_on(page, "Who sits where")
    page.go_back()
    expect(heading(page)).to_have_text("Where is the table?")
    assert np.array(equipment.table.corners) == near(TABLE.corners)


def test_names_are_saved_as_typed_and_an_open_page_undoes_none_from_a_phone(store, server, open_page):
    laptop, phone = (open_page(f"{server.url}setup?step=names", size) for size in (TV, PHONE))
    phone.get_by_label("North", exact=True).fill("Upstairs")
    expect(laptop.get_by_label("North", exact=True)).to_have_value("Upstairs")
    laptop.get_by_label("East", exact=True).fill("Downstairs")
    laptop.get_by_role("link", name="Control").click()
    wait_until(lambda: store.settings.players == {Seat.NORTH: "Upstairs", Seat.EAST: "Downstairs"})


def test_on_a_phone_every_tab_has_its_label_and_cutting_phones_off_asks_first(server, open_page):
    server.network.lan = True
    page = open_page(f"{server.url}setup?step=phones", PHONE)
    expect(heading(page)).to_have_text("Phones and the TV")
    fits = "(tabs) => tabs.map((tab) => tab.offsetWidth > 0 && tab.scrollWidth <= tab.clientWidth && tab.innerText)"
    assert all(page.locator(".steps button").evaluate_all(fits))
    page.evaluate("window.confirm = (question) => { window.asked = question; return false; }; null")
    page.get_by_role("button", name="This computer only").click()
    assert "cuts off every phone" in page.evaluate("asked") and server.network.lan


def test_cards_only_has_no_rings_and_no_warning(store, at_table_step):
    page = at_table_step()
    mark_corners(page, [(500, 80), (1420, 80), (1420, 1000), (500, 1000)])
    expect(page.locator("#table .advice")).to_contain_text("North and South are out of view")
    go_on(page, "Where can the camera go", "Back")
    expect(page.locator(".mounts figcaption")).to_contain_text(["Shelf", "Tripod", "Lamp"])
    page.locator("#mount").get_by_text("Cards only").click()
    wait_until(lambda: not store.settings.gestures)
    go_on(page, "Who sits where", "Seats")
    expect(page.locator("#seats .advice")).to_have_text("From here I can see all that I need.")
    expect(page.get_by_label("north's head")).to_have_count(0)


def test_saying_that_the_outline_fits_ends_the_camera_has_moved(store, status, equipment, server, open_page, tmp_path):
    store.change_settings(set_up=True)
    equipment.set_table(TABLE)
    scenes = np.random.default_rng(0).integers(0, 255, (2, 27, 48, 3), np.uint8).repeat(10, axis=1).repeat(10, axis=2)
    options = {"codec": "mjpeg", "pix_fmt": "yuvj420p", "sound": None, "size_wh": size_wh(scenes[0])}
    video = film(tmp_path / "moved.avi", times=[0, 1], paint=lambda t, _: scenes[round(t)], **options)
    with MjpegServer(video, rate_hz=5) as phone:
        equipment.watch(phone.url)
        page = open_page(f"{server.url}setup")
        wait_until(lambda: equipment.frame_rate)
        phone.seek(1)
        expect(page.get_by_text("camera has moved")).to_be_visible(timeout=PATIENCE_MS)
        press(page, "Play")
        wait_until(lambda: status.trouble is None)


def test_cards_are_named_added_and_left_out_and_no_look_or_reload_undoes_it(equipment, server, open_page, watch):
    equipment.set_table(TABLE)
    watch(cards_laid_out("red", "green", "yellow", "blue", "pink", "bubble", "back"))
    page = open_page(f"{server.url}setup?step=cards")
    expect(page.get_by_text("differ only in number or rank will not work")).to_be_visible()
    press(page, "Look at the cards")
    expect(page.get_by_text("No card is named purple yet")).to_be_visible()
    names = page.get_by_label("This card's name")
    for name, select in [(" <i>Holly ", names.first), (None, names.nth(1))]:
        page.evaluate("(name) => { window.prompt = () => name; }", name)
        select.select_option(label="another name…")
    names.nth(2).select_option(label="not a card")
    chosen = [select.input_value() for select in names.all()]

    press(page, "Look again")
    press(page, "Add more cards")
    page.reload()
    expect(names).to_have_count(7)
    assert [select.input_value() for select in names.all()] == chosen and chosen[1]
    go_on(page, "Can I hear you", "Learn these")
    assert set(equipment.deck.kinds) == set(chosen) - {""} and "<i>holly" in chosen

    go_on(page, "Which cards do you have", "Back")
    expect(page.locator("#taught img")).to_have_count(6)
    page.get_by_label("The name of <i>holly").select_option(label="remove")
    go_on(page, "Who is playing", "Names")
    assert set(equipment.deck.kinds) == set(chosen) - {"", "<i>holly"}
