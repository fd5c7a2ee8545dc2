"""The picture of a sound that the network takes: Whisper's log-mel spectrogram."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.fft import rfft

from referee.media.frames import SAMPLE_RATE_HZ

Samples = NDArray[np.float32]

BANDS = 80
FRAME = 160  # samples from one column to the next

_FFT = 400
_PEAK = 0.5  # every stretch is scaled to this, so that the microphone's gain does not matter
_RANGE_BELS = 8


def spectrogram(samples: Samples) -> NDArray[np.float32]:
    """(BANDS, frames), from about -1 to 1.5."""
    scaled = samples * (_PEAK / max(float(np.abs(samples).max()), 1e-6))
    frames = sliding_window_view(np.pad(scaled, _FFT // 2, "reflect"), _FFT)[::FRAME][:-1]
    power = np.square(np.abs(rfft(frames * _TAPER)), dtype=np.float32)
    bels = np.log10(np.maximum(np.add.reduceat(power[:, _BINS] * _WEIGHTS, _BAND_STARTS, axis=1), 1e-10))
    return np.ascontiguousarray((np.maximum(bels, bels.max() - _RANGE_BELS).T + 4) / 4, np.float32)


def _mel_filters() -> NDArray[np.float32]:
    """(BANDS, frequencies): triangles of equal area on Slaney's scale, which is linear to 1 kHz and then geometric."""
    mels = np.linspace(0, 15 + 27 * np.log(SAMPLE_RATE_HZ / 2000) / np.log(6.4), BANDS + 2)
    edges_hz = np.where(mels < 15, mels * 1000 / 15, 1000 * 6.4 ** ((mels - 15) / 27))
    hz = np.fft.rfftfreq(_FFT, 1 / SAMPLE_RATE_HZ)
    triangles = sliding_window_view(edges_hz, 3)
    return np.array([np.interp(hz, edges, [0, 2 / (edges[2] - edges[0]), 0]) for edges in triangles], np.float32)


_TAPER = np.hanning(_FFT + 1)[:-1].astype(np.float32)
# The filters are applied by their few weights that are not zero. A matrix product would wake a BLAS thread per core.
_FILTERS = _mel_filters()
_BAND_OF_WEIGHT, _BINS = np.nonzero(_FILTERS)
_WEIGHTS = _FILTERS[_BAND_OF_WEIGHT, _BINS]
_BAND_STARTS = np.searchsorted(_BAND_OF_WEIGHT, range(BANDS))
