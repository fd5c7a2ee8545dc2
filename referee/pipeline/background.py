"""Slow work in a process of its own, at a priority so low that a live game goes first."""

from __future__ import annotations

import ctypes
import logging
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from typing import Generic, TypeVar

import psutil
from pebble import ProcessExpired, ProcessPool

from referee.errors import RefereeError

log = logging.getLogger(__name__)

T = TypeVar("T")

Progress = Callable[[float], None]
"""Told the share of the work that is done, from 0 to 1."""

# A game that wants the same core keeps nine tenths of it. At the very lowest, a busy computer would never finish.
LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS if psutil.WINDOWS else 10

_share_done = ctypes.c_double()
"""In the child process, the memory through which its parent sees the progress."""


class Background(Generic[T]):
    """Starts `work` at once. It and its result must be picklable. `done` or `failed` is called on another thread."""

    def __init__(self, work: Callable[[Progress], T], done: Callable[[T], None], failed: Callable[[str], None]) -> None:
        context = multiprocessing.get_context("spawn")  # a fork would copy locks that other threads hold
        self._share_done = context.RawValue(ctypes.c_double)
        self._pool = ProcessPool(1, initializer=_begin, initargs=[self._share_done], context=context)
        self._future = self._pool.schedule(work, [_report])
        self._thread = threading.Thread(target=self._follow, args=(done, failed), name="background", daemon=True)
        self._thread.start()

    @property
    def progress(self) -> float:
        return self._share_done.value

    def cancel(self) -> None:
        """Returns once the process has gone and no callback is running. None is called afterwards."""
        self._future.cancel()
        self._thread.join()

    def _follow(self, done: Callable[[T], None], failed: Callable[[str], None]) -> None:
        try:
            try:
                result = self._future.result()
            finally:
                self._pool.stop()
                self._pool.join()
            done(result)
        except CancelledError:
            pass
        except RefereeError as error:
            failed(str(error))
        except ProcessExpired:
            failed("The work stopped unexpectedly. The computer may have run out of memory.")
        except Exception:
            log.exception("Work in the background failed.")
            failed("Something went wrong. The referee's window has the details.")


def _begin(share_done: ctypes.c_double) -> None:
    """Runs in the child before it is sent its work, so that what the work needs is imported at low priority."""
    global _share_done
    _share_done = share_done
    with suppress(psutil.Error):
        psutil.Process().nice(LOW_PRIORITY)


def _report(share: float) -> None:
    _share_done.value = share
    if (parent := multiprocessing.parent_process()) and not parent.is_alive():
        os._exit(1)
