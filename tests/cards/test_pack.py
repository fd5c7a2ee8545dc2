"""Ordinary playing cards, in packs that are invented here from seeds that training does not use."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from referee.cards.boxes import Box
from referee.cards.deck.file import read_deck, write_deck
from referee.cards.deck.indices import SUITS
from referee.cards.deck.pack import NAME, PlayingCards, is_a_pack, playing_cards
from referee.cards.deck.ranks import RANKS
from referee.cards.stills import read_cards
from referee.game.decks import PACK
from referee.game.rules import BACK, BOX_KINDS
from referee.lab.benchmarks.tabletop import SIDE_PX, InventedDeck, lay_out, webcam
from referee.lab.detector import paint
from referee.lab.packs.invented import InventedPack
from referee.media.decode.pictures import write_picture
from referee.media.frames import Frame
from referee.table.geometry import Table
from referee.table.top_view import TopView
from tests.commands import json_lines, referee

FELT = paint.filled((SIDE_PX, SIDE_PX), (60.0, 100.0, 50.0))
BULBS = InventedDeck("white", np.random.default_rng(0))


def photo(cards, width_px=70, seed=2):
    rng = np.random.default_rng([500, seed])
    pack, suits = InventedPack(rng, (), ()), iter(SUITS * len(cards))
    printer = SimpleNamespace(face=lambda kind: BULBS.face(BACK) if kind == BACK else pack.face(kind, next(suits)))
    return webcam(lay_out(FELT, printer, cards, width_px), rng)


def in_rows(kinds):
    return [(kind, 0.12 + 0.19 * (n % 5), 0.2 + 0.3 * (n // 5), 0.1) for n, kind in enumerate(kinds)]


def fanned(kinds, step=0.13):
    angles = (np.arange(len(kinds)) - len(kinds) / 2) * step
    return [(kind, 0.5 + 0.2 * np.sin(a), 0.7 - 0.2 * np.cos(a), a) for kind, a in zip(kinds, angles, strict=True)]


def named(image, detector):
    return sorted(card.kind for card in read_cards(image, detector, playing_cards()) if card.kind)


def test_every_rank_and_a_back_are_read_with_no_teaching(detector):
    assert named(photo(in_rows([*RANKS, BACK])), detector) == sorted([*RANKS, BACK])


@pytest.mark.parametrize("hand", [["7"] * 4, ["6", "9", "ace", "10", "3", "queen", "5", "2"]])
def test_each_card_of_a_tight_fan_is_counted_once(detector, hand):
    assert named(photo(fanned(hand), 110), detector) == sorted(hand)


def test_in_a_fan_of_kings_some_may_be_unread_but_none_is_misread(detector):
    assert named(photo(fanned(["king"] * 4), 110), detector) in [["king"] * count for count in (2, 3, 4)]


def test_a_card_that_cannot_be_read_favours_no_rank():
    blank = SimpleNamespace(face=lambda _: paint.filled((100, 140), (240.0, 240.0, 240.0)))
    strip = Box(SIDE_PX / 2, SIDE_PX / 2, 20, 98, np.pi / 2)
    chances = playing_cards().probabilities(
        playing_cards().scores(lay_out(FELT, blank, [("", 0.5, 0.5, 0)], 70), strip)
    )
    assert chances.sum() == pytest.approx(1) and chances[: len(RANKS)].max() < 0.5


@pytest.mark.parametrize("width_px", [36, 70])
def test_a_pack_is_told_from_a_deck_of_colours(detector, width_px):
    ranks, bulbs = photo(in_rows(RANKS), width_px), lay_out(FELT, BULBS, in_rows(BOX_KINDS), width_px)
    assert [is_a_pack(image, detector.find_any_size(image)) for image in (ranks, bulbs, FELT)] == [True, False, False]


def test_small_cards_are_told_how_much_nearer_to_come():
    def advice(width_px):
        return PlayingCards.size_advice([Box(0, 0, width_px, 1.4 * width_px, 0)])

    assert "40% nearer" in advice(0.65 * PlayingCards.NARROWEST_PX)
    assert advice(0.65 * PlayingCards.NARROWEST_PX / 0.6) is None


def test_the_pack_is_saved_like_any_deck_and_a_taught_deck_of_its_name_comes_first(tmp_path, monkeypatch, demo_deck):
    monkeypatch.chdir(tmp_path)
    write_deck(tmp_path / "saved", read_deck(Path(NAME)))
    assert read_deck(tmp_path / "saved").spec == PACK
    write_deck(Path(NAME), demo_deck)
    assert read_deck(Path(NAME)).kinds == demo_deck.kinds


def test_the_command_takes_the_pack_by_name(tmp_path):
    write_picture(tmp_path / "seven.png", photo([("7", 0.5, 0.5, 0.3)]))
    (line,) = json_lines(referee("cards", tmp_path / "seven.png", "--deck", NAME, "--json"))
    assert [card["kind"] for card in line["cards"]] == ["7"]


def test_a_card_on_a_long_table_is_read_at_the_cameras_own_resolution():
    picture = np.pad(photo([("8", 0.5, 0.5, 0)], 60), [(0, 0), (2160, 2160), (0, 0)], "edge")
    view = TopView(Table.whole_picture(picture.shape[1::-1]))
    x, y = view.from_table((0.5, 0.5))
    close_up, box = view.close_up(Frame.of(0, picture), Box(x, y, 20, 28, np.pi / 2))
    assert (view.spare_zoom, box.width) == pytest.approx((3, 60), rel=0.01)
    assert playing_cards().guess(playing_cards().scores(close_up, box)).kind == "8"
