import re
import shutil
import sys
from itertools import islice

import numpy as np
import pytest
from typer.testing import CliRunner

from referee.cli import app
from referee.errors import RefereeError
from referee.game.rules import Call
from referee.hearing.model import IS_CALL, IS_CONTESTED, IS_ON
from referee.lab.hearing import acoustics, phrases
from referee.lab.hearing.corpus import Kind, Utterance
from referee.lab.hearing.scenes import Scene, SceneMaker
from referee.lab.hearing.splits import RealSound, Split, read_real_sound
from tests.hearing.speech import FIXTURES, speech_model, utterance


@pytest.fixture
def scenes(monkeypatch):
    monkeypatch.setattr(acoustics, "with_new_tune", lambda samples, mark_s, rng: (samples, mark_s))  # needs Praat
    corpus = [Utterance("piper", Kind.CALL, utterance(call), call) for call in Call]
    corpus += [Utterance("piper", kind, utterance("new-lights")) for kind in (Kind.NEAR_MISS, Kind.TALK)]
    real = RealSound([utterance("talk")], [utterance("countdown")])
    return lambda count: list(islice(SceneMaker(corpus, real, seed=1, kept=8), count))


def test_truths_mark_each_onset_with_its_word():
    truths = Scene(None, [(0.3, Call.ON), (0.7, Call.OFF)]).truths()
    assert truths[[7, 12, 17], IS_CALL].tolist() == [1, 0, 1]
    assert truths[[7, 17], IS_ON].tolist() == [1, 0]
    assert truths[[7, 17], IS_CONTESTED].tolist() == [0, 1]


def test_a_call_that_the_window_cuts_short_teaches_nothing():
    assert np.isnan(Scene(None, [(1.5, Call.ON)]).truths()[30:]).all()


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
            assert np.mean(heard[truths[..., output] == truth, output] == truth) > 0.6


def test_nothing_taught_as_no_call_holds_a_call():
    rng = np.random.default_rng(0)
    said = {f" {make(rng).lower()[:-1]} " for make in (phrases.near_miss, phrases.table_talk) for _ in range(2000)}
    assert not [each for each in said if re.search("(?<!new) lights? (on|off) ", each)]  # as in "new lights on three"


def test_the_sets_share_no_real_sound(tmp_path):
    for folder, names in (("children", ["on", "off", "talk", "right-on", "hands-off"]), ("noise", ["talk"])):
        (tmp_path / folder).mkdir()
        for name in names:
            shutil.copy(FIXTURES / f"{name}.flac", tmp_path / folder)
    shares = [read_real_sound(tmp_path, split) for split in Split]
    assert [len(share.talk) for share in shares] == [3, 1, 1]
    assert len({talk.tobytes() for share in shares for talk in share.talk}) == 5
    assert np.array_equal(np.concatenate([share.noises[0] for share in shares]), utterance("talk"))
    with pytest.raises(RefereeError, match="five recordings"):
        read_real_sound(tmp_path / "noise", Split.TRAINING)


def test_training_names_what_it_lacks(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(RefereeError, match=r"torch.*`train` extra"):
        CliRunner().invoke(app, ["train", "hearing", str(tmp_path / "out")], catch_exceptions=False)
