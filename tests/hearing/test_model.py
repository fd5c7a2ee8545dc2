import shutil
import socket

import numpy as np
import pytest

from referee.assets import MODELS
from referee.errors import RefereeError
from referee.hearing.listener import Listener
from referee.hearing.model import FOLDER_VARIABLE, Size, load_speech_model
from referee.hearing.spectrogram import spectrogram
from referee.media.frames import SAMPLE_RATE_HZ
from tests.hearing.speech import chunks, track


def words_heard(model):
    return [call.call for call in Listener(model).hear_all(chunks(track(3, (1, "on"))))]


def test_hearing_needs_no_network(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    assert words_heard(load_speech_model()) == ["on"]


@pytest.mark.parametrize("size", Size)
def test_a_named_folder_may_hold_either_network(tmp_path, size):
    folder = tmp_path / "réseau"
    folder.mkdir()
    shutil.copy(MODELS / size.file_name, folder)
    assert words_heard(load_speech_model(folder)) == ["on"]


@pytest.mark.parametrize("name", ["", "nowhere"])
def test_a_folder_with_no_model_is_named(tmp_path, monkeypatch, name):
    (tmp_path / "config.json").write_text("{}")  # A copy of Whisper is no model either.
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / name))
    with pytest.raises(RefereeError, match=f"no readable {Size.SMALL.file_name}.*{tmp_path.name}"):
        load_speech_model()


@pytest.mark.parametrize(
    ("source", "size"), [(Size.SMALL.file_name, 0), (Size.SMALL.file_name, 100_000), ("cards.onnx", None)]
)
def test_a_damaged_or_wrong_network_is_refused_at_once(tmp_path, source, size):
    (tmp_path / Size.SMALL.file_name).write_bytes((MODELS / source).read_bytes()[:size])
    with pytest.raises(RefereeError, match="damaged, or is not a speech model"):
        load_speech_model(tmp_path)


def test_a_damaged_large_network_is_refused_before_any_call_needs_it(tmp_path):
    (tmp_path / Size.LARGE.file_name).write_bytes(b"")
    with pytest.raises(RefereeError, match=f"{Size.LARGE.file_name} is damaged"):
        load_speech_model(tmp_path)


@pytest.mark.parametrize(("hz", "band"), [(260, 6), (1005, 26), (4000, 62)])
def test_a_tone_falls_in_whispers_band_for_it(hz, band):
    tone = np.sin(2 * np.pi * hz * np.arange(SAMPLE_RATE_HZ) / SAMPLE_RATE_HZ, dtype=np.float32)
    assert spectrogram(tone).shape == (80, 100)
    assert spectrogram(tone)[:, 50].argmax() == band
