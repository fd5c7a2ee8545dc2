"""Keeps the deck in step with what people have said about the cards of shown hands."""

from __future__ import annotations

import logging
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy

import cv2

from referee.cards.boxes import Box
from referee.cards.deck import corrections
from referee.cards.deck.colours import cut_patch
from referee.cards.deck.corrections import Correction, ShownCard
from referee.cards.deck.file import read_deck
from referee.cards.deck.kinds import Deck
from referee.cards.deck.taught import TaughtDeck
from referee.errors import RefereeError
from referee.game import events as ev
from referee.game.round import Round
from referee.game.rules import HAND_SIZE, HouseRules
from referee.judge.explanation import Role
from referee.judge.observations import SeenCard, State
from referee.media.decode.recording import still_at
from referee.pipeline.runtime import Runtime
from referee.store.clips import Clip, main_clip
from referee.store.games import Origin
from referee.store.observations import Moment, read_observations
from referee.table.top_view import Region, TopView

log = logging.getLogger(__name__)

FULL_VIEW = (0.55, 0.85)  # the least width and length of a whole card, in card lengths
UNTOUCHED = 0.5


class Learner:
    """What is learnt follows from the games' logs as they now stand, so an undo takes it back.

    The pictures come from a round's clip. Teaching a deck takes seconds, so the work is done on a thread of its own.
    """

    def __init__(self, runtime: Runtime) -> None:
        self._scorekeeper, self._store = runtime.scorekeeper, runtime.store
        self._path = self._store.deck_path / corrections.FILE_NAME
        self._worker, self._lock = ThreadPoolExecutor(1, "learning"), threading.Lock()
        self._latest: Future[None] | None = None
        self._deck: TaughtDeck | None = None
        self._by_clip: dict[str, list[Correction]] = {}
        self._studied: dict[str, ev.Reading | None] = {}
        """By clip, the person's reading that its corrections come from."""
        self._scorekeeper.observers.append(self._notice)
        self._store.clips.observers.append(self._study_later)

    def take_up(self, deck: Deck | None) -> None:
        """Correct `deck` from now on, beginning with what has been kept for it."""
        self._later(lambda: self._load(deck))

    def wait(self) -> None:
        """Return once everything that has been said so far has been learnt."""
        if latest := self._latest:
            latest.result()

    def _notice(self, game_id: int, event: ev.Event) -> None:
        if isinstance(event, ev.Reviewed | ev.Undone | ev.Unscored) or (
            isinstance(event, ev.Ruling) and event.by_person
        ):
            self._study_later(game_id)

    def _study_later(self, game_id: int) -> None:
        self._later(lambda: self._study(game_id))

    def _later(self, job: Callable[[], None]) -> None:
        def run() -> None:
            try:
                job()
            except RefereeError as error:  # a clip or a game has gone meanwhile, or the disk is full
                log.warning("A correction could not be learnt: %s", error)
            except Exception:
                log.exception("A correction could not be learnt.")

        with self._lock:
            self._latest = self._worker.submit(run)

    def _load(self, deck: Deck | None) -> None:
        self._deck, self._by_clip, self._studied = None, {}, {}
        if isinstance(deck, TaughtDeck):
            advice = "I will learn them again as you play."
            kept = self._store.read_saved(
                self._path, lambda path: corrections.read_corrections(path, deck), "list of corrected cards", advice
            )
            self._deck, self._by_clip = deck, kept or {}
            self._teach(deck)

    def _study(self, game_id: int) -> None:
        deck, games = self._deck, self._store.games
        if deck is None or not games.has(game_id) or games.info(game_id).origin is Origin.PRACTICE:
            return
        game, by_clip = self._scorekeeper.load(game_id), dict(self._by_clip)
        every_clip, has_changed = self._store.clips.of_game(game_id), False
        for clip_id, clip in every_clip.items():
            is_main = clip_id == main_clip({n: other for n, other in every_clip.items() if other.round == clip.round})
            reading = _persons_reading(game.rounds[clip.round - 1 : clip.round]) if is_main else None
            if clip.file not in self._studied or self._studied[clip.file] != reading:
                self._studied[clip.file] = reading
                found = self._misread(deck, clip, reading, game.house) if reading else []
                has_changed |= bool(by_clip.pop(clip.file, None) or found)
                by_clip |= {clip.file: found} if found else {}
        if has_changed:
            self._by_clip = by_clip
            self._teach(deck)
            corrections.write_corrections(self._path, deck, by_clip)

    def _teach(self, deck: TaughtDeck) -> None:
        every = [each for found in self._by_clip.values() for each in found]
        deck.corrected = corrections.corrected(_as_taught(deck), every) if every else None

    def _misread(self, deck: TaughtDeck, clip: Clip, reading: ev.Reading, house: HouseRules) -> list[Correction]:
        clips = self._store.clips
        if not (clip.hands and clips.observations_path(clip).exists() and clips.deck_path(clip).exists()):
            return []
        moment = _best_sight(read_observations(clips.observations_path(clip)), clip, reading)
        if moment is None:
            return []
        kinds = [card.kind if card.confidence >= deck.SURE else None for card in _shown(moment)]
        told = _kinds_told(reading, kinds, house)
        if not told or Counter(told) == Counter(kinds):
            return []
        if corrections.fingerprint(read_deck(clips.deck_path(clip))) != corrections.fingerprint(deck):
            return []
        frame = still_at(clips.path(clip), moment.t - clip.start)
        view = TopView(moment.table.scaled_to(frame.size_wh))
        top = view.crop(frame, Region(0, 0, *view.size_wh))
        hand = [
            ShownCard(cut_patch(top, _box(view, moment, card)), kind, _is_in_full_view(card))
            for card, kind in zip(_shown(moment), kinds, strict=True)
        ]
        return corrections.corrections_of(_as_taught(deck), hand, told)


def _persons_reading(rounds: list[Round]) -> ev.Reading | None:
    return next((round_.reading for round_ in rounds if round_.decided_by_person), None)


def _kinds_told(reading: ev.Reading, seen: list[str | None], house: HouseRules) -> list[str]:
    """The four kinds that a person gave, or that follow from "four of a kind" when three of them were read alike."""
    named = [kind for kind in reading.cards if kind]
    if len(named) == HAND_SIZE:
        return named
    kind, count = Counter(seen).most_common(1)[0]
    return [kind] * HAND_SIZE if kind and reading.has_set and count == HAND_SIZE - 1 and not house.wild_bubbles else []


def _best_sight(moments: list[Moment], clip: Clip, reading: ev.Reading) -> Moment | None:
    """When the referee had the most cards of that player's shown hand in full view."""
    whole = [each for each in moments if each.explained.shown_by is reading.shown_by and len(_shown(each)) == HAND_SIZE]
    clear = clip.hands[-1].clear
    return max(whole, key=lambda each: (sum(map(_is_in_full_view, _shown(each))), -abs(each.t - clear)), default=None)


def _shown(moment: Moment) -> list[SeenCard]:
    return [card for card in moment.explained.seen.cards if moment.explained.roles.get(card.id) is Role.SHOWN]


def _is_in_full_view(card: SeenCard) -> bool:
    is_whole = card.size[0] >= FULL_VIEW[0] and card.size[1] >= FULL_VIEW[1]
    return card.state is State.RESTING and card.touched < UNTOUCHED and is_whole


def _box(view: TopView, moment: Moment, card: SeenCard) -> Box:
    corners = view.from_table(moment.explained.seen.layout.outline(card))
    (x, y), sides, _ = cv2.minAreaRect(corners.astype("float32"))
    return Box(x, y, min(sides), max(sides), card.angle)


def _as_taught(deck: TaughtDeck) -> TaughtDeck:
    plain = copy(deck)
    plain.corrected = None
    return plain
