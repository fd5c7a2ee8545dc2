import re
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import numpy as np
import pytest

from referee.game.rules import Call
from referee.hearing.listener import HeardCall
from referee.lab.benchmarks.hearing import run_trials
from referee.lab.benchmarks.hearing_report import report
from referee.lab.benchmarks.hearing_trials import Order, Outcome, mark_call, mark_pair
from referee.lab.benchmarks.rooms import BABBLE_BELOW_DB, Background, Room, record
from referee.lab.benchmarks.voices import Cast, Style, Take, speakers_of
from referee.lab.hearing.speakers import rms
from referee.lab.hearing.splits import Split
from referee.media.frames import SAMPLE_RATE_HZ
from tests.hearing.speech import utterance


def on(t, sure=True):
    return HeardCall(t, Call.ON, sure, 1)


def off(t):
    return HeardCall(t, Call.OFF, True, 1)


def dry(name):
    return utterance(name) / rms(utterance(name))


def test_no_person_is_in_two_sets():
    def people(split):
        return {re.split("[_-]", voice.removeprefix("en_"))[1] for each in speakers_of(split) for voice in each.voices}

    assert all(not people(one) & people(other) for one, other in combinations(Split, 2))
    assert len(set(speakers_of(Split.BENCHMARK))) >= 20


@pytest.mark.parametrize(
    ("heard", "outcome", "order"),
    [
        ([], Outcome.MISSED, Order.MISSED),
        ([on(1)], Outcome.RIGHT, Order.FIRST_ONLY),
        ([off(1)], Outcome.WRONG, Order.WRONG),
        ([on(1, sure=False)], Outcome.ASKED, Order.ASKED),
        ([HeardCall(0.8, Call.OFF, False, 0.1, p_call=0.1), on(1)], Outcome.RIGHT, Order.FIRST_ONLY),
        ([on(1), off(1.1)], Outcome.ASKED, Order.ASKED),
        ([on(1), off(1.3)], Outcome.RIGHT, Order.ORDERED),
    ],
)
def test_marking(heard, outcome, order):
    assert (mark_call(Call.ON, heard), mark_pair(Call.ON, heard)) == (outcome, order)


def test_babble_is_as_loud_as_stated():
    rng = np.random.default_rng(0)
    voice, talk = rng.normal(size=(2, 3 * SAMPLE_RATE_HZ)).astype(np.float32)
    before, during = np.split(record(voice, 3, Room.BABBLE, Background([talk]), rng)[: 2 * len(voice)], 2)
    assert 10 * np.log10(rms(during) ** 2 / rms(before) ** 2 - 1) == pytest.approx(BABBLE_BELOW_DB, abs=0.3)


def test_the_report_covers_every_condition_and_the_calibration(capsys):
    calls = [Take(call, Style.PLAIN, call, dry(call)) for call in Call]
    cast = Cast(calls, [("New lights!", dry("new-lights"))], [dry("hands-off")], Background([dry("countdown")]))
    with ThreadPoolExecutor(1) as pool:
        report(*run_trials(pool, None, cast, calls=2, seed=0))
    printed = capsys.readouterr().out
    assert re.search(r"quiet\W+2\W+100\.00%", printed)
    assert all(text in printed for text in [*Room, "0.8 s", "foretold", "sure calls: 0 of 12", "CPU"])
