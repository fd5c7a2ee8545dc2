"""The two slow steps of judging an uploaded video. Each runs in a background process."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from referee.cards.deck import pack
from referee.cards.deck.grouping import cards_in, group_cards
from referee.cards.deck.kinds import Deck
from referee.cards.deck.teaching import Specimen, teach
from referee.cards.detector import Detector
from referee.errors import RefereeError
from referee.game.rules import HAND_SIZE, Call
from referee.hearing.listener import Listener
from referee.hearing.model import SpeechModel
from referee.media.decode.recording import Recording, stills
from referee.media.frames import Image
from referee.pipeline.background import Progress
from referee.pipeline.recorded import Inputs, judge_recording
from referee.pipeline.runtime import Runtime
from referee.store.folder import Store
from referee.store.games import Origin
from referee.store.settings import Settings
from referee.table.finder import find_table_in_video
from referee.table.geometry import Table
from referee.table.top_view import Region, TopView

STILLS = 48  # with four cards in the row, each of seven kinds is then seen about 25 times
PACK_VOTES = 9  # stills with cards in them
LONGEST_STILL_SIDE_PX = 1280  # of the table, which keeps the stills of a 4K video to 200 MB


@dataclass(frozen=True)
class Survey:
    """What a first look at a video found."""

    duration_s: float
    has_sound: bool
    table: Table
    groups: list[list[Specimen]]
    dealt_at_s: float = 0
    """When the centre row can first be seen."""
    is_a_pack: bool = False
    """The cards are ordinary playing cards."""


@dataclass(frozen=True)
class Choices:
    """What a person decided after the survey."""

    table: Table
    deck: Deck | list[tuple[str, Image]] | None
    """A taught deck, named pictures from which to teach one, or None for ordinary playing cards."""
    calls: list[tuple[float, Call]] | Callable[[], SpeechModel]
    """As marked, or the model with which to hear them."""


def survey_video(video: Path, table: Table | None, progress: Progress) -> Survey:
    """Group the cards that lie on `table`, which is found first if none is given."""
    with Recording(video) as recording:
        duration_s = recording.duration_s or max(item.t for item in recording)
    detector = Detector()
    table = table or find_table_in_video(video, detector)
    view, pictures, times = TopView(table), [], []
    scale = min(1, LONGEST_STILL_SIDE_PX / max(view.size_wh))
    for frame in stills(video, STILLS):
        top = view.crop(frame, Region(0, 0, *view.size_wh))
        pictures.append(np.asarray(cv2.resize(top, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8))
        times.append(frame.t)
        progress(len(pictures) / STILLS / 2)
    cards, dealt_at = [], []
    votes: list[bool] = []
    for number, (t, found) in enumerate(zip(times, cards_in(pictures, detector), strict=False), 1):
        cards += found
        if found and len(votes) < PACK_VOTES:
            votes.append(pack.is_a_pack(pictures[number - 1], [card.box for card in found]))
        if sum(table.in_centre(*view.on_table(card.box.scaled(1 / scale))) for card in found) >= HAND_SIZE:
            dealt_at.append(t)
        progress((1 + number / len(pictures)) / 2)
    is_pack = 2 * sum(votes) > len(votes)
    return Survey(duration_s, recording.has_sound, table, group_cards(cards), min(dealt_at, default=0), is_pack)


def judge_video(video: Path, choices: Choices, settings: Settings, data: Path, progress: Progress) -> list[str]:
    """Judge into a new data folder, `data`, by the names and house rules in `settings`. Returns any warnings."""
    deck, warnings = choices.deck, []
    if deck is None:
        deck = pack.playing_cards()  # its model cannot be sent to another process
    elif not isinstance(deck, Deck):
        lesson = teach(deck)
        deck, warnings = lesson.deck, lesson.warnings
    if isinstance(choices.calls, list):
        inputs = Inputs(choices.table, deck, script=choices.calls)
    else:
        inputs = Inputs(choices.table, deck, listener=_listener(choices.calls))
    with Recording(video, every_frame=False) as recording, Store(data) as store:
        store.change_settings(**settings.model_dump(include={"players", "teams", "house", "gestures", "clips_mb"}))
        runtime, duration_s = Runtime(store, Origin.JUDGE), recording.duration_s
        judge_recording(runtime, recording, inputs, lambda t: progress(t / duration_s if duration_s else 0))
    return [*warnings, *recording.warnings, *filter(None, [runtime.status.notices.get("clips")])]


def _listener(load: Callable[[], SpeechModel]) -> Listener:
    try:
        return Listener(load())
    except RefereeError as error:
        raise RefereeError(f"{error} Or mark the calls yourself.") from error
