"""Windows of a noisy table, each with the calls that it holds."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from referee.game.rules import Call
from referee.hearing.spotter import WINDOW_S
from referee.hearing.training.acoustics import as_someone_else, coloured, gain, noise, room_echo
from referee.hearing.training.corpus import Corpus, Utterance
from referee.hearing.training.speakers import resampled, rms
from referee.hearing.whisper import Samples
from referee.media.frames import SAMPLE_RATE_HZ

_LENGTH = round(WINDOW_S * SAMPLE_RATE_HZ)
_QUIET_END_S = 0.14  # every utterance ends with about this much near-silence
_USUAL_CALL_S = 0.6
_BABBLE_SENTENCES = 600


@dataclass(frozen=True)
class SpokenCall:
    call: Call
    start_s: float
    end_s: float


@dataclass
class Scene:
    samples: Samples = field(default_factory=lambda: np.zeros(_LENGTH, np.float32))
    calls: list[SpokenCall] = field(default_factory=list)


class Stage:
    """Draws scenes from a corpus."""

    def __init__(self, corpus: Corpus, seed: int) -> None:
        self._corpus = corpus
        self._rng = rng = np.random.default_rng(seed)
        sentences = (self._any(corpus.chatter).samples for _ in range(_BABBLE_SENTENCES))
        self._babble = np.concatenate([resampled(s, SAMPLE_RATE_HZ * rng.uniform(0.9, 1.4)) for s in sentences])

    def scene(self) -> Scene:
        rng, scene = self._rng, Scene()
        t = rng.uniform(-0.5, 1.2)
        while t < WINDOW_S - 0.4:
            t = self._take_a_turn(scene, t)
            t += rng.uniform(0, 0.1) if rng.random() < 0.3 else rng.uniform(0.1, 1.5)
        if rng.random() < 0.7:
            starts = rng.integers(0, len(self._babble) - _LENGTH, rng.integers(1, 6))
            babble = np.sum([self._babble[start : start + _LENGTH] for start in starts], axis=0)
            scene.samples += babble / rms(babble) * gain(rng, -20, -5)
        if rng.random() < 0.4:
            scene.samples += noise(_LENGTH, rng) * gain(rng, -30, -8)
        scene.samples = coloured(scene.samples, rng, spread_db=3, echo=room_echo(rng) if rng.random() < 0.65 else None)
        scene.samples += rng.standard_normal(_LENGTH, np.float32) * gain(rng, -80, -30)
        if rng.random() < 0.1:  # the microphone has only just been switched on
            first_s = min([rng.uniform(0, 2), *(spoken.start_s for spoken in scene.calls)])
            scene.samples[: max(0, round(first_s * SAMPLE_RATE_HZ))] = 0
        return scene

    def _take_a_turn(self, scene: Scene, t: float) -> float:
        """Someone speaks at `t`, and perhaps another over them. Returns when they have finished."""
        rng, corpus = self._rng, self._corpus
        kind = rng.random()
        if kind < 0.12:
            return self._speak(scene, self._any(corpus.chatter), t)
        end = self._speak(scene, self._any(corpus.calls if kind > 0.5 else corpus.near_misses), t)
        if rng.random() < (0.25 if kind > 0.5 else 0.1):
            other = self._any(corpus.calls if rng.random() < 0.75 else corpus.near_misses)
            end = max(end, self._speak(scene, other, t + rng.uniform(0, 0.8)))
        return end

    def _speak(self, scene: Scene, utterance: Utterance, t: float) -> float:
        samples, onset_s = as_someone_else(utterance.samples, utterance.onset_s, self._rng)
        samples = samples * gain(self._rng, -3, 3)
        start = round(t * SAMPLE_RATE_HZ)
        heard = samples[max(0, -start) : max(0, _LENGTH - start)]
        scene.samples[max(0, start) :][: len(heard)] += heard
        end = t + len(samples) / SAMPLE_RATE_HZ - _QUIET_END_S
        if utterance.call:
            call_end = end if utterance.ends_with_call else min(end, t + onset_s + _USUAL_CALL_S)
            scene.calls.append(SpokenCall(utterance.call, t + onset_s, call_end))
        return end

    def _any(self, utterances: list[Utterance]) -> Utterance:
        return utterances[self._rng.integers(len(utterances))]
