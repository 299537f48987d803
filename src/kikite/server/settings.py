"""How one server is set up."""

from dataclasses import dataclass, field
from ipaddress import ip_address

from kikite.errors import KikiteError


@dataclass(frozen=True, slots=True)
class ServerSettings:
    host: str = "127.0.0.1"
    port: int = 8765
    model: str | None = None
    #: The Whisper model that gives the page its words, or None for none.
    asr: str | None = None
    #: Whether to load it at the start, rather than when a client first asks for words.
    preload_asr: bool = False
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    allowed_origins: tuple[str, ...] = ()
    #: For each worker.
    max_streams: int = 100
    #: A folder in which to save every stream, speech included. No client can set it.
    record: str | None = None

    def __post_init__(self) -> None:
        if not self.token and not is_loopback(self.host):
            raise KikiteError(
                f"Other machines could reach {self.host!r}, so it needs a token. "
                "Set KIKITE_TOKEN to a long random string."
            )


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
