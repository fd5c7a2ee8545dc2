"""What a home adds to a voice: hiss, hum, clatter, music and echo."""

from __future__ import annotations

import numpy as np
from scipy.fft import irfft, rfft, rfftfreq

from referee.hearing.spectrogram import Samples
from referee.lab.hearing.speakers import rms
from referee.media.frames import SAMPLE_RATE_HZ


def gain(rng: np.random.Generator, low_db: float, high_db: float) -> float:
    return float(10 ** (rng.uniform(low_db, high_db) / 20))


def stretch(samples: Samples, length: int, rng: np.random.Generator) -> Samples:
    """`length` samples from anywhere in a sound, which repeats if it must."""
    start = rng.integers(len(samples))
    return np.resize(np.concatenate([samples[start : start + length], samples[: min(start, length)]]), length)


def hiss(length: int, rng: np.random.Generator) -> Samples:
    """Steady noise, from white to brown. The RMS is 1."""
    slope = max(rng.uniform(-0.5, 1), 0)
    hz = np.maximum(rfftfreq(length, 1 / SAMPLE_RATE_HZ), 100).astype(np.float32)
    return _levelled(irfft(rfft(rng.standard_normal(length, np.float32)) / hz**slope, length))


def hum(length: int, rng: np.random.Generator) -> Samples:
    """The mains or a motor, with its harmonics. The RMS is 1."""
    cycle = rng.standard_normal(round(SAMPLE_RATE_HZ / rng.choice([50, 60, rng.uniform(70, 240)])))
    harmonics = rfft(cycle)
    harmonics[0] = 0
    harmonics[1:] /= np.arange(1, len(harmonics)) ** rng.uniform(0.7, 2)
    return _levelled(np.resize(irfft(harmonics, len(cycle)), length))


def noise(length: int, rng: np.random.Generator) -> Samples:
    """A fan, a hum, the clatter and swish of a table, or notes of music. The RMS is 1."""
    kind = rng.random()
    if kind < 0.15:
        return hum(length, rng)
    bed = irfft(rfft(rng.standard_normal(length, np.float32)) * uneven_response(length, rng, spread_db=10), length)
    if kind < 0.35:
        return _levelled(bed)
    sound = np.zeros_like(bed)
    for start in rng.integers(0, length - 800, rng.integers(2, 14)):
        t = np.arange(min(length - start, SAMPLE_RATE_HZ), dtype=np.float32) / SAMPLE_RATE_HZ
        if kind > 0.8:
            pitch_hz = 110 * 2 ** (rng.integers(36) / 12)
            note = sum(np.sin(2 * np.pi * pitch_hz * k * t) * rng.random() / k for k in range(1, 7))
            event = note * np.exp(-t / rng.uniform(0.1, 0.5))
        else:
            # A card that slides on a cloth swells and fades as an "f" does.
            swell = np.minimum(t / rng.choice([1e-4, rng.uniform(0.01, 0.15)]), 1)
            event = bed[start:][: len(t)] * swell * np.exp(-t / rng.uniform(0.005, 0.15)) * rng.random()
        sound[start:][: len(t)] += event
    return _levelled(sound)


def uneven_response(length: int, rng: np.random.Generator, spread_db: float) -> Samples:
    """A random microphone's or loudspeaker's gain at each frequency of a sound of `length` samples."""
    knots_hz = (0, 100, 250, 500, 1000, 2000, 3500, 4500, 8000)
    knots_db = rng.normal(0, spread_db, len(knots_hz))
    if rng.random() < 0.2:
        knots_db[-2:] -= rng.uniform(5, 40)  # This ranges from a head turned away to a telephone's bandwidth.
    if rng.random() < 0.3:
        knots_db[:3] -= rng.uniform(5, 30) * np.array([1.5, 1, 0.4])  # A small microphone hears little bass.
    return np.asarray(10 ** (np.interp(rfftfreq(length, 1 / SAMPLE_RATE_HZ), knots_hz, knots_db) / 20), np.float32)


def room_echo(rng: np.random.Generator) -> Samples:
    """An impulse response, from a dry room to a bare one, with an energy of 1.

    It has the direct sound, a few near walls, and a tail whose treble may die first.
    """
    reverberation_s = rng.uniform(0.05, 0.6) if rng.random() < 0.65 else rng.uniform(0.5, 1.2)
    t = np.arange(round(min(reverberation_s, 0.9) * SAMPLE_RATE_HZ)) / SAMPLE_RATE_HZ
    white = rng.normal(size=len(t))
    dull = np.convolve(white, np.ones(4) / 2, "same") * rng.uniform(0, 2) * (rng.random() < 0.6)
    response = dull * 10 ** (-3 * t / reverberation_s) + white * 10 ** (-rng.uniform(3, 4.5) * t / reverberation_s)
    response[: rng.integers(1, 250)] = 0
    walls = rng.integers(10, min(rng.choice([500, 2000]), len(t)), rng.integers(1, 9))
    response[walls] += rng.normal(0, gain(rng, 6, 28), len(walls))
    response *= gain(rng, -14, 10) / np.linalg.norm(response)
    response[0] = 1
    return np.asarray(response / np.linalg.norm(response), np.float32)


def _levelled(samples: Samples) -> Samples:
    return np.asarray(samples / rms(samples), np.float32)
