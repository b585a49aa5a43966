"""Where the service listens. Tokens and cards leave this machine only under TLS."""

import ipaddress
import ssl
from dataclasses import dataclass
from pathlib import Path

import grpc

from cardspeak.domain.phrases import Value, say
from cardspeak.formats.records import CardspeakError, quote


def cannot_serve(key: str, /, **values: Value) -> CardspeakError:
    return CardspeakError(say(f"serve.{key}", **values))


@dataclass(frozen=True, slots=True)
class Address:
    host: str
    certificate: str | None = None
    key: str | None = None

    def with_port(self, port: int) -> str:
        return f"[{self.host}]:{port}" if ":" in self.host else f"{self.host}:{port}"

    def credentials(self) -> grpc.ServerCredentials | None:
        if self.certificate is None or self.key is None:
            return None
        pair = Path(self.key).read_bytes(), Path(self.certificate).read_bytes()
        return grpc.ssl_server_credentials([pair])


def checked_address(
    host: str, certificate: str | None, key: str | None, *, behind_proxy: bool
) -> Address:
    """No names: one may stand for several addresses, and gRPC is content to get any of them."""
    try:
        number = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host.strip("[]"))
    except ValueError:
        raise cannot_serve("host", host=quote(host)) from None
    if (certificate is None) != (key is None):
        raise cannot_serve("half-tls")
    if certificate is None and not (number.is_loopback or behind_proxy):
        raise cannot_serve("needs-tls", host=str(number))
    if certificate is not None:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, password="")
        except OSError as error:
            cause = error.strerror or str(error)
            raise cannot_serve(
                "bad-tls", certificate=certificate, key=key or "", cause=cause
            ) from None
    return Address(str(number), certificate, key)
