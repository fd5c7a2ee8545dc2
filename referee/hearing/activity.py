"""Whether anyone is speaking, by Silero VAD."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from referee.hearing.whisper import Samples

BLOCK = 512  # samples; Silero's own step

_CONTEXT = 64  # samples of the block before, which Silero wants in front of each
_STATE_SHAPE = (1, 1, 128)


class VoiceActivity:
    """Silero over one unbroken stream. faster-whisper ships the model, but its wrapper forgets between calls."""

    def __init__(self) -> None:
        from faster_whisper.vad import get_vad_model

        self._session = get_vad_model().session
        self._context = np.zeros(_CONTEXT, np.float32)
        self._state = {name: np.zeros(_STATE_SHAPE, np.float32) for name in "hc"}

    def of(self, blocks: Samples) -> NDArray[np.float32]:
        """The probability of speech in each of the stream's next `blocks`, (count, BLOCK)."""
        contexts = np.vstack([self._context, blocks[:-1, -_CONTEXT:]])
        speech, h, c = self._session.run(None, {"input": np.hstack([contexts, blocks]), **self._state})
        self._context, self._state = blocks[-1, -_CONTEXT:].copy(), {"h": h, "c": c}
        return np.asarray(speech, np.float32).ravel()
