import csv
import io

import pytest

from referee.game import Seat
from tests.server.situations import PLUG_FOR_EAST, PLUG_FOR_NORTH, rule


def name_north(runtime, name):
    runtime.store.change_settings(players={Seat.NORTH: name})
    runtime.seating.agree()


def exported(client):
    with client.get("/records/games.csv") as response:
        assert response.data.startswith(b"\xef\xbb\xbf")
        return list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"), newline="")))


def test_the_games_as_a_spreadsheet(runtime, client):
    name_north(runtime, 'Zoë, "Z"; ✨')
    rule(runtime, PLUG_FOR_EAST, *[PLUG_FOR_NORTH] * 3)
    runtime.game_night.new_game()
    rule(runtime, PLUG_FOR_EAST)
    first, second = exported(client)
    assert (first["north"], first["winner"]) == ('Zoë, "Z"; ✨', 'Zoë, "Z"; ✨ & South')
    assert [first[column] for column in ("state", "north-south plugs", "east-west plugs")] == ["finished", "3", "1"]
    assert (second["state"], second["winner"]) == ("unfinished", "")


@pytest.mark.parametrize("name", ["=1+1", "+44 20", "-x", "@Ann", "\uff1d1+1", "007", "1/2", "TRUE", "May 5"])
def test_a_name_that_a_spreadsheet_would_work_out_stays_text(runtime, client, name):
    name_north(runtime, name)
    rule(runtime, PLUG_FOR_NORTH)
    assert exported(client)[0]["north"] == f"'{name}"


def test_the_records_page_counts_finished_games_and_keeps_names_as_text(runtime, client):
    name_north(runtime, "<b>May")
    assert "Finish a game" in client.get("/records").text
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    page = client.get("/records").text
    assert "<h2>&lt;b&gt;May</h2>" in page
    assert page.count("1 <small>of 1</small>") == 1


@pytest.mark.parametrize("mark", ";,\t")
@pytest.mark.parametrize("name", ["Ma;=2+3;", 'Ma;"=2+3";', "Ma,@A1", "Ma\t+1", "Ma; -1", "Ma\n=1"])
def test_no_name_becomes_a_formula_whatever_the_spreadsheet_splits_on(runtime, client, name, mark):
    client.post("/api/new-game", json={"names": {"players": {"north": name}}})
    rule(runtime, *[PLUG_FOR_NORTH] * 3)
    lines = client.get("/records/games.csv").data.decode("utf-8-sig").splitlines()
    cells = [cell.lstrip('" ') for line in lines for cell in line.split(mark)]
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]
