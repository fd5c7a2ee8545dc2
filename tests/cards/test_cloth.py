"""A cloth's squares are never cards."""

import cv2
import numpy as np
import pytest

from referee.cards.boxes import Box
from referee.cards.deck import teaching
from referee.cards.detector import Detector
from referee.lab.benchmarks.tabletop import SIDE_PX, InventedDeck, lay_out, webcam

PRINTED = InventedDeck("white", np.random.default_rng(0))
RED, GREEN, CREAM, BROWN = (40, 30, 180), (50, 100, 25), (200, 225, 235), (40, 70, 110)


def tartan():
    threads = np.resize(np.repeat([CREAM, GREEN, RED, GREEN], [4, 12, 22, 12], axis=0), (SIDE_PX, 3))
    return ((threads[None] + threads[:, None]) // 2).astype(np.uint8)


def chessboard():
    squares = np.arange(SIDE_PX) // 44
    return np.array([CREAM, BROWN], np.uint8)[(squares[None] + squares[:, None]) % 2]


def with_cards(cloth, kind):
    return lay_out(cloth, PRINTED, [(kind, x, 0.5, 0.2) for x in (0.35, 0.5, 0.65)], 36)


@pytest.fixture
def fooled(monkeypatch):
    """The real detector, which also takes one square of the tartan for a card."""
    find = Detector.find_any_size
    monkeypatch.setattr(Detector, "find_any_size", lambda *given: [Box(127, 127, 48, 50, 0, 0.99), *find(*given)])


@pytest.mark.parametrize("cloth", [tartan, chessboard])
def test_the_detector_finds_the_cards_and_none_of_the_squares(detector, cloth):
    found = detector.find_any_size(webcam(with_cards(cloth(), "red"), np.random.default_rng(0)))
    assert sorted(box.x for box in found) == pytest.approx([168, 240, 312], abs=3)


def test_cloth_that_fools_the_detector_is_not_learnt_and_is_reported(tmp_path, fooled):
    for kind in ("red", "blue"):
        (tmp_path / kind).mkdir()
        cv2.imwrite(str(tmp_path / kind / "1.png"), with_cards(tartan(), kind))
    lesson = teaching.teach_from_photos(tmp_path)
    assert [len(patches) for patches in lesson.deck.patches.values()] == [3, 3]
    assert [teaching.CLOTH_ADVICE in warning for warning in lesson.warnings] == [True, True]


def test_set_up_is_told_of_it_too(fooled):
    image = with_cards(tartan(), "red")
    seen = teaching.look(image)
    assert [bool(card.proposed) for card in seen] == [False, True, True, True]
    assert teaching.picture_advice(image, None, seen) == [teaching.CLOTH_ADVICE]
