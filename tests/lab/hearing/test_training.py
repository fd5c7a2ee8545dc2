import re
import shutil
import sys
from itertools import islice

import numpy as np
import pytest
from scipy.special import expit
from typer.testing import CliRunner

from referee.cli import app
from referee.errors import RefereeError
from referee.game.rules import Call
from referee.hearing.listener import Listener
from referee.hearing.model import IS_CALL, IS_CONTESTED, IS_ON
from referee.lab.hearing import phrases, throats
from referee.lab.hearing.calibration import platt
from referee.lab.hearing.corpus import Kind, Utterance
from referee.lab.hearing.scenes import Material, Scene, SceneMaker
from referee.lab.hearing.splices import Splicer, through_the_s
from referee.lab.hearing.splits import RealSound, Split, Word, read_real_sound, split_of
from tests.hearing.speech import FIXTURES, chunks, speech_model, utterance


@pytest.fixture
def scenes(monkeypatch):
    monkeypatch.setattr(throats, "with_new_tune", lambda samples, mark_s, rng: (samples, mark_s))  # It needs Praat.
    corpus = [Utterance("piper", Kind.CALL, utterance(call), f"lights {call}!", call) for call in Call]
    corpus += [Utterance("piper", kind, utterance("new-lights")) for kind in (Kind.NEAR_MISS, Kind.TALK)]
    material = Material(corpus, RealSound([utterance("talk")], [utterance("countdown")]))
    return lambda count: list(islice(SceneMaker(material, 1), count))


def truths_of(*calls):
    return Scene(None, list(calls), Kind.CALL).truths()


def test_truths_mark_each_onset_with_its_word():
    truths = truths_of((0.3, Call.ON), (0.7, Call.OFF))
    assert truths[[7, 12, 17], IS_CALL].tolist() == [1, 0, 1]
    assert truths[[7, 17], IS_ON].tolist() == [1, 0]
    assert truths[[7, 17], IS_CONTESTED].tolist() == [0, 1]


def test_a_call_that_the_window_cuts_short_teaches_nothing():
    assert np.isnan(truths_of((1.5, Call.ON))[30:]).all()


def test_scenes_are_seeded(scenes):
    for one, again in zip(scenes(6), scenes(6), strict=True):
        assert one.calls == again.calls
        assert np.array_equal(one.samples, again.samples)


def test_the_shipped_network_agrees_with_the_scenes_truths(scenes):
    drawn = scenes(30)
    truths = np.stack([scene.truths() for scene in drawn])
    heard = np.stack([speech_model().score(scene.samples) for scene in drawn]) > 0
    for output in (IS_CALL, IS_ON):
        for truth in (0, 1):
            assert np.mean(heard[truths[..., output] == truth, output] == truth) > 0.7


def test_nothing_taught_as_no_call_holds_a_call():
    rng = np.random.default_rng(0)
    said = {f" {make(rng).lower()[:-1]} " for make in (phrases.near_miss, phrases.table_talk) for _ in range(2000)}
    assert not [each for each in said if re.search("(?<!new) lights? (on|off) ", each)]  # as in "new lights on three"


def test_the_sets_share_no_speaker_and_no_noise(tmp_path):
    speakers = {split_of(f"{number:04}"): f"{number:04}" for number in range(40)}
    for speaker, fixture in zip(speakers.values(), ["on", "off", "right-on"], strict=True):
        for name in (f"children/{speaker}", f"sentences/0{speaker}0060", f"words/on/{speaker}_nohash_0", "noise/fan"):
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(FIXTURES / f"{fixture}.flac", tmp_path / f"{name}.flac")
    shares = [read_real_sound(tmp_path, split) for split in Split]
    assert [[word.speaker for word in share.words] for share in shares] == [[speakers[split]] for split in Split]
    for share in shares:
        assert [talk.tobytes() for talk in share.talk] == [share.words[0].samples.tobytes()] * 2
    assert np.array_equal(np.concatenate([share.noises[0] for share in shares]), utterance("right-on"))
    with pytest.raises(RefereeError, match="needs recordings"):
        read_real_sound(tmp_path / "noise", Split.TRAINING)


def test_a_word_that_is_spliced_after_lights_is_heard_as_that_call():
    def last_word(call):
        return np.pad(utterance(call)[len(through_the_s(utterance(call))) :], 4000)

    words = [Word("somebody", call, last_word(call)) for call in Call]
    splicer = Splicer([("Lights on!", utterance("child-on"))], RealSound(words=words))
    rng = np.random.default_rng(0)
    for said in (splicer.call(rng, own_voice_share=0) for _ in range(4)):
        (heard,) = Listener(speech_model()).hear_all(chunks(np.pad(said.samples / 10, 8000)))
        assert (heard.call, heard.t) == (said.call, pytest.approx(0.5, abs=0.15))


def test_platts_method_undoes_overconfidence_and_heeds_the_prior():
    rng = np.random.default_rng(0)
    true_log_odds = rng.normal(0, 3, 20_000)
    happened = rng.random(len(true_log_odds)) < expit(true_log_odds)
    slope, offset = platt(
        np.column_stack([1.4 * true_log_odds, 0.3 * true_log_odds]), happened, weights=np.where(happened, 1, 10)
    )
    assert (slope, offset) == (pytest.approx(0.5, abs=0.03), pytest.approx(-np.log(10), abs=0.1))


def test_training_names_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(RefereeError, match=r"torch.*`train` extra"):
        CliRunner().invoke(app, ["train", "hearing", "--run", str(tmp_path)], catch_exceptions=False)
