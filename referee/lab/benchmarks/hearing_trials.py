"""The hearing benchmark's trials, and how each is marked."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from referee.game.rules import TIE_S, Call
from referee.hearing.listener import HeardCall, Listener
from referee.hearing.model import SpeechModel
from referee.hearing.spectrogram import Samples
from referee.lab.benchmarks.rooms import Room, record, together
from referee.lab.benchmarks.voices import Cast, Style
from referee.lab.hearing.speakers import rms
from referee.media.frames import SAMPLE_RATE_HZ, Sound

ONSET_WITHIN_S = 0.3
DELAYS_S = (0.1, 0.3, 0.5, 0.8)

_CHUNK = SAMPLE_RATE_HZ // 10  # A microphone delivers about this much at a time.


class Outcome(StrEnum):
    RIGHT = "right"
    WRONG = "wrong"
    ASKED = "asked"
    MISSED = "missed"


class Order(StrEnum):
    ORDERED = "in order"
    FIRST_ONLY = "first only"
    ASKED = "tie or asked"
    WRONG = "second counted"
    MISSED = "missed"


@dataclass(frozen=True)
class Trial:
    """What the listener made of one recording. Times count from when the voice began."""

    heard: list[HeardCall]
    spoken_s: float
    cpu_per_s: float


@dataclass(frozen=True)
class CallTrial:
    said: Call
    style: Style
    trial: Trial

    @property
    def on_time(self) -> list[HeardCall]:
        return [call for call in self.trial.heard if abs(call.t) <= ONSET_WITHIN_S]


@dataclass(frozen=True)
class RoomResult:
    calls: list[CallTrial]
    decoys: list[tuple[str, Trial]]
    sentences: list[Trial]


def try_room(model: SpeechModel, cast: Cast, room: Room, calls: int, rng: np.random.Generator) -> RoomResult:
    """That many calls, drawn from the cast's, and each decoy and sentence once."""

    def hear(voice: Samples) -> Trial:
        return _try(model, cast, room, voice, rng)

    takes = [cast.calls[index] for index in np.resize(rng.permutation(len(cast.calls)), calls)]
    return RoomResult(
        [CallTrial(take.call, take.style, hear(take.samples)) for take in takes],
        [(decoy, hear(samples)) for decoy, samples in cast.decoys],
        [hear(samples / rms(samples)) for samples in cast.sentences],
    )


def try_pairs(model: SpeechModel, cast: Cast, delay_s: float, pairs: int, rng: np.random.Generator) -> list[Order]:
    """An "on" and an "off" from two equally loud voices, the second `delay_s` after the first, in a quiet room."""
    orders = []
    for index in rng.integers(len(cast.calls), size=pairs):
        first = cast.calls[index]
        rivals = [take for take in cast.calls if take.call is not first.call and take.speaker != first.speaker]
        both = together(first.samples, rivals[rng.integers(len(rivals))].samples, delay_s)
        orders.append(mark_pair(first.call, _try(model, cast, Room.QUIET, both, rng).heard))
    return orders


def mark_call(said: Call, heard: Sequence[HeardCall]) -> Outcome:
    if not heard:
        return Outcome.MISSED
    counted = _counted(heard)
    if counted is None:
        return Outcome.ASKED
    return Outcome.RIGHT if counted is said else Outcome.WRONG


def mark_pair(first_said: Call, heard: Sequence[HeardCall]) -> Order:
    if not heard:
        return Order.MISSED
    counted = _counted(heard)
    if counted is None:
        return Order.ASKED
    if counted is not first_said:
        return Order.WRONG
    return Order.ORDERED if any(call.call is not first_said for call in _likely(heard)) else Order.FIRST_ONLY


def _likely(heard: Sequence[HeardCall]) -> list[HeardCall]:
    return [call for call in heard if call.p_call >= 0.5]


def _counted(heard: Sequence[HeardCall]) -> Call | None:
    """The word of the first sound that is likelier a call than not, unless it is in doubt or tied with the other."""
    likely = _likely(heard)
    if not likely or not likely[0].sure:
        return None
    first = likely[0]
    return None if any(call.call is not first.call and call.t - first.t <= TIE_S for call in likely) else first.call


def _try(model: SpeechModel, cast: Cast, room: Room, voice: Samples, rng: np.random.Generator) -> Trial:
    onset_s = rng.uniform(0.6, 1.2)
    samples = record(voice, onset_s, room, cast.background, rng)
    length_s, started_s = len(samples) / SAMPLE_RATE_HZ, time.process_time()
    chunks = (Sound(at / SAMPLE_RATE_HZ, samples[at : at + _CHUNK]) for at in range(0, len(samples), _CHUNK))
    heard = [replace(call, t=call.t - onset_s) for call in Listener(model).hear_all(chunks)]
    return Trial(heard, len(voice) / SAMPLE_RATE_HZ, (time.process_time() - started_s) / length_s)
