"""A deck on the disk. It holds the taught pictures and not what was learnt, so later versions can learn it better."""

from __future__ import annotations

import base64
import json
from pathlib import Path

import cv2
import numpy as np

from referee.cards.deck import pack
from referee.cards.deck.colours import PATCH_WH
from referee.cards.deck.kinds import Deck
from referee.cards.deck.taught import TaughtDeck
from referee.cards.deck.teaching import check_kinds
from referee.errors import NewerFormatError, RefereeError
from referee.media.files import replacing, require_file
from referee.media.frames import Image

FILE_NAME = "deck.json"
FORMAT_VERSION = 2
"""Format 2 can name a deck that needs no teaching. Taught decks are written as format 1, which holds all of them."""


def write_deck(folder: Path, deck: Deck) -> None:
    write_deck_file(folder / FILE_NAME, deck)


def write_deck_file(path: Path, deck: Deck) -> None:
    kinds = {kind: [encode_patch(patch) for patch in patches] for kind, patches in deck.patches.items()}
    stored = {"format": 1, "kinds": kinds} if kinds else {"format": FORMAT_VERSION, "known": pack.NAME}
    with replacing(path) as partial:
        partial.write_text(json.dumps(stored, indent=1), encoding="utf-8")


def read_deck(folder: Path) -> Deck:
    """The deck in a folder or file or, where there is none of that name, "playing-cards"."""
    path = folder if folder.is_file() else folder / FILE_NAME
    if not path.exists():
        if folder == Path(pack.NAME):
            return pack.playing_cards()
        raise RefereeError(
            f"There is no deck in {folder}. Make one with `referee deck learn PHOTOS --out DIR`, "
            f"or give `--deck {pack.NAME}` for ordinary cards."
        )
    require_file(path, "deck")
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] > FORMAT_VERSION:
            raise NewerFormatError(f"The deck in {folder} is from a newer referee. Update, or teach it again.")
        if stored.get("known") == pack.NAME:
            return pack.playing_cards()
        patches = {kind: [decode_patch(text) for text in texts] for kind, texts in stored["kinds"].items() if texts}
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, cv2.error) as error:
        raise RefereeError(f"{path} is damaged or is not a deck. Teach the deck again.") from error
    check_kinds(patches)
    return TaughtDeck(patches)


def encode_patch(patch: Image) -> str:
    return base64.b64encode(cv2.imencode(".png", patch)[1].tobytes()).decode()


def decode_patch(text: str) -> Image:
    patch = cv2.imdecode(np.frombuffer(base64.b64decode(text), np.uint8), cv2.IMREAD_COLOR)
    if patch is None or patch.shape[1::-1] != PATCH_WH:
        raise ValueError("not a patch")
    return np.asarray(patch, np.uint8)
