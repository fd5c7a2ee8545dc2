import numpy as np
import pytest

from referee.judge.model import Choice, Model
from referee.lab.family.rates import Rates
from referee.lab.family.scoring import Result
from referee.lab.judge import fit
from referee.lab.judge.course import examples_in, games
from referee.lab.judge.teacher import Example, RoundNote
from tests.judge.table import MODEL


def test_a_fit_finds_the_odds_by_which_the_choices_were_drawn(monkeypatch):
    monkeypatch.setattr(fit, "LEAST_STEPS", 400)
    rng, examples = np.random.default_rng(0), []
    for rows in rng.normal(size=(4000, 3, 2)).astype(np.float16):
        odds = np.append(np.exp(rows @ np.array([2.0, -1.0])), 1)
        examples.append(Example(("a", "b"), rows, np.arange(3) == rng.choice(4, p=odds / odds.sum()), RoundNote(set())))
    model = Model({Choice.OWNER: fit.fit(examples, fit.Shape((8, 4), 5))})
    chances = model.one_of(Choice.OWNER, "xy", [{"a": 1}, {"a": 0.5, "b": 1}])
    assert chances == pytest.approx(np.array([np.e**2, 1]) / (np.e**2 + 2), abs=0.06)


def test_weights_are_read_back_as_they_were_written(tmp_path):
    MODEL.write(tmp_path / "judge.npz")
    again = Model.read(tmp_path / "judge.npz")
    described = [{"apart": 0.8, "in_sight": 2}]
    assert again.each(Choice.LINK, "x", described) == MODEL.each(Choice.LINK, "x", described)


def test_with_no_weights_the_judge_is_told_the_truth_and_meets_every_feature_that_the_shipped_weights_have():
    played = list(games(None, Rates(), seed=0, rounds=8, workers=1))
    assert Result.WRONG not in {mark.result for game in played for mark in game.marks}
    for choice, examples in examples_in(played).items():
        assert {name for example in examples for name in example.features} == set(MODEL.networks[choice].features)


def test_rounds_that_were_played_too_often_count_for_less():
    rows, rare, common = np.ones((1, 2), np.float16), RoundNote(set(), weight=1 / 9), RoundNote(set())
    examples = [Example(("a", "b"), rows, np.array([n % 2 == 0]), common if n % 2 else rare) for n in range(1000)]
    model = Model({Choice.SET: fit.fit(examples, fit.Shape((8, 4), 5))})
    assert model.each(Choice.SET, "x", [{"a": 1, "b": 1}]) == pytest.approx([0.1], abs=0.02)
