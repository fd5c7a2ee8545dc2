"""Finding the speech model: in a folder that the user names, in their cache, or once from its hub."""

from __future__ import annotations

import errno
import hashlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import platformdirs
from filelock import FileLock

from referee.errors import RefereeError
from referee.hearing.convert import CONVERTED_FILES, HUB_FILES, convert
from referee.hearing.spotter import FEATURES, Spotter
from referee.hearing.verifier import Verifier
from referee.hearing.whisper import Whisper
from referee.media.frames import SAMPLE_RATE_HZ

FOLDER_VARIABLE = "REFEREE_SPEECH_MODEL"
REPO = "openai/whisper-tiny"
REVISION = "169d4a4341b33bc18d8881c4b69c2e104e1cc0af"  # the weights that the spotter was trained on

_REACH_HUB_S = 5.0
_NAME_A_FOLDER = f"name a folder holding {REPO} with --speech-model or {FOLDER_VARIABLE}"


@dataclass(frozen=True)
class SpeechModel:
    """The networks that hear. They keep no state, so any number of listeners can share them."""

    whisper: Whisper
    spotter: Spotter
    verifier: Verifier


def load_speech_model(folder: Path | None = None, *, download: bool = True) -> SpeechModel:
    """The model from `folder`, else from $REFEREE_SPEECH_MODEL, else from the cache, else from the hub."""
    return SpeechModel(load_whisper(folder, download=download), Spotter(), Verifier())


def load_whisper(folder: Path | None = None, *, download: bool = True) -> Whisper:
    if named := folder or os.environ.get(FOLDER_VARIABLE):
        return _from_folder(Path(named).expanduser())
    return _cached(f"whisper-tiny-{REVISION[:8]}", _fetch if download else _refuse_to_fetch)


def cache_folder() -> Path:
    return platformdirs.user_cache_path("lights-on-referee", appauthor=False) / "speech"


def _from_folder(folder: Path) -> Whisper:
    if not os.access(folder, os.R_OK) or not folder.is_dir():
        raise RefereeError(f"There is no readable speech model folder at {folder}. Check the path.")
    if all((folder / name).is_file() for name in CONVERTED_FILES):
        return _open(folder)
    if missing := [name for name in HUB_FILES if not (folder / name).is_file()]:
        raise RefereeError(f"The speech model in {folder} lacks {', '.join(missing)}. Copy that from {REPO}.")
    # The user's folder is never written to. Its conversion is kept for as long as the weights are the same file.
    weights = (folder / "model.safetensors").stat()
    key = hashlib.sha256(repr((folder.resolve(), weights.st_size, weights.st_mtime_ns)).encode()).hexdigest()
    return _cached(f"folder-{key[:16]}", lambda _scratch: folder)


def _cached(name: str, obtain: Callable[[Path], Path]) -> Whisper:
    """The cache's model of that name. If it is absent or damaged, `obtain(scratch)` gives the hub's files."""
    target = cache_folder() / name
    if whisper := _open_if_whole(target):
        return whisper
    scratch = target.with_suffix(".partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(target.with_suffix(".lock")):
            if whisper := _open_if_whole(target):  # another referee made it while this one waited
                return whisper
            try:
                _convert(obtain(scratch / "hub"), scratch / "converted")
                shutil.rmtree(target, ignore_errors=True)
                (scratch / "converted").rename(target)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise RefereeError(
            f"Could not keep the speech model in {target.parent} ({error.strerror}). It needs 200 MB of writable space."
        ) from error
    return _open(target)


def _open_if_whole(folder: Path) -> Whisper | None:
    try:
        return _open(folder) if folder.is_dir() else None
    except RefereeError:
        return None


def _open(folder: Path) -> Whisper:
    try:
        whisper = Whisper(folder)
        features = whisper.describe(np.zeros(SAMPLE_RATE_HZ, np.float32)).shape[-1]
    except Exception as error:  # the native libraries report a bad file with anything from ValueError to MemoryError
        raise _damaged(folder) from error
    if features != FEATURES or not whisper.is_multilingual:
        raise _wrong_model(folder)
    return whisper


def _convert(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    try:
        if json.loads((source / "config.json").read_bytes()).get("d_model") != FEATURES:
            raise _wrong_model(source)
        convert(source, target)
    except (OSError, RefereeError):
        raise
    except Exception as error:  # as in `_open`
        raise _damaged(source) from error


def _fetch(folder: Path) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # A download retries for a long while, so one plain request first finds out whether there is a network.
        get_hf_file_metadata(hf_hub_url(REPO, HUB_FILES[0], revision=REVISION), token=False, timeout=_REACH_HUB_S)
        print(f"Fetching the speech model {REPO} (150 MB). This happens once.", file=sys.stderr)
        for name in HUB_FILES:
            hf_hub_download(REPO, name, revision=REVISION, local_dir=folder, token=False)
    except Exception as error:  # the hub's client raises its HTTP library's errors, which change with its version
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EACCES):
            raise
        raise RefereeError(
            f"Could not fetch the speech model from its hub. Connect to the internet once, or {_NAME_A_FOLDER}."
        ) from error
    return folder


def _refuse_to_fetch(_folder: Path) -> Path:
    raise RefereeError(f"The speech model is not on this computer yet. Play once while online, or {_NAME_A_FOLDER}.")


def _damaged(folder: Path) -> RefereeError:
    return RefereeError(f"The speech model in {folder} is damaged or incomplete. Get a fresh copy of {REPO}.")


def _wrong_model(folder: Path) -> RefereeError:
    return RefereeError(f"The speech model in {folder} is not {REPO}, the only one that the referee can use.")
