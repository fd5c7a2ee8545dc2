"""A stream of sound in, calls out: when to look, and how far the past is settled."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.fft import rfft, rfftfreq

from referee.hearing.model import STEP, STEP_S, WINDOW_STEPS, SpeechModel
from referee.hearing.recognise import REPORTED_P_CALL, HeardCall, find_candidates
from referee.hearing.spectrogram import Samples
from referee.media.frames import SAMPLE_RATE_HZ, Sound

__all__ = ["HeardCall", "Listener"]

# Each window settles the onsets in `HOP_STEPS` of it. The rest after them, 1.12 s, is for the call to be said in.
BEFORE_STEPS = 6
HOP_STEPS = 10
ONSET_DRIFT_S = 0.08  # two windows may place one onset this far apart, so each reaches back over the last one's edge
SAME_ONSET_S = 0.18  # nearer onsets are one call, seen from two windows
SECOND_LOOK_P_CALL = 0.01  # A sound with these odds at the first look is worth a closer one.
RISES_WITHIN_STEPS = 5  # a call has reached its first vowel by then
RISE_DB = 5.0  # over the quietest recent step. Steady noise stays under it, and costs nothing to listen to
JITTER_S = 0.05  # a chunk this near to where the last one ended follows on from it
DROPOUT_S = 0.5  # a gap or overlap up to this is mended; anything longer breaks the stream

# Vowels are loud between these frequencies, and hum and hiss are mostly outside them.
_VOWEL_BINS = slice(*np.searchsorted(rfftfreq(STEP, 1 / SAMPLE_RATE_HZ), (300, 2500)))
_TAPER = np.hanning(STEP)


class Listener:
    """Hears the calls in one source's sound. The result does not depend on how the sound is cut into chunks."""

    def __init__(self, model: SpeechModel) -> None:
        self._model = model
        self._stream: _Stream | None = None
        self._decided_until = 0.0

    @property
    def decided_until(self) -> float:
        """No call with an earlier onset is still to come. It steps back only if the source's clock does."""
        return self._decided_until

    def hear(self, sound: Sound) -> list[HeardCall]:
        """The calls that `sound` settles, doubtful ones too, in order of onset."""
        calls = []
        if self._stream and abs(sound.t - self._stream.end) > DROPOUT_S:
            calls = self.finish()
        if self._stream is None:
            self._stream = _Stream(self._model, sound.t)
            self._decided_until = sound.t
        return calls + self._settle(self._stream.add(sound), self._stream.decided_until)

    def finish(self) -> list[HeardCall]:
        """The sound has stopped: the calls that were still undecided. More sound may follow later."""
        stream, self._stream = self._stream, None
        if stream is None:
            return []
        end = stream.end
        return self._settle(stream.close(), end)

    def hear_all(self, sounds: Iterable[Sound]) -> Iterator[HeardCall]:
        """Every call in a recording, each as soon as it is settled."""
        for sound in sounds:
            yield from self.hear(sound)
        yield from self.finish()

    def _settle(self, candidates: list[HeardCall], until: float) -> list[HeardCall]:
        # Jitter in the source's clock could date a call just before what was declared decided.
        candidates = [replace(each, t=max(each.t, self._decided_until)) for each in candidates]
        self._decided_until = max(self._decided_until, until)
        return candidates


class _Stream:
    """Unbroken sound. Its own times count from its start; `_origin` puts them on the source's clock."""

    def __init__(self, model: SpeechModel, t: float) -> None:
        self._model = model
        self._origin = t
        self._window = np.zeros(WINDOW_STEPS * STEP, np.float32)
        self._powers = np.full(WINDOW_STEPS, np.inf)  # of each step in the window; the start has no known floor
        self._part_step = np.zeros(0, np.float32)
        self._steps = 0
        self._searched = 0  # steps
        self._latest: list[HeardCall] = []

    @property
    def end(self) -> float:
        return self._origin + self._steps * STEP_S + len(self._part_step) / SAMPLE_RATE_HZ

    @property
    def decided_until(self) -> float:
        return self._origin + self._searched * STEP_S - ONSET_DRIFT_S

    def add(self, sound: Sound) -> list[HeardCall]:
        samples, gap_s = sound.samples, sound.t - self.end
        if abs(gap_s) <= JITTER_S:
            self._origin += gap_s  # the source's clock rules, so a sound card's drift never adds up
        elif gap_s > 0:
            samples = np.pad(samples, (round(gap_s * SAMPLE_RATE_HZ), 0))
        else:
            samples = samples[round(-gap_s * SAMPLE_RATE_HZ) :]
        return self._take(samples)

    def close(self) -> list[HeardCall]:
        return self._take(np.zeros((WINDOW_STEPS - BEFORE_STEPS) * STEP, np.float32))

    def _take(self, samples: Samples) -> list[HeardCall]:
        samples = np.concatenate([self._part_step, np.clip(np.nan_to_num(samples), -1, 1)], dtype=np.float32)
        whole = len(samples) // STEP * STEP
        self._part_step = samples[whole:]
        return [candidate for step in samples[:whole].reshape(-1, STEP) for candidate in self._advance(step)]

    def _advance(self, step: Samples) -> list[HeardCall]:
        self._window = np.concatenate([self._window[STEP:], step])
        self._powers = np.append(self._powers[1:], np.square(np.abs(rfft(step * _TAPER)[_VOWEL_BINS])).sum())
        self._steps += 1
        while self._is_quiet_after(self._searched):
            self._searched += 1
        return self._search() if self._steps - self._searched >= WINDOW_STEPS - BEFORE_STEPS else []

    def _is_quiet_after(self, step: int) -> bool:
        """Whether enough has been heard since `step` to know that no call began there."""
        since = self._steps - step
        if since < RISES_WITHIN_STEPS or step < RISES_WITHIN_STEPS:
            return False
        return bool(self._powers[-since:][:RISES_WITHIN_STEPS].max() <= self._powers.min() * 10 ** (RISE_DB / 10))

    def _search(self) -> list[HeardCall]:
        from_s = self._searched * STEP_S - ONSET_DRIFT_S
        self._searched += HOP_STEPS

        def due(scores: NDArray[np.float32], least_p_call: float) -> list[HeardCall]:
            found = find_candidates(scores, (self._steps - WINDOW_STEPS) * STEP_S, least_p_call)
            return [each for each in found if from_s <= each.t < self._searched * STEP_S]

        scores = self._model.score(self._window)
        worth_it = due(scores, SECOND_LOOK_P_CALL)
        found = due(self._model.score_again(self._window, scores), REPORTED_P_CALL) if worth_it else []
        self._latest = [each for each in found if all(abs(each.t - old.t) >= SAME_ONSET_S for old in self._latest)]
        return [replace(each, t=self._origin + each.t) for each in self._latest]
