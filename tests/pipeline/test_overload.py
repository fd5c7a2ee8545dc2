"""Live play with the cards held up, so that everything the source gives has to wait for them."""

import threading

import numpy as np
import pytest

from referee.game import actions
from referee.game.events import Called, Gap
from referee.media.decode.pictures import encode_jpeg
from referee.media.decode.pixels import jpeg_frame
from referee.media.frames import Frame
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.player_stage import PlayerStage
from referee.pipeline.table_stage import TableStage
from referee.server.app import create_app
from tests.hearing.speech import chunks, speech_model, track
from tests.pipeline.first_round import CALL_S, CALLS, ENDS_S, RATE_HZ, RULED, SIZE_WH, outcomes, picture_at
from tests.pipeline.waiting import until

FRAMES_S = np.arange(0, ENDS_S + 2, 1 / RATE_HZ).tolist()


class Burst:
    """A camera that gives all its items at once, and stays open until it is told to end."""

    name, size_wh, has_sound, rate_hz, warnings = "camera", SIZE_WH, True, RATE_HZ, ()

    def __init__(self, items):
        self._items, self._t = iter(sorted(items, key=lambda item: item.t)), 0.0
        self.given, self._closed = threading.Event(), threading.Event()

    def now(self):
        return self._t

    def close(self):
        self._closed.set()

    def __iter__(self):
        for item in self._items:
            self._t = item.t
            yield item
        self.given.set()
        self._closed.wait()


@pytest.fixture
def held_up(runtime, status, demo_table, demo_deck, monkeypatch):
    """`held_up(...)` returns when the TV says that the referee is behind, with a function that lets it catch up."""
    free, see, made = threading.Event(), TableStage.see, []
    monkeypatch.setattr(TableStage, "see", lambda *arguments: free.wait() and see(*arguments))
    monkeypatch.setattr(PlayerStage, "see", lambda *_: None)

    def start(sounds=(), frames=None, speech_model=None, script=()):
        source = Burst([*(frames or (Frame.of(t, picture_at(t)) for t in FRAMES_S)), *sounds])
        made.append(Equipment(runtime, EquipmentOptions(demo_table, demo_deck, script, speech_model)))
        made[0].watch(source)
        until(lambda: source.given.is_set() and status.behind)

        def catch_up():
            free.set()
            source.close()
            until(lambda: not status.watching)

        return catch_up

    yield start
    free.set()
    made[0].stop()


def test_a_call_heard_before_the_deal_has_been_seen_waits_for_it_and_is_ruled(held_up, scorekeeper, status):
    model = speech_model()
    catch_up = held_up(chunks(track(ENDS_S + 2, (CALL_S, "on"))), speech_model=lambda: model)
    until(lambda: status.listening)
    assert "seconds behind" in status.notices["behind"]
    catch_up()
    (call,) = [event for event in scorekeeper.game.log if isinstance(event, Called)]
    assert (call.heard, call.t, outcomes(scorekeeper.game)) == (True, pytest.approx(CALL_S, abs=0.4), RULED)
    assert (status.behind, "behind" in status.notices) == (False, False)


def test_frames_between_calls_are_dropped_and_counted_and_the_hand_is_still_ruled(held_up, scorekeeper, status):
    held_up(script=CALLS)()
    assert (outcomes(scorekeeper.game), status.dropped["frames of the cards"] > 20) == (RULED, True)
    assert not any(isinstance(event, Gap) for event in scorekeeper.game.log)


def test_a_call_that_is_judged_two_minutes_late_has_its_own_stretch_as_its_clip(held_up, scorekeeper, store):
    jpegs = {t: encode_jpeg(picture_at(t)) for t in FRAMES_S}
    jpegs |= dict.fromkeys(np.arange(FRAMES_S[-1] + 1, 130).tolist(), jpegs[FRAMES_S[-1]])
    held_up(frames=[jpeg_frame(t, jpeg) for t, jpeg in jpegs.items()], script=CALLS)()
    (clip,) = store.clips.of_game(scorekeeper.game_id).values()
    assert (outcomes(scorekeeper.game), clip.start < CALL_S < clip.end < CALL_S + 10) == (RULED, True)


def test_a_call_pressed_meanwhile_waits_for_the_deal_too(held_up, runtime, scorekeeper):
    catch_up = held_up(frames=[Frame.of(t, picture_at(t)) for t in FRAMES_S if t <= CALL_S])
    phone = create_app(runtime, Equipment(runtime, EquipmentOptions())).test_client()
    assert phone.post("/api/call", json={"call": "off"}).status_code == 200
    assert (phone.get("/api/score").json["doing"], scorekeeper.game.round) == ("Catching up", None)
    catch_up()
    (played,) = scorekeeper.game.rounds
    assert [(call.call, call.t) for call in played.calls] == [("off", pytest.approx(CALL_S, abs=0.2))]


def test_what_was_played_in_practice_does_not_reach_the_real_game(held_up, scorekeeper, practice):
    practice.begin(afresh=True)
    catch_up = held_up(script=CALLS)
    practice.end()
    catch_up()
    assert not scorekeeper.game.rounds


def test_a_sleep_is_logged_at_its_true_length_and_is_not_in_the_next_clip(held_up, scorekeeper, store):
    frames = [Frame.of(t, picture_at(CALL_S)) for t in np.r_[0:4:0.2, 64:66:0.2].tolist()]
    catch_up = held_up(frames=frames)
    scorekeeper.act(actions.deal)
    scorekeeper.act(actions.dispute)
    catch_up()
    (gap,) = [event for event in scorekeeper.game.log if isinstance(event, Gap)]
    (clip,) = store.clips.of_game(scorekeeper.game_id).values()
    assert (gap.since, gap.t, clip.start) == pytest.approx((3.8, 64, 64))


def test_a_model_that_was_still_loading_when_listening_was_switched_off_does_not_say_that_it_listens(runtime, status):
    model, loading, loaded = speech_model(), threading.Event(), threading.Event()

    def load_slowly():
        loading.set()
        return loaded.wait() and model

    equipment = Equipment(runtime, EquipmentOptions(speech_model=load_slowly))
    equipment.watch(Burst(chunks(track(1))))
    loading.wait()
    switching_off = threading.Thread(target=equipment.set_listening, args=[False])
    switching_off.start()
    until(lambda: equipment.sound is None)
    loaded.set()
    switching_off.join()
    assert (equipment.sound, status.listening) == (None, False)
    equipment.set_listening(True)
    until(lambda: status.listening)
    equipment.stop()
