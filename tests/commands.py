"""The `referee` command, run as a user runs it."""

import json
import subprocess
import sys

from referee.assets import DEMO

REFEREE = [sys.executable, "-m", "referee"]
DEMO_FILES = ["--deck", DEMO, "--table", DEMO / "table.toml", "--calls", DEMO / "calls.csv"]


def referee(*arguments, before=()):
    command = [*before, *REFEREE, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, encoding="utf-8", errors="replace", check=False)


def json_lines(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def refusal(result):
    """The one line of a command that failed."""
    assert (result.returncode != 0, result.stdout, result.stderr.count("\n")) == (True, "", 1), result.stderr
    return result.stderr
