import numpy as np
import pytest

from referee.hearing.model import WINDOW_STEPS
from referee.hearing.recognise import find_candidates


def candidates(*peaks):
    """Each peak is a step and its three log odds."""
    scores = np.full((WINDOW_STEPS, 3), -20, np.float32)
    for step, is_call, is_on, is_contested in peaks:
        scores[step - 1 : step + 2] = is_call - 1, is_on, is_contested
        scores[step, 0] = is_call
    return list(find_candidates(scores, start_s=10, least_p_call=0.05))


def test_each_peak_is_one_call_at_its_step():
    found = [(each.t, each.call, each.sure) for each in candidates((7, 6, 6, -6), (15, 6, -6, -6))]
    assert found == [(pytest.approx(10.3), "on", True), (pytest.approx(10.62), "off", True)]
    assert candidates() == []


@pytest.mark.parametrize("odds", [(-2, 6, -6), (6, 0.1, -6), (6, 6, 2)], ids=["faint", "unclear", "contested"])
def test_any_one_doubt_makes_it_unsure(odds):
    (found,) = candidates((7, *odds))
    assert (found.call, found.sure) == ("on", False)
    assert found.confidence < 0.7


def test_the_odds_are_the_networks_own():
    (found,) = candidates((7, np.log(1 / 4), np.log(9), -30))
    assert (found.p_call, found.p_on) == pytest.approx((0.2, 0.9))


def test_a_word_that_may_be_another_callers_tends_to_even_odds():
    (found,) = candidates((7, 6, 30, 0))
    assert found.p_on == pytest.approx(0.75)


def test_a_flat_peak_is_one_call_at_its_middle():
    (found,) = candidates((7, 6, 6, -6), (8, 6, 6, -6), (9, 5, 6, -6))
    assert found.t == pytest.approx(10.32, abs=0.03)
