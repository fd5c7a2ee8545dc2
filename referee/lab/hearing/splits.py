"""Which speakers and which real sounds are for training, for tuning and for the benchmark. None is in two sets."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

import numpy as np

from referee.errors import RefereeError
from referee.hearing.spectrogram import Samples
from referee.media.decode.recording import read_sound


class Split(StrEnum):
    TRAINING = "training"
    TUNING = "tuning"
    BENCHMARK = "benchmark"


# A Kokoro voice's first letter is its language: a and b are English. Voices with the same name are one person.
_KOKORO_VOICES = {
    Split.TRAINING: (
        "af_alloy af_bella af_heart af_jessica af_nicole af_sky am_adam am_echo am_fenrir am_michael am_santa "
        "bf_emma bf_lily bm_fable bm_george bm_lewis ef_dora em_alex em_santa hf_alpha hm_omega im_nicola jf_alpha "
        "jf_gongitsune jf_nezumi jf_tebukuro jm_kumo pf_dora pm_alex pm_santa zf_xiaobei zf_xiaoni zf_xiaoxiao "
        "zf_xiaoyi zm_yunjian zm_yunxi zm_yunxia zm_yunyang"
    ),
    Split.TUNING: "af_aoede af_river am_liam bf_alice hm_psi",
    Split.BENCHMARK: "af_kore af_nova af_sarah am_eric am_onyx am_puck bf_isabella bm_daniel ff_siwis hf_beta if_sara",
}
KOKORO_VOICES = {split: names.split() for split, names in _KOKORO_VOICES.items()}
PIPER_VOICES = {
    Split.TRAINING: ["en_US-kristin-medium", "en_US-norman-medium"],
    Split.TUNING: ["en_US-bryce-medium"],
    Split.BENCHMARK: ["en_US-ljspeech-medium", "en_US-john-medium", "en_GB-cori-high"],
}

_SPEAKER_SHARES = [Split.TRAINING] * 14 + [Split.TUNING] * 3 + [Split.BENCHMARK] * 3
_NOISE_FIFTHS = {Split.TRAINING: slice(0, 3), Split.TUNING: slice(3, 4), Split.BENCHMARK: slice(4, 5)}


@dataclass(frozen=True)
class Word:
    speaker: str
    text: str
    samples: Samples


@dataclass(frozen=True)
class RealSound:
    talk: list[Samples] = field(default_factory=list)
    """Children's talk and `sentences`."""
    noises: list[Samples] = field(default_factory=list)
    rooms: list[Samples] = field(default_factory=list)
    """Impulse responses. Only the benchmark has any."""
    sentences: list[Samples] = field(default_factory=list)
    """They sound something like a call, and hold none."""
    words: list[Word] = field(default_factory=list)


def split_of(speaker: str) -> Split:
    return _SPEAKER_SHARES[zlib.crc32(speaker.encode()) % len(_SPEAKER_SHARES)]


def read_real_sound(folder: Path | None, split: Split) -> RealSound:
    """The share for `split` of the recordings under `folder`, which is laid out as docs/hearing.md says.

    Each speaker is in one set. There are too few noises for that, so each set has its own stretch of every noise.
    """
    if folder is None:
        return RealSound()
    children, noises, rooms, sentences, words = (
        sorted(folder.glob(f"{name}/[!.]*")) for name in ("children", "noise", "rooms", "sentences", "words/*")
    )
    if not (children and noises):
        raise RefereeError(f"{folder} needs recordings in the folders `children` and `noise`.")
    # These are the data sets' own ways of putting the speaker in a file's name.
    own_children = [_read(path) for path in children if split_of(path.stem) is split]
    own_sentences = [_read(path) for path in sentences if split_of(path.stem[1:5]) is split]
    speakers = {path: path.stem.partition("_")[0] for path in words}
    return RealSound(
        talk=own_children + own_sentences,
        noises=[np.concatenate(np.array_split(_read(path), 5)[_NOISE_FIFTHS[split]]) for path in noises],
        rooms=[_read(path) for path in rooms if split is Split.BENCHMARK],
        sentences=own_sentences,
        words=[Word(who, path.parent.name, _read(path)) for path, who in speakers.items() if split_of(who) is split],
    )


def _read(path: Path) -> Samples:
    return np.concatenate([sound.samples for sound in read_sound(path)])
