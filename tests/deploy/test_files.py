"""No container engine is needed: the files go through validators, and their commands are run."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tomllib
from contextlib import ExitStack

import kubernetes_validate
import pytest
import trustme
import yaml
from kafka import KafkaConsumer, KafkaProducer

from cardspeak.client import Client
from cardspeak.v1.stream_pb2 import ClosedHand
from local_servers import DEPLOY, KAFKA_PASSWORD
from stream.topics import Worker
from support import EXAMPLES, ROOT, command, need

PASSWORDS = {"POSTGRES_PASSWORD": secrets.token_hex(8), "KAFKA_PASSWORD": KAFKA_PASSWORD}
MANIFESTS = [
    document
    for name in ("serve", "consume", "relay")
    for document in yaml.safe_load_all((DEPLOY / "kubernetes" / f"{name}.yaml").read_text())
]


def compose_config(**passwords):
    tool = [found] if (found := shutil.which("docker-compose")) else ["docker", "compose"]
    works = shutil.which(tool[0]) and not subprocess.run([*tool, "version"]).returncode
    need("" if works else "Docker Compose is not installed")
    words = [*tool, "--env-file", os.devnull, "-f", DEPLOY / "compose.yaml", "config"]
    others = {name: value for name, value in os.environ.items() if name not in PASSWORDS}
    return subprocess.run(
        [*words, "--format", "json"], capture_output=True, text=True, env=others | passwords
    )


def here(words):
    """On loopback and on any free port."""
    return [re.sub(r"5005\d", "0", word).replace("0.0.0.0", "127.0.0.1") for word in words]


def started(stack, folder, words, settings):
    worker = Worker(folder / f"{words[0]}.log", command(*here(words)), settings)
    stack.callback(worker.process.wait)
    stack.callback(worker.process.kill)
    return worker


@pytest.mark.parametrize("missing", PASSWORDS)
def test_compose_has_no_default_password(missing):
    done = compose_config(**PASSWORDS | {missing: ""})
    assert done.returncode and missing in done.stderr


def test_compose_publishes_on_loopback_and_its_commands_carry_a_hand_through(
    postgresql, kafka, tmp_path
):
    services = json.loads(compose_config(**PASSWORDS).stdout)["services"]
    ports = [port for service in services.values() for port in service.get("ports", ())]
    assert {port["host_ip"] for port in ports} == {"127.0.0.1"}

    prefix = secrets.token_hex(6)
    with ExitStack() as stack:
        password = postgresql.state["password"]
        local = {
            "CARDSPEAK_STORE": postgresql.fresh().replace(f":{password}", ""),
            "PGPASSWORD": password,
            "CARDSPEAK_KAFKA": kafka.address("INSIDE"),
            "CARDSPEAK_SPILL": str(tmp_path),
        }

        def start(name):
            given = services[name]["environment"].items()
            settings = {k: local.get(k, v.replace("/data", str(tmp_path))) for k, v in given}
            settings["CARDSPEAK_KAFKA_PREFIX"] = prefix
            return started(stack, tmp_path, services[name]["command"], settings)

        serve = start("serve")
        serving = serve.until("serving")
        consume, relay = start("consume"), start("relay")
        consume.until("consuming"), relay.until("relaying")
        login = {
            "bootstrap_servers": kafka.address("HOST"),
            "security_protocol": "SASL_PLAINTEXT",
            "sasl_mechanism": "PLAIN",
            "sasl_plain_username": "cardspeak",
            "sasl_plain_password": KAFKA_PASSWORD,
        }
        with KafkaProducer(**login) as producer:
            producer.send(f"{prefix}.commands", (EXAMPLES / "clean.phh").read_bytes()).get(60)
        reading = {"auto_offset_reset": "earliest", "consumer_timeout_ms": 90_000}
        with KafkaConsumer(f"{prefix}.hands", **login, **reading) as consumer:
            closed = ClosedHand.FromString(next(consumer).value)
        with Client(serving["grpc"], (tmp_path / "first.token").read_text().strip()) as client:
            assert [(h.hand_id, h.verdict) for h in client.hands()] == [(closed.hand_id, "clean")]

        for name, worker in (("serve", serve), ("consume", consume), ("relay", relay)):
            *_, check = services[name]["healthcheck"]["test"]
            check = check.replace("http://127.0.0.1:50052", worker.url())
            subprocess.run([sys.executable, "-c", check], check=True, env={})
        assert [worker.stop() for worker in (relay, consume, serve)] == [0, 0, 0]


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda each: each["metadata"]["name"])
def test_a_manifest_meets_kubernetes_strict_schema(manifest):
    kubernetes_validate.validate(manifest, "1.33", strict=True)
    with pytest.raises(kubernetes_validate.ValidationError):
        kubernetes_validate.validate(manifest | {"spec": {"typo": 1}}, "1.33", strict=True)


def test_the_manifests_commands_start_and_answer_their_probes(kafka, tmp_path):
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "tls.crt")
    issued.private_key_pem.write_to_path(tmp_path / "tls.key")
    settings = {
        "CARDSPEAK_STORE": str(tmp_path / "hands.db"),
        "CARDSPEAK_KAFKA": kafka.address(),
        "CARDSPEAK_KAFKA_PREFIX": secrets.token_hex(6),
        "CARDSPEAK_KEY": str(tmp_path / "signing.key"),
    }
    manual = (ROOT / "docs" / "running.md").read_text("utf-8")
    (make_key,) = re.findall(r"^openssl genpkey .*", manual, re.MULTILINE)
    subprocess.run(make_key.split(), cwd=tmp_path, check=True)
    with ExitStack() as stack:
        for manifest in (each for each in MANIFESTS if each["kind"] == "Deployment"):
            (container,) = manifest["spec"]["template"]["spec"]["containers"]
            words = [
                word.replace("/tls/", f"{tmp_path}/").replace("$(PAGE_HOST)", "hands.test")
                for word in container["args"]
            ]
            worker = started(stack, tmp_path, words, settings)
            authority.configure_trust(worker.trust)
            working = {"serve": "serving", "consume": "consuming", "relay": "relaying"}[words[0]]
            worker.until(working)
            for probe in ("startupProbe", "readinessProbe", "livenessProbe"):
                get = container[probe]["httpGet"]
                assert worker.url().startswith(f"{get.get('scheme', 'HTTP').lower()}://")
                assert worker.get(get["path"])[0] == 200
            assert worker.stop() == 0
            assert not worker.lines("no checkpoint")


def test_serve_spills_to_a_disk_that_it_may_write():
    serve = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]["serve"]
    folder = serve["environment"]["CARDSPEAK_SPILL"]
    assert f"spill:{folder}" in serve["volumes"]
    assert re.search(f"install -d -o 10001 .* {folder}", (DEPLOY / "Dockerfile").read_text())

    pod = MANIFESTS[0]["spec"]["template"]["spec"]
    (container,) = pod["containers"]
    assert {"name": "CARDSPEAK_SPILL", "value": folder} in container["env"]
    assert {"name": "spill", "mountPath": folder} in container["volumeMounts"]
    (volume,) = [each for each in pod["volumes"] if each["name"] == "spill"]
    assert "medium" not in volume["emptyDir"]


def test_the_image_is_not_root_and_is_built_from_what_the_package_needs():
    last_stage = (DEPLOY / "Dockerfile").read_text().rpartition("\nFROM ")[2]
    assert re.findall(r"^USER (\d+)", last_stage, re.MULTILINE) == ["10001"]
    let_in = re.findall(r"^!(.+)", (DEPLOY / "Dockerfile.dockerignore").read_text(), re.MULTILINE)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    folders = project["tool"]["setuptools"]["package-dir"].values()
    needed = {project["project"]["readme"], *(each.partition("/")[0] for each in folders)}
    assert needed | {"pyproject.toml", "setup.py"} == set(let_in)
