"""Random throats, tunes and efforts, to make many people out of a few voices."""

from __future__ import annotations

import numpy as np
from scipy.signal import lfilter

from referee.hearing.spectrogram import Samples
from referee.lab.hearing.acoustics import gain
from referee.lab.hearing.microphones import overdriven
from referee.lab.hearing.speakers import resampled, rms
from referee.media.frames import SAMPLE_RATE_HZ


def as_someone_else(samples: Samples, mark_s: float, rng: np.random.Generator) -> tuple[Samples, float]:
    """The same words from another size of person, with another effort, and where `mark_s` went. The RMS is 1."""
    formants = rng.uniform(1.15, 1.48) if rng.random() < 0.35 else rng.uniform(0.84, 1.15)
    samples = resampled(samples, SAMPLE_RATE_HZ * formants)
    if rng.random() < 0.5:  # people stress one word more than the other, and let the last sound trail away
        swell_db = np.interp(np.linspace(0, 5, len(samples)), range(6), rng.normal(0, 3.5, 6))
        samples = samples * 10 ** (swell_db / 20).astype(np.float32)
    if rng.random() < 0.35:  # a shout is brighter
        samples = lfilter([1, -rng.uniform(0.3, 0.95)], 1, samples).astype(np.float32)
    if rng.random() < 0.35:
        samples = overdriven(samples, gain(rng, 3, 22), rng)
    return samples / rms(samples), mark_s / formants


def with_new_tune(samples: Samples, mark_s: float, rng: np.random.Generator) -> tuple[Samples, float]:
    """The same throat with its pitch and timing redrawn by Praat, and where `mark_s` went."""
    import parselmouth
    from parselmouth.praat import call, run

    run(f"random_initializeWithSeedUnsafelyButPredictably({rng.integers(1 << 30)})")
    sound = parselmouth.Sound(samples.astype(np.float64), SAMPLE_RATE_HZ)
    manipulation = call(sound, "To Manipulation", 0.01, 75, 500)
    pitches = call("Create PitchTier", "pitch", 0, sound.duration)
    durations = call("Create DurationTier", "duration", 0, sound.duration)
    pitch_hz = 80 * 4.7 ** rng.random()  # up to a child's shout, once the throat is made smaller
    pace = 0.62 * 2.3 ** rng.random()
    for t in np.linspace(0, sound.duration, 6):
        call(pitches, "Add point", t, pitch_hz * np.exp(rng.normal(0, 0.15)))
        call(durations, "Add point", t, pace * np.exp(rng.normal(0, 0.27)))
    call([pitches, manipulation], "Replace pitch tier")
    call([durations, manipulation], "Replace duration tier")
    retuned = np.asarray(call(manipulation, "Get resynthesis (overlap-add)").values[0], np.float32)
    return retuned, call(durations, "Get target duration", 0, mark_s) if mark_s else 0.0
