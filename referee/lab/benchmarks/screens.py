"""Screens that poll the real server as the TV's page does."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

from referee.game import Call, Game, Reading, Seat, actions
from referee.lab.benchmarks.runs import scratch_store
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.runtime import Runtime
from referee.server.serve import Server
from referee.store.games import Origin

POLL_S = 0.15  # as in web/shared/api.js
WATCH_S = 6.0


@dataclass(frozen=True)
class Poll:
    began: float
    ended: float
    changed: bool


@contextmanager
def open_screens(runtime: Runtime, equipment: Equipment, count: int) -> Iterator[list[Poll]]:
    """Serves the pages, and yields a list that fills with every screen's polls, timed by `time.perf_counter`."""
    server, closed = Server(runtime, equipment, port=0), threading.Event()
    polls: list[Poll] = []

    def screen(delay_s: float) -> None:
        with closing(HTTPConnection("127.0.0.1", server.network.port)) as connection:
            etag = ""
            while not closed.wait(delay_s):
                began, delay_s = time.perf_counter(), POLL_S
                connection.request("GET", "/tv/parts", headers={"If-None-Match": etag})
                response = connection.getresponse()
                response.read()
                etag = response.getheader("ETag", "")
                polls.append(Poll(began, time.perf_counter(), response.status == 200))

    threads = [threading.Thread(target=screen, args=(POLL_S * n / count,)) for n in range(count)]
    server.start()
    for thread in threads:
        thread.start()
    try:
        yield polls
    finally:
        closed.set()
        for thread in threads:
            thread.join()
        server.stop()


def poll_times_s(stored_games: int, screens: int) -> list[float]:
    won = Game()
    while not won.score.winner:
        won = won.after(actions.rule_by_hand(won, 0, Reading(Call.ON, Seat.NORTH, has_set=True)))
    with scratch_store() as store:
        recording = store.games.begin_recording("benchmark")
        for _ in range(stored_games - 1):
            store.games.append(store.games.begin(Origin.PLAY), recording, Game(), won.log)
        runtime = Runtime(store, Origin.PLAY)
        runtime.game_night.new_game()  # the winner's screen would tally all the stored games as tonight's
        with open_screens(runtime, Equipment(runtime, EquipmentOptions()), screens) as polls:
            time.sleep(WATCH_S)
    return [poll.ended - poll.began for poll in polls]
