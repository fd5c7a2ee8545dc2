from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np

from referee.game import Call, Seat, actions
from referee.game.events import Called, Gesture
from referee.gestures.episodes import SeenGesture
from referee.media.frames import Frame
from referee.pipeline.player_stage import PlayerStage
from referee.table.geometry import Table


def test_a_call_is_logged_while_a_gestures_picture_is_still_being_stored(store, scorekeeper, status, monkeypatch):
    scorekeeper.act(actions.deal)
    keep = store.games.keep_thumbnail

    def keep_after_a_call(*arguments):
        phone.submit(scorekeeper.act, lambda game, t: actions.call(game, t, Call.ON)).result(timeout=20)
        return keep(*arguments)

    monkeypatch.setattr(store.games, "keep_thumbnail", keep_after_a_call)
    touch = SeenGesture(1, 2, Seat.NORTH, "touch_ear", 0.9, b"jpeg")
    watcher = SimpleNamespace(see=lambda _: [touch])
    with ThreadPoolExecutor(1) as phone:
        stage = PlayerStage(scorekeeper, status, store.games, lambda _: watcher)
        stage.see(Frame.of(2, np.zeros((64, 64, 3), np.uint8)), Table.whole_picture((64, 64)))
    assert [type(event) for event in scorekeeper.game.log[-2:]] == [Called, Gesture]
