"""A camera phone's posts over HTTPS on loopback, while other connections to the same port are idle or slow."""

from __future__ import annotations

import json
import socket
import ssl
import time
from contextlib import ExitStack, closing
from http.client import HTTPSConnection

from referee.lab.benchmarks.runs import scratch_store
from referee.pipeline.equipment import Equipment, EquipmentOptions
from referee.pipeline.runtime import Runtime
from referee.server.app import create_app
from referee.server.listener import Listener
from referee.server.serve import certificate_in, listen_on
from referee.store.games import Origin

POSTS, POST_EVERY_S = 60, 1 / 15
PICTURE_BYTES = 150_000
_POST = json.dumps({"seconds": 0, "picture": "x" * PICTURE_BYTES})
_SLOW_POST = b"POST /api/call HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9999\r\n\r\n"


def post_times_s(idle: int, slow: int) -> list[float]:
    """An idle connection never begins its handshake. A slow one sends a byte of its post's body between pictures."""
    with scratch_store() as store, ExitStack() as stack:
        runtime, certificate = Runtime(store, Origin.PLAY), certificate_in(store.folder)
        app = create_app(runtime, Equipment(runtime, EquipmentOptions()))
        listener = Listener(app, listen_on(0, lan=False), certificate)
        listener.start()
        stack.callback(listener.stop)
        address, trusting = ("127.0.0.1", listener.port), ssl.create_default_context(cafile=certificate[0])
        trusting.check_hostname = False
        for _ in range(idle):
            stack.enter_context(socket.create_connection(address))
        others = [stack.enter_context(trusting.wrap_socket(socket.create_connection(address))) for _ in range(slow)]
        phone = stack.enter_context(closing(HTTPSConnection(*address, context=trusting)))
        times_s = []
        for number in range(POSTS):
            for other in others:
                other.sendall(b" " if number else _SLOW_POST)
            time.sleep(POST_EVERY_S)
            began = time.perf_counter()
            phone.request("POST", "/api/own-sound", _POST)
            phone.getresponse().read()
            times_s.append(time.perf_counter() - began)
        return times_s
