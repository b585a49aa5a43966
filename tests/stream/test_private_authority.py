"""A broker whose certificates were made as most guides to `openssl` make them."""

import shutil
import subprocess
import sys

import pytest

from local_servers import running, servers
from stream.topics import Stream
from support import EXAMPLES, need, run

CERTIFICATES = """
key="-newkey rsa:2048 -nodes"
openssl req -x509 $key -keyout ca.key -out ca.pem -subj /CN=authority
openssl req -x509 $key -keyout other.key -out other.pem -subj /CN=authority
openssl req $key -keyout broker.key -out broker.csr -subj /CN=broker
echo subjectAltName=IP:127.0.0.1 > names
openssl x509 -req -in broker.csr -CA ca.pem -CAkey ca.key -CAcreateserial -extfile names -out cert
cat broker.key cert > broker.pem
"""


@pytest.mark.skipif(sys.version_info < (3, 13), reason="older Pythons never checked strictly")
def test_an_authority_with_no_key_usage_is_trusted_and_no_other(tmp_path):
    need("" if shutil.which("openssl") else "openssl was not found")
    subprocess.run(["sh", "-ec", CERTIFICATES], cwd=tmp_path, check=True, timeout=60)
    settings = {"ssl.keystore.type": "PEM", "ssl.keystore.location": tmp_path / "broker.pem"}
    with (
        running(servers.Kafka, listeners={"SECURE": "SSL"}, settings=settings) as broker,
        Stream(broker.address(), tmp_path) as stream,
    ):
        stream.load(EXAMPLES / "clean.phh")
        trusting = "--kafka", broker.address("SECURE"), "--kafka-ca"
        stream.once("relay", *trusting, tmp_path / "ca.pem")
        assert len(stream.read("hands")) == 1
        refused = run(*stream.words("relay", "--once", *trusting, tmp_path / "other.pem"))
        assert refused.returncode == 2 and "certificate verify" in refused.stderr
