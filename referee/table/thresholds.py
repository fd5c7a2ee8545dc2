"""The numbers by which cards are found and followed. Distances are in card lengths unless the name says otherwise."""

from __future__ import annotations

from dataclasses import dataclass

from referee.media.frames import LOOKS_HZ


@dataclass(frozen=True)
class TrackingThresholds:
    rate_hz: float = LOOKS_HZ
    """Frames looked at each second."""

    # Where and how closely the detector looks.
    places_every_s: float = 0.35
    """Players' hands never keep still, so outside the centre changes are looked at only this often."""
    everything_every_s: float = 5.0
    """A look at the whole table finds a card that was missed as it came."""
    near_centre: float = 0.08
    """Of the table's side: how far outside the centre zone changes are looked at in every frame."""
    detect_at_px: tuple[float, float] = (46, 60)
    """Cards are shrunk to the first length for the detector. The second costs more and is used where a miss matters."""
    close_look_px: tuple[float, ...] = (56, 76)
    """While a hand is due, cards that overlap are counted at these lengths."""
    laying_s: float = 3.0
    """And for this long after a card is laid, whatever is beside it is looked at again."""
    least_score: float = 0.35
    """Lower than a photo needs, since a card must also be found in the same place again."""
    cloth_score: float = 0.45
    """Anything fainter must have come onto the table."""
    faint_score: float = 0.58
    """What was never clearer than this is not waited for once it is out of sight."""
    clear_score: float = 0.72
    """A detection this good may set the deck's card size, and is believed at the picture's edge."""

    # Following a card.
    same_card: float = 0.3
    """How far an outline may jump. It shrinks by about this much when another card is laid half over it."""
    still: float = 0.12
    """Outlines of a card at rest jitter by less, and so does a hand that is held out to be seen."""
    rests_s: float = 0.25
    """A card that is carried across the table is never still for this long."""
    moved_away: float = 0.8
    """A card that has slid this far from where it rested has left that place."""
    bare_s: float = 0.12
    """How long a card's place must look bare. One frame can be a gap between two fingers."""
    forgotten_s: float = 0.6
    """A card that never rested is dropped once it has not been seen for this long."""
    hidden_by_thing_s: float = 4.0
    """Something that hides a card, but is no arm and keeps still for this long, has been laid on it."""
    hidden_by_arm_s: float = 10.0
    """No arm keeps quite still for this long."""
    given_up_s: float = 45.0
    """A card that stays out of sight under no other card for this long is given up."""
    remembered_sightings: int = 6
    """A card's kind is averaged over about this many."""

    # Whose card it is.
    reach_s: float = 0.6
    """The arm that brings or takes a card is near it within this long."""
    journey_s: float = 0.9
    """A card travels between a player's hand and the centre in less."""
    follow_s: float = 0.4
    """A card is reported gone this much later, so that it can be seen on its way."""
    fastest_per_s: float = 25
    """About two metres a second."""
