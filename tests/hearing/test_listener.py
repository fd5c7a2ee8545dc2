import numpy as np
import pytest

from referee.hearing.listener import Listener
from referee.lab.benchmarks.rooms import Background, Room, record
from referee.lab.hearing.speakers import rms
from referee.media.frames import SAMPLE_RATE_HZ, Sound
from tests.hearing.speech import chunks, track, utterance


def hear(model, sounds):
    return [(call.call, call.t) for call in Listener(model).hear_all(sounds)]


def at(t):
    return pytest.approx(t, abs=0.15)


def over_talk(samples):
    return samples + 0.25 * np.resize(utterance("talk"), len(samples))


@pytest.mark.parametrize(("name", "word"), [("on", "on"), ("off", "off"), ("child-on", "on"), ("shouted-off", "off")])
def test_a_call_is_heard_at_its_onset(model, name, word):
    (call,) = Listener(model).hear_all(chunks(track(4, (1.5, name))))
    assert (call.call, call.t, call.sure) == (word, at(1.5), True)
    assert 0.5 < call.confidence <= 1


def test_a_singular_light_is_a_call(model):
    assert hear(model, chunks(track(3, (1, "light-off")))) == [("off", at(1))]


def test_a_call_inside_a_sentence_is_timed_at_its_own_first_word(model):
    lights_s = 1.26  # by the synthesiser's own alignment
    assert hear(model, chunks(track(4, (1, "sentence-on")))) == [("on", at(1 + lights_s))]


@pytest.mark.parametrize("name", ["new-lights", "lights-out", "right-on", "hands-off", "countdown", "talk"])
def test_table_talk_is_no_call(model, name):
    heard = Listener(model).hear_all(chunks(np.pad(utterance(name), SAMPLE_RATE_HZ)))
    assert max((call.p_call for call in heard), default=0) < 0.25


@pytest.mark.parametrize("gain", [0.03, 10])
def test_the_microphones_gain_does_not_matter(model, gain):
    assert hear(model, chunks(np.clip(track(3, (1, "on")) * gain, -1, 1))) == [("on", at(1))]


@pytest.mark.parametrize("apart_s", [0.5, 1.0])
def test_two_calls_come_back_in_order(model, apart_s):
    heard = hear(model, chunks(track(4, (1, "off"), (1 + apart_s, "child-on"))))
    assert heard == [("off", at(1)), ("on", at(1 + apart_s))]


@pytest.mark.parametrize("t", np.arange(2.0, 2.65, 0.08))
def test_a_call_over_talk_is_heard_once_wherever_the_windows_fall(model, t):
    assert hear(model, chunks(over_talk(track(5, (t, "on"))))) == [("on", at(t))]


@pytest.mark.parametrize(
    "room", [Room.HISS, Room.HISS_AND_ECHO, Room.RUN_ON, Room.GATE, Room.AUTOMATIC_GAIN, Room.CODEC]
)
def test_a_home_does_not_change_the_word(model, room):
    rng, background, heard = np.random.default_rng(0), Background([utterance("talk")]), []
    for word in ("on", "off") * 3:
        samples = record(utterance(word) / rms(utterance(word)), 0.6, room, background, rng)
        heard += [call.call == word for call in Listener(model).hear_all(chunks(samples)) if call.sure]
    assert heard in ([True] * 5, [True] * 6)


def test_a_quiet_room_costs_no_looks(model, monkeypatch):
    looks, score = [], model.score
    monkeypatch.setattr(model, "score", lambda window: looks.append(1) or score(window))
    assert hear(model, chunks(track(20) * 30)) == []
    assert len(looks) <= 2


def test_the_size_of_the_chunks_changes_nothing(model):
    samples = over_talk(track(10, (1, "on"), (8.5, "off")))
    whole = hear(model, [Sound(0, samples)])
    assert whole == [("on", at(1)), ("off", at(8.5))]
    for size in (161, 4000):
        assert hear(model, chunks(samples, size)) == [(word, pytest.approx(t, abs=1e-3)) for word, t in whole]


def test_no_call_is_dated_before_what_was_decided(model):
    rng, listener, words = np.random.default_rng(0), Listener(model), []
    for sound in chunks(over_talk(track(8, (1, "on"), (3.3, "off"), (6, "child-on")))):
        promised = listener.decided_until
        for call in listener.hear(Sound(sound.t + rng.uniform(0, 0.04), sound.samples)):
            assert call.t >= promised
            words.append(call.call)
        assert promised <= listener.decided_until
        assert sound.end - listener.decided_until < 1.7
    assert words + [call.call for call in listener.finish()] == ["on", "off", "on"]


def test_silence_is_decided_at_once_and_a_call_soon_after_it_ends(model):
    listener, known = Listener(model), []
    end = 3 + len(utterance("on")) / SAMPLE_RATE_HZ
    for sound in chunks(track(7, (3, "on"))):
        known += [sound.end for _ in listener.hear(sound)]
        if 2 < sound.end < 3 or sound.end > end + 1.5:
            assert sound.end - listener.decided_until < 0.42
    assert known == [pytest.approx(end + 0.5, abs=0.5)]


def test_a_call_that_fills_the_whole_recording(model):
    listener = Listener(model)
    sound = Sound(7, utterance("off"))
    (call,) = listener.hear(sound) + listener.finish()
    assert (call.call, call.t) == ("off", at(7))
    assert listener.decided_until == pytest.approx(sound.end)
    assert listener.finish() == []


@pytest.mark.parametrize("second_t", [2.3, 60, 86_400, 1.7, -100])
def test_times_follow_the_sources_clock_through_gaps_and_jumps(model, second_t):
    sounds = chunks(track(2, (1, "on"))) + chunks(track(3, (1.5, "off")), t=second_t)
    assert hear(model, sounds) == [("on", at(1)), ("off", at(second_t + 1.5))]


def test_a_sound_cards_drift_does_not_add_up(model):
    sounds = [Sound(sound.t * 1.02, sound.samples) for sound in chunks(track(32, (30, "on")))]
    assert hear(model, sounds) == [("on", at(30.6))]


def test_broken_samples_and_empty_chunks_do_no_lasting_harm(model):
    samples = track(4, (2, "on"))
    samples[5000:5003] = np.nan, np.inf, -np.inf
    assert hear(model, [Sound(0, samples[:0]), *chunks(samples)]) == [("on", at(2))]


def test_noise_and_dead_air_are_no_calls(model):
    noise = np.random.default_rng(0).uniform(-1, 1, 3 * SAMPLE_RATE_HZ).astype(np.float32)
    assert hear(model, chunks(np.concatenate([noise * 0, noise]))) == []
