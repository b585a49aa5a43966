"""A tournament's stream in the log: from imports and from a platform, and out again."""

import json
from decimal import Decimal

import pyarrow.parquet as pq
import pytest

import cardspeak
from cardspeak.v1 import tournament_pb2 as pb
from serving import Server, fails
from stores import events_in, of_format_1, sql
from support import call, json_lines
from tournaments.mtt import NUMBER, Tournament

SITE = "PokerStars"


@pytest.fixture(scope="module")
def robbed():
    return Tournament(1, players=12, fraud="lost-at-move")


@pytest.fixture(scope="module")
def files(robbed, tmp_path_factory):
    return robbed.write(tmp_path_factory.mktemp("files"))[:2]


@pytest.fixture(scope="module")
def store(files, tmp_path_factory, new_store):
    store = new_store(tmp_path_factory.mktemp("store"))
    (counts,) = json_lines(call("import", *files, "--store", store, "--json"))
    assert counts["summaries"] == 1
    return store


def test_an_import_stores_the_stream_once_and_it_verifies(store, files, robbed, tmp_path):
    size = len(events_in(store))
    (again,) = json_lines(call("import", *files, "--store", store, "--json"))
    assert (again["imported"], again["summaries"], len(events_in(store))) == (0, 0, size)
    assert call("copy", "--store", store, "--to", tmp_path / "copy.db").returncode == 0
    assert call("rebuild", "--store", tmp_path / "copy.db").returncode == 0
    (verified,) = json_lines(call("verify", "--store", tmp_path / "copy.db", "--json"))
    assert (verified["events"], verified["hands"]) == (size, len(robbed.hands))

    edit = "UPDATE stored_events SET state = CAST(replace(state, ?, ?) AS BLOB)"
    sql(tmp_path / "copy.db", edit, "Player A0", "Player Z0")
    assert call("verify", "--store", tmp_path / "copy.db").returncode == 1


def test_the_stored_summary_makes_the_record_whole(store, robbed):
    (line,) = json_lines(call("investigate", "--store", store, "--json", "--jobs", 1))
    assert (line["player"], Decimal(line["amount"])) == robbed.planted
    assert line["tournament"] == NUMBER


def test_only_a_summary_brings_an_old_store_to_the_new_format(files, tmp_path):
    store = of_format_1(tmp_path / "old.db")
    for file, stored_format in zip(files, (1, 2), strict=True):
        assert call("import", file, "--store", store).returncode == 0
        assert sql(store, "PRAGMA user_version") == [(stored_format,)]
    assert call("verify", "--store", store).returncode == 0


@pytest.mark.parametrize("anonymize", [False, True])
def test_parquet_has_its_tables(store, robbed, tmp_path, anonymize):
    with cardspeak.open_store(store) as opened:
        opened.export(tmp_path, anonymize=anonymize)
    names = ("tournaments", "tournament_events", "tournament_places", "tournament_findings")
    tables = [pq.read_table(tmp_path / name).to_pylist() for name in names]
    (row,), events, places, (finding,) = tables
    assert (row["tournament"], row["whole"], row["pool"]) == (NUMBER, True, 60)
    assert {event["kind"] for event in events} == {"entry", "move", "bounty", "place"}
    assert sum(place["prize"] for place in places) == 60
    assert finding["amount"] == robbed.planted[1]
    assert finding["player"] in pq.read_table(tmp_path / "players")["player"].to_pylist()
    assert ("Player " in json.dumps(tables, default=str)) != anonymize


def test_a_platform_states_terms_and_places_and_is_held_to_its_site(robbed, tmp_path, new_store):
    terms = pb.TournamentTerms(
        entries=3, buy_in=pb.BuyIn(prize="10", fee="1"), payouts=["70", "30"]
    )
    facts = [
        terms,
        pb.PlayerEntered(player="Ann", table="1", stack="1500"),
        pb.PlaceTaken(player="Bo", place=2, prize="9"),
        pb.PlaceTaken(player="Ann", place=1, prize="19.50"),
    ]
    schedule = tmp_path / "schedule.toml"
    schedule.write_text('[[tournament]]\nid = "8"\nstack = 2500\n')
    with Server(tmp_path, "--schedule", schedule, store=new_store(tmp_path)) as server:
        own, other = server.client(site="Acme"), server.client(site=SITE)
        stored = own.record_tournament("7", *facts, request_id="once")
        assert own.record_tournament("7", *facts, request_id="once") == stored
        assert stored.version == len(facts)
        (tournament,) = own.tournament("7")
        assert [(f.rule, f.player, f.amount) for f in tournament.findings] == [
            ("prize", "Ann", "1.50")
        ]
        first = next(own.subscribe(tournaments=True))
        assert (first.hand_id, first.tournament_opened.site) == (stored.tournament_id, "Acme")

        (summary,) = other.import_hands([robbed.summary()])
        assert next(other.subscribe(tournaments=True)).hand_id == summary.tournament_id
        assert [(each.site, each.number) for each in other.tournaments()] == [(SITE, NUMBER)]
        assert "Acme" in next(own.import_hands([robbed.summary()])).unreadable
        with fails("NOT_FOUND", "NO_SUCH_TOURNAMENT"):
            other.tournament("7", site="Acme")
        with fails("PERMISSION_DENIED", "NOT_YOUR_SITE"):
            other.record_tournament("7", terms, site="Acme")
        with fails("PERMISSION_DENIED", "ROLE"):
            server.client("player", player="Ann", site="Acme").tournament("7")
        with fails("NOT_FOUND", "NO_SUCH_HAND"):
            own.hand(stored.tournament_id)
        for wrong in (pb.PlaceTaken(player="Cy", prize="ten"), pb.TournamentTerms(payouts=["50"])):
            with fails("INVALID_ARGUMENT"):
                own.record_tournament("7", wrong)
        own.record_tournament("8", facts[1])
        assert own.tournament("8")[0].terms.stack == 2500  # From the server's schedule.
