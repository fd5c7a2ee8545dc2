"""`referee track`: the cards in any video, followed as in play."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from referee.cli.options import DeckOption, JsonOption, TableOption
from referee.errors import RefereeError

if TYPE_CHECKING:
    from referee.table.laid_cards import Gone, Laid


def track(
    video: Annotated[Path, typer.Argument(metavar="VIDEO")],
    deck_folder: DeckOption = None,
    table_file: TableOption = None,
    as_json: JsonOption = False,
    draw: Annotated[Path | None, typer.Option(metavar="FILE", help="Save an MP4 with the cards outlined.")] = None,
) -> None:
    """List the cards that are laid down and taken away in a video."""
    from referee.cards.deck.file import read_deck
    from referee.cards.detector import Detector
    from referee.media.clips.encoder import VideoWriter
    from referee.media.decode.recording import Recording
    from referee.media.frames import Frame
    from referee.table.file import read_table
    from referee.table.laid_cards import LaidCards
    from referee.table.viewer import Viewer
    from referee.table.watcher import TableWatcher

    if draw and draw.suffix.lower() != ".mp4":
        raise RefereeError(f"Cannot save a video as {draw}. End the name with .mp4.")
    if draw and draw.exists() and video.exists() and draw.samefile(video):
        raise RefereeError(f"--draw would overwrite {video}. Give it another name.")
    table, deck = read_table(table_file) if table_file else None, read_deck(deck_folder) if deck_folder else None
    cards, seen, changed, troubles = LaidCards(), None, False, set[str]()
    with ExitStack() as stack:
        recording = stack.enter_context(Recording(video))
        viewer = Viewer(recording.first_frame, table, lambda marked: TableWatcher(marked, Detector(), deck))
        writer = stack.enter_context(VideoWriter(draw, recording.size_wh)) if draw else None
        for frame in (item for item in recording if isinstance(item, Frame)):
            if viewer.wants(frame.t):
                seen = viewer.see(frame)
                changed |= bool(seen and _report(cards.changes(seen, viewer.check.table), as_json))
                if viewer.check.trouble and viewer.check.trouble not in troubles:
                    troubles.add(viewer.check.trouble)
                    typer.echo(f"At {frame.t:.1f} s: {viewer.check.trouble}", err=True)
            if writer:
                writer.write(Frame.of(frame.t, cards.drawn(frame.image, seen, viewer.check.table)) if seen else frame)
    if seen:
        _report(cards.changes(viewer.watcher.finish(seen.t), viewer.check.table), as_json)
    for warning in recording.warnings:
        typer.echo(warning, err=True)
    if not (changed or as_json):
        typer.echo("No cards seen.")


def _report(changes: Iterable[Laid | Gone], as_json: bool) -> int:
    lines = [_as_event(change) if as_json else _for_people(change) for change in changes]
    for line in lines:
        typer.echo(line)
    return len(lines)


def _as_event(change: Laid | Gone) -> str:
    from referee.table.laid_cards import Laid

    event: dict[str, object] = {"t": round(change.t, 2), "event": "card_gone", "id": change.id}
    if isinstance(change, Laid):
        event |= {"event": "card_laid", "corners": change.corners.round(1).tolist(), "kind": change.kind}
    return json.dumps(event)


def _for_people(change: Laid | Gone) -> str:
    from referee.table.laid_cards import Laid

    if not isinstance(change, Laid):
        return f"{change.t:7.1f} s  Card {change.id} has gone."
    x, y = change.corners.mean(axis=0)
    return f"{change.t:7.1f} s  Card {change.id}{f' ({change.kind})' if change.kind else ''} lies at {x:.0f}, {y:.0f}."
