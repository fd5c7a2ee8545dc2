"""Video and sound files."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Self, TypeVar, cast

import av
from av.container import InputContainer

from referee.errors import RefereeError
from referee.media.decode.pixels import HDR_TRANSFERS
from referee.media.decode.timeline import FileTimeline
from referee.media.decode.tracks import PictureTrack, decode_tracks, picture_track, sound_track
from referee.media.decode.turns import TurnUndoer
from referee.media.files import require_file
from referee.media.frames import Frame, Sound

# Formats that hold their own media. Playlists are left out: they would have FFmpeg open whatever they name.
_FORMATS = (
    "mov,matroska,avi,mpegts,mpeg,mpegvideo,flv,asf,ogg,mxf,nut,dv,ivf,gif,yuv4mpegpipe,h264,hevc,m4v,mjpeg,mpjpeg,"
    "wav,w64,flac,mp3,aac,ac3,eac3,aiff,caf,amr,au,wv,ape"
)
SHORTFALL_S = 1.0  # a whole file's tracks end within this of the length in its header
_Item = TypeVar("_Item")


class Recording:
    """A video file, read once from start to end as frames and sound in time order.

    `warnings` are lines for the user. Damage is only met on the way, so read them after the last frame.
    Without `every_frame`, some that the referee would not look at are left out. Their packets still come, for clips.
    """

    def __init__(self, path: Path, *, every_frame: bool = True) -> None:
        self.path = path
        self.warnings: list[str] = []
        with ExitStack() as stack:
            container = stack.enter_context(_open(path, "video"))
            self._timeline = _timeline(container)
            self._pictures = pictures = _pictures(container, path, self._timeline)
            pictures.every_frame = every_frame
            frames = _frames(container, pictures)
            first = next(frames, None)
            if first is None:
                raise RefereeError(f"{path} is damaged: not one frame of it can be read. Copy it again.")
            self._frames = _one_way_up(chain([first], frames), first)
            self.first_frame = first
            self.size_wh = first.size_wh
            self.duration_s = _duration_s(container, pictures.stream)
            self.has_sound = sound_track(container, _timeline(container)) is not None
            self._sounds: Iterator[Sound] = iter(())
            if self.has_sound:
                # A reader of its own, because a file may keep its sound seconds away from its pictures.
                self._sounds = _sounds(stack.enter_context(_open(path, "video")))
            self._open_files = stack.pop_all()
        if pictures.coding and pictures.coding.transfer in HDR_TRANSFERS:
            self.warnings.append(f"{path} is HDR, so its colours are tone-mapped. If cards are misread, turn HDR off.")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._open_files.close()

    def __iter__(self) -> Iterator[Frame | Sound]:
        reached_s = 0.0
        tracks: tuple[Iterator[Frame | Sound], ...] = (self._frames, self._sounds)
        for item in heapq.merge(*tracks, key=lambda item: item.t):
            reached_s = item.t
            yield item
        if jumped_s := self._timeline.jumped_s:
            self.warnings.append(f"The clock in {self.path} jumps by {jumped_s:.0f} s. Its times leave that out.")
        if self.duration_s and reached_s + jumped_s < self.duration_s - SHORTFALL_S:
            self.warnings.append(
                f"{self.path} is cut short: it was read as far as it goes, {reached_s:.1f} of {self.duration_s:.1f} s."
            )
        elif (damaged_at := self._pictures.damaged_at) is not None:
            self.warnings.append(f"{self.path} is damaged at {damaged_at:.1f} s. What could be read of it was used.")


def read_sound(path: Path) -> Iterator[Sound]:
    """The sound of an audio or video file, as far as it can be read, on the clock that `Recording` gives it."""
    with _open(path, "recording") as container:
        if sound_track(container, _timeline(container)) is None:
            raise RefereeError(f"{path} has no sound that can be read. Name a recording with sound.")
        yield from _sounds(container)


def stills(path: Path, count: int) -> Iterator[Frame]:
    """Up to `count` frames spread over a video, from its first on. A long video's are keyframes, which are quick."""
    yield from _one_way_up(_stills(path, count), _first_frame(path))


def _stills(path: Path, count: int) -> Iterator[Frame]:
    with _open(path, "video") as container:
        keyframes = [packet.is_keyframe for packet in _packets(container, _pictures(container, path)) if packet.size]
    with _open(path, "video") as container:
        pictures = _pictures(container, path)
        if sum(keyframes) < count / 2:
            yield from _spread(_frames(container, pictures), len(keyframes), count)
            return
        chosen = set(_spread((n for n, is_keyframe in enumerate(keyframes) if is_keyframe), sum(keyframes), count))
        for number, packet in enumerate(islice((p for p in _packets(container, pictures) if p.size), max(chosen) + 1)):
            if number in chosen:
                yield from pictures.decode_alone(packet)
            else:
                pictures.place(packet)


def still_at(path: Path, t: float) -> Frame:
    """The frame that is showing at `t`: the first before the video begins, and the last after it has ended."""
    with _open(path, "video") as container, suppress(av.FFmpegError):
        pictures = _pictures(container, path)
        container.seek(max(container.start_time or 0, 0) + round(t * av.time_base))
        if frame := _last_until(t, _frames(container, pictures)):
            return next(_one_way_up(iter([frame]), _first_frame(path)))
    with Recording(path) as recording:  # some formats cannot seek, and some overshoot
        return _last_until(t, (item for item in recording if isinstance(item, Frame))) or recording.first_frame


def _first_frame(path: Path) -> Frame:
    with Recording(path) as recording:
        return recording.first_frame


def _one_way_up(frames: Iterator[Frame], first: Frame) -> Iterator[Frame]:
    turns = TurnUndoer()
    turns.undo(first, first.size_wh)
    return (turns.undo(frame, first.size_wh) for frame in frames)


def frames_from(path: Path, t: float) -> Iterator[Frame]:
    """The frames of an MP4, from the keyframe before `t` on."""
    with _open(path, "video") as container, suppress(av.FFmpegError):
        pictures = _pictures(container, path)
        container.seek(max(container.start_time or 0, 0) + round(t * av.time_base))
        yield from _frames(container, pictures)


def _last_until(t: float, frames: Iterator[Frame]) -> Frame | None:
    return max(takewhile(lambda frame: frame.t <= t, frames), key=lambda frame: frame.t, default=None)


def _spread(items: Iterator[_Item], total: int, count: int) -> Iterator[_Item]:
    chosen = {total * n // count for n in range(count)}
    return (item for number, item in enumerate(islice(items, max(chosen) + 1)) if number in chosen)


def _pictures(container: InputContainer, path: Path, timeline: FileTimeline | None = None) -> PictureTrack:
    pictures = picture_track(container, timeline or _timeline(container), str(path))
    if pictures is None:
        raise RefereeError(f"{path} has no picture that can be read. Name a video, such as an MP4.")
    return pictures


def _packets(container: InputContainer, pictures: PictureTrack) -> Iterator[av.Packet[av.VideoStream]]:
    with suppress(av.FFmpegError):
        yield from container.demux(pictures.stream)


def _frames(container: InputContainer, pictures: PictureTrack) -> Iterator[Frame]:
    with suppress(av.FFmpegError):
        yield from cast(Iterator[Frame], decode_tracks(container, pictures))


def _sounds(container: InputContainer) -> Iterator[Sound]:
    with suppress(av.FFmpegError):
        yield from cast(Iterator[Sound], decode_tracks(container, sound_track(container, _timeline(container))))


def _duration_s(container: InputContainer, video: av.VideoStream) -> float | None:
    # FFmpeg shortens a truncated AVI's length to fit the file, which would hide the loss.
    if container.format.name == "avi" and video.frames and video.time_base:
        return float(video.frames * video.time_base)
    return container.duration / av.time_base if container.duration else None


def _timeline(container: InputContainer) -> FileTimeline:
    origin_s = max(container.start_time or 0, 0) / av.time_base  # a start before zero is an audio encoder's run-up
    return FileTimeline(origin_s, may_jump=av.format.Flags.ts_discont in av.format.Flags(container.format.flags))


def _open(path: Path, what: str) -> InputContainer:
    require_file(path, what)
    options = {"protocol_whitelist": "file", "format_whitelist": _FORMATS}
    options["correct_ts_overflow"] = "0"  # FFmpeg would take the join of two recordings for a gap of 26 hours
    try:
        return av.open(f"file:{path}", container_options=options, metadata_errors="replace")
    except av.FFmpegError as error:
        with path.open("rb") as file:
            is_mp4 = file.read(8).endswith(b"ftyp")
        if is_mp4 and path.suffix.lower() not in (".heic", ".heif", ".avif"):
            cause = "is cut short or damaged, and its index is missing. Copy it again from the camera"
        else:
            cause = f"is not a {what} that can be read. Use a file such as MP4, MOV, WebM or AVI"
        raise RefereeError(f"{path} {cause}.") from error
