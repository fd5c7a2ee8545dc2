import json
import subprocess
import sys

import numpy as np
import pytest
import tomli_w

from referee.cli.gestures import gestures
from referee.errors import RefereeError
from referee.media.decode.pictures import read_picture, write_picture
from referee.media.decode.recording import Recording
from referee.media.frames import Frame
from tests.players import CORNERS, EDGES, FIXTURES, picture_at

VIDEO = FIXTURES / "gestures-edges.mp4"


def table_file(folder, table):
    path = folder / "table.toml"
    path.write_text(tomli_w.dumps(table.scaled_to((1920, 1080)).model_dump(mode="json", exclude_defaults=True)))
    return path


def green_pixels(image):
    return (image[..., 1].astype(int) - image[..., [0, 2]].max(axis=2) > 80).sum()


def test_a_recording_gives_events_and_a_drawing_and_nothing_else(tmp_path):
    # A process of its own, because MediaPipe says some things only once.
    code = "import typer; from referee.cli.gestures import gestures; typer.run(gestures)"
    options = ["--table", table_file(tmp_path, EDGES), "--json", "--draw", tmp_path / "drawn.mp4"]
    run = subprocess.run([sys.executable, "-c", code, VIDEO, *options], capture_output=True, text=True, check=True)

    events = [json.loads(line) for line in run.stdout.splitlines()]
    assert [(e["event"], e["seat"], e["gesture"]) for e in events] == [
        ("gesture", "south", "lean"),
        ("gesture", "west", "touch_nose"),
    ]
    assert events[0]["t"] == pytest.approx(2.1, abs=0.4)
    assert run.stderr == ""
    with Recording(tmp_path / "drawn.mp4") as drawn:
        assert drawn.duration_s == pytest.approx(6.4, abs=0.2)
        first = next(item for item in drawn if isinstance(item, Frame))
        assert green_pixels(first.image) > green_pixels(picture_at("edges", 0)) + 1000


def test_a_photo(tmp_path, capsys):
    write_picture(tmp_path / "Förster.JPG", picture_at("corners", 4.2))
    gestures(tmp_path / "Förster.JPG", table_file(tmp_path, CORNERS), draw=tmp_path / "drawn.png")
    assert "west: touch head" in capsys.readouterr().out
    assert green_pixels(read_picture(tmp_path / "drawn.png")) > green_pixels(picture_at("corners", 4.2)) + 1000


def test_a_photo_of_nobody(tmp_path, capsys):
    write_picture(tmp_path / "wall.png", np.full((1, 40, 3), 200, np.uint8))
    gestures(tmp_path / "wall.png")
    assert capsys.readouterr() == ("No gestures seen.\n", "")


def test_seats_out_of_view_are_named(tmp_path, capsys):
    close_up = EDGES.model_copy(update={"corners": ((340, 60), (940, 60), (940, 660), (340, 660)), "heads": {}})
    write_picture(tmp_path / "photo.png", picture_at("edges", 0))
    gestures(tmp_path / "photo.png", table_file(tmp_path, close_up), as_json=True)
    assert capsys.readouterr().err.startswith("Out of the picture, so not watched: north, south. The camera is about")


def test_bad_input_is_refused_and_nothing_is_overwritten(tmp_path):
    video = tmp_path / "game.mp4"
    with pytest.raises(RefereeError, match="There is no video"):
        gestures(video)
    video.write_bytes(VIDEO.read_bytes())
    with pytest.raises(RefereeError, match="would overwrite"):
        gestures(video, draw=video)
    with pytest.raises(RefereeError, match=r"End the name with \.mp4"):
        gestures(video, draw=tmp_path / "drawn.png")
    assert list(tmp_path.iterdir()) == [video]
    assert video.read_bytes() == VIDEO.read_bytes()
