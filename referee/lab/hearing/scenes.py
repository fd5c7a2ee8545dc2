"""Moments at a noisy table, each as long as the network's window, with the calls that it holds."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, rfft

from referee.game.rules import Call
from referee.hearing.model import IS_CALL, IS_CONTESTED, IS_ON, OUTPUTS, STEP, STEP_S, WINDOW_STEPS
from referee.hearing.spectrogram import Samples
from referee.lab.hearing import acoustics, throats
from referee.lab.hearing.acoustics import gain, stretch
from referee.lab.hearing.corpus import Kind, Utterance
from referee.lab.hearing.microphones import any_microphone
from referee.lab.hearing.speakers import rms
from referee.lab.hearing.splices import Splicer
from referee.lab.hearing.splits import RealSound
from referee.media.frames import SAMPLE_RATE_HZ

T = TypeVar("T")

ONSETS_S = (0.1, 0.76)  # This is a little more than the listener takes from each window.

_WINDOW = WINDOW_STEPS * STEP
_LEAD = 6400  # These samples are drawn before the window and cut off, so that an echo is already ringing.
_LENGTH = _LEAD + _WINDOW
_PADDED = 43200  # An echo that outlasts this wraps round into the lead.
_MARKED_S, _BLURRED_S = 0.06, 0.11  # A step this near to an onset is one, and a step this near is not held against it.
_CONTESTED_S = (-0.6, 0.16)  # Another call in this range may be missed under this one, or be a tie.
_SYNTHESISER_SHARES = {"kokoro": 0.62, "piper": 0.22, "flite": 0.11, "espeak": 0.05}
_REAL_SHARE = 0.4  # of calls and of near misses
_LONG_CALL_S = 1.0


@dataclass(frozen=True)
class Scene:
    samples: Samples
    calls: list[tuple[float, Call]]
    """Each with its onset, which may lie outside the window."""
    kind: Kind

    def truths(self) -> NDArray[np.float32]:
        """What the network should give, as probabilities, with NaN where nothing is asked of it."""
        times = (np.arange(WINDOW_STEPS) + 0.5) * STEP_S
        truths = np.full((WINDOW_STEPS, len(OUTPUTS)), np.nan, np.float32)
        truths[:, IS_CALL] = 0
        for onset_s, _ in self.calls:
            truths[abs(times - onset_s) < _BLURRED_S, IS_CALL] = np.nan
        for onset_s, call in sorted(self.calls, reverse=True):
            rivals_s = [t - onset_s for t, other in self.calls if other is not call]
            near = abs(times - onset_s) < _BLURRED_S
            truths[abs(times - onset_s) < _MARKED_S, IS_CALL] = 1
            truths[near, IS_ON] = call is Call.ON
            truths[near, IS_CONTESTED] = any(_CONTESTED_S[0] < t < _CONTESTED_S[1] for t in rivals_s)
        truths[times > ONSETS_S[1] + _BLURRED_S] = np.nan  # the window may end before a later call does
        return truths


class Material:
    """What scenes are made of."""

    def __init__(self, corpus: Sequence[Utterance], real: RealSound) -> None:
        self.corpus = corpus
        self.noises = [each / rms(each) for each in real.noises]
        self.shares = {kind: _shares(corpus, kind) for kind in (Kind.CALL, Kind.NEAR_MISS)}
        self.splicer = Splicer([(each.sentence, each.samples) for each in corpus], real) if real.words else None
        self.synthetic_talk = np.concatenate([each.samples for each in corpus if each.kind is Kind.TALK])
        self.real_talk = np.concatenate([each / rms(each) for each in real.talk or [self.synthetic_talk]])


class _Pool(Generic[T]):
    """Things that cost more to make than a scene does, so that each is used several times."""

    def __init__(self, make: Callable[[], T], uses: int, rng: np.random.Generator) -> None:
        self._make, self._uses, self._rng = make, uses, rng
        self._made: deque[T] = deque(maxlen=200)

    def draw(self) -> T:
        if len(self._made) < self._uses or self._rng.integers(self._uses) == 0:
            self._made.append(self._make())
            return self._made[-1]
        return self._made[self._rng.integers(len(self._made))]


class SceneMaker:
    def __init__(self, material: Material, seed: int) -> None:
        self._material = material
        self._rng = rng = np.random.default_rng(seed)
        self._retuned = {kind: _Pool(partial(self._with_new_tune, kind), 3, rng) for kind in material.shares}
        self._talk = _Pool(self._new_talk, 6, rng)
        self._hisses = _Pool(partial(acoustics.hiss, _PADDED, rng), 10, rng)
        self._noises = _Pool(partial(acoustics.noise, _PADDED, rng), 6, rng)
        self._rooms = _Pool(lambda: rfft(acoustics.room_echo(rng), _PADDED), 6, rng)
        self._responses = _Pool(partial(acoustics.uneven_response, _PADDED, rng, 4), 6, rng)

    def __iter__(self) -> Iterator[Scene]:
        while True:
            voices, calls, kind = self._voices()
            heard = any_microphone(self._in_a_room(voices), self._rng)[_LEAD:]
            yield Scene(self._with_dead_air(heard, [t for t, _ in calls]), calls, kind)

    def _voices(self) -> tuple[Samples, list[tuple[float, Call]], Kind]:
        """The people near the microphone: a call, a near miss or talk, and sometimes a second person over it."""
        rng, voices, calls = self._rng, np.zeros(_LENGTH, np.float32), []

        def lay(samples: Samples, start: int) -> None:
            heard = samples[max(0, -start) : max(0, _LENGTH - start)]
            voices[max(0, start) :][: len(heard)] += heard

        def add(kind: Kind, t: float, loudness: float = 1) -> None:
            said = self._retuned[kind].draw() if rng.random() < 0.4 else self._utterance(kind)
            samples, onset_s = throats.as_someone_else(said.samples, said.onset_s, rng)
            start = _LEAD + round((t - onset_s) * SAMPLE_RATE_HZ)
            lay(samples * loudness, start)
            if rng.random() < 0.22:  # Talk runs on straight after the word.
                lay(self._some_talk() * gain(rng, -8, 2), start + len(samples) - int(rng.integers(2400)))
            if rng.random() < 0.12:
                lay(self._some_talk() * gain(rng, -8, 2), start - _LENGTH - int(rng.integers(-800, 3200)))
            if said.call:
                calls.append((t, said.call))

        t, draw = rng.uniform(*ONSETS_S), rng.random()
        if draw < 0.54:
            add(Kind.CALL, t)
            if rng.random() < 0.14:
                add(Kind.CALL, t + rng.choice([-1, 1]) * rng.uniform(0.05, 0.85), gain(rng, -3, 3))
            elif rng.random() < 0.08:
                add(Kind.NEAR_MISS, t + rng.choice([-1, 1]) * rng.uniform(0.4, 1.0), gain(rng, -8, 2))
            return voices, calls, Kind.CALL
        if draw < 0.56:
            add(Kind.CALL, rng.uniform(-0.5, 0))  # An earlier window has settled this one.
            return voices, calls, Kind.CALL
        if draw < 0.77:
            add(Kind.NEAR_MISS, t - rng.uniform(0, 0.2))
            return voices, calls, Kind.NEAR_MISS
        if draw < 0.97:
            lay(self._some_talk(), 0)
        return voices, calls, Kind.TALK

    def _in_a_room(self, voices: Samples) -> Samples:
        rng, others, noises = self._rng, np.zeros(_LENGTH, np.float32), self._material.noises
        company = rng.random()
        if company < 0.3:  # One talker, as on a television, may be as loud as the caller.
            others += self._some_talk() * gain(rng, -20, 0)
        elif company < 0.6:
            talkers = int(rng.integers(2, 6))
            others += sum(self._some_talk() for _ in range(talkers)) * (gain(rng, -22, -4) / talkers**0.5)
        if rng.random() < 0.45:
            noise = noises[rng.integers(len(noises))] if noises and rng.random() < 0.4 else self._noises.draw()
            others += stretch(noise, _LENGTH, rng) * gain(rng, -28, -4)
        near, far = (self._rooms.draw(), self._rooms.draw()) if rng.random() < 0.75 else (1, 1)
        far = far * self._responses.draw() if rng.random() < 0.3 else far
        spectrum = (rfft(voices, _PADDED) * near + rfft(others, _PADDED) * far) * self._responses.draw()
        hiss = gain(rng, -42, -10) if rng.random() < 0.6 else gain(rng, -85, -35)
        return np.asarray(irfft(spectrum)[:_LENGTH] + stretch(self._hisses.draw(), _LENGTH, rng) * hiss, np.float32)

    def _with_dead_air(self, samples: Samples, onsets_s: Sequence[float]) -> Samples:
        """Sometimes the sound begins or ends within the window, as a stream does, though never during a call."""
        rng = self._rng
        if rng.random() < 0.06:
            samples[: round(max(min([rng.uniform(0, 0.6), *onsets_s]), 0) * SAMPLE_RATE_HZ)] = 0
        if rng.random() < 0.08:
            samples[round(max([rng.uniform(0.3, 1.6), *(t + _LONG_CALL_S for t in onsets_s)]) * SAMPLE_RATE_HZ) :] = 0
        return samples

    def _utterance(self, kind: Kind) -> Utterance:
        rng, material = self._rng, self._material
        if material.splicer and rng.random() < _REAL_SHARE:
            return material.splicer.call(rng) if kind is Kind.CALL else material.splicer.near_miss(rng)
        return material.corpus[rng.choice(len(material.corpus), p=material.shares[kind])]

    def _with_new_tune(self, kind: Kind) -> Utterance:
        said = self._utterance(kind)
        samples, onset_s = throats.with_new_tune(said.samples, said.onset_s, self._rng)
        return replace(said, samples=samples, onset_s=onset_s)

    def _some_talk(self) -> Samples:
        return stretch(self._talk.draw(), _LENGTH, self._rng)

    def _new_talk(self) -> Samples:
        """Talk in a new voice. There is little real talk, so it is sometimes cut up and shuffled, or reversed."""
        rng, material = self._rng, self._material
        source = material.real_talk if rng.random() < 0.65 else material.synthetic_talk
        pieces = 16 if rng.random() < 0.3 else 1
        talk = np.concatenate([stretch(source, 2 * _LENGTH // pieces, rng) for _ in range(pieces)])
        return throats.as_someone_else(talk[::-1] if rng.random() < 0.08 else talk, 0, rng)[0]


def _shares(corpus: Sequence[Utterance], kind: Kind) -> NDArray[np.float64]:
    """How often each utterance is drawn, so that the lifelike synthesisers are heard most."""
    shares = np.zeros(len(corpus))
    for synthesiser, share in _SYNTHESISER_SHARES.items():
        own = np.array([each.kind is kind and each.source == synthesiser for each in corpus])
        shares[own] = share / max(own.sum(), 1)
    return np.asarray(shares / shares.sum())
