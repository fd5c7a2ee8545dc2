"""The detector and the deck, on rendered cards that neither has met."""

import json

import cv2
import numpy as np
import pytest

from referee.assets import DEMO
from referee.cards.boxes import Box, blend, group_overlapping
from referee.cards.deck.file import read_deck, write_deck
from referee.cards.deck.naming import UNO_KINDS, propose_names
from referee.cards.deck.teaching import look, picture_advice, teach
from referee.cards.stills import read_cards
from referee.errors import RefereeError
from referee.game.rules import BACK, BOX_KINDS
from referee.lab.benchmarks.hand_trials import Result, taught_deck, trials
from referee.lab.benchmarks.tabletop import SIDE_PX, InventedDeck, Lamp, lay_out, table_top, webcam

TOP = table_top(np.random.default_rng(4))
PRINTED = InventedDeck("night", np.random.default_rng(0))


def row_of(*kinds, step=0.12):
    return [(kind, 0.25 + step * n, 0.5, 0.1) for n, kind in enumerate(kinds)]


def kinds_in(image, detector, deck):
    return [card.kind for card in sorted(read_cards(image, detector, deck), key=lambda card: card.box.x)]


@pytest.fixture(scope="module")
def deck():
    return taught_deck(PRINTED, TOP, 36, np.random.default_rng(0))


@pytest.fixture(scope="module")
def demo_patches():
    return read_deck(DEMO).patches


@pytest.mark.parametrize("width_px", [25, 60, 140, 235])
def test_a_card_is_found_from_25_px_wide_to_a_third_of_the_picture(detector, width_px):
    (found,) = detector.find_any_size(lay_out(TOP, PRINTED, [("red", 0.5, 0.5, 0.2)], width_px))
    assert found.iou(Box(SIDE_PX / 2, SIDE_PX / 2, width_px, 1.4 * width_px, 0.2 + np.pi / 2)) > 0.8


@pytest.mark.parametrize("shape", [(1, 1, 3), (3, 900, 3), (SIDE_PX, SIDE_PX, 3)])
def test_a_bare_table_or_a_scrap_of_picture_has_no_cards(detector, shape):
    assert detector.find_any_size(cv2.resize(TOP, shape[1::-1])) == []


@pytest.mark.parametrize("gain", [(0.85, 0.85, 0.85), (0.15, 0.15, 0.15), (0.15, 0.3, 0.5)])
@pytest.mark.parametrize("step", [0.12, 0.045])
def test_red_pink_and_purple_stay_apart_in_dim_or_orange_light_and_half_covered(detector, deck, gain, step):
    kinds = ["red", "pink", "purple", "red"]
    lamp = Lamp(np.float32(gain), np.zeros(3, np.float32))
    image = webcam(lamp.light(lay_out(TOP, PRINTED, row_of(*kinds, step=step), 36)), np.random.default_rng(0))
    assert kinds_in(image, detector, deck) == kinds


def test_a_card_of_no_taught_kind_is_unsure_and_not_the_nearest_colour(detector, deck):
    image = lay_out(TOP, PRINTED, row_of("blue", "teal", "green"), 36)
    assert kinds_in(image, detector, deck) == ["blue", None, "green"]


def test_a_saved_deck_reads_cards_as_it_did_and_a_newer_one_is_refused(tmp_path, detector, deck):
    write_deck(tmp_path, deck)
    image = lay_out(TOP, PRINTED, row_of("bubble", BACK), 36)
    assert read_cards(image, detector, read_deck(tmp_path)) == read_cards(image, detector, deck)
    (tmp_path / "deck.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(RefereeError, match="newer"):
        read_deck(tmp_path)


@pytest.mark.parametrize("missing", [None, "red", "pink", "purple", BACK])
def test_names_are_proposed_rightly_even_with_a_card_missing(deck, demo_patches, missing):
    kinds = [kind for kind in (*BOX_KINDS, BACK) if kind != missing]
    for patches in (deck.patches, demo_patches):
        assert propose_names([patches[kind][0] for kind in kinds]) == kinds


@pytest.mark.parametrize("kinds", [[], ["blue"], ["pink", "red"], ["green", "yellow", "green", "blue"]])
def test_a_few_cards_are_named_for_their_colours(demo_patches, kinds):
    assert propose_names([demo_patches[kind][n % 3] for n, kind in enumerate(kinds)]) == kinds


def test_cards_of_four_colours_and_a_black_one_are_named_as_uno_cards():
    digits = InventedDeck("digits", np.random.default_rng(0))
    seen = look(lay_out(TOP, digits, row_of(*UNO_KINDS), 36), kinds=UNO_KINDS)
    assert tuple(card.proposed for card in seen) == UNO_KINDS


def test_a_taught_deck_gives_its_own_names_back_and_kinds_that_look_alike_are_reported(deck):
    lesson = teach([(name, deck.patches[kind][0]) for name, kind in (("Sky", "blue"), ("a", "red"), ("b", "red"))])
    assert [warning.split(",")[0] for warning in lesson.warnings] == ["a and b look too alike"]
    assert [card.proposed for card in look(lay_out(TOP, PRINTED, row_of("blue"), 36), known=lesson.deck)] == ["sky"]


@pytest.mark.parametrize("x_px", [-14, 14])
def test_a_strip_that_shows_none_of_the_bulb_names_no_kind(deck, x_px):
    for kind in BOX_KINDS:
        image = lay_out(TOP, PRINTED, [(kind, 0.5, 0.5, 0)], 36)
        scores = deck.scores(image, Box(SIDE_PX / 2 + x_px * 1.1, SIDE_PX / 2, 5, 50, np.pi / 2))
        assert deck.guess(scores).kind is None


def test_probabilities_add_up_and_the_last_is_for_an_untaught_card(deck):
    image = Lamp.daylight().light(lay_out(TOP, PRINTED, row_of("red", "teal"), 36))
    red, stranger = (
        deck.probabilities(deck.scores(image, Box(x * SIDE_PX, SIDE_PX / 2, 36, 50, 1.67))) for x in (0.25, 0.37)
    )
    assert (red.sum(), red[deck.kinds.index("red")]) == pytest.approx((1, 1), abs=0.05)
    assert stranger[-1] > 0.9


@pytest.mark.parametrize(("width_px", "light", "said"), [(36, 1, ""), (21, 1, "too small"), (36, 0.25, "too dim")])
def test_advice_on_the_picture(width_px, light, said):
    image = cv2.convertScaleAbs(lay_out(TOP, PRINTED, row_of(*BOX_KINDS[:4]), width_px), alpha=light)
    assert [said in advice for advice in picture_advice(image, None, look(image))] == [True] * bool(said)


def test_the_benchmarks_first_hands_get_no_wrong_ruling():
    results = [trial.result for trial in trials(10, seed=100)]
    assert (Result.WRONG in results, results.count(Result.RIGHT) >= 8) == (False, True)


@pytest.mark.parametrize("kind", ["purple", "pink", "green"])
def test_a_card_in_a_sunbeam_has_flat_odds_and_is_known_to_be_clipped(deck, kind):
    box, scene = Box(SIDE_PX / 2, SIDE_PX / 2, 36, 50, np.pi / 2), lay_out(TOP, PRINTED, [(kind, 0.5, 0.5, 0)], 36)
    bright, sunlit = (deck.scores(Lamp(np.float32(gain), np.float32(0)).light(scene), box) for gain in (1.2, 8))
    assert (deck.guess(bright).kind, deck.is_clipped(bright), deck.is_clipped(sunlit)) == (kind, False, True)
    assert deck.probabilities(sunlit).max() < 0.3


def test_a_card_is_outlined_as_most_looks_see_it_and_not_by_the_frame_that_one_look_scores_best():
    looks = [Box(0, 0, width, 102, 0, 0.8) for width in (70, 72, 74)]
    frame = Box(0, 0, 45, 76, 0, 0.95)
    (group,) = group_overlapping([frame, *looks], 0.45)
    assert (blend(group).width, blend(group).length) == pytest.approx((72, 102))
