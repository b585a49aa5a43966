"""Who can reach the HTTP port, and what it answers besides the page."""

import json
import sqlite3
import ssl
from contextlib import closing
from http.client import HTTPSConnection
from urllib.parse import urlsplit

import pytest
import trustme

from page.browsing import on_both_stores
from serving import Server, fetch, url_of
from support import run

PATHS = ["/", "/static/js/main.js", "/api/words", "/api/hands", "/metrics", "/healthz"]


def statuses(room, **headers):
    sent = {name.replace("_", "-"): value for name, value in headers.items()}
    return [fetch(room.url, path, room.auditor, headers=sent).status for path in PATHS]


@pytest.mark.parametrize("host", ["localhost:1", "127.0.0.1", "[::1]:80", "HANDS.example."])
def test_it_answers_to_its_own_names(room, host):
    assert set(statuses(room, Host=host)) == {200}


@pytest.mark.parametrize("host", ["evil.example", "localhost.evil.example", "x.hands.example", "["])
def test_a_foreign_host_is_refused_on_loopback_too(room, host):
    assert set(statuses(room, Host=host)) == {403}
    assert "--allow-host" in fetch(room.url, "/", headers={"Host": host}).text


def test_a_probe_may_name_it_by_any_number_and_needs_no_token(room):
    assert statuses(room, Host="192.0.2.7:8080") == [403, 403, 403, 403, 200, 200]
    assert fetch(room.url, "/healthz").text == "ok\n"
    assert 'cardspeak_calls_total{code="OK",method="PageSearch"}' in (
        room.ask("hands") and room.metrics()
    )


def test_other_sites_can_link_to_it_and_no_more(room):
    assert set(statuses(room, Origin="https://evil.example")) == {403}
    assert set(statuses(room, Origin="http://127.0.0.1:1")) == {403}
    assert set(statuses(room, Origin="null")) == {403}
    assert set(statuses(room, Sec_Fetch_Site="same-site")) == {403}
    link = statuses(room, Sec_Fetch_Site="cross-site", Sec_Fetch_Dest="document")
    assert link == [200, 403, 403, 403, 403, 403]
    assert set(statuses(room, Origin="https://hands.example")) == {200}  # Through a proxy.


def test_every_answer_carries_the_policy_and_no_hand_is_cached(room):
    for path in [*PATHS, "/nowhere"]:
        headers = fetch(room.url, path).headers
        policy = headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy
    assert room.ask("hands").headers["Cache-Control"] == "no-store"


def test_a_call_needs_a_token_in_its_header_and_the_log_never_has_it(room):
    for token in (None, "cspk_wrong", "é"):
        assert fetch(room.url, "/api/hands", token).status == 401
    assert fetch(room.url, f"/api/hands?token={room.auditor}&").status == 401
    room.ask("hands", player="Somebody Private")
    log = json.dumps(room.lines())
    assert room.auditor not in log and "Private" not in log


@pytest.mark.parametrize(
    ("part", "more"),
    [
        ("/what-if", {"if.nonsense": "1"}),
        ("/what-if", {"preset": "taiwan"}),
        ("/disputes", {"body": b"\xff"}),
        ("/disputes", {"body": b"[1]"}),
        ("/disputes", {"body": b'{"request_id": "1", "seat": 9, "claim": "No"}'}),
        ("/decisions", {"body": b'{"request_id": "1", "outcome": "OUTCOME_NONE"}'}),
    ],
)
def test_a_bad_request_is_the_caller_s_fault(room, part, more):
    assert room.ask(f"hands/{room.id_of('1001')}{part}", **more).status == 400


@on_both_stores
def test_only_those_who_may_over_grpc_open_and_close_disputes(room):
    path, player = f"hands/{room.id_of('2012')}", room.issue("player", player="Gus")
    claim = json.dumps({"request_id": "gus", "claim": "I had trips."})
    assert room.ask(f"{path}/disputes", room.issue("analyst"), body=claim).status == 403
    assert [room.ask(f"{path}/disputes", player, body=claim).status for _ in "12"] == [200, 200]
    (dispute,) = room.ask(path).json["disputes"]
    assert (dispute["player"], dispute["claim"]) == ("Gus", "I had trips.")
    assert room.ask(path, **{"as": "0"}).json["disputes"] == []
    decision = {"request_id": "2", "dispute": dispute["event"], "outcome": 1, "decision": "Yes"}
    assert room.ask(f"{path}/decisions", player, body=json.dumps(decision)).status == 403


def test_with_a_certificate_the_page_is_under_tls_and_a_store_that_is_away_is_said_so(tmp_path):
    authority, pem = trustme.CA(), tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    context = ssl.create_default_context(cadata=authority.cert_pem.bytes().decode())
    with Server(tmp_path, "--tls-cert", pem, "--tls-key", pem) as server:

        def ask(path):
            with closing(
                HTTPSConnection(urlsplit(url_of(server)).netloc, context=context)
            ) as https:
                https.request("GET", path, headers={"Authorization": f"Bearer {server.token}"})
                answer = https.getresponse()
                return answer.status, answer.read().decode()

        assert ask("/api/hands")[0] == 200
        with closing(sqlite3.connect(server.store, isolation_level=None)) as database:
            database.execute("ALTER TABLE hands RENAME TO elsewhere")
        status, text = ask("/api/hands")
        assert status == 503 and "The store cannot be reached just now" in text
        assert ask("/healthz")[0] == 200


def test_allow_host_takes_a_name_and_not_a_url(tmp_path):
    done = run("serve", "--allow-host", "https://hands.example/", cwd=tmp_path)
    assert done.returncode == 2 and "takes a name alone" in done.stderr
