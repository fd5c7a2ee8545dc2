"""One listening socket, served by uvicorn on a thread of its own.

Handshakes, headers and idle connections cost no thread. A request has one only while the app is working on it.
"""

from __future__ import annotations

import socket
import threading
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any, cast
from wsgiref.types import StartResponse, WSGIEnvironment

import uvicorn
from a2wsgi import WSGIMiddleware
from flask import Flask
from werkzeug.wsgi import FileWrapper

THREADS = 200  # started as needed. A slow upload holds one, and so does a screen that stops reading a clip
BLOCK_BYTES = 128_000  # of a file. Each block is handed between threads, and a stalled reader holds two
KEEP_ALIVE_S = 120
LAST_ANSWERS_S = 2  # how long a request may still take once its socket has been closed


class Listener:
    """Serves `listening` from `start` until `close`. With a `certificate` and its key, it speaks HTTPS."""

    def __init__(self, app: Flask, listening: socket.socket, certificate: tuple[Path, Path] | None = None) -> None:
        self.port: int = listening.getsockname()[1]
        self._app, self._socket = app, listening
        config = uvicorn.Config(
            cast(Any, WSGIMiddleware(cast(Any, self._answer), THREADS, send_queue_size=1)),
            loop="asyncio:SelectorEventLoop",  # Windows' usual loop logs an error when a browser drops a connection
            ws="none",
            lifespan="off",
            proxy_headers=False,  # who is trusted goes by the sender's address, so no header may change that
            server_header=False,
            access_log=False,
            log_config=None,
            log_level="critical",  # Flask logs the app's errors, and a dropped connection is none
            timeout_keep_alive=KEEP_ALIVE_S,
            timeout_graceful_shutdown=LAST_ANSWERS_S,
            ssl_certfile=certificate and certificate[0],
            ssl_keyfile=certificate and certificate[1],
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._serve, name="server", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        """Returns once the port is free. Requests under way are still answered, such as the one that asked for this."""
        self._server.should_exit = True
        while self._thread.is_alive() and self._socket.fileno() >= 0:
            time.sleep(0.01)
        self._socket.close()

    def stop(self) -> None:
        """Like `close`, but also waits for those requests."""
        self.close()
        if self._thread.is_alive():
            self._thread.join()

    def _serve(self) -> None:
        self._server.run([self._socket])

    def _answer(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["wsgi.file_wrapper"] = lambda file, _: FileWrapper(file, BLOCK_BYTES)
        if "CONTENT_LENGTH" not in environ:  # Werkzeug would otherwise take a chunked body for an empty one
            environ["wsgi.input_terminated"] = True
        return self._app(environ, start_response)
