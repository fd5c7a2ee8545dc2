"""What webcams, laptops and phones do to the sound that reaches them."""

from __future__ import annotations

import io
from itertools import accumulate

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import irfft, rfft
from scipy.ndimage import uniform_filter
from scipy.signal import resample_poly

from referee.hearing.spectrogram import FRAME, Samples
from referee.lab.hearing.acoustics import gain
from referee.lab.hearing.speakers import levels
from referee.media.frames import SAMPLE_RATE_HZ

_FRAME_S = FRAME / SAMPLE_RATE_HZ
# Each has its container, its rate, and a range of libsndfile's compression levels. They give 7 to 32 kbit/s.
_CODECS = {
    "OPUS": ("OGG", SAMPLE_RATE_HZ, (0.94, 0.995)),
    "MPEG_LAYER_III": ("MP3", SAMPLE_RATE_HZ, (0.85, 0.97)),
    "GSM610": ("WAV", 8000, None),
}
_MP3_DELAY = 1105  # A file of so low a rate has no room for the header that tells a decoder to skip these samples.


def any_microphone(samples: Samples, rng: np.random.Generator) -> Samples:
    """`samples` with any few of the faults below, in the order in which a device would add them."""
    if rng.random() < 0.12:
        samples = overdriven(samples, gain(rng, 0, 22), rng)
    if rng.random() < 0.12:
        samples = denoised(samples, rng)
    if rng.random() < 0.17:
        samples = with_automatic_gain(samples, rng)
    if rng.random() < 0.17:
        samples = gated(samples, rng.uniform(0, 0.17), rng)
    if rng.random() < 0.06:
        samples = coded(samples, rng)
    return samples


def overdriven(samples: Samples, times: float, rng: np.random.Generator) -> Samples:
    """Through an amplifier that can take only one part in `times` of the peak."""
    driven = samples * (times / float(np.abs(samples).max()))
    return np.tanh(driven) if rng.random() < 0.5 else np.clip(driven, -1, 1)


def gated(samples: Samples, late_s: float, rng: np.random.Generator) -> Samples:
    """Through a noise gate, which opens `late_s` after a sound has begun and shuts soon after it ends."""
    level = levels(samples)
    threshold = max(level.max() * gain(rng, -32, -16), min(np.percentile(level, 15) * 2, level.max() / 4))
    frames = np.arange(len(level))
    last_loud = np.maximum.accumulate(np.where(level > threshold, frames, -len(level)))
    held = frames - last_loud <= rng.uniform(0.08, 0.4) / _FRAME_S
    last_shut = np.maximum.accumulate(np.where(held, -len(level), frames))
    return _with_gains(samples, np.where(frames - last_shut > late_s / _FRAME_S, 1, gain(rng, -100, -18)))


def with_automatic_gain(samples: Samples, rng: np.random.Generator) -> Samples:
    """The gain drops quickly for a loud sound and creeps back after it, which brings up the hiss and the echo."""
    level = levels(samples)
    attack, release = rng.uniform(0.15, 1), _FRAME_S / rng.uniform(0.04, 0.6)
    envelope = np.array(
        list(accumulate(level, lambda was, now: was + (now - was) * (attack if now > was else release)))
    )
    return _with_gains(samples, np.maximum(envelope, level.max() * gain(rng, -35, -12)) ** -rng.uniform(0.5, 1))


def denoised(samples: Samples, rng: np.random.Generator) -> Samples:
    """Through spectral subtraction, which takes the quietest consonants away with the noise."""
    taper = np.sqrt(np.hanning(2 * FRAME + 1)[:-1], dtype=np.float32)
    spectra = rfft(sliding_window_view(np.pad(samples, (FRAME, 2 * FRAME)), 2 * FRAME)[::FRAME] * taper)
    power = uniform_filter(np.abs(spectra) ** 2, rng.integers(1, 5)) + 1e-12
    floor = np.percentile(power[::4], 30, axis=0) * rng.uniform(1, 5)
    frames = irfft(spectra * np.maximum(1 - floor / power, gain(rng, -35, -10))) * taper
    return np.asarray((frames[:-1, FRAME:] + frames[1:, :FRAME]).ravel()[: len(samples)], np.float32)


def coded(samples: Samples, rng: np.random.Generator) -> Samples:
    """Through Opus, MP3 or GSM at a low rate."""
    codec = str(rng.choice(list(_CODECS), p=(0.3, 0.45, 0.25)))
    container, rate_hz, compression = _CODECS[codec]
    sent = resample_poly(np.pad(samples, (0, _MP3_DELAY)) * (0.7 / np.abs(samples).max()), rate_hz, SAMPLE_RATE_HZ)
    file = io.BytesIO()
    with soundfile.SoundFile(
        file,
        "w",
        rate_hz,
        1,
        codec,
        format=container,
        compression_level=rng.uniform(*compression) if compression else None,
        bitrate_mode="CONSTANT" if container == "MP3" else None,
    ) as encoder:
        encoder.write(sent)
    file.seek(0)
    received = resample_poly(soundfile.read(file, dtype="float32")[0], SAMPLE_RATE_HZ, rate_hz)
    return np.asarray(received[_MP3_DELAY * (container == "MP3") :][: len(samples)], np.float32)


def _with_gains(samples: Samples, gains: Samples) -> Samples:
    """`gains` has one for each frame."""
    smooth = np.interp(np.arange(len(samples)), (np.arange(len(gains)) + 0.5) * FRAME, gains)
    return np.asarray(samples * smooth, np.float32)
