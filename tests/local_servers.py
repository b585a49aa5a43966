"""A real PostgreSQL and a real Kafka broker, from deploy/servers.py, for the tests that ask.

`postgresql.fresh()` is the URL of a new, empty database, and `kafka.address()` is the broker's.
A test that kills a server starts one of its own, with `running`.
"""

import os
import re
import runpy
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

DEPLOY = Path(__file__).parent.parent / "deploy"
KAFKA_PASSWORD = "hunter2-correct-horse"
# Syncing guards only against the machine's crash. With it, a shutdown syncs every database.
UNSYNCED = {"fsync": "off", "full_page_writes": "off", "autovacuum": "off", "max_wal_size": "128MB"}

servers = SimpleNamespace(**runpy.run_path(DEPLOY / "servers.py"))


def need(missing):
    """Skip for what the machine lacks. CI sets CARDSPEAK_SKIP_NOTHING, so that it fails there."""
    if missing:
        (pytest.fail if "CARDSPEAK_SKIP_NOTHING" in os.environ else pytest.skip)(missing)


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
            server.kill() if kind is servers.Kafka else server.stop()


@pytest.fixture(scope="session")
def postgresql():
    with running(servers.PostgreSQL, settings=UNSYNCED) as server:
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
