"""Speech synthesisers behind one call: text in, sound out."""

from __future__ import annotations

import io
import json
import subprocess
import wave
from pathlib import Path

import numpy as np

from referee.errors import RefereeError
from referee.hearing.whisper import Samples
from referee.media.frames import SAMPLE_RATE_HZ

PIPER_REPO = "rhasspy/piper-voices"

_AUDIBLE = 0.05  # of the loudest 10 ms; what is quieter at the start is cut off, so that sample 0 is the onset
_END_MARGIN_STEPS = 15  # a final "f" is far quieter than the vowels


class Piper:
    """One Piper voice. The same seed and the same requests give the same sound."""

    def __init__(self, name: str, seed: int) -> None:
        try:
            from piper import PiperConfig, PiperVoice
        except ImportError as error:
            raise RefereeError("Synthetic voices need Piper: install the project's `bench` extra.") from error
        import onnxruntime

        locale, speaker, quality = name.split("-")
        path = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        onnxruntime.set_seed(seed)  # Piper draws its noise inside the graph
        self._voice = PiperVoice(
            onnxruntime.InferenceSession(_fetch(path), options, providers=["CPUExecutionProvider"]),
            PiperConfig.from_dict(json.loads(_fetch(f"{path}.json").read_bytes())),
        )

    def say(self, text: str, duration: float, pitch: float = 1.0) -> Samples:
        """`duration` and `pitch` are multiples of the voice's own. Formants rise with the pitch, as a child's do."""
        from piper import SynthesisConfig

        chunks = self._voice.synthesize(text, SynthesisConfig(length_scale=duration * pitch))
        spoken = np.concatenate([chunk.audio_float_array for chunk in chunks])
        return trimmed(resampled(spoken, self._voice.config.sample_rate * pitch))


def flite(voice: str, text: str, duration: float) -> Samples:
    return _run("flite", "-voice", voice, "--setf", f"duration_stretch={duration}", "-t", text, "-o", "/dev/stdout")


def espeak(voice: str, text: str, duration: float) -> Samples:
    return _run("espeak-ng", "-v", voice, "-s", str(round(165 / duration)), "--stdout", text)


def rms(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))


def resampled(samples: Samples, rate_hz: float) -> Samples:
    """Sound taken to be at `rate_hz`, at the referee's rate."""
    ratio = SAMPLE_RATE_HZ / rate_hz
    # Sizes with small factors are ten times quicker to transform, and bend the pitch by under 1%.
    size = (len(samples) // 4096 + 2) * 4096
    stretched = np.fft.irfft(np.fft.rfft(samples, size), round(size * ratio / 64) * 64)
    return stretched[: round(len(samples) * ratio)].astype(np.float32)


def trimmed(samples: Samples) -> Samples:
    """From the onset to just after the end, with an RMS of 1."""
    step = SAMPLE_RATE_HZ // 100
    levels = samples[: len(samples) // step * step].reshape(-1, step).std(axis=1)
    audible = np.flatnonzero(levels > _AUDIBLE * levels.max())
    kept = samples[audible[0] * step : (audible[-1] + _END_MARGIN_STEPS) * step]
    return kept / rms(kept)


def _run(*command: str) -> Samples:
    try:
        output = subprocess.run(command, capture_output=True, check=True).stdout
    except FileNotFoundError as error:
        raise RefereeError(f"Training the spotter needs the program {command[0]}. Install it.") from error
    with wave.open(io.BytesIO(output)) as file:
        samples = np.frombuffer(file.readframes(len(output)), np.int16).astype(np.float32)
        return trimmed(resampled(samples, file.getframerate()))


def _fetch(path: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(PIPER_REPO, path))
    except Exception as error:  # the hub's client raises its HTTP library's errors, which change with its version
        raise RefereeError(f"Could not fetch {path} from {PIPER_REPO}. Check the internet connection.") from error
