"""Speech synthesisers behind one call: text in, sound out."""

from __future__ import annotations

import json
import re
import subprocess
import tempfile
import wave
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import numpy as np
from scipy.signal import firwin, resample_poly

from referee.errors import RefereeError
from referee.hearing.spectrogram import FRAME, Samples
from referee.inference import open_session
from referee.lab.hearing.hub import hub_file
from referee.media.frames import SAMPLE_RATE_HZ

PIPER_REPO = "rhasspy/piper-voices"

_AUDIBLE = 0.05  # of the loudest 10 ms; what is quieter at the start is cut off, so that sample 0 is the onset
_END_MARGIN_FRAMES = 15  # a final "f" is far quieter than the vowels
_FILTER_PHASES = 40  # a simple ratio needs a short filter, and this bends the pitch by about 1% at most
_LIGHT = re.compile("lˈ?ˌ?(aɪ|ay|I)t")  # noqa: RUF001 (in the phonemes of Piper, Flite and Kokoro)


@dataclass(frozen=True)
class Speech:
    samples: Samples
    """From the onset to just after the end, with an RMS of 1."""
    lights_s: float
    """When "light" begins, where the synthesiser says so; otherwise 0."""


class Piper:
    """One Piper voice. The same seed and the same requests give the same sound."""

    def __init__(self, name: str, seed: int) -> None:
        import onnx
        import onnxruntime
        from piper import PiperConfig, PiperVoice
        from piper.patch_voice_with_alignment import add_alignment_output

        locale, speaker, quality = name.split("-")
        path = f"en/{locale}/{speaker}/{quality}/{name}.onnx"
        graph = onnx.load(hub_file(PIPER_REPO, path))
        add_alignment_output(graph)
        onnxruntime.set_seed(seed)  # Piper draws its noise inside the graph
        self._voice = PiperVoice(
            open_session(graph.SerializeToString()),
            PiperConfig.from_dict(json.loads(hub_file(PIPER_REPO, f"{path}.json").read_bytes())),
        )

    def say(self, sentence: str, duration: float) -> Speech:
        """`duration` is a multiple of the voice's own. Phonemes may be given in double brackets."""
        from piper import SynthesisConfig

        config = SynthesisConfig(length_scale=duration)
        chunk, *_ = self._voice.synthesize(sentence, config, include_alignments=True)
        rate_hz = chunk.sample_rate
        phonemes = [(each.phoneme, each.num_samples / rate_hz) for each in chunk.phoneme_alignments or ()]
        return trimmed(resampled(chunk.audio_float_array, rate_hz), phonemes)


def flite(voice: str, sentence: str, duration: float) -> Speech:
    samples, printed = _run(
        "flite", "-voice", voice, "--setf", f"duration_stretch={duration}", "-psdur", "-t", sentence, "-o"
    )
    names, ends_s = zip(*(item.split(":") for item in printed.split()), strict=True)
    return trimmed(samples, list(zip(names, np.diff(np.array(ends_s, float), prepend=0), strict=True)))


def espeak(voice: str, sentence: str, duration: float) -> Speech:
    samples, _ = _run("espeak-ng", "-v", voice, "-s", str(round(165 / duration)), sentence, "-w")
    return trimmed(samples, [])


def rms(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples))))


def levels(samples: Samples) -> Samples:
    """The RMS of each 10 ms frame."""
    return np.asarray(samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME).std(axis=1), np.float32)


def resampled(samples: Samples, rate_hz: float) -> Samples:
    """Sound taken to be at `rate_hz`, at the referee's rate."""
    ratio = Fraction(SAMPLE_RATE_HZ / rate_hz).limit_denominator(_FILTER_PHASES)
    up, down = ratio.as_integer_ratio()
    return np.asarray(resample_poly(samples, up, down, window=_low_pass(max(up, down, 2))), np.float32)


@cache
def _low_pass(factor: int) -> Samples:
    """Designing the filter costs more than using it."""
    return np.asarray(firwin(20 * factor + 1, 1 / factor, window=("kaiser", 5)), np.float32)


def trimmed(samples: Samples, phonemes: Sequence[tuple[str, float]]) -> Speech:
    """`phonemes` are names with their durations in seconds."""
    level = levels(samples)
    audible = np.flatnonzero(level > _AUDIBLE * level.max())
    kept = samples[audible[0] * FRAME : (audible[-1] + _END_MARGIN_FRAMES) * FRAME]
    t = -audible[0] * FRAME / SAMPLE_RATE_HZ
    for index, (_, duration_s) in enumerate(phonemes):
        if _LIGHT.match("".join(name for name, _ in phonemes[index:])):
            return Speech(kept / rms(kept), max(0.0, float(t)))
        t += duration_s
    return Speech(kept / rms(kept), 0.0)


def _run(*command: str) -> tuple[Samples, str]:
    """The sound that `command` writes to the file named after it, and what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "speech.wav"))
        try:
            printed = subprocess.run([*command, path], capture_output=True, check=True, text=True).stdout
        except FileNotFoundError as error:
            raise RefereeError(f"Training needs the program {command[0]}. Install it.") from error
        with wave.open(path) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), np.int16).astype(np.float32)
            return resampled(samples, file.getframerate()), printed
