"""What a device on the home network can get of a replay."""

import re

import numpy as np

from referee.media.decode.recording import Recording
from tests.media.films import frames_of


def watch(device, url, tmp_path):
    """A video's frames, each with its time, and whether it has sound."""
    (path := tmp_path / "fetched.mp4").write_bytes(device.get(url, buffered=True).data)
    with Recording(path) as recording:
        return [(frame.t, frame.image) for frame in frames_of(recording)], recording.has_sound


def on_the_tv(device, ending):
    """The addresses on the scoreboard that end so, such as ".mp4"."""
    return re.findall(rf'"(/tv/[^"?]+{re.escape(ending)})', device.get("/").text)


def words_on(device, path="/"):
    return " ".join(re.sub("<[^>]*>", " ", device.get(path).text).split())


def share_of(colour, image):
    return (np.abs(image.astype(int) - colour).max(axis=2) < 30).mean()
