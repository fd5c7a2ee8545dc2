import json

import pytest

from referee.errors import RefereeError
from referee.lab.benchmarks.rounds import FIRST_MEASURING_SEED, rounds
from referee.lab.judge.report import calibration


def test_unseen_rounds_are_reported_overall_and_by_habit_and_mostly_ruled_rightly(capsys):
    rounds(total=30, changes=["frenzy=1"], misses=True, workers=1, as_json=True)
    report = json.loads(capsys.readouterr().out)
    played = sum(report["overall"].values())
    assert played >= 30 and report["overall"]["right"] + len(report["misses"]) == played
    assert sum(report["habits"]["frenzy"].values()) == played
    assert report["overall"]["right"] > 0.7 * played and report["overall"]["wrong"] <= 1


def test_the_report_has_a_calibration_table(capsys):
    rounds(total=3, workers=1)
    assert "the likeliest award" in capsys.readouterr().out


def test_calibration_sets_what_was_said_against_what_was_true():
    bands = calibration([(0.6, True), (0.6, False), (0.999, True), (1, True)])
    assert [(band["from"], band["weighings"], band["true"]) for band in bands] == [(0.5, 2, 0.5), (0.995, 2, 1)]


def test_a_story_puts_the_log_beside_the_truth(capsys):
    rounds(seed=FIRST_MEASURING_SEED, story=2)
    told = capsys.readouterr().out
    assert told.count("ends the round") == 1 and "round_started round=2" in told


@pytest.mark.parametrize("change", ["heap", "heap=often", "heap=2", "heep=1"])
def test_a_bad_setting_is_named(change):
    with pytest.raises(RefereeError, match=change[:4]):
        rounds(changes=[change])
