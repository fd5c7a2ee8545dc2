"""What the network learns from: calls, near misses and table talk, spoken dry by the training voices."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np

from referee.game.rules import Call
from referee.hearing.spectrogram import Samples
from referee.lab.hearing import phrases
from referee.lab.hearing.splits import KOKORO_VOICES, PIPER_VOICES, Split
from referee.lab.hearing.studio import Speaker, Studio

# How many things each synthesiser says. Kokoro takes over a second for each, and the others a tenth of that or less.
TAKES = {
    Split.TRAINING: {"kokoro": 910, "piper": 900, "flite": 700, "espeak": 300},
    Split.TUNING: {"kokoro": 130, "piper": 150},
}
_KIND_SHARES = {"kokoro": (0.57, 0.39, 0.04)}
_CHEAP_KIND_SHARES = (0.3, 0.45, 0.25)

_FLITE_VOICES = ("slt", "rms", "awb", "kal16")
_ESPEAK_ACCENTS = ("en-us", "en-gb", "en-gb-scotland", "en-gb-x-rp", "en-gb-x-gbclan", "en-gb-x-gbcwmd", "en-029")
_ESPEAK_VARIANTS = ("m1", "m2", "m3", "m7", "f1", "f2", "f3", "f4", "f5", "klatt", "klatt2", "klatt4")


class Kind(Enum):
    CALL = "call"
    NEAR_MISS = "near miss"
    TALK = "talk"


@dataclass(frozen=True)
class Utterance:
    source: str
    """The synthesiser, or "real"."""
    kind: Kind
    samples: Samples
    sentence: str = ""
    call: Call | None = None
    onset_s: float = 0.0
    """Of the call, within the samples."""


def speak_corpus(studio: Studio, split: Split, seed: int) -> Iterator[Utterance]:
    for stream, (synthesiser, takes) in enumerate(TAKES[split].items()):
        shares = _KIND_SHARES.get(synthesiser, _CHEAP_KIND_SHARES)
        for take in range(takes):
            rng = np.random.default_rng([seed, list(Split).index(split), stream, take])
            speaker = _any_speaker(synthesiser, split, rng)
            yield _speak(studio, speaker, list(Kind)[rng.choice(len(Kind), p=shares)], rng)


def _speak(studio: Studio, speaker: Speaker, kind: Kind, rng: np.random.Generator) -> Utterance:
    synthesiser, call = speaker.synthesiser, None
    if kind is Kind.CALL:
        call = list(Call)[rng.integers(len(Call))]
        phonemes = synthesiser in ("kokoro", "piper")
        pause = synthesiser != "kokoro" and rng.random() < 0.15
        # eSpeak does not say when each word begins, so its calls open their sentences.
        sentence = phrases.call_sentence(call, rng, phonemes=phonemes, opens=synthesiser == "espeak", pause=pause)
    else:
        sentence = phrases.near_miss(rng) if kind is Kind.NEAR_MISS else phrases.table_talk(rng)
    raised = rng.uniform(1.1, 1.7) if rng.random() < 0.5 else 1.0
    speech = studio.say(speaker, sentence, rng.uniform(0.62, 1.3), raised)
    onset_s = speech.lights_s if call and not sentence.startswith("light") else 0.0
    return Utterance(synthesiser, kind, speech.samples, sentence, call, onset_s)


def _any_speaker(synthesiser: str, split: Split, rng: np.random.Generator) -> Speaker:
    if synthesiser == "kokoro":
        voices = KOKORO_VOICES[split]
        first = str(rng.choice([voice for voice in voices if voice[0] in "ab"]))
        second = str(rng.choice([voice for voice in voices if voice != first]))
        share = float(rng.uniform(0.1, 1.15))  # beyond 1 is a voice further from the second than the first is
        return Speaker(synthesiser, (first, second), (share, 1 - share))
    if synthesiser == "espeak":
        return Speaker(synthesiser, (f"{rng.choice(_ESPEAK_ACCENTS)}+{rng.choice(_ESPEAK_VARIANTS)}",))
    voice = rng.choice(PIPER_VOICES[split] if synthesiser == "piper" else _FLITE_VOICES)
    return Speaker(synthesiser, (str(voice),))
