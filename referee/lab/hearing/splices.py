"""Calls and near misses in real voices, pieced together from recordings of single words.

Nobody has recorded "lights", so a real "on" or "off" follows either a synthetic "lights" of the same pitch, or that
person's own "right" and the "s" of their "stop". The near misses are joined in the same ways, so a join tells nothing.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import irfft, rfft
from scipy.signal import butter, sosfilt

from referee.game.rules import Call
from referee.hearing.spectrogram import FRAME, Samples
from referee.lab.hearing.acoustics import gain, stretch
from referee.lab.hearing.corpus import Kind, Utterance
from referee.lab.hearing.speakers import levels, rms
from referee.lab.hearing.splits import RealSound, Word
from referee.media.frames import SAMPLE_RATE_HZ

_TREBLE = butter(4, 3500, "highpass", fs=SAMPLE_RATE_HZ, output="sos")
_VOICE = butter(2, (150, 1500), "bandpass", fs=SAMPLE_RATE_HZ, output="sos")
_ENDS_IN_S = re.compile(r"(\S+(?:s|ce)),? (?:on|off|\[\[.*\]\])[!.?]")
_TAIL_FRAMES = 22  # This much is kept after the voice stops. It holds an "f", and is kept for every word alike.
_FADE = 80  # samples
_PITCH_CHOICES = 12


@dataclass(frozen=True)
class _Piece:
    samples: Samples
    """Its loudest frame has a level of 1."""
    speaker: str = ""

    @cached_property
    def pitch_hz(self) -> float:
        loudest = self.samples[max(int(levels(self.samples).argmax()) - 3, 0) * FRAME :][: 8 * FRAME]
        likeness = irfft(np.abs(rfft(loudest, 4096)))
        shortest, longest = SAMPLE_RATE_HZ // 400, SAMPLE_RATE_HZ // 70
        return float(SAMPLE_RATE_HZ / (shortest + likeness[shortest:longest].argmax()))


class Splicer:
    def __init__(self, takes: Iterable[tuple[str, Samples]], real: RealSound) -> None:
        """`takes` are synthetic sentences, each with its sound."""
        self._talk = real.talk
        self._pieces: dict[str, list[_Piece]] = defaultdict(list)
        for sentence, samples in takes:
            if match := _ENDS_IN_S.fullmatch(sentence.lower()):
                name, first_word = "lights" if match[1] == "lights" else "not lights", through_the_s(samples)
                self._pieces[name] += [_Piece(_levelled(first_word))] if len(first_word) else []
        for word in real.words:
            for name, samples in _cut(word).items():
                self._pieces[name].append(_Piece(samples, word.speaker))

    def call(self, rng: np.random.Generator, own_voice_share: float = 0.2) -> Utterance:
        """In `own_voice_share` of them the first word is "rights", which is how many people say it."""
        call = list(Call)[rng.integers(len(Call))]
        names = ("righ", "s", call) if rng.random() < own_voice_share else ("lights", call)
        return Utterance("real", Kind.CALL, self._phrase(names, rng), " ".join(names), call)

    def near_miss(self, rng: np.random.Generator) -> Utterance:
        word, other = str(rng.choice(list(Call))), str(rng.choice(["right", "stop", "talk", "talk"]))
        phrases = [
            ("not lights", word),
            ("not lights", word),
            ("lights", other),
            ("lights", other),
            ("righ", "s", other),
            ("righ", word),
            ("talk", word),
            ("talk", "s", word),
            (str(rng.choice(["stop", "on", "off"])), word),
        ]
        names = phrases[rng.integers(len(phrases))]
        return Utterance("real", Kind.NEAR_MISS, self._phrase(names, rng), " ".join(names))

    def _phrase(self, names: Sequence[str], rng: np.random.Generator) -> Samples:
        """The last piece is anybody's. The others are that speaker's own where possible, or else of a like pitch."""
        last = self._choices(names[-1], rng)[0]
        parts = []
        for name in names[:-1]:
            own = [piece for piece in self._pieces[name] if piece.speaker and piece.speaker == last.speaker]
            piece = min(own or self._choices(name, rng), key=lambda each: abs(np.log(each.pitch_hz / last.pitch_hz)))
            parts.append(piece.samples * (gain(rng, -20, -6) if name == "s" else gain(rng, -4, 3)))
            if name == "righ":
                parts.append(np.zeros(rng.integers(2 * _FADE, 6 * FRAME), np.float32))  # The "t" is a silence.
        if rng.random() < 0.2:
            parts.append(np.zeros(rng.integers(2 * _FADE, 25 * FRAME), np.float32))
        samples = _joined([*parts, last.samples])
        return samples / rms(samples)

    def _choices(self, name: str, rng: np.random.Generator) -> list[_Piece]:
        if name == "talk":
            talk = stretch(self._talk[rng.integers(len(self._talk))], SAMPLE_RATE_HZ, rng)
            start = max(int(levels(talk[: 60 * FRAME]).argmax() - rng.integers(3, 12)), 0) * FRAME
            return [_Piece(_levelled(talk[start:][: rng.integers(20, 45) * FRAME]))]
        pieces = self._pieces[name]
        return [pieces[index] for index in rng.integers(len(pieces), size=_PITCH_CHOICES)]


def through_the_s(samples: Samples) -> Samples:
    """The first word of a two-word take, found by its final "s". It is empty if there is no plain "s"."""
    treble, voice = levels(sosfilt(_TREBLE, samples)), levels(sosfilt(_VOICE, samples))
    hissing = np.where(treble > 2 * voice, treble, 0)[: len(treble) * 2 // 3]
    hissing[:10] = 0
    peak = int(hissing.argmax())
    after = np.flatnonzero((voice[peak:] > treble[peak:]) | (treble[peak:] < treble[peak] / 8))
    return samples[: (peak + after[0]) * FRAME if hissing.any() and len(after) else 0]


def _cut(word: Word) -> dict[str, Samples]:
    """The pieces in a recording of one word. There are none if it is noisy, or if it cuts the word short."""
    voice = levels(sosfilt(_VOICE, word.samples))
    peak = int(voice.argmax())
    quiet = np.flatnonzero(voice < voice[peak] / 12)
    before, after = quiet[quiet < peak], quiet[quiet > peak]
    if not (len(before) and len(after)) or after[0] + _TAIL_FRAMES // 2 > len(voice) or after[0] - before[-1] < 10:
        return {}
    start, end = before[-1] + 1, after[0]
    spans = {word.text: (start, end + _TAIL_FRAMES)}
    if word.text == "right":
        spans["righ"] = (start, end)
    elif word.text == "stop" and start >= 14:
        treble = levels(sosfilt(_TREBLE, word.samples))
        middle = 5 + int(treble[5 : start - 6].argmax())
        spans = {"stop": (middle - 5, end + 5), "s": (middle - 5, middle + 4)}
    return {name: _levelled(word.samples[first * FRAME : last * FRAME]) for name, (first, last) in spans.items()}


def _joined(parts: Sequence[Samples]) -> Samples:
    joined, rise = parts[0], np.linspace(0, 1, _FADE, dtype=np.float32)
    for part in parts[1:]:
        joined = np.concatenate([joined[:-_FADE], joined[-_FADE:] * rise[::-1] + part[:_FADE] * rise, part[_FADE:]])
    return np.concatenate([joined[:-_FADE], joined[-_FADE:] * rise[::-1]])


def _levelled(samples: Samples) -> Samples:
    return np.asarray(samples / (levels(samples).max() + 1e-9), np.float32)
