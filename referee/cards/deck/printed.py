"""A deck to print at home, in the project's own art. The referee knows it without being taught."""

from __future__ import annotations

import io
from functools import cache

import cv2
import numpy as np
from PIL import Image as Pillow
from PIL import ImageDraw, ImageFont

from referee.cards.boxes import Box
from referee.cards.deck.colours import cut_patch
from referee.cards.deck.taught import TaughtDeck
from referee.game.rules import BACK, BOX_KINDS, BUBBLE, CARDS_OF_A_KIND
from referee.media.frames import Image

CARD_MM = (63, 88)  # a playing card's size, so that it fits a sleeve
PAGE_MM = (210, 279)  # the width of A4 and the height of Letter, so that it fits both
PX_PER_MM = 10
ACROSS = 3  # and as many down

# Inks that a home printer can reach, as far from each other as their names allow.
_INKS = {
    "red": "#dc2620",
    "green": "#239b46",
    "yellow": "#fcd514",
    "blue": "#1c78d2",
    "purple": "#73379b",
    "pink": "#fa91c3",
}
_ORANGE, _TURQUOISE, _CHARCOAL, _PAPER, _CUT_LINE = "#f58214", "#14beb9", "#323236", "#ffffff", "#b4b4b4"
_BORDER_MM = 4  # bare paper, by which the referee judges the colour of the light
_FRAME_MM = 9  # colour along every side, so that the strip which shows in a fan is enough to name the card


@cache
def printed_deck() -> TaughtDeck:
    return TaughtDeck({kind: [_patch(card_picture(kind))] for kind in (*BOX_KINDS, BACK)})


@cache
def printed_pdf() -> bytes:
    """The 35 cards at true size. Each page of faces is followed by a page of backs, for printing on both sides."""
    kinds = [kind for kind in BOX_KINDS for _ in range(CARDS_OF_A_KIND)]
    backs = _page([BACK] * ACROSS**2, cut_lines=False)  # the two sides of a sheet never line up exactly
    faces = [_page(kinds[first : first + ACROSS**2], cut_lines=True) for first in range(0, len(kinds), ACROSS**2)]
    first, *rest = (page for front in faces for page in (front, backs))
    pdf = io.BytesIO()
    first.save(
        pdf, "PDF", save_all=True, append_images=rest, resolution=25.4 * PX_PER_MM, quality=90, title="Lights On"
    )
    return pdf.getvalue()


def card_picture(kind: str) -> Image:
    """The face of a card of `kind`, or the back, at `PX_PER_MM`."""
    return np.asarray(cv2.cvtColor(np.asarray(_card(kind)), cv2.COLOR_RGB2BGR), np.uint8)


def _patch(picture: Image) -> Image:
    """The card as teaching would have cut it from a photo, on a grey table."""
    height, width = picture.shape[:2]
    on_table = np.pad(picture, [(width // 4, width // 4)] * 2 + [(0, 0)], constant_values=110)
    box = Box((on_table.shape[1] - 1) / 2, (on_table.shape[0] - 1) / 2, width, height, np.pi / 2)
    return cut_patch(np.asarray(cv2.convertScaleAbs(on_table, alpha=0.8, beta=20), np.uint8), box)  # ink is duller


def _page(kinds: list[str], cut_lines: bool) -> Pillow.Image:
    page = Pillow.new("RGB", (PAGE_MM[0] * PX_PER_MM, PAGE_MM[1] * PX_PER_MM), _PAPER)
    corner_mm = (np.array(PAGE_MM) - ACROSS * np.array(CARD_MM)) / 2
    for place, kind in enumerate(kinds):
        x, y = _px(*corner_mm + np.multiply(divmod(place, ACROSS)[::-1], CARD_MM))
        page.paste(_card(kind), (x, y))
    for line in range(ACROSS + 1) if cut_lines else ():
        x, y = _px(*corner_mm + line * np.array(CARD_MM))
        for ends in ((x, 0, x, page.height), (0, y, page.width, y)):
            ImageDraw.Draw(page).line(ends, _CUT_LINE, 2)
    return page


def _card(kind: str) -> Pillow.Image:
    width, height = CARD_MM
    card = Pillow.new("RGB", (width * PX_PER_MM, height * PX_PER_MM), _PAPER)
    draw = ImageDraw.Draw(card)
    draw.rectangle((0, 0, *card.size), _CHARCOAL if kind == BACK else _INKS.get(kind, _ORANGE))
    if kind == BACK:
        _draw_back(draw)
    else:
        _draw_face(draw, kind)
    border = _px(-_BORDER_MM, -_BORDER_MM, width + _BORDER_MM, height + _BORDER_MM)
    draw.rounded_rectangle(border, 11 * PX_PER_MM, outline=_PAPER, width=2 * _BORDER_MM * PX_PER_MM)
    return card


def _draw_face(draw: ImageDraw.ImageDraw, kind: str) -> None:
    (width, height), inset = CARD_MM, _BORDER_MM + _FRAME_MM
    if kind == BUBBLE:
        for top in range(_BORDER_MM + 16, height - _BORDER_MM, 32):
            draw.rectangle(_px(0, top, width, top + 16), _TURQUOISE)
    draw.rounded_rectangle(_px(inset, inset, width - inset, height - inset), 5 * PX_PER_MM, _PAPER)
    if kind == BUBBLE:
        draw.rounded_rectangle(_px(27, 17, 36, 52), 4.5 * PX_PER_MM, _ORANGE)
        for x, y in ((30.5, 23), (32.5, 29), (30.5, 35), (32.5, 41)):
            draw.circle(_px(x, y), 1.4 * PX_PER_MM, _PAPER)
        draw.ellipse(_px(20, 45, 43, 60), _TURQUOISE)
    else:
        _draw_glass(draw, width / 2, 60, 44, _INKS[kind])
        draw.arc(_px(22, 31, 38, 56), 150, 215, _PAPER, 12)
    draw.rounded_rectangle(_px(26, 58, 37, 65), PX_PER_MM, _CHARCOAL)
    _write(draw, kind.capitalize(), (width / 2, 70), 6, _CHARCOAL)
    # The initials tell the kinds apart in a fan, for players who cannot tell the colours.
    ink = _CHARCOAL if kind in ("yellow", "pink", BUBBLE) else _PAPER
    for x in (inset - 3.5, width - inset + 3.5):
        _write(draw, kind[:2].capitalize(), (x, inset - 4), 6, ink)


def _draw_back(draw: ImageDraw.ImageDraw) -> None:
    width, height = CARD_MM
    for top in (11, 63):
        draw.line(_px(0, top, width, top), _CUT_LINE, 5)
        for x in np.linspace(11.5, width - 11.5, 5):
            _draw_glass(draw, x, top + 1, -10, _PAPER)
    _write(draw, "Lights On", (width / 2, height / 2), 10, _PAPER)


def _draw_glass(draw: ImageDraw.ImageDraw, x_mm: float, base_mm: float, height_mm: float, ink: str) -> None:
    """A flame-shaped bulb. With a negative height it hangs down."""
    around = np.linspace(0, 2 * np.pi, 90)
    across, up = np.sin(around) * np.sin(around / 2) ** 0.6, (1 + np.cos(around)) / 2
    outline = np.column_stack([x_mm + 0.37 * height_mm * across, base_mm - height_mm * up])
    draw.polygon(_px(*outline.ravel()), ink)


def _write(draw: ImageDraw.ImageDraw, text: str, middle_mm: tuple[float, float], size_mm: float, ink: str) -> None:
    x, y = _px(*middle_mm)
    draw.text((x, y), text, ink, ImageFont.load_default(size_mm * PX_PER_MM), anchor="mm", stroke_width=1)


def _px(*lengths_mm: float) -> list[int]:
    return [round(length * PX_PER_MM) for length in lengths_mm]
