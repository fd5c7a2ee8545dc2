"""Where the server can be reached: this computer alone, or the home network too."""

from __future__ import annotations

import socket
from collections.abc import Callable
from dataclasses import dataclass
from ipaddress import IPv4Address, ip_address
from urllib.parse import urlencode, urlsplit

import psutil

DEFAULT_PORT = 8642  # macOS holds 5000, and other programs often hold 8000 and 8080
_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "utun", "tun", "tailscale", "wg")


@dataclass
class Network:
    port: int = DEFAULT_PORT
    lan: bool = False
    rebind: Callable[[bool], None] | None = None
    """Moves the listening socket onto the home network or off it. None where the app has no socket of its own."""

    def __post_init__(self) -> None:
        self._own_hosts = {"localhost", "127.0.0.1", "::1"}

    def switch(self, lan: bool) -> None:
        if self.rebind and lan != self.lan:
            self.rebind(lan)
        self.lan = lan

    @property
    def lan_url(self) -> str | None:
        """The scoreboard's address for other devices. None with the LAN off, or with no network."""
        addresses = lan_addresses() if self.lan else []
        return f"http://{addresses[0]}:{self.port}/" if addresses else None

    def pairing_url(self, secret: str) -> str | None:
        url = self.lan_url
        return url and f"{url}pair?{urlencode({'key': secret})}"

    def is_own_host(self, header: str) -> bool:
        """Whether a Host header names this computer. Any other name may be a web page that rebinds its DNS to us."""
        try:
            host = urlsplit(f"//{header}").hostname
        except ValueError:
            return False
        if self.lan and host not in self._own_hosts:  # the router may have given us a new address
            name = socket.gethostname().lower().partition(".")[0]
            self._own_hosts |= {name, f"{name}.local", *lan_addresses()}
        return host in self._own_hosts


def is_loopback(address: str | None) -> bool:
    try:
        return ip_address(address or "").is_loopback
    except ValueError:
        return False


def lan_addresses() -> list[str]:
    """This computer's addresses, the one a phone is likeliest to reach first. No packet is sent to find them."""
    up = {name for name, stats in psutil.net_if_stats().items() if stats.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), not entry.address.startswith("192.168."), IPv4Address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET
    ]
    return [str(address) for *_, address in sorted(found) if not (address.is_loopback or address.is_link_local)]
