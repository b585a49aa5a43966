"""The programs that use the service from outside: the example, another language, the crash test."""

import json
import os
import re
import subprocess
import sys

import grpc
import pytest
from google.protobuf import json_format

from cardspeak.v1 import service_pb2 as pb
from stores import on_sqlite_alone
from support import ROOT, environment

EXAMPLE = ROOT / "docs" / "examples" / "live_hands.py"
MANUAL = (ROOT / "docs" / "guide-platform.md").read_text("utf-8")
TYPESCRIPT = ROOT / "tests" / "typescript"

# CI sets CARDSPEAK_SKIP_NOTHING, so that a missing tool fails there.
needs_node = pytest.mark.skipif(
    not (TYPESCRIPT / "node_modules").is_dir() and "CARDSPEAK_SKIP_NOTHING" not in os.environ,
    reason="needs Node.js 20: run `npm ci` in tests/typescript",
)


def output(*command, cwd=ROOT, **settings):
    done = subprocess.run(
        command, cwd=cwd, env=environment(**settings), capture_output=True, text=True, timeout=200
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_example_plays_a_side_pot_and_a_thirteen_hand(server):
    lines = output(sys.executable, EXAMPLE, server.address, server.token_file).splitlines()
    assert "refused by min-raise: the least is 20" in lines[0]
    assert {"  A pot of 900 goes to Ann.", "  A pot of 400 goes to Bo."} < set(lines)
    assert {"Hold'em: faulty", "Thirteen cards: clean", "  Mei nets -50."} < set(lines)


def test_the_manual_s_python_runs(server):
    blocks = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
    (code,) = (block for block in blocks if "with Client(" in block)
    code = code.replace("127.0.0.1:50051", server.address)
    code = code.replace("cardspeak.db.token", str(server.token_file))
    output(sys.executable, "-c", code)


def test_the_manual_s_grpcurl_requests_do_what_it_says(platform):
    script = (ROOT / "docs" / "examples" / "grpcurl.sh").read_text("utf-8")
    hand_id, results = "", []
    for method, text in re.findall(r"call (\w+) '(.*?})'", script, re.DOTALL):
        request = getattr(pb, f"{method}Request")()
        json_format.Parse(text.replace("'$HAND'", hand_id), request)
        try:
            response = getattr(platform.stub, method)(request, metadata=platform.metadata)
        except grpc.RpcError as error:
            results.append(error.code().name)
            continue
        hand_id = getattr(response, "hand_id", hand_id)
        if method == "GetReport":
            results.append(response.report.verdict)
    assert results == ["FAILED_PRECONDITION", "faulty", "clean"]


@needs_node
def test_the_protos_are_clean_under_buf_lint():
    assert output("npm", "run", "--silent", "lint", cwd=TYPESCRIPT) == ""


@needs_node
@on_sqlite_alone
def test_a_client_generated_in_typescript_plays_a_hand_and_commits_to_a_deck(server, auditor):
    output("npm", "run", "build", cwd=TYPESCRIPT)
    printed = output(
        "node", "out/play.js", server.address, cwd=TYPESCRIPT, CARDSPEAK_TOKEN=server.token
    )
    played = json.loads(printed)
    assert (played["verdict"], played["won"]) == ("clean", [{"Ann": "900"}, {"Bo": "400"}])
    assert played["events"] == len(auditor.events(played["handId"])) == 19

    tokens = {"CARDSPEAK_TOKEN": server.token, "AUDITOR_TOKEN": server.issue("auditor")}
    dealt = json.loads(output("node", "out/deck.js", server.address, cwd=TYPESCRIPT, **tokens))
    report = auditor.report(dealt["handId"])
    assert (report.verdict, dealt["opened"]) == ("clean", 6)
    assert "committed-deck" not in report.unchecked


def test_kills_under_load_lose_no_acknowledged_event_and_double_none():
    printed = output(sys.executable, ROOT / "benchmarks" / "kills.py", "--kills", "2")
    assert "0 lost, 0 hands with an event doubled or missing" in printed
