"""The one network that hears calls: Whisper's encoder, retrained to mark where each begins."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from referee.assets import MODELS
from referee.errors import RefereeError
from referee.hearing.spectrogram import FRAME, Samples, spectrogram
from referee.inference import open_session
from referee.media.frames import SAMPLE_RATE_HZ

FOLDER_VARIABLE = "REFEREE_SPEECH_MODEL"
WEIGHTS_NAME = "hearing.onnx"

STEP = 4 * FRAME  # samples for each row of the network's output
STEP_S = STEP / SAMPLE_RATE_HZ
WINDOW_STEPS = 44
OUTPUTS = IS_CALL, IS_ON, IS_CONTESTED = range(3)

_MOVED_STEPS = (-2.33, 2.33)


class SpeechModel:
    """It keeps no state, so any number of listeners can share it."""

    def __init__(self, path: Path) -> None:
        try:
            self._session = open_session(path)
            self.score(np.zeros(WINDOW_STEPS * STEP, np.float32))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise RefereeError(
                f"{path} is damaged, or is not a speech model for the referee. Get a fresh copy."
            ) from error

    def score(self, window: Samples) -> NDArray[np.float32]:
        """(WINDOW_STEPS, OUTPUTS), as log odds.

        They are the odds that a call begins at that step; if so, that its word is "on"; and that the other word was
        called just before it or with it.
        """
        (log_odds,) = self._session.run(None, {"mel": spectrogram(window)[None]})
        return np.asarray(log_odds, np.float32).reshape(WINDOW_STEPS, len(OUTPUTS))

    def score_again(self, window: Samples, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        """The mean of the window's `scores` and of two more, with its sound moved a little each way.

        The network's odds waver with where a sound falls in its window. It is this mean that is calibrated.
        """
        looks = [scores]
        for steps in _MOVED_STEPS:
            by = round(steps * STEP)
            moved = np.pad(window, abs(by))[abs(by) - by :][: len(window)]
            looks.append(self.score(moved).take(np.arange(WINDOW_STEPS) + round(steps), axis=0, mode="clip"))
        return np.asarray(np.mean(looks, axis=0))


def load_speech_model(folder: Path | None = None) -> SpeechModel:
    """The network in `folder`, else in $REFEREE_SPEECH_MODEL, else the referee's own."""
    path = Path(folder or os.environ.get(FOLDER_VARIABLE) or MODELS).expanduser() / WEIGHTS_NAME
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises for a folder that cannot be read.)
        raise RefereeError(
            f"There is no readable {WEIGHTS_NAME} in the speech model folder {path.parent}. "
            f"Check the path, or leave out --speech-model and {FOLDER_VARIABLE}: the referee has its own."
        )
    return SpeechModel(path)
