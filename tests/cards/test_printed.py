"""The deck that a family prints, which is never taught."""

from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from PIL import PdfParser

from referee.cards.deck.printed import card_picture, printed_deck, printed_pdf
from referee.game.rules import Award
from referee.game.seats import Seat
from referee.lab.benchmarks.hand_trials import play
from referee.lab.benchmarks.tabletop import Lamp, lay_out, table_top
from referee.lab.detector.art import SIZE

CENTRE = [("blue", 0.42, 0.42, 0), ("bubble", 0.58, 0.42, 0.3), ("green", 0.42, 0.58, 3), ("yellow", 0.58, 0.58, 0)]


def from_a_tired_printer(kind):
    face = cv2.resize(card_picture(kind), SIZE, interpolation=cv2.INTER_AREA)
    return cv2.convertScaleAbs(face, alpha=0.75, beta=45)


@pytest.mark.parametrize(
    ("hand", "step", "gain", "award"),
    [
        (["purple"] * 4, 0.09, (0.15, 0.3, 0.5), Award.PLUG),
        (["red", "red", "pink", "red"], 0.045, (0.3, 0.25, 0.2), Award.BROKEN),
    ],
)
def test_it_is_read_in_orange_or_dim_light_with_no_teaching(hand, step, gain, award):
    rng, printer = np.random.default_rng(4), SimpleNamespace(face=from_a_tired_printer)
    top, lamp = table_top(rng), Lamp(np.float32(gain), np.zeros(3, np.float32))
    shown = [(kind, 0.38 + step * n, 0.84, 0.05) for n, kind in enumerate(hand)]
    before, after = (lamp.light(lay_out(top, printer, cards, 36)) for cards in (CENTRE, CENTRE + shown))
    round_ = play(printed_deck(), before, after, Seat.SOUTH, rng).round
    assert round_.reading or award is Award.BROKEN  # a half-lit pink among reds may be asked about
    reading = round_.reading or round_.question.readings[0]
    assert (reading.shown_by, reading.verdict.award) == (Seat.SOUTH, award)
    assert set(reading.cards) - {None} == set(hand)


def test_the_pdf_has_four_sheets_with_backs_and_fits_both_a4_and_letter():
    pdf = PdfParser.PdfParser(buf=printed_pdf())
    sizes_mm = [[round(points / 72 * 25.4) for points in pdf.read_indirect(page)[b"MediaBox"]] for page in pdf.pages]
    assert sizes_mm == [[0, 0, 210, 279]] * 8
