"""How the camera, the microphone and the workers are doing, for the screens to show."""

from __future__ import annotations

import logging
import math
import threading
from collections import Counter
from dataclasses import dataclass, field

from referee.errors import RefereeError
from referee.game import events as ev

log = logging.getLogger(__name__)

BEHIND_S, CAUGHT_UP_S = 3.0, 1.0  # apart, so that the notice does not flicker; loading the models takes up to 2 s


@dataclass
class Status:
    """What the referee can see and hear just now. All of it is fit for the TV, and none of it is stored."""

    watching: bool = False
    """False with no camera, and once a recording has ended."""
    trouble: str | None = None
    """Why nothing can be ruled on at the moment."""
    notices: dict[str, str] = field(default_factory=dict)
    """By topic: what is not working, though play goes on."""
    listening: bool = False
    centre: ev.Cards = ()
    hint: str | None = None
    """What would help the referee to read a hand, such as "Spread them out"."""
    behind: bool = False
    """The computer cannot keep up, so rulings come late."""
    dropped: Counter[str] = field(default_factory=Counter)
    """Work that was given up since the source was opened, by what it was."""
    _lock: threading.Lock = field(default_factory=threading.Lock, repr=False, compare=False)

    def notice(self, topic: str, text: str | None, cause: Exception | None = None) -> None:
        """Put a notice on the TV and, once, a line in the terminal; or with no `text`, take it down."""
        if not self.show(topic, text) or not text:
            return
        if cause and not isinstance(cause, RefereeError):
            log.error("%s", text, exc_info=cause)
        else:
            log.warning("%s", cause or text)

    def show(self, topic: str, text: str | None) -> bool:
        """Like `notice`, for the TV alone. Returns whether that changed anything."""
        with self._lock:
            before = self.notices
            # Replaced whole, since pages read it unlocked.
            self.notices = {name: said for name, said in (before | {topic: text}).items() if said}
            return self.notices != before

    def report_lag(self, lag_s: float) -> None:
        was_behind, self.behind = self.behind, lag_s > (CAUGHT_UP_S if self.behind else BEHIND_S)
        about_s = 5 * math.ceil(lag_s / 5)
        text = f"I am up to {about_s} seconds behind, so rulings come late. Close other programs on the computer."
        self.show("behind", text if self.behind else None)
        if was_behind and not self.behind:
            counts = ", ".join(f"{count} {what}" for what, count in list(self.dropped.items()) if count)
            log.warning("The computer fell behind. Dropped so far: %s.", counts or "nothing")

    def stop_watching(self) -> None:
        """The source has ended."""
        self.report_lag(0)
        self.watching = self.listening = False
        self.trouble = self.hint = None
        self.show("hearing", None)

    def clear_sight(self) -> None:
        """The camera was put away."""
        self.centre, self.dropped = (), Counter()
        for topic in ("deck", "glare", "reading"):
            self.show(topic, None)
