"""What is wrong with the camera's view of the table, and what to do about it, in plain words."""

from __future__ import annotations

import numpy as np

from referee.game.seats import Seat
from referee.gestures.room import camera_height_m, heads_in_view, height_needed_m
from referee.table.geometry import Table

CEILING_ABOVE_TABLE_M = 1.6  # a 2.4 m ceiling over a 0.75 m table, less the camera itself
HAND_FROM_EDGE = 0.15  # halfway between the table's edge and the default centre zone
_HOW_MANY = ("none of the", "one of the", "two of the", "three of the")


def view_advice(table: Table) -> str | None:
    """The worst thing about this view for refereeing, if anything is wrong."""
    left, top, right, bottom = table.centre
    if not _in_picture(table, [(left, top), (right, top), (right, bottom), (left, bottom)]):
        return "Part of the centre is outside the picture. Aim the camera at the middle of the table."
    hands = np.clip([table.place(seat) for seat in Seat], HAND_FROM_EDGE, 1 - HAND_FROM_EDGE)
    if not _in_picture(table, hands.tolist()):
        return "One player's hand would lie outside the picture. Move the camera back, or outline less of the table."
    return None


def signals_advice(table: Table) -> str:
    """Whose signals can be seen. The score does not depend on them, so this is never a warning."""
    count = heads_in_view(table)
    if count == len(Seat):
        return "From here I can see all four players' heads."
    needed_m = height_needed_m(table)
    if needed_m > CEILING_ABOVE_TABLE_M:
        way = "use a wider lens, or turn the camera so that the seats lie towards the picture's corners"
    else:
        rise_cm = max(round((needed_m - camera_height_m(table)) * 20) * 5, 5)
        way = f"put the camera about {rise_cm} cm higher, {needed_m:g} m above the table"
    return f"From here I can see {_HOW_MANY[count]} players' heads. To see them all, {way}."


def _in_picture(table: Table, points: list[tuple[float, float]]) -> bool:
    pixels = table.to_picture(points)
    return bool(((pixels >= 0) & (pixels <= table.picture)).all())
