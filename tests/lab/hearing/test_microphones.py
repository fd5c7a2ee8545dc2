import numpy as np
import pytest
from scipy.signal import correlate

from referee.lab.hearing import acoustics, microphones
from referee.lab.hearing.speakers import levels, rms
from tests.hearing.speech import track


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def onset_s(samples):
    return np.argmax(levels(samples) > levels(samples).max() / 6) / 100


def test_a_gate_eats_the_start_of_a_word(rng):
    samples = track(2, (0.5, "on"))
    assert onset_s(microphones.gated(samples, 0.15, rng)) == pytest.approx(0.65, abs=0.03)


@pytest.mark.parametrize(("fault", "rises"), [(microphones.with_automatic_gain, True), (microphones.denoised, False)])
def test_the_hiss_rises_or_falls_against_the_voice(fault, rises, rng):
    def hiss_share(samples):
        return rms(samples[-8000:]) / rms(samples[11_000:16_000])

    samples = track(3, (0.5, "on")) + rng.normal(0, 0.01, 48_000).astype(np.float32)
    change = hiss_share(fault(samples, rng)) / hiss_share(samples)
    assert change > 1.5 if rises else change < 1 / 1.5


@pytest.mark.parametrize("fault", [microphones.coded, microphones.denoised])
def test_a_fault_leaves_the_onset_where_the_truth_has_it(fault, rng):
    samples = track(1.5, (0.3, "on"))
    for heard in (fault(samples, rng) for _ in range(8)):
        assert heard.shape == samples.shape
        assert abs(correlate(heard, samples).argmax() - len(samples) + 1) < 16


def test_a_stretch_wraps_round(rng):
    for length in (3, 10, 25):
        assert set(np.diff(acoustics.stretch(np.arange(10), length, rng)) % 10) == {1}
