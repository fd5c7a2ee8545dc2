"""Set-up's routes for the cards: teaching a deck, changing one that has been taught, and picking a known one."""

from __future__ import annotations

from collections.abc import Mapping
from io import BytesIO
from typing import Literal

from flask import Blueprint, Response, current_app, send_file
from flask.typing import ResponseReturnValue
from pydantic import Field

from referee.cards.deck import teaching
from referee.cards.deck.naming import UNO_KINDS
from referee.cards.deck.pack import PlayingCards, is_a_pack, playing_cards
from referee.cards.deck.printed import printed_deck, printed_pdf
from referee.cards.deck.taught import TaughtDeck
from referee.errors import RefereeError
from referee.game.rules import BOX_KINDS
from referee.media.decode.pictures import encode_jpeg
from referee.media.frames import Frame, Image
from referee.pipeline.film_work import survey_video
from referee.server.context import equipment, settings, store
from referee.server.forms import Form, parse
from referee.server.setup.devices import data_url, require_picture
from referee.server.setup.gallery import Gallery
from referee.server.setup.table import table_in
from referee.store.settings import Cards
from referee.table.geometry import Table
from referee.table.top_view import Region, TopView

KINDS: Mapping[Cards, tuple[str, ...]] = {"box": BOX_KINDS, "uno": UNO_KINDS}

blueprint = Blueprint("deck", __name__, url_prefix="/deck")


class AboutCards(Form):
    cards: Cards | None = None
    """Which cards the family has. If that has changed, the taught deck is given up."""

    @property
    def chosen(self) -> Cards:
        return self.cards or settings().cards

    @property
    def keeps_deck(self) -> bool:
        return self.chosen == settings().cards


class Look(AboutCards):
    afresh: bool = False
    """Forget the cards that are no longer on the table."""


class Changes(AboutCards):
    names: dict[str, str] = Field({})
    """By key, for cards that were looked at. They replace the taught pictures of those kinds, and of no others."""
    kinds: dict[str, str] = Field({})
    """New names for taught kinds. An empty one removes the kind."""


class Known(Form):
    cards: Literal["printed", "playing-cards"]


@blueprint.get("")
def taught() -> ResponseReturnValue:
    deck = equipment().deck
    kinds = deck.patches.items() if deck else ()
    return {
        "cards": "playing-cards" if isinstance(deck, PlayingCards) else settings().cards,
        "has_deck": deck is not None,
        "kinds": [{"name": kind, "picture": _url(seen[0])} for kind, seen in kinds],
    }


@blueprint.post("/look")
def look() -> ResponseReturnValue:
    """Every card that has been shown so far, with a fresh guess at its name."""
    asked, image, gallery = parse(Look), require_picture(), _gallery()
    table = table_in(image) or Table.whole_picture((image.shape[1], image.shape[0]))
    view = TopView(table)
    top = view.crop(Frame.of(0, image), Region(0, 0, *view.size_wh))
    seen = teaching.look(top, lambda box: bool(table.depth_m(view.on_table(box)) >= 0))
    cards, recording = [card for card in seen if card.proposed], equipment().recording
    boxes = [card.box for card in cards]
    with gallery.lock:
        if not recording:
            gallery.see(cards, asked.afresh)
            gallery.is_a_pack = is_a_pack(top, boxes)
        elif asked.afresh or not gallery.cards:
            # Nobody can lay cards out for a recording, so they are gathered from all through it.
            gallery.cards.clear()
            survey = survey_video(recording, table, lambda _: None)
            gallery.is_a_pack = survey.is_a_pack
            for group in survey.groups:
                gallery.add([card.picture for card in group])
        names = gallery.guess_names(KINDS.get(asked.chosen, BOX_KINDS))
        if isinstance(deck := equipment().deck, TaughtDeck) and asked.keeps_deck:
            names |= {key: kind for key, (first, *_) in gallery.cards.items() if (kind := deck.name(first))}
        tiles = [{"key": key, "name": names[key], "picture": _url(first)} for key, (first, *_) in gallery.cards.items()]
    too_small = PlayingCards.size_advice(boxes) if asked.chosen == "playing-cards" else None
    return {
        "cards": tiles,
        "is_a_pack": gallery.is_a_pack,
        "outlines": [] if recording else [table.to_picture(view.to_table(card.corners)).tolist() for card in cards],
        "advice": too_small or next(iter(teaching.picture_advice(top, None, cards)), None),
        "is_final": bool(recording),
    }


@blueprint.post("")
def teach() -> ResponseReturnValue:
    changes, deck, shown = parse(Changes), equipment().deck, dict(_gallery().cards)
    if not changes.names.keys() <= shown.keys():
        raise RefereeError("I no longer have those cards' pictures. Look at the cards again.")
    named = [(name, picture) for key, name in changes.names.items() for picture in shown[key]]
    dropped = {"", *(name.strip().lower() for name in changes.names.values())}
    for kind, patches in deck.patches.items() if deck and changes.keeps_deck else ():
        if (name := changes.kinds.get(kind, kind).strip().lower()) not in dropped:
            named += [(name, patch) for patch in patches]
    lesson = teaching.teach(named)
    equipment().set_deck(lesson.deck)
    store().change_settings(cards=changes.chosen)
    current_app.extensions["gallery"] = Gallery()
    return {"warnings": lesson.warnings}


@blueprint.post("/known")
def use_known() -> ResponseReturnValue:
    cards = parse(Known).cards
    equipment().set_deck(printed_deck() if cards == "printed" else playing_cards())
    store().change_settings(cards=cards)
    return {}


@blueprint.get("/print.pdf")
def sheets() -> Response:
    return send_file(BytesIO(printed_pdf()), "application/pdf", download_name="lights-on-cards.pdf")


def _gallery() -> Gallery:
    gallery: Gallery = current_app.extensions.setdefault("gallery", Gallery())
    return gallery


def _url(picture: Image) -> str:
    return data_url(encode_jpeg(picture))
