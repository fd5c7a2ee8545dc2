"""Packing a round, and unpacking a zip that anyone may have touched."""

import io
import json
import zipfile

import pytest

from referee.errors import RefereeError
from referee.game import Call, Reading, Seat, actions
from referee.game import events as ev
from referee.media.decode.recording import Recording
from referee.store.report import unpacked, write_report
from referee.table.file import read_table
from tests.media.films import SIZE_WH
from tests.server.review.review_games import add, keep_clip, moment, play_round

NO_SET = Reading(Call.ON, Seat.NORTH, False)


@pytest.fixture
def files(runtime, store, scorekeeper):
    """Those of a report on a round that was overturned."""
    store.change_settings(players={"north": "Noor"})
    runtime.seating.agree()
    play_round(runtime)
    keep_clip(runtime, moments=[moment(0, {})])
    scorekeeper.act(lambda game, t: actions.review(game, t, 1, ev.Finding.OVERTURNED, NO_SET))
    return packed(store)


def packed(store):
    write_report(file := io.BytesIO(), store, 1, store.clips.of_game(1)[1], "Un rosé 🎄")
    with zipfile.ZipFile(file) as report:
        return {name: report.read(name) for name in report.namelist()}


def zipped(path, files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", compression) as report:
        for name, data in files.items():
            report.writestr(name, data)
    return path


def test_a_report_holds_the_round_and_its_correction_but_no_name_or_gesture(files):
    assert set(files) == {"report.json", "clip.mp4", "table.toml", "calls.csv", "seen.jsonl.gz"}
    summary = json.loads(files["report.json"])
    assert (summary["ruled"]["award"], summary["correction"]["finding"]) == ("plug", "overturned")
    assert (summary["note"], "cards.onnx" in summary["versions"]) == ("Un rosé 🎄", True)
    assert files["calls.csv"] == b"time,call\n1.50,on\n"
    assert b"Noor" not in files["report.json"] and b"nose" not in files["report.json"]


def test_its_calls_are_as_people_corrected_them(runtime, store):
    add(runtime, ev.Dealt(90, 1, Seat.SOUTH), ev.Called(100, 1, Call.ON), ev.Lapsed(100.5, 1, 100, dismissed=True))
    add(runtime, ev.Called(101, 1, Call.ON, heard=True), ev.Flipped(102, 1, Call.OFF))
    keep_clip(runtime)
    assert packed(store)["calls.csv"] == b"time,call\n1.00,off\n"


@pytest.mark.parametrize("folder", ["", "report/", "report\\", "../../", "/"])
def test_files_are_found_in_any_folder_and_written_only_in_our_own(tmp_path, files, folder):
    extras = {"__MACOSX/._report.json": b"\0", "../stray.txt": b"?"}
    (inner := tmp_path / "a" / "b").mkdir(parents=True)
    path = zipped(inner / "r.zip", {folder + name: data for name, data in files.items()} | extras)
    with unpacked(path) as report:
        assert {file.name for file in report.clip.parent.iterdir()} == {"report.json", "clip.mp4", "table.toml"}
        assert (report.clip.read_bytes(), read_table(report.table).picture) == (files["clip.mp4"], SIZE_WH)
    assert not report.clip.parent.exists() and [p.name for p in (tmp_path / "a").rglob("*.*")] == ["r.zip"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"report.json": None}, "has no report.json"),
        ({"clip.mp4": None}, "has no clip.mp4"),
        ({"report.json": b'{"format": 2}'}, "newer referee"),
        ({"report.json": b"[" * 10**5}, "cannot be used"),
        ({"table.toml": b" " * (10**6 + 1)}, "over 1 MB"),
        ({"other/clip.mp4": b"?"}, "more than one"),
    ],
)
def test_a_bad_report_is_refused_with_its_cause(tmp_path, files, changes, cause):
    path = zipped(tmp_path / "r.zip", {name: data for name, data in (files | changes).items() if data})
    with pytest.raises(RefereeError, match=cause), unpacked(path):
        pass


@pytest.mark.parametrize(("name", "read"), [("table.toml", "table"), ("clip.mp4", "clip")])
def test_a_damaged_file_is_named_by_its_place_in_the_report(tmp_path, files, name, read):
    path = zipped(tmp_path / "r.zip", files | {name: b"damaged"})
    with pytest.raises(RefereeError) as refusal, unpacked(path) as report:
        {"table": read_table, "clip": Recording}[read](getattr(report, read))
    assert f"{name} in {path}" in str(refusal.value) and "referee-report-" not in str(refusal.value)


def test_a_note_that_was_edited_in_notepad_is_read(tmp_path, files):
    edited = files["report.json"].decode().replace("\n", "\r\n").encode("utf-8-sig")
    with unpacked(zipped(tmp_path / "r.zip", files | {"report.json": edited})) as report:
        assert (report.summary.note, report.summary.calls_in_clip[0].t) == ("Un rosé 🎄", 1.5)


def test_a_zip_that_is_cut_short_or_oddly_packed_is_refused(tmp_path, files):
    (cut := tmp_path / "cut.zip").write_bytes(zipped(tmp_path / "r.zip", files).read_bytes()[:-200])
    for path, cause in ((cut, "damaged"), (zipped(tmp_path / "x.zip", files, zipfile.ZIP_BZIP2), "compression")):
        with pytest.raises(RefereeError, match=cause), unpacked(path):
            pass
