"""Teaching a deck from pictures, and saying at once what will not work."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from referee.cards.boxes import Box
from referee.cards.cloth import is_cloth
from referee.cards.deck.colours import cut_patch
from referee.cards.deck.kinds import Deck
from referee.cards.deck.naming import propose_names
from referee.cards.deck.taught import TaughtDeck
from referee.cards.detector import Detector
from referee.errors import RefereeError
from referee.game.rules import BOX_KINDS, NEVER_IN_A_HAND
from referee.media.decode.pictures import pictures_in, read_picture
from referee.media.frames import Image

MOST_KINDS, MOST_CARDS_PER_KIND, LONGEST_KIND_NAME = 24, 40, 24
DIMMEST_WHITE = 70  # of 255. Below it a webcam's noise hides the difference between pink and purple
TOO_ALIKE = 0.04  # the chance of a rival kind, for the very card that was taught. It is usually under 0.005
SURELY_A_CARD = 0.8  # of the best score in the photo: a mug that is taught as a card would spoil its kind
CLOTH_ADVICE = "Some of the cloth's pattern looks like cards, so I left it out. A plain cloth works best."


@dataclass(frozen=True)
class Specimen:
    """A card laid out to be taught."""

    box: Box
    picture: Image
    proposed: str
    """Empty for a piece of the cloth's pattern."""

    @property
    def corners(self) -> NDArray[np.float32]:
        return self.box.corners


@dataclass(frozen=True)
class Lesson:
    deck: TaughtDeck
    warnings: list[str]


def look(
    image: Image,
    on_table: Callable[[Box], bool] = lambda _: True,
    kinds: Sequence[str] = BOX_KINDS,
    known: Deck | None = None,
) -> list[Specimen]:
    """The cards on the table, from left to right, each named by the `known` deck or else guessed from `kinds`."""
    boxes = sorted(filter(on_table, _detector().find_any_size(image)), key=lambda box: box.x)
    patches = {box: cut_patch(image, box) for box in boxes}
    cards = [box for box in boxes if not is_cloth(image, box)]
    names = dict(zip(cards, propose_names([patches[box] for box in cards], kinds), strict=True))
    if known:
        names |= {box: kind for box in cards if (kind := known.guess(known.scores(image, box, cards)).kind)}
    return [Specimen(box, patches[box], names.get(box, "")) for box in boxes]


def teach(named: Sequence[tuple[str, Image]]) -> Lesson:
    """Learn from patches, each with the name of its kind."""
    patches = defaultdict(list)
    for name, patch in named:
        patches[unicodedata.normalize("NFC", name).strip().lower()].append(patch)
    check_kinds(patches)
    deck = TaughtDeck({kind: found[:MOST_CARDS_PER_KIND] for kind, found in patches.items()})
    too_alike = sorted({tuple(sorted(pair)) for pair, chance in deck.mix_ups().items() if chance > TOO_ALIKE})
    warnings = [
        f"{first} and {second} look too alike, so the referee will often have to ask. Check that each is named "
        "rightly, and teach them again in brighter, whiter light."
        for first, second in too_alike
    ]
    return Lesson(deck, warnings)


def teach_from_photos(folder: Path) -> Lesson:
    """Learn from `folder/<kind>/*`, where each photo shows one or more cards of that kind."""
    if not folder.is_dir():
        raise RefereeError(f"There is no folder {folder}. Name one that holds a folder of photos for each kind.")
    named, warnings = [], []
    for kind in sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] not in "._@$"):
        found = {}
        for photo in pictures_in(kind):
            found[photo], saw_cloth = _cards_to_teach(read_picture(photo))
            warnings += [f"{photo}: {CLOTH_ADVICE}"] * saw_cloth
        if not found:
            raise RefereeError(f"{kind} has no photos. Add one of that kind of card, or remove the folder.")
        advice = "Lay the cards flat and apart on something plain, with table showing all round, and take it again."
        if not any(found.values()):
            raise RefereeError(f"There is no card in {', '.join(map(str, found))}. {advice}")
        warnings += [f"There is no card in {photo}. {advice}" for photo, patches in found.items() if not patches]
        named += [(kind.name, patch) for patches in found.values() for patch in patches]
    lesson = teach(named)
    return Lesson(lesson.deck, warnings + lesson.warnings)


def picture_advice(
    image: Image, table_corners: Sequence[tuple[float, float]] | None, specimens: Sequence[Specimen]
) -> list[str]:
    advice = [CLOTH_ADVICE] if any(not specimen.proposed for specimen in specimens) else []
    advice += filter(None, [TaughtDeck.size_advice([card.box for card in specimens])])
    if table_corners:
        left, top, width, height = cv2.boundingRect(np.array(table_corners, np.float32).clip(0))
        image = image[top : top + height, left : left + width]
    lit = [card.picture for card in specimens] or [image[::8, ::8]]
    if lit[0].size and max(np.percentile(picture.max(axis=2), 98) for picture in lit) < DIMMEST_WHITE:
        advice.append("The light is too dim to tell colours apart. Switch on a lamp near the table.")
    return advice


def check_kinds(kinds: Collection[str]) -> None:
    if len(kinds) < 2 or NEVER_IN_A_HAND.issuperset(kinds):
        raise RefereeError(
            f"A deck needs two or more kinds, with a bulb among them. Found: {', '.join(kinds) or 'none'}."
        )
    if len(kinds) > MOST_KINDS:
        raise RefereeError(f"A deck can have at most {MOST_KINDS} kinds, not {len(kinds)}.")
    for kind in kinds:
        if not 0 < len(kind) <= LONGEST_KIND_NAME:
            raise RefereeError(f"A kind's name needs 1 to {LONGEST_KIND_NAME} letters, unlike {kind[:40]!r}.")


def _cards_to_teach(image: Image) -> tuple[list[Image], bool]:
    """The patches of the cards in a photo, and whether any of the cloth was taken for a card."""
    boxes = _detector().find_any_size(image)
    cards = [box for box in boxes if not is_cloth(image, box)]
    return [cut_patch(image, box) for box in cards if box.score >= SURELY_A_CARD * cards[0].score], cards != boxes


@cache
def _detector() -> Detector:
    return Detector()
