"""Makes every polite way of ending the program act like Ctrl+C, so that it tidies up after itself."""

from __future__ import annotations

import ctypes
import signal
import sys
import time
from _thread import interrupt_main

CTRL_CLOSE_EVENT = 2
WINDOWS_WAITS_S = 5  # after its console is closed, Windows gives a process this long


def close_like_ctrl_c() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(_CONSOLE_HANDLER, True)
    elif signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # as it is under `nohup`
        signal.signal(signal.SIGHUP, _hung_up)


def _hung_up(number: int, _: object) -> None:
    signal.signal(number, signal.SIG_IGN)  # both the terminal and its shell send it
    raise KeyboardInterrupt


def _console_event(event: int) -> bool:
    """Runs on a thread of its own. Windows ends the process when this returns, so it waits for the main thread."""
    if event == CTRL_CLOSE_EVENT:
        interrupt_main()
        time.sleep(WINDOWS_WAITS_S)
    return False


if sys.platform == "win32":
    _CONSOLE_HANDLER = ctypes.WINFUNCTYPE(ctypes.c_int, ctypes.c_uint)(_console_event)  # it must never be freed
