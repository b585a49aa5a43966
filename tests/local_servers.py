"""A real PostgreSQL and a real Kafka broker, from deploy/servers.py, for the tests that ask.

`postgresql.fresh()` is the URL of a new, empty database, and `kafka.address()` is the broker's.
A test that kills a server starts one of its own, with `running`. Every PostgreSQL has its
default settings. `replica_of` adds a streaming replica, and a `Proxy` stands for the network.
"""

import os
import re
import runpy
import shutil
import signal
import socket
import tempfile
import threading
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from support import ROOT, need

DEPLOY = ROOT / "deploy"
KAFKA_PASSWORD = "hunter2-correct-horse"

servers = SimpleNamespace(**runpy.run_path(DEPLOY / "servers.py"))


@contextmanager
def scratch():
    """In memory if there is room: a disk can take a second to delete each database's files.

    It is not under pytest's own folder, which no other user can enter: see PostgreSQL._account.
    """
    memory = Path("/dev/shm")
    has_room = os.access(memory, os.W_OK) and shutil.disk_usage(memory).free > 4 << 30
    with tempfile.TemporaryDirectory(prefix="cardspeak-", dir=memory if has_room else None) as name:
        Path(name).chmod(0o711)
        yield name


@contextmanager
def running(kind, **options):
    need(kind.missing())
    with scratch() as folder:
        server = kind(folder, **options)
        try:
            server.start()
            yield server
        finally:
            discard(server)


@contextmanager
def replica_of(primary):
    with scratch() as folder:
        try:
            yield primary.replica(folder)
        finally:
            discard(servers.PostgreSQL(folder))


def discard(server):
    """Without saving anything. SIGQUIT still lets PostgreSQL free its shared memory."""
    server.kill() if server.name == "kafka" else server.stop(signal.SIGQUIT)


class Proxy:
    """A TCP proxy on loopback, in front of the local server that has this port."""

    def __init__(self, port):
        self._target, self._links = port, set()
        self._listener = socket.create_server((servers.HOST, 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, daemon=True).start()

    def url(self, direct):
        """The same PostgreSQL URL, by way of the proxy."""
        parts = urlsplit(direct)
        return parts._replace(netloc=f"{parts.netloc.rpartition(':')[0]}:{self.port}").geturl()

    def stall(self):
        """The connections now open pass nothing more, not even a close. New ones work."""
        for link in self._links.copy():
            link.flowing.clear()

    def resume(self):
        for link in self._links.copy():
            link.flowing.set()

    def cut(self):
        """Close every open connection."""
        for link in self._links.copy():
            link.close()

    def point_at(self, port):
        """New connections go there. Those that are open stay where they are, until `cut`."""
        self._target = port

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _close(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):  # The proxy was closed.
            while True:
                client, _ = self._listener.accept()
                try:
                    server = socket.create_connection((servers.HOST, self._target))
                except OSError:
                    client.close()
                else:
                    _Link(client, server, self._links)


class _Link:
    """One connection through a proxy. It is in `links` for as long as it is open."""

    def __init__(self, client, server, links):
        self._ends, self._links, self.flowing = (client, server), links, threading.Event()
        self.flowing.set()
        links.add(self)
        for end in self._ends:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for source, sink in ((client, server), (server, client)):
            threading.Thread(target=self._carry, args=(source, sink), daemon=True).start()

    def close(self):
        self._links.discard(self)
        for end in self._ends:
            _close(end)
        self.flowing.set()

    def _carry(self, source, sink):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.flowing.wait()
                sink.sendall(data)
        self.flowing.wait()
        self.close()


def _close(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)  # Closing alone would not wake a thread that waits on it.
    end.close()


@pytest.fixture(scope="session")
def postgresql():
    with running(servers.PostgreSQL) as server:
        yield server


@pytest.fixture(scope="session")
def kafka_files(tmp_path_factory):
    """The broker's authority and another, its certificate and a client's, and the password."""
    import trustme
    from cryptography.hazmat.primitives import serialization as pem

    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other.pem")
    for name, host in (("broker", "127.0.0.1"), ("client", "client.test")):
        issued = authority.issue_cert(host)
        key = pem.load_pem_private_key(issued.private_key_pem.bytes(), None)
        text = key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
        (folder / f"{name}.pem").write_bytes(text + issued.cert_chain_pems[0].bytes())
    (folder / "password").write_bytes(f"{KAFKA_PASSWORD}\r\n".encode())
    return folder


@pytest.fixture(scope="session")
def kafka(kafka_files):
    """A broker is slow to start, so one has every listener: an open one, LOGIN for SASL under TLS,
    MUTUAL for client certificates, and the Compose file's HOST and INSIDE."""
    module, login = "org.apache.kafka.common.security", "listener.name.login"
    scram = f"{module}.scram.ScramLoginModule required;"
    listeners, settings = _from_the_compose_file()
    listeners |= {"LOGIN": "SASL_SSL", "MUTUAL": "SSL"}
    settings |= {
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": kafka_files / "broker.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": kafka_files / "ca.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "ssl.principal.mapping.rules": "RULE:^.*$/admin/",
        f"{login}.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512",
        f"{login}.plain.sasl.jaas.config": (
            f'{module}.plain.PlainLoginModule required user_admin="{KAFKA_PASSWORD}";'
        ),
        f"{login}.scram-sha-256.sasl.jaas.config": scram,
        f"{login}.scram-sha-512.sasl.jaas.config": scram,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:admin;User:cardspeak",
    }
    with running(servers.Kafka, listeners=listeners, settings=settings) as server:
        yield server


def _from_the_compose_file():
    """Its broker's listeners that need a login, and all its settings but those that say where."""
    import yaml

    text = re.sub(r"\$\{KAFKA_PASSWORD.*?}", KAFKA_PASSWORD, (DEPLOY / "compose.yaml").read_text())
    # The image makes its settings from its environment in this way.
    properties = {
        name.removeprefix("KAFKA_").lower().replace("_", "."): value
        for name, value in yaml.safe_load(text)["services"]["kafka"]["environment"].items()
    }
    protocols = dict(e.split(":") for e in properties["listener.security.protocol.map"].split(","))
    own = re.compile(r"listeners$|voters|log\.dirs|protocol\.map|inter\.broker")
    settings = {name: value for name, value in properties.items() if not own.search(name)}
    return {name: protocols[name] for name in ("HOST", "INSIDE")}, settings
