"""What a deck learns when a person says that a card was of another kind than the referee took it for."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from referee.cards.deck.colours import CARD
from referee.cards.deck.file import decode_patch, encode_patch
from referee.cards.deck.kinds import Deck
from referee.cards.deck.taught import TaughtDeck
from referee.errors import NewerFormatError, RefereeError
from referee.media.files import replacing
from referee.media.frames import Image

FILE_NAME = "corrections.json"
FORMAT_VERSION = 1

KEPT_PER_KIND = 8  # the latest, since the light changes from one evening to the next
PLAINLY = 0.85  # A card with this score for a kind looks just as that kind was taught. A misread one scores less.
CLEAR_MARGIN = 0.2  # in scores: with less between two ways of giving out the names, nobody knows which card was meant
LEAST_CONTRAST = 0.5  # of the plainest taught card's. Glare or a palm has less, and would teach nothing true


@dataclass(frozen=True)
class ShownCard:
    picture: Image
    kind: str | None
    """What the referee took it for, if it was sure."""
    in_full_view: bool


@dataclass(frozen=True)
class Correction:
    kind: str
    picture: Image


def corrections_of(deck: TaughtDeck, hand: Sequence[ShownCard], told: Sequence[str]) -> list[Correction]:
    """The cards of `hand` that were misread, given the kinds that a person says it held, in any order."""
    if len(hand) != len(told) or not set(told) <= set(deck.kinds):
        return []
    scores = np.array([deck.patch_scores(card.picture)[[deck.kinds.index(kind) for kind in told]] for card in hand])
    scores += [[card.kind == kind for kind in told] for card in hand]
    least_contrast = LEAST_CONTRAST * min(_contrast(patches[0]) for patches in deck.patches.values())
    misread = [
        Correction(kind, card.picture)
        for card, kind in zip(hand, _matched(scores, told), strict=True)
        if kind and kind != card.kind and card.in_full_view and _contrast(card.picture) > least_contrast
    ]
    # One card that is plainly of another kind was most likely never part of the hand. Several were taught misnamed.
    plain = [(_plainly(deck, each.picture), each.kind) for each in misread]
    votes = Counter(plain)
    return [each for each, pair in zip(misread, plain, strict=True) if pair[0] in (None, each.kind) or votes[pair] > 1]


def corrected(deck: TaughtDeck, corrections: Iterable[Correction]) -> TaughtDeck:
    """`deck` taught again with `corrections`, oldest first, which count for half of their kinds."""
    taught_as = {kind: kind for kind in deck.kinds}
    added: dict[str, list[Image]] = {kind: [] for kind in deck.kinds}
    for each in corrections:
        if plainly := _plainly(deck, each.picture):
            # The two kinds change names, since two that shared a name would make false sets.
            named = next(kind for kind, source in taught_as.items() if source == plainly)
            taught_as[named], taught_as[each.kind] = taught_as[each.kind], plainly
            added[named], added[each.kind] = added[each.kind], added[named]
        added[each.kind].append(each.picture)
    return TaughtDeck({kind: _in_turn(deck.patches[taught_as[kind]], added[kind][-KEPT_PER_KIND:]) for kind in added})


def fingerprint(deck: Deck) -> str:
    """The same for two decks that were taught from the same pictures under the same names."""
    digest = hashlib.sha256()
    for kind, patches in deck.patches.items():
        digest.update(kind.encode() + np.array(patches).tobytes())
    return digest.hexdigest()


def write_corrections(path: Path, deck: Deck, by_source: Mapping[str, Sequence[Correction]]) -> None:
    cards = {source: [[each.kind, encode_patch(each.picture)] for each in found] for source, found in by_source.items()}
    with replacing(path) as partial:
        stored = {"format": FORMAT_VERSION, "deck": fingerprint(deck), "cards": cards}
        partial.write_text(json.dumps(stored, indent=1), encoding="utf-8")


def read_corrections(path: Path, deck: Deck) -> dict[str, list[Correction]]:
    """By where they came from. There are none if they were made to another deck."""
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT_VERSION:
            raise NewerFormatError(f"{path} is from a newer referee. Update, or delete it.")
        cards = stored["cards"].items() if stored["deck"] == fingerprint(deck) else ()
        return {
            source: [Correction(kind, decode_patch(text)) for kind, text in found if kind in deck.kinds]
            for source, found in cards
        }
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError, cv2.error) as error:
        raise RefereeError(f"{path} is damaged.") from error


def _matched(scores: NDArray[np.float32], told: Sequence[str]) -> list[str | None]:
    """For each card, the name in `told` that it gets, or None if another would fit about as well."""

    def best(table: NDArray[np.float32]) -> tuple[float, list[int]]:
        cards, names = linear_sum_assignment(table, maximize=True)
        return float(table[cards, names].sum()), names.tolist()

    total, names = best(scores)
    matched = []
    for card, kind in enumerate(told[name] for name in names):
        otherwise = scores.copy()
        otherwise[card, np.equal(told, kind)] = -len(told)
        matched.append(kind if best(otherwise)[0] < total - CLEAR_MARGIN else None)
    return matched


def _plainly(deck: TaughtDeck, picture: Image) -> str | None:
    scores = deck.patch_scores(picture)[: len(deck.kinds)]
    return deck.kinds[scores.argmax()] if scores.max() > PLAINLY else None


def _contrast(picture: Image) -> float:
    face = picture[CARD > 0]
    return float(face.std(axis=0).max() / (face.mean() + 1))


def _in_turn(taught: Sequence[Image], added: Sequence[Image]) -> list[Image]:
    """As many pictures from one as from the other."""
    pairs = zip(range(max(len(taught), len(added))), cycle(taught), cycle(added or taught))
    return [picture for _, *pair in pairs for picture in pair]
