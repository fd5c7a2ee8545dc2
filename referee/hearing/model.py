"""The two networks that hear calls: Whisper's encoders, retrained to mark where each begins."""

from __future__ import annotations

import os
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from referee.assets import MODELS
from referee.errors import RefereeError
from referee.hearing.spectrogram import FRAME, Samples, spectrogram
from referee.inference import open_session
from referee.media.frames import SAMPLE_RATE_HZ

FOLDER_VARIABLE = "REFEREE_SPEECH_MODEL"

STEP = 4 * FRAME  # samples for each row of the network's output
STEP_S = STEP / SAMPLE_RATE_HZ
WINDOW_STEPS = 44
OUTPUTS = IS_CALL, IS_ON, IS_CONTESTED = range(3)

FIRST_LOOK_SHARE = 0.25  # of the small network's log odds. The large one is calibrated to supply the rest.
_MOVED_STEPS = (-2.33, 0, 2.33)

Scores = NDArray[np.float32]
"""(WINDOW_STEPS, OUTPUTS), as log odds.

They are the odds that a call begins at that step; if so, that its word is "on"; and that the other word was called just
before it or with it.
"""


class Size(StrEnum):
    SMALL = "small"
    """It hears everything that is not quiet."""
    LARGE = "large"
    """It hears only what the small one takes for a possible call."""

    @property
    def file_name(self) -> str:
        return "hearing.onnx" if self is Size.SMALL else f"hearing-{self}.onnx"


class SpeechModel:
    """It keeps no state, so any number of listeners can share it."""

    def __init__(self, files: Mapping[Size, Path]) -> None:
        self._small, self._large = Network(files[Size.SMALL]), Network(files[Size.LARGE])

    def score(self, window: Samples) -> Scores:
        return self._small.score(window)

    def score_again(self, window: Samples, scores: Scores) -> Scores:
        """The calibrated odds, from the window's first `scores` and a closer hearing.

        A network's odds waver with where a sound falls in its window, so the sound is also moved a little each way.
        """
        looks = []
        for steps in _MOVED_STEPS:
            by = round(steps * STEP)
            moved = np.pad(window, abs(by))[abs(by) - by :][: len(window)]
            looks.append(self._large.score(moved).take(np.arange(WINDOW_STEPS) + round(steps), axis=0, mode="clip"))
        return np.asarray(FIRST_LOOK_SHARE * scores + np.mean(looks, axis=0))


class Network:
    def __init__(self, path: Path) -> None:
        try:
            self._session = open_session(path)
            self.score(np.zeros(WINDOW_STEPS * STEP, np.float32))
        except Exception as error:  # ONNX Runtime's errors share no base class.
            raise RefereeError(
                f"{path} is damaged, or is not a speech model for the referee. Get a fresh copy."
            ) from error

    def score(self, window: Samples) -> Scores:
        (log_odds,) = self._session.run(None, {"mel": spectrogram(window)[None]})
        return np.asarray(log_odds, np.float32).reshape(WINDOW_STEPS, len(OUTPUTS))


def load_speech_model(folder: Path | None = None) -> SpeechModel:
    """Each network is the one in `folder`, else in $REFEREE_SPEECH_MODEL, else the referee's own."""
    folder = Path(folder or os.environ.get(FOLDER_VARIABLE) or MODELS).expanduser()
    # Path.is_file raises for a folder that cannot be read.
    given = {size: path for size in Size if os.path.isfile(path := folder / size.file_name)}  # noqa: PTH113
    if not given:
        raise RefereeError(
            f"There is no readable {Size.SMALL.file_name} or {Size.LARGE.file_name} in the speech model folder "
            f"{folder}. Check the path, or leave out --speech-model and {FOLDER_VARIABLE}: the referee has its own."
        )
    return SpeechModel({size: MODELS / size.file_name for size in Size} | given)
