"""Decoding the picture and the sound of an open container, whether it is a file or a stream."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from math import inf
from typing import Any, TypeVar

import av
from av.container import InputContainer
from av.stream import Disposition

from referee.media.decode.pixels import (
    HDR_TRANSFERS,
    DecodedFrame,
    check_video_size,
    jpeg_frame,
    orientation,
    upright_size,
)
from referee.media.decode.splicer import Splicer
from referee.media.decode.timeline import TICK_S, USUAL_RATE_HZ, Timeline
from referee.media.frames import JPEG, LOOKS_HZ, Coding, Frame, Packet, Sound

_NO_SHOWING_TIMES = ("avi", "h264", "asf")  # these keep only the order of decoding
_Stream = TypeVar("_Stream", av.VideoStream, av.AudioStream)


class PictureTrack:
    """Video packets in, frames out. `damaged_at` is the time of the first packet that was not whole."""

    def __init__(self, stream: av.VideoStream, timeline: Timeline, name: str) -> None:
        self.stream = stream
        self.damaged_at: float | None = None
        self.coding: Coding | None = None
        self.every_frame = True
        """Otherwise pictures are left out where that saves decoding them, and still gives `LOOKS_HZ`."""
        self._timeline = timeline
        self._name = name
        self._step_s = 1 / float(stream.guessed_rate or USUAL_RATE_HZ)
        self._stamp_s = -self._step_s
        self._t = -TICK_S
        self._unsent: list[tuple[float, bytes, bool]] = []
        self._due: list[tuple[float, int | None]] = []  # the time and the timestamp of each picture in the decoder
        stream.codec_context.thread_count = 1

    def decode(self, packet: av.Packet[av.VideoStream]) -> Iterator[Frame]:
        if packet.size:
            t = self.place(packet)
            if packet.is_corrupt:
                self._note_damage()
            if self.coding and self.coding.codec == JPEG:
                yield from self._keep_as_jpeg(t, bytes(packet), self.coding)
                return
            self.stream.codec_context.skip_frame = "NONREF" if self._can_spare(t) else "DEFAULT"
            self._unsent.append((t, bytes(packet), packet.is_keyframe))
            self._due.append((t, packet.pts))
        try:
            pictures = packet.decode()
        except av.FFmpegError:
            self._note_damage()
            return
        for picture in pictures:
            if picture.is_corrupt:
                self._note_damage()
            coding = self._describe(picture)
            if coding.codec == JPEG:  # the first one is decoded only to learn the file's rotation
                yield from self._keep_as_jpeg(self._due.pop()[0], bytes(packet), coding)
            else:
                yield self._frame(picture, coding)

    def place(self, packet: av.Packet[av.VideoStream]) -> float:
        """When a packet is shown. One that is not decoded still comes here, or the step over it would be a jump."""
        stamp = packet.pts if packet.pts is not None and self._has_showing_times() else packet.dts
        self._stamp_s = self._stamp_s + self._step_s if stamp is None else self._seconds(stamp)
        lead_s = 0 if stamp is None or packet.dts is None else self._seconds(stamp - packet.dts)
        return self._timeline.place(self._stamp_s, lead_s)

    def decode_alone(self, keyframe: av.Packet[av.VideoStream]) -> list[Frame]:
        """The frame of a keyframe, without the packets before or after it. A damaged one gives no frame."""
        end: av.Packet[Any] = av.Packet()
        end.stream = self.stream
        frames = [*self.decode(keyframe), *self.decode(end)]
        self.stream.codec_context.flush_buffers()
        return frames

    def _can_spare(self, t: float) -> bool:
        """Only in H.264 is a picture that is marked as no reference sure to be needed by no other."""
        if self.every_frame or self.stream.codec_context.name != "h264" or not self._has_showing_times():
            return False
        before = max([self._t, *(due for due, _ in self._due if due < t)])
        after = min((due for due, _ in self._due if due > t), default=inf)
        return after - before < 1 / LOOKS_HZ + self._step_s / 4

    def _keep_as_jpeg(self, t: float, data: bytes, coding: Coding) -> Iterator[Frame]:
        if frame := jpeg_frame(self._advance(t), data, coding):
            check_video_size(frame.size_wh, self._name)
            yield frame
        else:
            self._note_damage()

    def _frame(self, picture: av.VideoFrame, coding: Coding) -> Frame:
        t = next((due for due, pts in self._due if pts == picture.pts), None)
        if t is None or picture.pts is None or not self._has_showing_times():
            t = min((due for due, _ in self._due), default=self._t + self._step_s)
        self._due = [(due, pts) for due, pts in self._due if due > t]
        # A keyframe may begin pictures of another size, so it waits until its own picture has given their coding.
        ready = list(takewhile(lambda unsent: not (unsent[2] and unsent[0] > t), self._unsent))
        del self._unsent[: len(ready)]
        packets = tuple(Packet(*unsent, coding) for unsent in ready)
        return DecodedFrame(self._advance(t), coding, lambda: picture, packets)

    def _describe(self, picture: av.VideoFrame) -> Coding:
        size_wh = (picture.width, picture.height)
        if self.coding is None:
            context = self.stream.codec_context
            quarter_turns, mirrored = orientation(picture)
            pixel_aspect = float(self.stream.sample_aspect_ratio or 1)
            self.coding = Coding(
                codec=context.codec.name,
                size_wh=size_wh,
                extradata=context.extradata or b"",
                quarter_turns=quarter_turns,
                mirrored=mirrored,
                pixel_aspect=pixel_aspect,
                transfer=picture.color_trc,
                plays_in_browsers=context.name == "h264"
                and picture.format.name in ("yuv420p", "yuvj420p")
                and context.profile in ("Baseline", "Constrained Baseline", "Main", "High")
                and picture.color_trc not in HDR_TRANSFERS
                and not mirrored
                and pixel_aspect == 1
                and self._has_showing_times(),
            )
        elif size_wh != self.coding.size_wh:  # the header now describes another picture, so no copy would play
            self.coding = replace(self.coding, size_wh=size_wh, plays_in_browsers=False)
        check_video_size(upright_size(self.coding), self._name)
        return self.coding

    def _has_showing_times(self) -> bool:
        return not (self.stream.codec_context.has_b_frames and self.stream.container.format.name in _NO_SHOWING_TIMES)

    def _seconds(self, stamp: int) -> float:
        return float(stamp * (self.stream.time_base or 0))

    def _advance(self, t: float) -> float:
        self._t = max(t, self._t + TICK_S)
        return self._t

    def _note_damage(self) -> None:
        if self.damaged_at is None:
            self.damaged_at = max(self._t, 0)


class SoundTrack:
    """Audio packets in, mono sound out."""

    def __init__(self, stream: av.AudioStream, timeline: Timeline) -> None:
        self.stream = stream
        self._timeline = timeline
        self._splicer = Splicer(timeline.SOUND_SLACK_S)

    def decode(self, packet: av.Packet[av.AudioStream]) -> Iterator[Sound]:
        try:
            blocks = packet.decode()
        except av.FFmpegError:  # a damaged packet becomes a gap
            return
        for block in blocks:
            yield from self._splicer.add(block, None if block.time is None else self._timeline.place(block.time))
        if not packet.size:
            yield from self._splicer.finish()


def picture_track(container: InputContainer, timeline: Timeline, name: str) -> PictureTrack | None:
    """The video that a player would show. A song's cover is not one."""
    stream = _preferred(s for s in container.streams.video if not s.disposition & Disposition.attached_pic)
    if stream and stream.width and stream.height:
        check_video_size((stream.width, stream.height), name)
    return PictureTrack(stream, timeline, name) if stream else None


def sound_track(container: InputContainer, timeline: Timeline) -> SoundTrack | None:
    stream = _preferred(container.streams.audio)
    return SoundTrack(stream, timeline) if stream else None


def _preferred(streams: Iterable[_Stream]) -> _Stream | None:
    """The default track, or else the first, of those that can be decoded. An iPhone's spatial sound cannot."""
    decodable = (stream for stream in streams if stream.codec_context)
    return min(decodable, key=lambda stream: not stream.disposition & Disposition.default, default=None)


def decode_tracks(container: InputContainer, *tracks: PictureTrack | SoundTrack | None) -> Iterator[Frame | Sound]:
    """Everything in those tracks that exist, in the container's order. Raises FFmpegError if it cannot be read."""
    by_index = {track.stream.index: track for track in tracks if track}
    for packet in container.demux([track.stream for track in by_index.values()]):
        yield from by_index[packet.stream.index].decode(packet)  # type: ignore[arg-type]
