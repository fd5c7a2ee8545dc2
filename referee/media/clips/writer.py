"""Clips of calls, for replay in a browser."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, pairwise
from pathlib import Path

import av
import numpy as np
from av.container import OutputContainer
from numpy.typing import NDArray

from referee.errors import RefereeError
from referee.media.clips.encoder import PictureEncoder, add_sound, within_limit, writing_mp4
from referee.media.clips.remux import add_copied_track
from referee.media.clips.ring import CLIP_RATE_HZ, Footage, Thinner
from referee.media.decode.pixels import jpeg_frame, new_decoder, to_av_packet, to_image, upright_size
from referee.media.frames import JPEG, SAMPLE_RATE_HZ, Frame, Packet, Sound

OUTAGE_S = 1.5  # between two pictures; the slowest camera gives several a second
WAVEFORM_PEAKS = 600  # about one for every two pixels of a player's width


@dataclass(frozen=True)
class ClipInfo:
    start: float
    """The source's time at the clip's first frame."""
    end: float
    size_wh: tuple[int, int]
    has_sound: bool
    waveform: list[float]
    """The sound's peaks, from 0 to 1, in equal steps from `start` to `end`. Empty without sound."""


def write_clip(footage: Footage, path: Path) -> ClipInfo:
    """Save `footage` as an MP4 that appears whole or not at all. It needs nothing from the ring's thread."""
    # Pictures shown before the first keyframe lean on packets from before it.
    packets = [packet for packet in footage.packets if packet.t >= footage.packets[0].t]
    if not packets:
        raise RefereeError("There is no clip, because no picture of that time was kept.")
    codings = {packet.coding for packet in packets}
    coding = packets[-1].coding
    times = sorted(packet.t for packet in packets)
    # A picture from before an outage would stand still at the head of the clip for as long as the outage lasted.
    resumed = [after for before, after in pairwise(times) if before < footage.start and after - before > OUTAGE_S]
    can_copy = len(codings) == 1 and coding.plays_in_browsers and not coding.quarter_turns and not resumed
    start = times[0] if can_copy else max([times[0], *resumed, *(t for t in times if t <= footage.start)])
    end = max(packet.t for packet in packets) + 1 / CLIP_RATE_HZ
    if footage.sounds:  # it goes on when the picture is lost, and may settle who called first
        end = max(end, min(footage.end, footage.sounds[-1].end))
    samples = joined_samples(footage.sounds, start, end)
    with writing_mp4(path) as container:
        if can_copy:
            size_wh = _copy(container, packets, samples)
        else:
            frames = (frame for frame in decode_packets(packets) if frame.t >= start)
            size_wh = encode_frames(container, frames, start, within_limit(upright_size(coding)), samples)
    return ClipInfo(start, end, size_wh, samples is not None, _waveform(samples))


def _copy(container: OutputContainer, packets: list[Packet], samples: NDArray[np.float32] | None) -> tuple[int, int]:
    copies = add_copied_track(container, packets)
    if samples is not None:
        add_sound(container, samples)
    container.mux(copies)
    return packets[0].coding.size_wh


def encode_frames(
    container: OutputContainer,
    frames: Iterator[Frame],
    start: float,
    size_wh: tuple[int, int],
    samples: NDArray[np.float32] | None,
) -> tuple[int, int]:
    first = next(frames, None)
    if first is None:
        raise RefereeError("There is no clip, because the pictures from that time are damaged.")
    encoder = PictureEncoder(container, size_wh)
    if samples is not None:
        add_sound(container, samples)
    thinner = Thinner()
    for frame in chain([first], frames):
        if thinner.wants(frame.t):
            encoder.write(frame, 0 if frame is first else frame.t - start)
    encoder.finish()
    return encoder.size_wh


def decode_packets(packets: Sequence[Packet]) -> Iterator[Frame]:
    for coding, group in groupby(packets, lambda packet: packet.coding):
        run = list(group)
        if coding.codec == JPEG:
            yield from filter(None, (jpeg_frame(packet.t, packet.data, coding) for packet in run))
            continue
        # Pictures come out in the order of their times, whether or not each packet carried its own.
        times = iter(sorted(packet.t for packet in run))
        decoder = new_decoder(coding)
        for packet in (*map(to_av_packet, run), None):
            with suppress(av.FFmpegError):
                for picture, t in zip(decoder.decode(packet), times, strict=False):
                    yield Frame(t, upright_size(coding), partial(to_image, picture, coding))


def joined_samples(sounds: Sequence[Sound], start: float, end: float) -> NDArray[np.float32] | None:
    """One track from `start` to `end`, silent wherever sound is missing, or None if it all is."""
    sounds = [sound for sound in sounds if sound.end > start and sound.t < end]
    if not sounds:
        return None
    track = np.zeros(math.ceil((end - start) * SAMPLE_RATE_HZ), np.float32)
    for sound in sounds:
        at = round((sound.t - start) * SAMPLE_RATE_HZ)
        part = sound.samples[max(-at, 0) : len(track) - at]
        track[max(at, 0) :][: len(part)] = part
    return track


def _waveform(samples: NDArray[np.float32] | None) -> list[float]:
    if samples is None:
        return []
    return [round(min(float(np.abs(part).max(initial=0)), 1), 3) for part in np.array_split(samples, WAVEFORM_PEAKS)]
