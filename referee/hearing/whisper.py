"""Whisper's two halves: the encoder describes sound, and the decoder says how likely given words are."""

from __future__ import annotations

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from referee.game.rules import Call
from referee.hearing.convert import TOKENIZER
from referee.media.frames import SAMPLE_RATE_HZ

Samples = NDArray[np.float32]

_PEAK = 0.5  # every stretch is scaled to this, so that the microphone's gain does not matter
_READ_S = 3  # Whisper expects 30 s. Padded only to this it babbles later on, but reads the first two words as well
_OPENING = ("<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>")
_LIGHTS = (" Lights", " lights", " Light", " light")
_WORDS = {Call.ON: (" on", " On", " ON"), Call.OFF: (" off", " Off", " OFF")}


class Whisper:
    """A converted Whisper model, on one thread."""

    def __init__(self, folder: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_buffer((folder / TOKENIZER).read_bytes())

        def ids(tokens: tuple[str, ...]) -> list[int]:
            return [tokenizer.encode(token, add_special_tokens=False).ids[0] for token in tokens]

        self.folder = folder
        self._opening = ids(_OPENING)
        self._lights = ids(_LIGHTS)
        self._words = {call: ids(spellings) for call, spellings in _WORDS.items()}
        self._storage = ctranslate2.StorageView.from_array
        self._model = ctranslate2.models.Whisper(str(folder), compute_type="int8", intra_threads=1)

    @property
    def is_multilingual(self) -> bool:
        return bool(self._model.is_multilingual)

    def describe(self, samples: Samples) -> NDArray[np.float32]:
        """The encoder's output, (frames, features), at 50 frames a second."""
        return np.array(self._encode(samples), np.float32).squeeze(0)

    def read(self, samples: Samples) -> dict[Call, float]:
        """The log probability that a transcript begins with each call. A prompt would make it hear calls in talk."""
        encoded = self._encode(np.pad(samples, (0, max(0, _READ_S * SAMPLE_RATE_HZ - len(samples)))))
        (result,) = self._model.generate(
            encoded,
            [self._opening + self._lights[:1]],
            beam_size=1,
            max_length=len(self._opening) + 2,
            return_logits_vocab=True,
        )
        first, second = (np.array(logits) for logits in result.logits[0][:2])
        lights = _log_share(first, self._lights)
        return {call: lights + _log_share(second, ids) for call, ids in self._words.items()}

    def _encode(self, samples: Samples) -> Any:
        return self._model.encode(self._storage(spectrogram(samples)[None]))


def spectrogram(samples: Samples) -> NDArray[np.float32]:
    """What the encoder takes: (mel bands, frames), at 100 frames a second."""
    mel = _feature_extractor()(samples * (_PEAK / max(float(np.abs(samples).max()), 1e-6)), padding=0)
    return np.ascontiguousarray(mel, np.float32)


@cache
def _feature_extractor() -> Any:
    from faster_whisper.feature_extractor import FeatureExtractor

    return FeatureExtractor()


def _log_share(logits: NDArray[np.float32], ids: list[int]) -> float:
    weights = np.exp(logits.astype(np.float64) - logits.max())
    return float(np.log(weights[ids].sum() / weights.sum()))
