"""The conditions that the hearing benchmark records a voice in: one fault of a home or its microphone at a time."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from scipy.signal import fftconvolve

from referee.hearing.spectrogram import Samples
from referee.lab.hearing import acoustics, microphones
from referee.lab.hearing.acoustics import gain, stretch
from referee.lab.hearing.speakers import levels, rms
from referee.media.frames import SAMPLE_RATE_HZ

BABBLE_BELOW_DB = 10
TELEVISION_BELOW_DB = 6
TALKERS = 3  # the other players
TAIL_S = 0.7


class Room(StrEnum):
    QUIET = "quiet"
    HISS = "hiss and hum"
    HISS_AND_ECHO = "hiss and echo"
    BARE = "bare room"
    BABBLE = "babble"
    BABBLE_AND_ECHO = "babble and echo"
    TELEVISION = "television"
    RUN_ON = "talk runs on"
    GATE = "noise gate"
    AUTOMATIC_GAIN = "automatic gain"
    CLIPPING = "clipping"
    CODEC = "low-rate codec"


@dataclass(frozen=True)
class Background:
    talk: Sequence[Samples]
    noises: Sequence[Samples] = ()
    echoes: Sequence[Samples] = ()
    """Impulse responses of real rooms."""


def record(voice: Samples, onset_s: float, room: Room, background: Background, rng: np.random.Generator) -> Samples:
    """A recording in which `voice`, whose RMS is 1, begins at `onset_s`."""
    if room is Room.RUN_ON:
        level = levels(voice)
        end = len(voice) * (np.flatnonzero(level > level.max() / 30)[-1] + 1) // len(level)
        voice = together(voice, _any(background.talk, SAMPLE_RATE_HZ, rng), end / SAMPLE_RATE_HZ)
    sound = np.pad(voice, (round(onset_s * SAMPLE_RATE_HZ), round(TAIL_S * SAMPLE_RATE_HZ)))
    sound = _through_the_microphone(_in_the_room(sound, room, background, rng), room, rng)
    return np.asarray(sound / np.abs(sound).max() * rng.uniform(0.1, 1.0), np.float32)


def together(first: Samples, second: Samples, delay_s: float) -> Samples:
    """Two voices, the second beginning `delay_s` after the first."""
    second = np.pad(second, (round(delay_s * SAMPLE_RATE_HZ), 0))
    length = max(len(first), len(second))
    return np.pad(first, (0, length - len(first))) + np.pad(second, (0, length - len(second)))


def _in_the_room(sound: Samples, room: Room, background: Background, rng: np.random.Generator) -> Samples:
    if room in (Room.BABBLE, Room.BABBLE_AND_ECHO):
        sources = [background.talk] * TALKERS + [background.noises]
        babble = np.sum([_any(source, len(sound), rng) for source in sources if source], axis=0)
        sound = sound + babble / rms(babble) * 10 ** (-BABBLE_BELOW_DB / 20)
    match room:
        case Room.HISS:
            return sound + acoustics.hum(len(sound), rng) * gain(rng, -20, -12)
        case Room.TELEVISION:
            return sound + _any(background.talk, len(sound), rng) * 10 ** (-TELEVISION_BELOW_DB / 20)
        case Room.HISS_AND_ECHO if background.echoes and rng.random() < 0.3:
            return _echoed(sound, background.echoes[rng.integers(len(background.echoes))])
        case Room.HISS_AND_ECHO:
            return _echoed(sound, _echo(rng.uniform(0.1, 0.4), gain(rng, -6, 6), rng))
        case Room.BABBLE_AND_ECHO:
            return _echoed(sound, _echo(0.5, 1, rng))
        case Room.BARE:
            return _echoed(sound, _echo(rng.uniform(0.6, 1), gain(rng, 0, 6), rng))
    return sound


def _through_the_microphone(sound: Samples, room: Room, rng: np.random.Generator) -> Samples:
    hiss_db = {Room.HISS: (-24, -14), Room.HISS_AND_ECHO: (-35, -20), Room.AUTOMATIC_GAIN: (-35, -25)}
    sound = sound + acoustics.hiss(len(sound), rng) * gain(rng, *hiss_db.get(room, (-50, -40)))
    match room:
        case Room.GATE:
            return microphones.gated(sound, rng.uniform(0.05, 0.15), rng)
        case Room.AUTOMATIC_GAIN:
            return microphones.with_automatic_gain(sound, rng)
        case Room.CLIPPING:
            return microphones.overdriven(sound, gain(rng, 12, 20), rng)
        case Room.CODEC:
            return microphones.coded(sound, rng)
    return sound


def _any(sounds: Sequence[Samples], length: int, rng: np.random.Generator) -> Samples:
    sound = sounds[rng.integers(len(sounds))]
    return stretch(sound, length, rng) / rms(sound)


def _echo(reverberation_s: float, loudness: float, rng: np.random.Generator) -> Samples:
    """An impulse response whose tail falls by 60 dB in `reverberation_s`, and is `loudness` times the direct sound."""
    t = np.arange(round(reverberation_s * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    response = np.where(t > 0.005, rng.normal(size=len(t)) * 10 ** (-3 * t / reverberation_s), 0)
    response *= loudness / np.linalg.norm(response)
    response[0] = 1
    return response.astype(np.float32)


def _echoed(sound: Samples, response: Samples) -> Samples:
    direct = int(np.argmax(np.abs(response) > np.abs(response).max() / 2))
    return np.asarray(fftconvolve(sound, response[direct:] / np.linalg.norm(response))[: len(sound)], np.float32)
