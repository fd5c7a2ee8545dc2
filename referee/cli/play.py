"""`referee play` and `referee demo`: referee a table, and serve the pages."""

from __future__ import annotations

import logging
import webbrowser
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import segno
import typer

from referee.assets import DEMO
from referee.cli.closing import close_like_ctrl_c
from referee.cli.options import DataOption, DeckOption, SpeechModelOption, TableOption
from referee.errors import RefereeError
from referee.server.network import DEFAULT_PORT, Network

if TYPE_CHECKING:
    from referee.pipeline.equipment import Equipment, EquipmentOptions
    from referee.pipeline.runtime import Runtime

log = logging.getLogger(__name__)

PortOption = Annotated[int, typer.Option(metavar="N", help="The port for the pages.")]
NoBrowserOption = Annotated[bool, typer.Option("--no-browser", help="Do not open the pages in a browser.")]


def play(
    source: Annotated[str | None, typer.Option(metavar="CAMERA|URL|FILE", help="Instead of set-up's camera.")] = None,
    no_camera: Annotated[bool, typer.Option("--no-camera", help="Keep the score by hand.")] = False,
    deck_folder: DeckOption = None,
    table_file: TableOption = None,
    lan: Annotated[bool, typer.Option("--lan", help="Let the TV and phones on the home network in.")] = False,
    data: DataOption = None,
    port: PortOption = DEFAULT_PORT,
    no_browser: NoBrowserOption = False,
    speech_model: SpeechModelOption = None,
) -> None:
    """Referee a table, going on with the last game."""
    from referee.cards.deck.file import read_deck
    from referee.hearing.model import load_speech_model
    from referee.pipeline.equipment import Equipment, EquipmentOptions
    from referee.pipeline.runtime import Runtime
    from referee.store.folder import Store, default_folder
    from referee.store.games import Origin
    from referee.table.file import read_table

    if source is not None and no_camera:
        raise RefereeError("Give --source or --no-camera, not both.")
    table = read_table(table_file) if table_file else None
    deck = read_deck(deck_folder) if deck_folder else None
    with Store(data or default_folder()) as store:
        options = EquipmentOptions(table, deck, speech_model=partial(load_speech_model, speech_model))
        runtime = Runtime(store, Origin.PLAY)
        equipment = Equipment(runtime, options)
        page = "control" if no_camera else "" if source and deck else "setup"

        def open_camera() -> None:
            if source is not None:
                equipment.watch(source)
            elif not no_camera:
                _watch_as_before(runtime, equipment)

        _serve(runtime, equipment, port, lan or store.settings.lan, None if no_browser else page, open_camera)


def demo(data: DataOption = None, port: PortOption = DEFAULT_PORT, no_browser: NoBrowserOption = False) -> None:
    """Referee a bundled recording, live on the scoreboard."""
    from referee.pipeline.equipment import Equipment
    from referee.pipeline.runtime import Runtime
    from referee.store.folder import Store
    from referee.store.games import Origin

    with ExitStack() as stack:
        folder = data or Path(stack.enter_context(TemporaryDirectory(prefix="referee-", ignore_cleanup_errors=True)))
        store = stack.enter_context(Store(folder))
        runtime = Runtime(store, Origin.DEMO)
        equipment = Equipment(runtime, _demo_options(store.settings.listen))
        play_recording = partial(equipment.watch, str(DEMO / "game.mp4"))
        _serve(runtime, equipment, port, False, None if no_browser else "", play_recording)


def _demo_options(may_listen: bool) -> EquipmentOptions:
    """With listening switched off in its data folder, the demo reads its calls from a file."""
    from referee.cards.deck.file import read_deck
    from referee.hearing.calls_file import read_calls
    from referee.pipeline.equipment import EquipmentOptions
    from referee.table.file import read_table

    script = () if may_listen else read_calls(DEMO / "calls.csv")
    return EquipmentOptions(read_table(DEMO / "table.toml"), read_deck(DEMO), script)


def _serve(
    runtime: Runtime, equipment: Equipment, port: int, lan: bool, page: str | None, open_camera: Callable[[], None]
) -> None:
    """Until Ctrl+C. `page` is opened in a browser."""
    from wakepy import keep

    from referee.media.capture import main_thread
    from referee.server.serve import Server

    close_like_ctrl_c()
    with ExitStack() as stack, suppress(KeyboardInterrupt), main_thread.reserved():
        server = Server(runtime, equipment, port, lan)
        stack.callback(equipment.stop)
        stack.callback(server.stop)
        stack.callback(server.app.extensions["film"].close)  # first, since a closed console leaves little time
        open_camera()
        server.start()
        print(f"The scoreboard is at {server.url} and the buttons are at {server.url}control. Ctrl+C stops.")
        if lan:
            _print_pairing(server.network, runtime.store.settings.secret)
        if page is not None:
            webbrowser.open(server.url + page)
        # Nobody touches the laptop during a game. One with no desktop has no way to stay awake, and no need.
        stack.enter_context(keep.presenting(on_fail="pass"))
        main_thread.serve()


def _watch_as_before(runtime: Runtime, equipment: Equipment) -> None:
    """A remembered camera that is not on yet is waited for, and meanwhile set-up can choose another."""
    from referee.media.capture.source import open_source

    try:
        if source := runtime.store.settings.source:
            equipment.watch(open_source(source, paced=True, wait=True))
    except RefereeError as error:
        runtime.status.notice("source", "The camera cannot be opened. Choose it again in set-up.", error)


def _print_pairing(network: Network, secret: str) -> None:
    link = network.pairing_url(secret)
    if link is None:
        log.warning("This computer is on no home network, so the TV and phones cannot reach it.")
        return
    print("If this computer's firewall asks whether Python may accept connections, allow it.")
    print(f"On the TV, open {network.lan_url}\nTo pair a phone, scan this or open {link}")
    segno.make(link).terminal(compact=True)
