"""The web server: HTTP, and HTTPS beside it while the home network is on, since a phone gives no camera without it."""

from __future__ import annotations

import errno
import logging
import socket
import ssl
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from werkzeug.serving import make_ssl_devcert

from referee.errors import RefereeError
from referee.pipeline.runtime import Runtime
from referee.server.app import create_app
from referee.server.listener import Listener
from referee.server.network import DEFAULT_PORT, Network

if TYPE_CHECKING:
    from referee.pipeline.equipment import Equipment

log = logging.getLogger(__name__)


class Server:
    """Binds at once, so that a busy port is known before anything else starts. Port 0 takes any free one."""

    def __init__(self, runtime: Runtime, equipment: Equipment, port: int = DEFAULT_PORT, lan: bool = False) -> None:
        listening = listen_on(port, lan)
        self.network = Network(listening.getsockname()[1], lan, self._rebind)
        self.app = create_app(runtime, equipment, self.network)
        self.url = f"http://127.0.0.1:{self.network.port}/"
        self._folder = runtime.store.folder
        self._plain = Listener(self.app, listening)
        self._secure: Listener | None = None
        self._switching = threading.Lock()

    def start(self) -> None:
        self._plain.start()
        self._serve_securely(self.network.lan)

    def stop(self) -> None:
        with self._switching:
            for listener in filter(None, (self._plain, self._secure)):
                listener.stop()

    def _rebind(self, lan: bool) -> None:
        with self._switching:
            self._serve_securely(lan)  # first, since making a certificate takes a while
            self._plain.close()
            try:
                self._serve_plainly(lan)
            except RefereeError:
                self._serve_plainly(self.network.lan)
                self._serve_securely(self.network.lan)
                raise

    def _serve_plainly(self, lan: bool) -> None:
        self._plain = Listener(self.app, listen_on(self.network.port, lan))
        self._plain.start()

    def _serve_securely(self, on: bool) -> None:
        if on and not self._secure:
            self._secure = self._start_https()
        elif self._secure and not on:
            self._secure.close()
            self._secure = None
        self.network.secure_port = self._secure.port if self._secure else None

    def _start_https(self) -> Listener | None:
        """On the next port if that is free, where a phone that was the camera before a restart will look for it."""
        for port in (self.network.port + 1, 0):
            try:
                certificate = certificate_in(self._folder)
                listener = Listener(self.app, listen_on(port, lan=True), certificate)
            except (OSError, RefereeError) as error:
                problem = error
            else:
                listener.start()
                return listener
        log.warning("A phone cannot be the camera, since HTTPS did not start: %s", problem)
        return None


def certificate_in(folder: Path) -> tuple[Path, Path]:
    """The certificate and its key. They are kept, since a phone remembers the one that it was told to accept."""
    certificate, key = folder / "https.crt", folder / "https.key"
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key)
    except OSError:  # missing or damaged
        key.touch(mode=0o600)
        make_ssl_devcert(str(folder / "https"), "lights-on-referee")
    return certificate, key


def listen_on(port: int, lan: bool) -> socket.socket:
    if not 0 <= port <= 65535:
        raise RefereeError(f"There is no port {port}. Give --port a number from 1024 to 65535.")
    try:
        listening = socket.create_server(("0.0.0.0" if lan else "127.0.0.1", port))
    except OSError as error:
        cause = "is in use" if error.errno == errno.EADDRINUSE else f"cannot be opened ({error.strerror})"
        raise RefereeError(f"Port {port} {cause}. Choose another with --port.") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listening
