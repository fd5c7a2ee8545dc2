import multiprocessing
import os
import queue
import time

import psutil

from referee.pipeline.background import LOW_PRIORITY, Background


def priority(progress):
    progress(0.5)
    return psutil.Process().nice()


def die(_):
    os._exit(9)


def idle(_):
    time.sleep(60)


def test_work_runs_at_low_priority():
    answers = queue.Queue()
    background = Background(priority, answers.put, answers.put)
    assert (answers.get(timeout=60) >= LOW_PRIORITY, background.progress) == (True, 0.5)


def test_work_that_dies_still_ends_in_an_answer():
    answers = queue.Queue()
    Background(die, answers.put, answers.put)
    assert "unexpectedly" in answers.get(timeout=60)


def test_cancelled_work_is_gone_and_says_nothing():
    answers, others = [], multiprocessing.active_children()
    background = Background(idle, answers.append, answers.append)
    background.cancel()
    assert (answers, multiprocessing.active_children()) == ([], others)
