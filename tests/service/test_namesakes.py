"""A player's view is that very player's, at sites where others can have the same name."""

import json
from itertools import islice
from types import SimpleNamespace

import pytest

from builders.home_games import hand
from builders.site_hands import ignition, pokernow_log, written
from cardspeak.v1 import hand_pb2
from cardspeak.v1 import poker_pb2 as poker
from serving import Server, dealt, fails, fetch, holdem, url_of
from support import call, json_lines

FIRST, SECOND = "Ann @ aaaaaaaaaa", "Ann @ zzzzzzzzzz"


def game(number, cards, ann, bo="Bo @ bbbbbbbbbb"):
    """Ann's own log of a hand that she folds. Her show afterwards tells whose log it is."""
    entries = hand(
        f"Your hand is {cards}; Bo posts a small blind of 1; Cy posts a big blind of 2",
        "Ann folds; Bo folds; Uncalled bet of 1 returned to Cy; Cy collected 2 from pot",
        number=number,
    )
    entries.append(f'"{FIRST}" shows a {cards.split(",")[0]}.')
    return pokernow_log([e.replace(FIRST, ann).replace("Bo @ bbbbbbbbbb", bo) for e in entries])


@pytest.fixture(scope="module")
def room(tmp_path_factory, new_store):
    """The first Ann gets her token before the second is imported. They meet in hand 3."""
    folder = tmp_path_factory.mktemp("namesakes")
    with Server(folder, store=new_store(folder)) as server:

        def run(*arguments):
            return call(*arguments, "--store", server.store, cwd=folder)

        def store(name, text):
            (folder / name).write_text(text, encoding="utf-8")
            run("import", name)

        store("1.csv", game(1, "A♠, 9♥", FIRST))
        token = run("token", "issue", "--role", "player", "--player", "Ann", "--site", "PokerNow")
        store("2.csv", game(2, "K♠, 8♥", SECOND))
        store("3.csv", game(3, "Q♠, 7♥", SECOND, bo=FIRST))
        ids = {each["hand"]: each["id"] for each in json_lines(run("hands", "--json"))}
        store("4.txt", written(ignition, ann="Dealer"))
        yield SimpleNamespace(
            server=server, run=run, folder=folder, token=token.stdout.strip(), ids=ids
        )


def cards_in(evidence):
    return " ".join(str(event["says"]) for event in json.loads(evidence)["events"])


def test_a_token_never_comes_to_see_a_namesake(room):
    ann = room.server.client(token=room.token)
    assert [each.hand_id for each in ann.hands()] == [room.ids["1"], room.ids["3"]]
    assert "9h" in cards_in(ann.evidence(room.ids["1"]))
    assert "7h" not in cards_in(ann.evidence(room.ids["3"]))
    for name in (room.ids["2"], "2"):
        with fails("NOT_FOUND", "NOT_YOUR_HAND"):
            ann.evidence(name)
    other = room.server.client("player", player=SECOND, site="PokerNow")
    assert "7h" in cards_in(other.evidence(room.ids["3"]))
    assert next(islice(other.subscribe(after=0), 1)).hand_id == room.ids["2"]


def test_the_page_has_only_that_players_hands(room):
    def ask(path):
        return fetch(url_of(room.server), f"/api/{path}", room.token)

    assert {each["hand"] for each in ask("hands").json["hands"]} == {"1", "3"}
    assert [ask(f"hands/{room.ids[number]}").status for number in "12"] == [200, 404]


@pytest.mark.parametrize(
    "command",
    [
        ("token", "issue", "--role", "player", "--site", "PokerNow"),
        ("hands",),
        ("export", "--format", "phh", "--out", "both"),
    ],
)
def test_a_name_that_means_two_players_is_refused_with_the_choices(room, command):
    done = room.run(*command, "--player", "Ann")
    assert (done.returncode, done.stdout) == (2, "")
    assert f'"{FIRST}" or "{SECOND}"' in done.stderr


def test_commands_take_a_name_with_its_id(room):
    found = json_lines(room.run("hands", "--player", SECOND, "--json"))
    assert [each["hand"] for each in found] == ["2", "3"]
    assert len(json_lines(room.run("hands", "--player", "Cy", "--site", "PokerNow", "--json"))) == 3
    room.run("export", "--format", "ohh", "--out", "first", "--player", FIRST)
    audited = json_lines(call("audit", room.folder / "first", "--json"))
    assert [each["hand"] for each in audited] == ["1", "3"]
    evidence = ("evidence", room.ids["2"], "--out", "ann.json", "--player")
    assert [room.run(*evidence, name).returncode for name in (FIRST, SECOND)] == [2, 0]
    assert "8h" in cards_in((room.folder / "ann.json").read_text(encoding="utf-8"))


def test_a_position_gets_no_token(room):
    done = room.run(
        "token", "issue", "--role", "player", "--player", "Dealer", "--site", "Ignition"
    )
    assert (done.returncode, "not one player" in done.stderr) == (2, True)


def test_a_token_for_a_bare_name_has_no_seat_that_has_an_id(room):
    early = room.server.client("player", player="Ann", site="Lucky")
    details = hand_pb2.Details(site="Lucky", player_ids=["7", "8", "9"])
    live = dealt(room.server.client(site="Lucky"), opening=holdem(details=details))
    ann = room.server.client("player", player="Ann", site="Lucky")
    assert [[each.hand_id for each in c.hands()] for c in (early, ann)] == [[], [live.id]]


def seat_players(room, site, players, ids=()):
    details = hand_pb2.Details(site=site, player_ids=ids)
    return dealt(room.server.client(site=site), opening=holdem(players=players, details=details))


@pytest.mark.parametrize("own_id", ["8", ""])
def test_a_name_that_imitates_anothers_id_gets_no_token(room, own_id):
    site = f"Mimic{own_id}"
    seat_players(room, site, ["Ann", "Bo", "Cy"], ["7", "2", "3"])
    seat_players(room, site, ["Ann @ 7", "Bo", "Cy"], [own_id, "2", "3"])
    issue = ("token", "issue", "--role", "player", "--site", site, "--player")
    done = room.run(*issue, "Ann @ 7")
    assert (done.returncode, "has taken it as a name" in done.stderr) == (2, True)
    assert [room.run(*issue, name).returncode for name in ("Ann", "Ann @ 7 @ 8")] == [0, 0]


@pytest.mark.parametrize("short_lived", [True, False])
def test_a_guest_who_takes_a_name_and_id_as_a_name_sees_only_their_own_seat(room, short_lived):
    site = f"Guests{short_lived}"
    issuer = room.server.client("issuer", site=site)

    def signed_in(name, player_id):
        issue = ("token", "issue", "--role", "player", "--site", site, "--player", name)
        if short_lived:
            return room.server.client(token=issuer.player_token(name, player_id=player_id).token)
        return room.server.client(token=room.run(*issue, f"--player-id={player_id}").stdout.strip())

    ann, guest = signed_in("Ann", "7"), signed_in("Ann @ 7", "")
    hers = seat_players(room, site, ["Ann", "Bo", "Cy"], ["7", "2", "3"])
    theirs = seat_players(room, site, ["Ann @ 7", "Bo", "Cy"], ["", "2", "3"])
    both = seat_players(room, site, ["Ann", "Ann @ 7", "Cy"], ["7", "", "3"])
    both.record(poker.Fold(seat=2), poker.Fold(seat=0))
    both.close(poker.Payout(seat=1, amount=10))
    for reader, own, other, cards in (
        (ann, hers, theirs, ["AsAh", "????", "????"]),
        (guest, theirs, hers, ["????", "KsKh", "????"]),
    ):
        assert [each.hand_id for each in reader.hands()] == [own.id, both.id]
        assert [each.cards for each in reader.hand(both.id).state.players] == cards
        with fails("NOT_FOUND", "NOT_YOUR_HAND"):
            reader.hand(other.id)


def test_the_list_of_tokens_gives_a_players_id(room):
    grants = json_lines(room.run("token", "list", "--json"))
    (grant,) = (each for each in grants if each["id"] == room.token.split("_")[1])
    assert (grant["player"], grant["player_id"]) == ("Ann", "aaaaaaaaaa")
    assert "aaaaaaaaaa" in room.run("token", "list").stdout


def test_a_name_that_has_played_with_an_id_and_without_needs_to_be_told_which(room):
    for ids in ([], ["7", "2", "3"]):
        seat_players(room, "Both", ["Ann", "Bo", "Cy"], ids)
    issue = ("token", "issue", "--role", "player", "--site", "Both", "--player", "Ann")
    done = room.run(*issue)
    assert (done.returncode, "--player-id=" in done.stderr) == (2, True)
    assert room.run(*issue, "--player-id=").returncode == 0
    assert len(json_lines(room.run("hands", "--site", "Both", "--player", "Ann", "--json"))) == 2


def test_a_name_and_id_that_no_hand_has_is_said_to_be_taken_as_a_name(room):
    issue = ("token", "issue", "--role", "player", "--site", "PokerNow", "--player")
    told = ["--player-id" in room.run(*issue, name).stderr for name in ("Zed @ 11", FIRST)]
    assert told == [True, False]


def test_a_name_cannot_hold_what_the_store_parts_it_from_its_id_with(room):
    done = room.run("token", "issue", "--role", "player", "--site", "X", "--player", "Ann\x1f7")
    assert (done.returncode, "U+001F" in done.stderr) == (2, True)


def test_signing_up_as_hero_opens_nobodys_export(room):
    issuer = room.server.client("issuer", site="Heroes")
    seat_players(room, "Heroes", ["Hero", "Bo", "Cy"])
    own = seat_players(room, "Heroes", ["Hero", "Bo", "Cy"], ["1", "2", "3"])
    with fails("INVALID_ARGUMENT", "EXPORTER_NEEDS_ID"):
        issuer.player_token("Hero")
    hero = room.server.client(token=issuer.player_token("Hero", player_id="1").token)
    assert [each.hand_id for each in hero.hands()] == [own.id]


def test_a_site_with_no_ids_may_have_an_at_sign_in_a_name(room):
    own = seat_players(room, "Plain", ["Ann @ home", "Bo", "Cy"])
    seat_players(room, "Plain", ["Ann", "Bo", "Cy"])
    ann = room.server.client("player", player="Ann @ home", site="Plain")
    assert [each.hand_id for each in ann.hands()] == [own.id]
