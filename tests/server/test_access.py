"""Who may reach what."""

import mimetypes
import re
import socket
from types import SimpleNamespace

import netifaces
import psutil
import pytest

from referee.server.access import COOKIE, is_public
from referee.server.app import MAX_UPLOAD_BYTES
from referee.server.network import lan_addresses
from tests.server import situations

PUBLIC = {
    "/",
    "/api/score",
    "/pair",
    "/static/<path:filename>",
    "/tv/parts",
    "/tv/replay/<token>.json",
    "/tv/replay/<token>.mp4",
    "/tv/replay/<token>/position",
    "/tv/rounds/<int:number>.jpg",
    "/tv/signals/<int:number>.jpg",
    "/tv/signals/<team>.mp4",
    "/tv/winning-call.mp4",
}
ON = {"call": "on"}


@pytest.fixture
def interfaces(monkeypatch):
    """This computer's network interfaces, made up. Nothing is sent to them."""
    addresses = {
        "lo": "127.0.0.1",
        "Ethernet 2": "192.168.56.1",  # a virtual machine's, under the name that Windows gives it
        "Wi-Fi": "10.0.0.7",
        "utun3": "10.8.0.2",
        "eth0": "192.168.0.9",
    }
    entries = {
        name: [SimpleNamespace(family=socket.AF_INET, address=address, netmask="255.255.255.0")]
        for name, address in addresses.items()
    }
    gateways = [("10.8.0.1", "utun3", True), ("10.0.0.1", "{0F3C}", True), ("192.168.56.9", "{77AB}", False)]
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "eth0") for n in addresses})
    monkeypatch.setattr(netifaces, "gateways", lambda: {netifaces.AF_INET: gateways})
    return entries


def pair(device, runtime):
    return device.get("/pair", query_string={"key": runtime.store.settings.secret})


def example_path(rule):
    return re.sub(r"<(?:any\(['\"]?(\w+)[^>]*|[^>]*)>", lambda match: match[1] or "1", rule.rule)


def test_only_the_scoreboard_is_public(app):
    with app.app_context():
        assert {rule.rule for rule in app.url_map.iter_rules() if is_public(rule.endpoint)} == PUBLIC


@pytest.mark.parametrize("cookie", [None, "a wrong guess", "é"])
def test_an_unpaired_device_is_refused_on_every_private_route(runtime, store, scorekeeper, app, stranger, cookie):
    situations.rule(runtime, situations.PLUG_FOR_NORTH)
    before = scorekeeper.game, store.settings
    if cookie:
        stranger.set_cookie(COOKIE, cookie)
    private = [rule for rule in app.url_map.iter_rules() if rule.rule not in PUBLIC]
    assert {"/control", "/pairing", "/api/call"} <= {rule.rule for rule in private}
    for rule in private:
        for method in rule.methods:
            assert stranger.open(example_path(rule), method=method, json={}).status_code == 403, (method, rule)
    assert (scorekeeper.game, store.settings) == before


def test_a_forwarding_header_does_not_make_a_device_local(stranger):
    assert stranger.get("/control", headers={"X-Forwarded-For": "127.0.0.1"}).status_code == 403


def test_an_unpaired_device_reads_the_scoreboard_and_gets_no_buttons(stranger, client):
    assert "data-post" in client.get("/").text
    page = stranger.get("/")
    assert page.status_code == 200
    assert "data-post" not in page.text
    assert "only shows the game" in page.text


def test_a_refused_browser_is_told_how_to_pair(stranger):
    refusal = stranger.get("/control", headers={"Accept": "text/html"})
    assert refusal.mimetype == "text/html"
    assert "scan the code" in refusal.text


def test_pairing_opens_the_private_routes_until_the_phones_are_forgotten(runtime, store, client, stranger):
    old_secret = store.settings.secret
    assert pair(stranger, runtime).location == "/control"
    cookie = stranger.get_cookie(COOKIE)
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    assert stranger.post("/api/call", json=ON).status_code == 200

    client.post("/api/forget-phones")
    assert stranger.get("/control").status_code == 403
    assert stranger.get("/pair", query_string={"key": old_secret}).status_code == 403


@pytest.mark.parametrize("query", [{}, {"key": ""}, {"key": "wrong"}, {"key": "ü"}])
def test_a_wrong_key_does_not_pair(stranger, query):
    assert stranger.get("/pair", query_string=query).status_code == 403
    assert stranger.get_cookie(COOKIE) is None


def test_with_the_lan_off_even_a_paired_phone_is_refused(runtime, store, client, stranger):
    pair(stranger, runtime)
    client.post("/api/lan", json={"on": False})
    assert [stranger.get(path).status_code for path in ("/", "/api/score", "/control")] == [403] * 3
    assert store.settings.secret not in client.get("/pairing").text


def test_the_code_leads_to_the_address_on_the_home_network(store, client, interfaces):
    assert lan_addresses() == ["10.0.0.7", "192.168.56.1", "10.8.0.2"]
    panel = client.get("/pairing").text
    assert f"http://10.0.0.7:8642/pair?key={store.settings.secret}" in panel
    assert "data:image/svg+xml" in panel


def test_the_other_addresses_are_offered(client, interfaces):
    assert "other address, 192.168.56.1" in client.get("/pairing").text
    client.post("/api/address", json={"address": "192.168.56.1"})
    assert client.post("/api/address", json={"address": "other.example"}).status_code == 400
    assert "http://192.168.56.1:8642/pair?key=" in client.get("/pairing").text


def test_the_firewalls_question_is_mentioned_before_and_after_it_is_asked(client, interfaces):
    for on in (False, True):
        client.post("/api/lan", json={"on": on})
        assert "firewall" in client.get("/pairing").text


def test_scripts_are_served_as_scripts_whatever_the_systems_registry_says(client, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("api.js")[0] == "text/plain"
    served = [client.head(f"/static/{name}").mimetype for name in ("api.js", "base.css", "icon.svg")]
    assert served[0].endswith("/javascript") and served[1:] == ["text/css", "image/svg+xml"]


def test_with_no_network_the_panel_says_so(client, interfaces):
    interfaces.clear()
    assert "not on a network" in client.get("/pairing").text


@pytest.mark.parametrize("host", ["localhost:8642", "127.0.0.1:8642", "[::1]:8642", "10.0.0.7:8642", "LOCALHOST"])
def test_the_computers_own_names_are_served(client, interfaces, host):
    assert client.get("/api/score", headers={"Host": host}).status_code == 200


@pytest.mark.parametrize("host", ["other.example", "localhost.other.example:8642", "203.0.113.5", "[", ""])
def test_a_foreign_host_header_is_refused(client, interfaces, host):
    assert client.get("/api/score", environ_overrides={"HTTP_HOST": host}).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Referer": "http://other.example/page"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_a_cross_site_post_is_refused(scorekeeper, client, headers):
    assert client.post("/api/call", json=ON, headers=headers).status_code == 403
    assert not scorekeeper.game.rounds


@pytest.mark.parametrize("headers", [{}, {"Origin": "http://localhost", "Sec-Fetch-Site": "same-origin"}])
def test_our_own_pages_and_local_scripts_may_post(scorekeeper, client, headers):
    assert client.post("/api/call", json=ON, headers=headers).status_code == 200
    assert scorekeeper.game.playing.calls


def test_no_other_site_may_frame_or_embed_a_page(client):
    headers = client.get("/").headers
    assert "default-src 'self'" in headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_an_oversized_post_is_refused(client):
    assert client.post("/api/call", data=b" " * (MAX_UPLOAD_BYTES + 1)).status_code == 413
