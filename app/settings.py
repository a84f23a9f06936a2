"""Server settings."""

from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

LOOPBACK_HOSTS = {"127.0.0.1", "localhost", "::1"}
MAX_MESSAGE_BYTES = 16 * 2**20  # limit for a request body or a WebSocket message
MAX_TIMELINE_BODY_BYTES = 128 * 2**20  # twice a timeline's own limit, since a client's JSON may have spaces


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower().split(".")[-1] == "localhost"


def parse_origin(url: str) -> str | None:
    """Return the origin as a browser serializes it, or None unless `url` is an HTTP(S) URL with no path."""
    try:
        parts = urlsplit(url.lower())
        default_port = {"http": 80, "https": 443}[parts.scheme]
        netloc = parts.netloc.rpartition(":")[0] if parts.port == default_port else parts.netloc
    except KeyError, ValueError:
        return None
    has_extra_parts = (
        parts.path.strip("/") or parts.query or parts.fragment or parts.username or " " in netloc
    )
    return f"{parts.scheme}://{netloc}" if parts.hostname and not has_extra_parts else None


@dataclass(frozen=True)
class Settings:
    host: str
    port: int
    data_dir: Path
    public_url: str | None
    idle_seconds: float
    lessons_dir: Path | None = None
    open_to_all: bool = False

    @property
    def is_exposed(self) -> bool:
        """Whether other machines can reach the server."""
        return bool(self.public_url) or not is_loopback(self.host)

    @property
    def local_url(self) -> str:
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"

    @property
    def hosts(self) -> set[str] | None:
        """The allowed host names in the Host header.

        None allows any, because a server on a network cannot know all its names.
        """
        if not is_loopback(self.host):
            return None
        return LOOPBACK_HOSTS | {self.host} | {str(urlsplit(url).hostname) for url in self.origins}

    @property
    def origins(self) -> set[str]:
        """The origins allowed in addition to the server's own: its public URL behind a proxy."""
        return {self.public_url} if self.public_url else set()
