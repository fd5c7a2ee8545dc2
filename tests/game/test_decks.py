import pytest

from referee.game import Call, Game, HouseRules, Reading, Seat, actions, words
from referee.game.decks import BOX, PACK, UNO, spec_of
from referee.game.events import Names


@pytest.mark.parametrize(
    ("deck", "size", "rows", "kind", "said"),
    [(BOX, 35, 3, "red", "four red bulbs"), (UNO, 25, 1, "red", "four red cards"), (PACK, 52, 8, "6", "four sixes")],
)
def test_the_deck_gives_the_pile_and_the_words(deck, size, rows, kind, said):
    game = Game(actions.agree(Game(), 0, Names(), HouseRules(), deck))
    game = game.after(actions.deal(game, 1))
    assert (game.deck.size, game.round.new_lights_left) == (size, rows)
    assert said in words.reason_words(Reading(Call.ON, Seat.NORTH, True, (kind,) * 4), game.names, game.deck)


def test_new_names_leave_the_deck_alone():
    game = Game(actions.agree(Game(), 0, Names(), HouseRules(), PACK))
    assert game.after(actions.agree(game, 1, Names({Seat.NORTH: "Gran"}), game.house)).deck == PACK


def test_taught_kinds_give_a_deck():
    assert spec_of(["back", *sorted(BOX.counts)]) == BOX
    assert spec_of(sorted(UNO.counts)) == UNO
    assert spec_of(["back", "green", "plug", "red"]).counts == {"green": 18, "red": 18}
