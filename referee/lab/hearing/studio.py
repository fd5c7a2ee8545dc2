"""Every synthesiser behind one call. Speaking is slow, so each take is kept in the user's cache."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
import platformdirs
import soundfile

from referee.lab.hearing.kokoro import Kokoro
from referee.lab.hearing.speakers import Piper, Speech, espeak, flite, rms
from referee.media.frames import SAMPLE_RATE_HZ

_OPUS_AT_30_KBPS = 0.9


@dataclass(frozen=True)
class Speaker:
    synthesiser: str
    voices: tuple[str, ...]
    shares: tuple[float, ...] = (1.0,)
    """Of each voice in a blend, which only Kokoro can make."""


class Studio:
    def __init__(self, kokoro_voices: Path | None, seed: int) -> None:
        self._kokoro_voices, self._seed = kokoro_voices, seed
        self._piper = cache(lambda voice: Piper(voice, seed))
        self._folder = platformdirs.user_cache_path("lights-on-referee", appauthor=False) / "takes"
        self._folder.mkdir(parents=True, exist_ok=True)

    def say(self, speaker: Speaker, sentence: str, duration: float, pitch: float = 1.0) -> Speech:
        """`duration` and `pitch` are multiples of the speaker's own. Only Kokoro heeds the pitch."""
        request = repr((speaker, sentence, float(duration), float(pitch), self._seed))
        path = self._folder / f"{hashlib.sha256(request.encode()).hexdigest()[:24]}.opus"
        if not path.exists():
            _keep(self._synthesise(speaker, sentence, duration, pitch), path)
        with soundfile.SoundFile(path) as take:
            samples = take.read(dtype="float32")
            return Speech(samples / rms(samples), float(take.comment))

    def _synthesise(self, speaker: Speaker, sentence: str, duration: float, pitch: float) -> Speech:
        voice = speaker.voices[0]
        match speaker.synthesiser:
            case "kokoro":
                blend = dict(zip(speaker.voices, speaker.shares, strict=True))
                return self._kokoro.say(blend, sentence, duration, pitch)
            case "piper":
                return self._piper(voice).say(sentence, duration)
            case "flite":
                return flite(voice, sentence, duration)
            case _:
                return espeak(voice, sentence, duration)

    @cached_property
    def _kokoro(self) -> Kokoro:
        return Kokoro(self._kokoro_voices, self._seed)


def _keep(speech: Speech, path: Path) -> None:
    """As Opus, like the real recordings, so that the marks of a codec do not tell the two apart."""
    draft = path.with_suffix(".draft")
    with soundfile.SoundFile(
        draft, "w", SAMPLE_RATE_HZ, 1, "OPUS", format="OGG", compression_level=_OPUS_AT_30_KBPS
    ) as take:
        take.comment = str(speech.lights_s)
        take.write(speech.samples * (0.7 / np.abs(speech.samples).max()))
    draft.replace(path)
