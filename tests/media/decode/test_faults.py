"""Recordings whose picture turns, whose clock jumps, or that have lost packets."""

from functools import partial

import av
import numpy as np
import pytest

from referee.media.clips.ring import Ring
from referee.media.clips.writer import write_clip
from referee.media.decode.recording import Recording, still_at, stills
from tests.media.films import SIZE_WH, beep_onsets, colour_error, film, frames_of, picture, sounds_of, time_shown

TS_PACKET_BYTES = 188


def read(path):
    with Recording(path) as recording:
        return list(recording), recording.warnings


@pytest.mark.parametrize("turns", [1, 3])
def test_a_picture_that_turns_is_turned_back_in_frames_stills_and_clips(tmp_path, turns):
    def on_its_side(t, _):
        return np.rot90(picture(t + 1), turns)

    part = partial(film, seconds=1, sound=None)
    before = part(tmp_path / "before.ts", first_stamp_s=10)
    after = part(tmp_path / "after.ts", first_stamp_s=11, size_wh=SIZE_WH[::-1], paint=on_its_side)
    (path := tmp_path / "turned.ts").write_bytes(before.read_bytes() + after.read_bytes())
    frames, ring = frames_of(read(path)[0]), Ring()
    for frame in frames:
        ring.add(frame)
    write_clip(ring.cut(0, 2), tmp_path / "clip.mp4")
    assert [time_shown(frame.image) for frame in frames] == pytest.approx(np.arange(20) / 10)
    for frame in [*frames, *stills(path, 4), still_at(path, 1.5), *read(tmp_path / "clip.mp4")[0]]:
        assert frame.size_wh == SIZE_WH and colour_error(frame.image) < 20


@pytest.mark.parametrize("packets_before", [20, 21, 22, 23])
def test_a_clock_that_jumps_in_a_transport_stream_goes_on(tmp_path, packets_before):
    clean, path = film(tmp_path / "clean.ts", seconds=4), tmp_path / "jumps.ts"
    with av.open(clean) as source, av.open(path, "w") as target:
        streams, seen = [target.add_stream_from_template(stream) for stream in source.streams], 0
        for packet in filter(lambda packet: packet.size, source.demux()):
            seen += packet.stream.type == "video"
            jump = round(30 / packet.time_base) * (seen > packets_before)
            packet.pts, packet.dts, packet.stream = packet.pts + jump, packet.dts + jump, streams[packet.stream.index]
            target.mux(packet)
    (items, warnings), (expected, _) = read(path), read(clean)
    assert [frame.t for frame in frames_of(items)] == pytest.approx([f.t for f in frames_of(expected)], abs=0.002)
    assert beep_onsets(sounds_of(items)) == pytest.approx(beep_onsets(sounds_of(expected)), abs=0.005)
    assert warnings == [f"The clock in {path} jumps by 30 s. Its times leave that out."]
    assert max(frame.t for frame in stills(path, 4)) < 4


@pytest.mark.parametrize(("name", "last_s"), [("jumps.ts", 3), ("has-a-gap.mp4", 33)])
def test_only_a_format_whose_clock_may_jump_has_a_long_step_taken_out(tmp_path, name, last_s):
    times = [*np.arange(15) / 10, *(30 + np.arange(15, 31) / 10)]
    frames = frames_of(read(film(tmp_path / name, times=times, sound=None))[0])
    assert (len(frames), frames[-1].t) == (len(times), pytest.approx(last_s, abs=0.11))


def test_lost_packets_are_warned_of(tmp_path):
    def grainy(t, size_wh):
        return np.random.default_rng(round(t * 10)).integers(0, 255, (*size_wh[::-1], 3), np.uint8)

    whole = film(tmp_path / "whole.ts", seconds=2, paint=grainy).read_bytes()
    at = len(whole) // TS_PACKET_BYTES // 2 * TS_PACKET_BYTES
    (path := tmp_path / "lossy.ts").write_bytes(whole[:at] + whole[at + TS_PACKET_BYTES :])
    assert read(tmp_path / "whole.ts")[1] == []
    assert "is damaged at" in read(path)[1][0]
