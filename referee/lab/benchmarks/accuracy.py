"""A run's events against a file of true ones. Only the benchmarks read such a file."""

from __future__ import annotations

import json
from collections import Counter
from pathlib import Path
from typing import Any

from referee.game.events import Event

Fields = dict[str, Any]

# How many seconds early and late each kind of event may be.
LEEWAY_S = {
    "ruling": (1, 5),
    "question": (5, 5),
    "call": (0.3, 0.3),
    "swap": (1.5, 1.5),
    "new_lights": (1.5, 2),
    "gesture": (0.8, 0.8),
}


def accuracy(truth_file: Path, events: list[Event]) -> str:
    """For each kind of event, "right/true +extra"; with no truth, only how many there were."""
    seen = [event.as_json() for event in events if event.name in LEEWAY_S]
    if not truth_file.exists():
        return ", ".join(f"{name} {count}" for name, count in sorted(Counter(e["event"] for e in seen).items()))
    truth = [json.loads(line) for line in truth_file.read_text(encoding="utf-8").splitlines()]
    right: Counter[str] = Counter()
    for true in truth:
        if match := next((event for event in seen if _same(true, event)), None):
            seen.remove(match)
            right[true["event"]] += 1
    wanted, extra = (Counter(event["event"] for event in these) for these in (truth, seen))
    return ", ".join(f"{name} {right[name]}/{wanted[name]} +{extra[name]}" for name in LEEWAY_S)


def _same(true: Fields, seen: Fields) -> bool:
    if true["event"] != seen["event"]:
        return False
    early_s, late_s = LEEWAY_S[seen["event"]]
    facts_agree = all(seen[name] == value for name, value in true.items() if name not in ("t", "cards"))
    cards_agree = Counter(true.get("cards", ())) >= Counter(filter(None, seen.get("cards", ())))
    return facts_agree and cards_agree and bool(-early_s <= seen["t"] - true["t"] <= late_s)
