"""A token that is held to a site has that site's hands and no others, by every way in."""

import json
from hashlib import sha256
from itertools import islice
from types import SimpleNamespace

import pytest

import cardspeak
from cardspeak.v1 import events_pb2, hand_pb2
from cardspeak.v1 import poker_pb2 as poker
from serving import Server, dealt, fails, fetch, holdem, url_of, walked
from stores import on_sqlite_alone
from support import call, eventually, json_lines, phh

NO_HAND = "0" * 32


def at(site, **details):
    return holdem(details=hand_pb2.Details(site=site, **details))


def text_of(site, number):
    return phh("p3 f", "p1 f", venue=site, hand=number)


@pytest.fixture(scope="module")
def two(tmp_path_factory, new_store):
    """Site A has a live hand and a disputed one. Site B has one hand, stored after them."""
    folder = tmp_path_factory.mktemp("sites")
    with Server(folder, store=new_store(folder)) as server:
        a, b = server.client(site="A"), server.client(site="B")
        live, ended = dealt(a, opening=at("A")), walked(a, opening=at("A"), request_id="1")
        dispute = a.open_dispute(ended.id, "A's own business", seat=0).dispute.dispute
        own = walked(b, opening=at("B"), request_id="1")
        yield SimpleNamespace(
            server=server, a=a, b=b, live=live.id, ended=ended.id, dispute=dispute, own=own.id
        )


def refusal(act, hand_id):
    with fails("NOT_FOUND", "NO_SUCH_HAND") as caught:
        act(hand_id)
    return str(caught.value).replace(hand_id, "ID")


@pytest.mark.parametrize("role", ["platform", "auditor", "analyst"])
def test_another_site_s_hand_is_the_same_as_no_hand(two, role):
    client = two.server.client(role, site="B")
    acts = [
        client.hand,
        client.events,
        client.report,
        client.evidence,
        lambda hand: next(client.subscribe(hand_id=hand)),
    ]
    if role != "analyst":
        acts += [
            lambda hand: client.open_dispute(hand, "mine"),
            lambda hand: client.close_dispute(hand, two.dispute, events_pb2.OUTCOME_REJECTED, "no"),
        ]
    if role == "platform":
        acts += [
            lambda hand: client.record(hand, poker.Payout(seat=0, amount=15)),
            lambda hand: client.record(hand, poker.Fold(seat=2), expected_version=99),
            lambda hand: client.redeal(hand, ["2c2d", "3c3d", "4c4d"]),
        ]
    for act in acts:
        assert refusal(act, two.live) == refusal(act, two.ended) == refusal(act, NO_HAND)
    assert two.a.hand(two.live).state.version == 5
    assert client.report(two.own).verdict == "clean"


@pytest.mark.parametrize("role", ["platform", "auditor", "analyst"])
def test_searches_and_subscriptions_keep_to_the_site(two, role):
    client = two.server.client(role, site="B")
    for wanted in ({}, {"player": "Ann"}, {"verdict": "clean"}):
        assert {each.site for each in client.hands(**wanted)} == {"B"}
    assert [*client.hands(live=True), *client.hands(disputed=True)] == []
    assert {event.hand_id for event in islice(client.subscribe(), 11)} == {two.own}


def test_a_search_may_name_a_site_but_not_get_past_its_token_s(two):
    def on_page(path, site):
        return fetch(url_of(two.server), path, two.server.issue("auditor"), site=site)

    assert {each.site for each in two.server.client().hands(site="A")} == {"A"}
    assert {each["site"] for each in on_page("/api/hands", "B").json["hands"]} == {"B"}
    assert 'site named "b"' in on_page("/api/why-no-hands", "b").json["message"]
    auditor, ann = (
        two.server.client("auditor", site="B"),
        two.server.client("player", player="Ann", site="B"),
    )
    assert two.own in [each.hand_id for each in ann.hands(site="B")]
    for search in (auditor.hands, ann.hands, auditor.investigate):
        with fails("PERMISSION_DENIED", "NOT_YOUR_SITE"):
            list(search(site="A"))


def test_the_page_does_not_count_another_player_s_dispute_among_a_hand_s_events(two):
    def version(player):
        token = two.server.issue("player", player=player, site="A")
        return fetch(url_of(two.server), f"/api/hands/{two.ended}", token).json["version"]

    assert version("Bo") < two.dispute <= version("Ann")


def test_an_investigation_keeps_to_the_site(two):
    found = two.server.client("auditor", site="B").investigate()
    assert (
        found.total == len(list(two.b.hands())) < len(list(two.server.client().hands(live=False)))
    )


def test_an_investigation_of_a_site_with_no_hands_does_not_call_the_store_empty(two):
    found = two.server.client("auditor", site="Misspelt").investigate()
    assert "no hands of the site" in found.json


@pytest.mark.parametrize("site", ["A", "b", ""])
def test_a_hand_cannot_be_started_for_another_site(two, site):
    with fails("PERMISSION_DENIED", "NOT_YOUR_SITE"):
        dealt(two.b, opening=at(site))


def test_an_import_refuses_another_site_s_hands_whether_or_not_they_are_stored(two):
    (stored,) = two.a.import_hands([text_of("A", 1)])
    known, unknown, own = two.b.import_hands([text_of("A", 1), text_of("A", 2), text_of("B", 1)])
    assert stored.hand_id and own.hand_id
    assert (known.hand_id, known.duplicate, known.unreadable) == ("", False, unknown.unreadable)
    assert 'for the site "B" alone' in known.unreadable
    assert list(two.a.hands(number="2")) == []


def test_another_site_s_file_of_the_same_name_has_no_say_in_what_is_a_duplicate(two):
    """These hands have no table, time or cards, so only their neighbours tell files apart."""

    def send(site, count):
        hands = (
            phh("p3 f", "p1 f", venue=site, holes=["????"] * 3, stacks=(100 * n, 1000, 1000))
            for n in range(1, count + 1)
        )
        text = "".join(f"[{n}]\n{hand}" for n, hand in enumerate(hands, 901))
        return [each.duplicate for each in two.server.client(site=site).import_hands([text])]

    assert send("E", 3) == [False] * 3
    assert send("F", 2) == [False] * 2
    assert send("F", 3) == [True, True, False]


def test_each_site_has_its_own_request_ids_which_outlast_a_token(two):
    assert two.own != two.ended
    assert dealt(two.server.client(site="B"), opening=at("B"), request_id="1").id == two.own


def test_only_an_auditor_is_told_which_token_sent_each_event(two):
    first, second = (two.server.issue("platform", site="A") for _ in range(2))
    hand = dealt(two.server.client(token=first), opening=at("A"))
    two.server.client(token=second).record(hand.id, poker.Fold(seat=2), poker.Fold(seat=0))
    senders = [event.sent_by for event in two.server.client("auditor").events(hand.id)]
    assert senders == [first.split("_")[1]] * 6 + [second.split("_")[1]] * 2
    assert {event.sent_by for event in two.a.events(hand.id)} == {""}
    (imported,) = two.server.client(token=second).import_hands([text_of("A", 3)])
    events = two.server.client("auditor").events(imported.hand_id)
    assert {event.sent_by for event in events} == {second.split("_")[1]}


def test_the_page_keeps_to_the_site(two):
    auditor, platform = (two.server.issue(role, site="B") for role in ("auditor", "platform"))

    def ask(path, token=auditor, **more):
        return fetch(url_of(two.server), f"/api/{path}", token, **more)

    claim = json.dumps({"request_id": "page", "claim": "mine"})
    for path, body in (("", None), ("/what-if", None), ("/evidence", None), ("/disputes", claim)):
        other, none = (ask(f"hands/{hand}{path}", body=body) for hand in (two.ended, NO_HAND))
        assert (other.status, other.text) == (404, none.text)
    assert {each["site"] for each in ask("hands").json["hands"]} == {"B"}
    assert ask("hands", number=two.ended).json["hands"] == ask("disputes").json["hands"] == []

    ask("upload/keep", platform, body=text_of("A", 77), name="a.phh")
    assert list(two.a.hands(number="77")) == []

    result = eventually(lambda: ask("investigation").json.get("result"))
    assert result["filters"]["site"] == "B"


def test_a_page_cannot_start_from_another_s_hand_and_so_tell_its_date(two):
    """The three hands are stored last, and site C's was played between the other two."""
    days = [("D", 1), ("D", 3), ("C", 2)]
    texts = [phh("p3 f", "p1 f", venue=site, year=2020, month=1, day=day) for site, day in days]
    operator = two.server.client()
    *_, other = operator.import_hands(texts)
    position = next(operator.subscribe(hand_id=other.hand_id, after=0)).position
    token = two.server.issue("analyst", site="D")

    def page(after):
        return fetch(url_of(two.server), "/api/hands", token, after=after).json["hands"]

    assert page(position) == page(position + 1)  # At the second no hand starts.


@on_sqlite_alone
def test_one_site_s_investigations_do_not_push_out_another_s(two):
    def ask(token, run):
        return fetch(url_of(two.server), "/api/investigation", token, run=run).json

    patient, busy = (two.server.issue("auditor", site=site) for site in "BA")
    eventually(lambda: "result" in ask(patient, "kept"))
    for run in range(9):
        ask(busy, run)
    assert "result" in ask(patient, "kept")


def test_release_0_2_0_cannot_find_a_token_that_it_would_not_hold_to_its_site(two):
    def is_found(token):
        """As that release looks a token up."""
        with cardspeak.open_store(two.server.store) as store:
            query = "SELECT 1 FROM tokens WHERE hash = ?"
            return bool(store.history.database.rows(query, sha256(token.encode()).digest()))

    issue = two.server.issue
    assert is_found(issue("auditor")) and is_found(issue("player", player="Ann", site="A"))
    assert not any(is_found(issue(role, site="A")) for role in ("platform", "auditor", "analyst"))


def test_a_new_platform_token_says_which_sites_once_there_are_several(tmp_path, new_store):
    store = new_store(tmp_path)

    def issue(*options):
        return call("token", "issue", "--role", "platform", *options, "--store", store)

    for site in "AB":
        assert issue("--label", f"before {site}").returncode == 0
        (tmp_path / "hand.phh").write_text(text_of(site, 1))
        call("import", tmp_path / "hand.phh", "--store", store)
    refused = issue()
    assert refused.returncode == 2 and "--all-sites" in refused.stderr
    assert issue("--site", "A", "--all-sites").returncode == 2
    assert issue("--site", "A").returncode == issue("--all-sites").returncode == 0
    listed = json_lines(call("token", "list", "--json", "--store", store))
    reach = [(each["site"], each["all_sites"]) for each in listed]
    assert reach == [("", True), ("", True), ("A", False), ("", True)]
    assert call("token", "list", "--store", store).stdout.count("(all)") == 3
    with cardspeak.open_store(store, write=True) as opened, pytest.raises(ValueError, match="site"):
        opened.tokens.issue("platform")
