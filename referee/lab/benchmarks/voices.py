"""Players whom the network was not trained on: synthetic ones in several styles, and real people's words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from itertools import cycle, islice, pairwise

import numpy as np

from referee.game.rules import Call
from referee.hearing.spectrogram import Samples
from referee.lab.benchmarks.rooms import Background
from referee.lab.benchmarks.script import CALLS, DECOYS, TABLE_TALK
from referee.lab.hearing.speakers import resampled, rms
from referee.lab.hearing.splices import Splicer
from referee.lab.hearing.splits import KOKORO_VOICES, PIPER_VOICES, RealSound, Split
from referee.lab.hearing.studio import Speaker, Studio
from referee.media.frames import SAMPLE_RATE_HZ

DECOYS_PER_SPEAKER = 2
_REAL_DRAWS = 8


class Style(StrEnum):
    PLAIN = "plain"
    CHILD = "child"
    FAST = "fast"
    SHOUTED = "shouted"
    REAL = "real word"


# Styles share a take where they can, since speaking is slow. A slow take is played faster to raise its pitch.
_STYLES_BY_DURATION = {1.0: (Style.PLAIN,), 1.35: (Style.CHILD, Style.SHOUTED), 0.72: (Style.FAST,)}
_PITCHES = {Style.CHILD: (1.25, 1.45), Style.SHOUTED: (1.1, 1.25)}


@dataclass(frozen=True)
class Take:
    speaker: Speaker | None
    """None for a real person."""
    style: Style
    call: Call
    samples: Samples


@dataclass(frozen=True)
class Cast:
    """Everything that the voices said, dry."""

    calls: list[Take]
    decoys: list[tuple[str, Samples]]
    sentences: list[Samples]
    """They hold no call. They are real if there are real ones."""
    background: Background


def speakers_of(split: Split) -> list[Speaker]:
    """Each voice of the set, and each English Kokoro voice blended with the next."""
    english = [voice for voice in KOKORO_VOICES[split] if voice[0] in "ab"]
    return [
        *(Speaker("piper", (voice,)) for voice in PIPER_VOICES[split]),
        *(Speaker("kokoro", (voice,)) for voice in KOKORO_VOICES[split]),
        *(Speaker("kokoro", pair, (0.5, 0.5)) for pair in pairwise(english)),
    ]


def speak_cast(studio: Studio, speakers: Iterable[Speaker], real: RealSound, takes: int) -> Cast:
    """Every speaker says both calls in every style `takes` times. The decoys and table talk are shared out.

    A third of the calls are a real person's word, after a synthetic "lights" of the same pitch.
    """
    rng, calls, decoys, talk = np.random.default_rng(0), list[Take](), list[tuple[str, Samples]](), list[Samples]()
    decoy_lines, spoken = cycle(DECOYS), list[tuple[str, Samples]]()
    for turn, speaker in enumerate(speakers):
        for index, (duration, styles) in enumerate(list(_STYLES_BY_DURATION.items()) * takes):
            for call, sentences in CALLS.items():
                sentence = sentences[(turn + index) % len(sentences)]
                said = studio.say(speaker, sentence, duration * (1 + index / 500)).samples  # no two takes alike
                spoken.append((sentence, said))
                calls += [Take(speaker, style, call, _in_style(said, style, rng)) for style in styles]
        decoys += [(line, studio.say(speaker, line, 1).samples) for line in islice(decoy_lines, DECOYS_PER_SPEAKER)]
        talk += [studio.say(speaker, line, 1).samples for line in TABLE_TALK[turn : turn + 1]]
    if real.words:
        splicer = Splicer(spoken, real)
        calls *= _REAL_DRAWS  # Each synthetic take is listed this often, to make room for more of the real words.
        spliced = [splicer.call(rng, own_voice_share=0) for _ in range(len(calls) // 2)]
        calls += [Take(None, Style.REAL, each.call, each.samples) for each in spliced if each.call]
    return Cast(calls, decoys, real.sentences or talk, Background([*talk, *real.talk], real.noises, real.rooms))


def _in_style(samples: Samples, style: Style, rng: np.random.Generator) -> Samples:
    """With an RMS of 1. Formants rise with the pitch, as a child's do."""
    samples = resampled(samples, SAMPLE_RATE_HZ * rng.uniform(*_PITCHES.get(style, (1, 1))))
    if style is Style.SHOUTED:
        # Vocal effort flattens the spectrum and evens out the loudness.
        samples = np.tanh(3 * _to_peak(np.append(samples[0], samples[1:] - 0.8 * samples[:-1])))
    return samples / rms(samples)


def _to_peak(samples: Samples) -> Samples:
    return np.asarray(samples / np.abs(samples).max(), np.float32)
