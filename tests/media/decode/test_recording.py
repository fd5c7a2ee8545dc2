import socket
import wave
from itertools import pairwise

import av
import cv2
import numpy as np
import pytest

from referee.errors import RefereeError
from referee.media.decode import pixels
from referee.media.decode.pictures import encode_jpeg
from referee.media.decode.recording import Recording, read_sound, still_at, stills
from referee.media.frames import LOOKS_HZ, Frame
from tests.media.films import (
    KINDS,
    SIZE_WH,
    beep_onsets,
    beeps,
    colour_error,
    film,
    frames_of,
    picture,
    sounds_of,
    time_shown,
)


def read(path):
    with Recording(path) as recording:
        return recording, list(recording)


def write_wav(path, rate_hz, gains):
    """One channel for each of `gains`."""
    with wave.open(str(path), "wb") as file:
        file.setparams((len(gains), 2, rate_hz, 0, "NONE", ""))
        file.writeframes(np.outer(beeps(0, 2, rate_hz) * 32767, gains).astype("<i2").tobytes())
    return path


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_video_gives_the_same_upright_pictures_and_sound(video_of_kind, kind):
    recording, items = read(video_of_kind(kind))
    frames = frames_of(items)
    times = KINDS[kind].get("times", np.arange(30) / 10)
    assert recording.size_wh == KINDS[kind].get("size_wh", SIZE_WH)
    assert recording.has_sound and recording.warnings == []
    assert recording.duration_s == pytest.approx(3, abs=0.25)
    assert [time_shown(frame.image) for frame in frames] == pytest.approx(times)
    assert [frame.t for frame in frames] == pytest.approx(times, abs=0.025)
    assert all(frame.image.shape[1::-1] == frame.size_wh == recording.size_wh for frame in frames)
    assert colour_error(frames[5].image) <= 5
    assert beep_onsets(sounds_of(items)) == pytest.approx([0.5, 1.5, 2.5], abs=0.025)
    assert all(a.t <= b.t for a, b in pairwise(items))
    assert all(a.end == b.t for a, b in pairwise(sounds_of(items)))


@pytest.mark.parametrize(("rate_hz", "most_kept"), [(10, 1), (15, 0.8), (30, 0.8)])
def test_frames_that_are_not_looked_at_can_be_left_out_and_nothing_else_changes(tmp_path, rate_hz, most_kept):
    path = film(tmp_path / "game.mp4", times=np.arange(3 * rate_hz) / rate_hz, paint=lambda t, wh: picture(t // 1, wh))
    every = {frame.t: frame for frame in frames_of(read(path)[1])}
    with Recording(path, every_frame=False) as recording:
        kept = frames_of(recording)
    assert len(kept) <= most_kept * len(every) and recording.warnings == []
    assert max(b.t - a.t for a, b in pairwise(kept)) < 1 / LOOKS_HZ + 0.002
    assert all((frame.image == every[frame.t].image).all() for frame in kept)
    assert [p for frame in kept for p in frame.packets] == [p for frame in every.values() for p in frame.packets]


@pytest.mark.parametrize("name", ["silent.mp4", "no-showing-times.avi", "no-times-at-all.h264"])
def test_a_video_without_sound(tmp_path, name):
    recording, frames = read(film(tmp_path / name, sound=None))
    assert not recording.has_sound
    assert [time_shown(frame.image) for frame in frames] == pytest.approx(np.arange(30) / 10)
    assert [frame.t for frame in frames] == pytest.approx(np.arange(30) / 10, abs=0.002)
    with pytest.raises(RefereeError, match="no sound"):
        list(read_sound(tmp_path / name))


def as_hdr(transfer):
    """`picture` as a phone codes it, by ITU-R BT.2087, BT.2100 and BT.2408."""
    to_bt2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]])

    def paint(t, size_wh):
        light = ((picture(t, size_wh)[..., ::-1] / 255 + 0.055) / 1.055) ** 2.4
        nits = 203 * (light @ to_bt2020.T)[..., ::-1]
        if transfer == pixels.PQ:
            power = (nits / 10_000) ** 0.1593017578125
            signal = ((0.8359375 + 18.8515625 * power) / (1 + 18.6875 * power)) ** 78.84375
        else:
            scene = (nits / 1000) ** (1 / 1.2)
            bright = 0.17883277 * np.log(np.maximum(12 * scene - 0.28466892, 1e-9)) + 0.55991073
            signal = np.where(scene <= 1 / 12, np.sqrt(3 * scene), bright)
        return np.round(signal * 255).astype(np.uint8)

    return paint


@pytest.mark.parametrize("transfer", pixels.HDR_TRANSFERS)
def test_hdr_is_tone_mapped_and_says_so(tmp_path, transfer):
    tags = {"color_trc": transfer, "color_primaries": 9, "colorspace": 9}
    paint = as_hdr(transfer)
    path = film(
        tmp_path / "a.mov", seconds=1, codec="libx265", pix_fmt="yuv420p10le", tags=tags, paint=paint, sound=None
    )
    recording, frames = read(path)
    assert colour_error(paint(0, SIZE_WH)) > 40
    assert colour_error(frames[0].image) <= 15
    assert "HDR" in recording.warnings[0]


def test_a_truncated_recording_is_read_as_far_as_it_goes(long_video, tmp_path):
    path = tmp_path / "cut.mp4"
    path.write_bytes(long_video.read_bytes()[: long_video.stat().st_size * 6 // 10])
    recording, items = read(path)
    frames = frames_of(items)
    assert 8 < frames[-1].t < 14
    assert [time_shown(frame.image) for frame in frames] == pytest.approx([frame.t for frame in frames])
    assert "cut short" in recording.warnings[0]


@pytest.mark.parametrize("kind", ["mjpeg.avi", "vp8.webm", "h264.mkv"])
def test_other_containers_cut_in_half_say_so(video_of_kind, tmp_path, kind):
    whole = video_of_kind(kind).read_bytes()
    (tmp_path / kind).write_bytes(whole[: len(whole) // 2])
    recording, items = read(tmp_path / kind)
    assert 5 < len(frames_of(items)) < 25
    assert "cut short" in recording.warnings[0]


def test_damage_in_the_middle_is_passed_over(long_video, tmp_path):
    data = bytearray(long_video.read_bytes())
    data[len(data) // 2 : len(data) // 2 + 8000] = bytes(8000)
    (tmp_path / "a.mp4").write_bytes(data)
    recording, items = read(tmp_path / "a.mp4")
    assert time_shown(frames_of(items)[-1].image) == 19.9
    assert beep_onsets(sounds_of(items))[-1] == pytest.approx(19.5, abs=0.01)
    assert "damaged" in recording.warnings[0]


def test_recordings_joined_end_to_end_keep_one_clock_and_may_change_size(video_of_kind, tmp_path):
    second = film(tmp_path / "b.ts", size_wh=(160, 90), first_stamp_s=10)
    (tmp_path / "both.ts").write_bytes(video_of_kind("camcorder.ts").read_bytes() + second.read_bytes())
    _, items = read(tmp_path / "both.ts")
    frames = frames_of(items)
    assert [frame.t for frame in frames] == pytest.approx(np.arange(60) / 10, abs=0.1)
    assert frames[-1].image.shape == (90, 160, 3)
    assert beep_onsets(sounds_of(items)) == pytest.approx(np.arange(6) + 0.5, abs=0.12)


def test_pixels_are_made_on_first_use_and_once(video_of_kind, monkeypatch):
    made = []
    convert = pixels._to_bgr
    monkeypatch.setattr(pixels, "_to_bgr", lambda picture: made.append(picture) or convert(picture))
    for kind in ("h264.mp4", "mjpeg.avi"):
        frame = frames_of(read(video_of_kind(kind))[1])[7]
        assert made == []
        assert frame.image is frame.image
        assert len(made) == 1
        made.clear()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.mp4", b"", "is empty"),
        ("notes.txt", b"time,call\n" * 500, "not a video"),
        ("noise.mp4", np.random.default_rng(0).bytes(50_000), "not a video"),
        ("photo.jpg", encode_jpeg(picture(0)), "not a video"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_video_is_refused_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(RefereeError, match=cause):
        Recording(tmp_path / name)


def test_other_refusals(video_of_kind, tmp_path):
    (tmp_path / "unfinished.mp4").write_bytes(video_of_kind("h264.mp4").read_bytes()[:5000])
    for path, cause in [
        (tmp_path / "unfinished.mp4", "index is missing"),
        (tmp_path / "absent.mp4", "There is no video"),
        (tmp_path, "is a folder"),
        (write_wav(tmp_path / "sound.wav", 8000, [1]), "no picture"),
        (
            film(tmp_path / "big.avi", times=[0], codec="mjpeg", pix_fmt="yuvj420p", size_wh=(4800, 2700)),
            "more than 4K",
        ),
    ]:
        with pytest.raises(RefereeError, match=cause):
            Recording(path)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nhttp://127.0.0.1:{port}/a.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile http://127.0.0.1:{port}/a.ts\n"),
    ],
)
def test_a_playlist_opens_no_connection(tmp_path, name, text):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (tmp_path / name).write_text(text.format(port=listener.getsockname()[1]))
        with pytest.raises(RefereeError, match="not a video"):
            Recording(tmp_path / name)
        with pytest.raises(RefereeError, match="not a recording"):
            list(read_sound(tmp_path / name))
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    ("rate_hz", "gains"),
    [
        (8000, [1]),
        (16_000, [1]),
        (44_100, [1, 1]),
        (48_000, [1, -1]),
        (48_000, [0, 1]),
        (48_000, [1, -1, -1, 1]),
        (96_000, [1] * 6),
        (48_000, [0, 0, 0, 1, 0, 0]),
        (16_000, [1, -1] * 6),
    ],
)
def test_sound_of_any_rate_and_channels_becomes_16_khz_mono(tmp_path, rate_hz, gains):
    sounds = list(read_sound(write_wav(tmp_path / "a.wav", rate_hz, gains)))
    assert sounds[0].t == 0 and sounds[-1].end == pytest.approx(2, abs=0.001)
    assert beep_onsets(sounds) == pytest.approx([0.5, 1.5], abs=0.005)
    assert max(sound.samples.max() for sound in sounds) == pytest.approx(0.5, abs=0.05)


def test_a_videos_sound_alone_is_on_the_same_clock(video_of_kind):
    path = video_of_kind("camcorder.ts")
    assert beep_onsets(read_sound(path)) == beep_onsets(sounds_of(read(path)[1]))


@pytest.mark.parametrize("name", ["two.mp4", "two.mkv"])
def test_the_default_sound_track_is_heard(tmp_path, name):
    with av.open(str(tmp_path / name), "w") as container:
        silent, default = (container.add_stream("aac", 16_000, layout="mono") for _ in range(2))
        silent.disposition, default.disposition = 0, av.stream.Disposition.default
        for stream, gain in ((silent, 0), (default, 1)):
            block = av.AudioFrame.from_ndarray(gain * beeps(0, 2)[None], "fltp", "mono")
            block.sample_rate, block.pts = 16_000, 0
            container.mux(stream.encode(block) + stream.encode(None))
    assert beep_onsets(read_sound(tmp_path / name)) == pytest.approx([0.5, 1.5], abs=0.07)


@pytest.mark.parametrize(
    "kind", ["camcorder.ts", "hevc-10-bit.mov", "mirrored-mjpeg.mov", "mirrored-90.mp4", "vp8.webm"]
)
@pytest.mark.parametrize("count", [3, 10])
def test_stills_are_spread_over_a_video_upright_and_on_its_clock(video_of_kind, kind, count):
    frames = list(stills(video_of_kind(kind), count))
    assert [frame.t for frame in frames] == pytest.approx(np.arange(count) * 3 / count, abs=0.25)
    assert [time_shown(frame.image) for frame in frames] == pytest.approx([frame.t for frame in frames], abs=0.025)
    assert frames[0].t < 0.025 and colour_error(frames[-1].image) <= 5


@pytest.mark.parametrize("kind", ["camcorder.ts", "hevc-10-bit.mov", "mjpeg.avi", "mirrored-90.mp4", "vp8.webm"])
def test_a_still_is_the_frame_that_shows_at_its_time(video_of_kind, kind):
    shown = [time_shown(still_at(video_of_kind(kind), t).image) for t in (0, 0.95, 1.75, 99)]
    assert shown == [0, 0.9, 1.7, 2.9]


@pytest.mark.parametrize("kind", KINDS)
def test_samples_of_every_kind_of_video_agree_with_its_whole_picture(video_of_kind, kind):
    frame = frames_of(read(video_of_kind(kind))[1])[5]
    whole = Frame.of(frame.t, frame.image)
    points = np.random.default_rng(0).uniform(-20, np.add(frame.size_wh, 20), (100, 100, 2)).astype(np.float32)
    assert np.percentile(cv2.absdiff(frame.sample(points), whole.sample(points)), 95) <= 3
    assert np.percentile(cv2.absdiff(frame.coarse_grey((64, 36)), whole.coarse_grey((64, 36))), 50) <= 3
