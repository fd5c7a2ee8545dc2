import doctest
from itertools import product

import pytest

from referee.game import Award, Call, HouseRules, Seat, Team, Verdict, is_set, rule, state
from referee.game.rules import BOX_KINDS, may_call_on

PLAIN, WILD = HouseRules(), HouseRules(wild_bubbles=True)
TEAMS = {"north": "north-south", "south": "north-south", "east": "east-west", "west": "east-west"}


@pytest.mark.parametrize(("call", "seat", "house"), list(product(Call, Seat, [PLAIN, WILD])))
def test_every_hand_gets_the_award_in_the_rulebook(call, seat, house):
    own = Team(TEAMS[seat])
    (other,) = set(Team) - {own}
    awards = {
        (Call.ON, True): Verdict(Award.PLUG, own),
        (Call.ON, False): Verdict(Award.BROKEN, own),
        (Call.OFF, True): Verdict(Award.BROKEN, own),
        (Call.OFF, False): Verdict(Award.BROKEN, other),
    }
    for hand in product(BOX_KINDS, repeat=4):
        wilds = hand.count("bubble") if house.wild_bubbles else 0
        four = wilds == 4 or any(hand.count(kind) + wilds * (kind != "bubble") == 4 for kind in BOX_KINDS)
        assert rule(call, seat, hand, house) == awards[call, four]


@pytest.mark.parametrize("house", [PLAIN, WILD])
def test_an_unread_card_leaves_doubt_exactly_when_it_could_matter(house):
    for known in [*product(BOX_KINDS, repeat=3), *product(BOX_KINDS, repeat=2)]:
        unread = 4 - len(known)
        outcomes = {is_set((*known, *rest), house) for rest in product(BOX_KINDS, repeat=unread)}
        judged = is_set((*known, *[None] * unread), house)
        # Three wild bubbles make a set with any bulb, but an unread card may be no bulb at all.
        assert judged is (False if outcomes == {False} else None)


@pytest.mark.parametrize("size", [0, 3, 5])
def test_a_hand_has_four_cards(size):
    with pytest.raises(ValueError, match="4 cards"):
        is_set(["red"] * size, PLAIN)


def test_the_deal_goes_south_west_north_east():
    assert [Seat.SOUTH.left, Seat.WEST.left, Seat.NORTH.left, Seat.EAST.left] == ["west", "north", "east", "south"]


def test_on_is_called_on_a_partner_and_off_on_an_opponent():
    assert [seat for seat in Seat if may_call_on(Seat.NORTH, Call.ON, seat)] == [Seat.SOUTH]
    assert [seat for seat in Seat if may_call_on(Seat.NORTH, Call.OFF, seat)] == [Seat.EAST, Seat.WEST]


def test_the_documented_examples_run():
    for result in (doctest.testmod(state), doctest.testfile("../../docs/commands.md")):
        assert (result.failed, result.attempted > 0) == (0, True)
