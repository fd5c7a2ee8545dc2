"""`referee judge`: referee a recording, or a report of one round."""

from __future__ import annotations

import json
import logging
import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from referee.cli.narration import narrate
from referee.cli.options import DataOption, DeckOption, JsonOption, SpeechModelOption, TableOption
from referee.errors import RefereeError
from referee.game.events import Agreed, Dealt, Event

if TYPE_CHECKING:
    from referee.hearing.listener import Listener

log = logging.getLogger(__name__)


def judge(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A recording, or a zip from `referee report`.")],
    deck_folder: DeckOption = None,
    table_file: TableOption = None,
    calls: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A CSV of time,call, instead of listening.")
    ] = None,
    data: DataOption = None,
    as_json: JsonOption = False,
    speech_model: SpeechModelOption = None,
) -> None:
    """Referee a recording as fast as it will go, and keep it as a game to review."""
    from referee.cards.deck.file import read_deck
    from referee.hearing.calls_file import read_calls
    from referee.media.decode.recording import Recording
    from referee.pipeline.equipment import saved_deck
    from referee.pipeline.recorded import Inputs, judge_recording
    from referee.pipeline.runtime import Runtime
    from referee.store.folder import Store, default_folder
    from referee.store.games import Origin
    from referee.store.report import as_named_by_user, is_report, unpacked
    from referee.table.file import read_table
    from referee.table.finder import find_table_in_video

    with ExitStack() as stack:
        report = stack.enter_context(unpacked(video)) if is_report(video) else None
        if report:
            table_file, deck_folder = table_file or report.table, deck_folder or report.deck
        table = read_table(table_file) if table_file else None
        script = read_calls(calls) if calls else []
        recording = stack.enter_context(Recording(report.clip if report else video, every_frame=False))
        deck = read_deck(deck_folder) if deck_folder else None
        table = table.fitted_to(recording.first_frame) if table else find_table_in_video(recording.path)
        store = stack.enter_context(Store(data or default_folder()))
        listener = None if calls or report else _listener(recording.has_sound, speech_model)
        deck = deck or saved_deck(store)
        if deck is None:
            log.warning("No deck was given or has been taught, so every hand is a question. See --deck.")
        runtime, dealt = Runtime(store, Origin.JUDGE, video.name), []

        def say(_: int, event: Event) -> None:
            dealt.append(isinstance(event, Dealt))
            if line := _as_json(event) if as_json else narrate(event, runtime.scorekeeper.game):
                print(line)

        runtime.scorekeeper.observers.append(say)
        inputs = Inputs(table, deck, script, listener, report.summary if report else None)
        reached_s = 0.0
        with _progress_bar(recording.duration_s) as show, _stop_requests() as stops:

            def reach(t: float) -> None:
                nonlocal reached_s
                show(reached_s := t)

            judge_recording(runtime, takewhile(lambda _: not stops, recording), inputs, reach)
    if stops:
        log.warning("Stopped at %.1f s. The rounds so far are kept, with their clips.", reached_s)
        raise typer.Abort
    for warning in [*recording.warnings, *_unreached([t for t, _ in script], reached_s)]:
        log.warning("%s", as_named_by_user(warning, report.clip.parent, video) if report else warning)
    if not any(dealt):
        log.warning("No round was seen: four cards never lay face up in the middle of the table. Check --table.")
    elif not as_json:
        print("To review it, run `referee play --no-camera` with the same data folder, and open /review.")


@contextmanager
def _progress_bar(duration_s: float | None) -> Iterator[Callable[[float], None]]:
    console = Console(stderr=True)
    hidden = not console.is_terminal
    with Progress(console=console, transient=True, disable=hidden, redirect_stdout=Console().is_terminal) as bar:
        task = bar.add_task("Judging", total=duration_s)
        yield lambda t: bar.update(task, completed=t)


@contextmanager
def _stop_requests() -> Iterator[list[int]]:
    """Ctrl+C is noted and not raised, so that a clip that is under way gets written. A second one is raised."""
    requests: list[int] = []

    def note(number: int, _: object) -> None:
        if requests:
            raise KeyboardInterrupt
        requests.append(number)

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield requests
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _unreached(call_times: list[float], reached_s: float) -> list[str]:
    late = [t for t in call_times if t > reached_s]
    if not late:
        return []
    which = f"The call at {late[0]:g} s is" if len(late) == 1 else f"{len(late)} calls, from {late[0]:g} s on, are"
    return [f"{which} after the recording's end at {reached_s:.1f} s. Check the calls file's times."]


def _listener(has_sound: bool, folder: Path | None) -> Listener | None:
    from referee.hearing.listener import Listener
    from referee.hearing.model import load_speech_model

    if not has_sound:
        log.warning("The recording has no sound, so every hand is a question. Give its calls with --calls.")
        return None
    try:
        return Listener(load_speech_model(folder))
    except RefereeError as error:
        raise RefereeError(f"{error} Or give the calls with --calls.") from error


def _as_json(event: Event) -> str | None:
    return None if isinstance(event, Agreed) else json.dumps(event.as_json())
