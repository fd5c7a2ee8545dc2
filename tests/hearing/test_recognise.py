import numpy as np
import pytest

from referee.game.rules import Call
from referee.hearing.recognise import HeardCall, Mark, marks_in, weigh, without_known
from referee.hearing.spotter import BOTH, NEITHER, OFF, ON
from referee.hearing.verifier import Verdict

READS_ON = {Call.ON: -0.2, Call.OFF: -8}
SAYS_ON = Verdict(is_call=4, is_on=4, is_contested=-4)
CANNOT_SAY = Verdict(is_call=4, is_on=0, is_contested=-4)


def spotted(*peaks):
    """The spotter's output with each (step, class, probability) held for five steps."""
    output = np.zeros((75, 4), np.float32)
    for step, kind, probability in peaks:
        output[step - 2 : step + 3, kind] = probability * np.array([0.9, 1, 1, 1, 0.9])
    output[:, NEITHER] = 1 - output.sum(axis=1)
    return output


def summary(marks):
    return [(mark.call, round(mark.t, 2)) for mark in marks]


def test_a_peak_is_one_mark_at_its_middle():
    assert summary(marks_in(spotted((25, OFF, 0.9)), 10)) == [("off", 11.02)]


def test_a_faint_peak_is_not_worth_reading():
    assert marks_in(spotted((25, ON, 0.02)), 0) == []


def test_a_split_vote_is_one_doubtful_call():
    (mark,) = marks_in(spotted((25, ON, 0.55), (25, OFF, 0.44)), 0)
    heard = weigh(mark, {Call.ON: -1, Call.OFF: -2.5}, CANNOT_SAY)
    assert (heard.call, heard.sure) == ("on", False)
    assert heard.confidence < 0.6


def test_both_words_at_once_share_an_onset_and_keep_their_words():
    marks = marks_in(spotted((25, BOTH, 0.95)), 0)
    assert sorted(summary(marks)) == [("off", 1.02), ("on", 1.02)]
    assert {weigh(mark, {Call.ON: -1, Call.OFF: -30}, CANNOT_SAY).call for mark in marks} == {"on", "off"}


def test_two_onsets_apart_are_two_marks_in_order():
    assert summary(marks_in(spotted((35, ON, 0.99), (25, OFF, 0.8)), 0)) == [("off", 1.02), ("on", 1.42)]


def test_a_close_look_can_veto_a_mark_or_save_a_weak_one():
    strong, weak = Mark(1, Call.ON, 0.8, 0), Mark(1, Call.ON, 0.4, 0)
    assert weigh(strong, {Call.ON: -12, Call.OFF: -14}, Verdict(is_call=-3, is_on=0, is_contested=-4)) is None
    assert weigh(weak, READS_ON, SAYS_ON).sure


def test_opinions_that_disagree_on_the_word_become_a_question():
    mark = Mark(1, Call.ON, 0.95, 0.05)
    assert not weigh(mark, {Call.ON: -4, Call.OFF: -1}, SAYS_ON).sure


def test_a_clear_word_is_a_question_when_the_other_call_may_have_begun_with_it():
    mark = Mark(1, Call.ON, 0.99, 0)
    assert weigh(mark, READS_ON, SAYS_ON).sure
    assert not weigh(mark, READS_ON, Verdict(is_call=4, is_on=4, is_contested=1)).sure


@pytest.mark.parametrize(("step", "word", "sure"), [(33, ON, False), (33, OFF, True), (45, ON, True)])
def test_a_word_that_may_be_the_next_callers_is_a_question(step, word, sure):
    first, _ = marks_in(spotted((25, ON, 0.9), (step, word, 0.99)), 0)
    assert weigh(first, READS_ON, SAYS_ON).sure is sure


@pytest.mark.parametrize(
    ("marks", "left"),
    [
        ([(Call.ON, 1.1)], []),
        ([(Call.OFF, 1.1)], []),  # the same call, read otherwise this time
        ([(Call.OFF, 1.0), (Call.ON, 1.1)], [("off", 1.0)]),
        ([(Call.ON, 1.6)], [("on", 1.6)]),
    ],
)
def test_a_known_call_accounts_for_one_mark(marks, left):
    known = [HeardCall(1.0, Call.ON, True, 1)]
    assert summary(without_known([Mark(t, call, 1, 0) for call, t in marks], known)) == left
