"""How often the simulated family does each thing. They are estimates for a lively family with children."""

from __future__ import annotations

from dataclasses import dataclass, fields
from math import inf
from random import Random

TELLING = (
    *("missed_call", "stray_call", "retort", "sorting_after_a_sound", "hand_before_call", "dropped_early"),
    *("mid_swap", "before_another", "waved", "second_set", "tight_fan", "inspected"),
)
"""The rare habits that decide how sure the judge can be. A fit can meet them more often, and count each for less."""
VARIETY = 0.7  # the first shape of the beta distribution of a rate over families: less makes them differ more


@dataclass(frozen=True)
class Rates:
    """Each is the mean, over all families, of a probability. A habit is reported under the name of its rate."""

    # For each game.
    oblong_table: float = 0.25
    """Two sit on each long side."""
    ordinary_cards: float = 0.3
    low_camera: float = 0.12
    """The heads of one or two players hide part of their places all game."""
    open_cards: float = 0.05
    """A small child's cards lie face up all game."""
    open_fan: float = 0.1
    """A player holds their fan flat all game, for anyone to see."""
    face_up_discards: float = 0.35
    snacks: float = 0.3
    """Things that look a little like cards stand on the table."""
    joined_late: float = 0.1
    """The referee is switched on after the first deal."""
    overload: float = 0.08
    """The computer is so slow that only one to four frames a second are looked at."""
    calls_given: float = 0.12
    """They come from a file, with their true times."""
    buttons_only: float = 0.06

    # For each deal, and for new lights.
    quick_deal: float = 0.25
    """It follows the gathering within 3 s."""
    cards_kept_up: float = 0.2
    """The players who did not show keep a fan in their hands until they have the next, so no dealing is seen."""
    leftover: float = 0.04
    """A card of the last round stays in the centre."""
    slow_row: float = 0.12
    new_lights: float = 0.3
    replaced_singly: float = 0.08
    """Each new card is laid before the next old one is taken."""
    dealt_on_top: float = 0.07
    dealt_beside: float = 0.07
    """The old row is left face up."""

    # For each round's play.
    long_round: float = 0.05
    lull: float = 0.15
    """Nothing is swapped for a long while before the call."""
    grab: float = 0.1
    """Several take a card at "Go"."""
    frenzy: float = 0.15
    sprawl: float = 0.2
    """Cards are put back anywhere near the middle."""
    sorting: float = 0.06
    """A child lays their cards down face up to sort them."""
    sorting_after_a_sound: float = 0.015
    stray_call: float = 0.02
    """Nobody takes a call up. They chat, and play on."""
    stray_card: float = 0.04
    """A card falls face up near a player."""
    stoop: float = 0.12
    """A head hides part of the table."""
    resting_hand: float = 0.1
    """A hand lies still on a card of the centre."""
    careless_fan: float = 0.1
    """A player lets their fan tip flat for a moment."""

    # For each swap.
    give_first: float = 0.3
    dropped_on_another: float = 0.02

    # For each call.
    no_set: float = 0.35
    second_set: float = 0.05
    """Somebody else has four of a kind too."""
    mid_swap: float = 0.015
    """The call comes while the player who will show holds five cards."""
    late_swap: float = 0.008
    """The player who is called on takes the card that they need after the call."""
    missed_call: float = 0.02
    """The listener reports nothing, or the hand is shown with no word said."""
    tie: float = 0.003
    retort: float = 0.03
    """The other team shouts the other word, clearly later."""
    repeated_call: float = 0.12
    swaps_through_call: float = 0.1
    slap: float = 0.12
    """The caller puts their own cards down with the shout."""
    dropped_early: float = 0.025
    """Somebody else drops their cards before the player who was called on shows."""
    hand_before_call: float = 0.03
    """Of sets: it is put down before the call, or with it."""
    argument: float = 0.1
    """The hand comes several seconds late."""
    discards_pushed: float = 0.25
    """Of rounds with face-up discards."""

    # For each hand that is put out. Each way is tried in this order, and a hand that is none of them is a row.
    waved: float = 0.005
    """It never keeps still."""
    turned_outwards: float = 0.07
    """The fan stays in the player's fingers, where they held it."""
    held_out: float = 0.07
    piled: float = 0.06
    """It is put down as a pile, and spread later."""
    face_down_first: float = 0.05
    one_by_one: float = 0.2
    tight_fan: float = 0.03
    fan: float = 0.25
    scattered: float = 0.1

    # For each hand that is laid, whichever way.
    in_the_middle: float = 0.1
    near_a_corner: float = 0.06
    before_another: float = 0.01
    """It is tossed in front of another player."""
    under_fingers: float = 0.1
    taken_back: float = 0.07
    straightened: float = 0.12
    """Or pushed forward in triumph."""
    inspected: float = 0.02
    """Another player draws it towards themselves, to check it."""
    hidden_by_a_head: float = 0.02
    open_cards_pushed: float = 0.7
    """Cards that lay open all round are pushed forward. Otherwise they are only pointed at."""
    others_throw_in: float = 0.2
    hint_followed: float = 0.9
    """The family waits for the referee, and does what the TV asks."""
    heap: float = 0.25
    """The cards are gathered face up in the middle."""

    # What befalls the camera in a round.
    gap: float = 0.01
    restart: float = 0.005
    glare: float = 0.015
    """A patch of strong light makes the cards in it hard to name."""

    def of_one_family(self, rng: Random) -> dict[str, float]:
        """Most families seldom do a thing, and a few do it all the time."""
        means = {field.name: getattr(self, field.name) for field in fields(self)}
        return {name: _drawn(mean, rng) for name, mean in means.items()}


def _drawn(mean: float, rng: Random) -> float:
    if mean > 0.5:
        return 1 - _drawn(1 - mean, rng)
    return rng.betavariate(VARIETY, VARIETY * (1 - mean) / mean) if mean else 0


def wait_s(rng: Random, per_second: float) -> float:
    """The time until something that happens at random."""
    return rng.expovariate(per_second) if per_second else inf
