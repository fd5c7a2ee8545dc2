"""The real server, reached over loopback."""

import json
import socket
import ssl
from contextlib import ExitStack, closing
from http.client import HTTPConnection, HTTPSConnection

import psutil
import pytest
from flask import send_file

from referee.errors import RefereeError
from referee.server import serve
from referee.server.serve import Server


def connect(server):
    return closing(HTTPConnection("127.0.0.1", server.network.port, timeout=20))


def fetch(connection, path, body=None):
    connection.request("POST" if body else "GET", path, body and json.dumps(body))
    return json.load(connection.getresponse())


def listening_on(server):
    ours = [each.laddr for each in psutil.Process().net_connections() if each.status == psutil.CONN_LISTEN]
    return [address.ip for address in ours if address.port == server.network.port]


def test_the_lan_is_off_until_it_is_switched_on_and_the_switch_is_answered(store, server):
    assert listening_on(server) == ["127.0.0.1"]
    for on, address in [(True, "0.0.0.0"), (False, "127.0.0.1")]:
        with connect(server) as connection:
            assert fetch(connection, "/api/lan", {"on": on}) == {}
        assert (listening_on(server), store.settings.lan) == ([address], on)
        with connect(server) as fresh:
            assert fetch(fresh, "/api/score")["winner"] is None


def test_if_the_lan_cannot_be_opened_loopback_goes_on(store, server, monkeypatch):
    listen = serve.listen_on

    def loopback_only(port, lan):
        if lan:
            raise RefereeError("Port is in use.")
        return listen(port, lan)

    monkeypatch.setattr(serve, "listen_on", loopback_only)
    with connect(server) as connection:
        assert "in use" in fetch(connection, "/api/lan", {"on": True})["error"]
    with connect(server) as connection:
        assert fetch(connection, "/api/score")["winner"] is None
    assert not (server.network.lan or store.settings.lan)


def test_a_busy_port_gets_one_line(runtime, equipment):
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(RefereeError, match=r"is in use.*--port"):
        Server(runtime, equipment, taken.getsockname()[1])


def test_a_port_that_cannot_exist_gets_one_line(runtime, equipment):
    with pytest.raises(RefereeError, match="no port 70000"):
        Server(runtime, equipment, 70000)


@pytest.mark.parametrize("started", [True, False])
def test_stopping_frees_the_port_and_may_be_repeated(runtime, equipment, started):
    server = Server(runtime, equipment, 0)
    if started:
        server.start()
    server.stop()
    server.stop()
    assert listening_on(server) == []


def test_twenty_screens_with_six_connections_each_are_all_answered(server):
    connections = [HTTPConnection("127.0.0.1", server.network.port, timeout=20) for _ in range(120)]
    try:
        assert all(fetch(connection, "/api/score")["winner"] is None for connection in connections)
    finally:
        for connection in connections:
            connection.close()


def test_screens_that_stop_reading_a_large_clip_hold_up_nobody(runtime, equipment, tmp_path):
    with (tmp_path / "clip.mp4").open("wb") as clip:
        clip.write(bytes(range(250)) * 8)
        clip.truncate(40_000_000)  # more than the server and the system would hold for a reader by themselves
    server = Server(runtime, equipment, 0)
    server.app.add_url_rule("/clip", view_func=lambda: send_file(clip.name))
    server.start()
    with ExitStack() as stack:
        stack.callback(server.stop)
        for _ in range(12):
            stalled = stack.enter_context(connect(server))
            stalled.request("GET", "/clip", headers={"Range": "bytes=1000-"})
            answer = stack.enter_context(stalled.getresponse())
            assert answer.status == 206
        assert fetch(stack.enter_context(connect(server)), "/api/score")["winner"] is None
        assert len(answer.read()) == 40_000_000 - 1000
        stalled.request("GET", "/clip", headers={"Range": "bytes=260-262"})
        assert list(stalled.getresponse().read()) == [10, 11, 12]


def test_https_is_served_while_the_lan_is_on_under_a_certificate_that_is_kept(store, server):
    def secure_score():
        trusting = ssl.create_default_context(cadata=certificate)
        trusting.check_hostname = False
        with closing(HTTPSConnection("127.0.0.1", server.network.secure_port, timeout=20, context=trusting)) as phone:
            return fetch(phone, "/api/score")

    (store.folder / "https.crt").write_text("damaged")
    assert server.network.secure_port is None
    server.network.switch(True)
    certificate = (store.folder / "https.crt").read_text()
    assert secure_score()["winner"] is None
    server.network.switch(False)
    assert server.network.secure_port is None
    server.network.switch(True)
    assert secure_score()["winner"] is None


def test_idle_and_slow_connections_to_the_https_port_hold_up_nobody(store, server):
    """None of them is ever timed out here, so an answer shows that it did not wait for them."""
    server.network.switch(True)
    address = ("127.0.0.1", server.network.secure_port)
    trusting = ssl.create_default_context(cafile=store.folder / "https.crt")
    trusting.check_hostname = False
    half_a_post = b"POST /api/call HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 99\r\n\r\n{"
    with ExitStack() as stack:
        for _ in range(12):
            stack.enter_context(socket.create_connection(address, timeout=20))
            for sent in (half_a_post[:20], half_a_post):
                stack.enter_context(trusting.wrap_socket(socket.create_connection(address, timeout=20))).sendall(sent)
        phone = stack.enter_context(closing(HTTPSConnection(*address, timeout=20, context=trusting)))
        assert fetch(phone, "/api/score")["winner"] is None


@pytest.mark.parametrize("path", ["/api/call", "/api/resume", "/camera/send"])
def test_a_body_over_the_limit_is_refused_in_json(server, path):
    with connect(server) as connection:
        assert fetch(connection, path, {"call": "x" * 3_000_000}) == {"error": "A request may hold at most 1 MB."}


def test_a_chunked_body_is_read_and_no_header_changes_who_is_asking(scorekeeper, server):
    with connect(server) as connection:
        connection.request("POST", "/api/call", iter([b'{"call":', b' "on"}']), {"X-Forwarded-For": "192.168.1.50"})
        assert json.load(connection.getresponse()) == {}
    assert scorekeeper.game.round.calls
