import numpy as np
import pytest

from referee.lab.detector import art, paint
from referee.lab.detector.canvas import Canvas, Label
from referee.lab.detector.examples import RECIPE, examples
from referee.lab.detector.photos import fit_cards
from referee.lab.detector.scenes import Sources, scene

SIDE_PX = RECIPE.side_px
WHITE_FACE = art.Face(paint.filled(art.SIZE, (250.0, 250.0, 250.0)))


def table():
    return Canvas(paint.filled((SIDE_PX, SIDE_PX), (40.0, 80.0, 30.0)))


def test_a_step_has_the_same_scenes_whenever_it_is_painted():
    first, again, other = (examples(Sources(), seed, 2, step=5) for seed in (1, 1, 2))
    assert first["scenes"].shape == (2, SIDE_PX, SIDE_PX, 3)
    assert np.array_equal(first["scenes"], again["scenes"]) and np.array_equal(first["boxes"], again["boxes"])
    assert not np.array_equal(first["scenes"], other["scenes"])


def test_a_label_is_the_part_that_other_cards_leave_and_a_buried_card_has_none():
    canvas = table()
    for x in (100, 101, 121):
        canvas.lay_card(WHITE_FACE, paint.rectangle((x, 100), 40, 56))
    strip, top = (card.box for card in canvas.labels()[0])
    assert (strip.x, strip.width, top.width) == pytest.approx((91, 20, 40), abs=2.5)


def test_the_shipped_detector_finds_most_of_what_fresh_scenes_are_labelled_with(detector):
    found = []
    for seed in range(40):
        shown = scene(np.random.default_rng([99, seed]), Sources(), RECIPE)
        boxes = detector.find(shown.image)
        found += [any(box.iou(card.box) > 0.5 for box in boxes) for card in shown.cards]
    assert np.mean(found) > 0.6  # the scenes are made to be hard


def test_an_upright_box_becomes_the_turned_card_inside_it():
    canvas, corners = table(), paint.rectangle((96, 96), 90, 126, 0.5)
    canvas.lay_card(WHITE_FACE, corners)
    (fitted,) = fit_cards(canvas.image, [[*corners.min(axis=0), *corners.max(axis=0)]])
    assert Label(fitted, WHITE_FACE).box.iou(Label(corners, WHITE_FACE).box) > 0.9
