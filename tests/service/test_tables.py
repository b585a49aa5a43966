"""A table run from its seats: the next hand, payouts, own ids, tokens and abandoned hands."""

import random
import runpy
import time

import pytest

from cardspeak.v1 import events_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import state_pb2 as state
from cardspeak.v1 import thirteen_pb2 as thirteen
from cardspeak.v1.hand_pb2 import Details
from cardspeak.v1.service_pb2 import Rules, TableSeat
from serving import ROWS, Server, dealt, fails, fetch, holdem, thirteen_dealt, url_of, walked
from stores import on_sqlite_alone
from support import HOLES, ROOT, call, json_lines

SCHEDULE = """
[[rake]]
table = "scheduled"
percent = 5
rounding = "down"

[[fee]]
table = "scheduled"
amount = 2
"""
NAMES = dict(enumerate(["Ann", "Bo", "Cy", "Di", "Ed", "Flo"], 1))


@pytest.fixture(scope="module")
def server(tmp_path_factory, new_store):
    folder = tmp_path_factory.mktemp("tables")
    (folder / "schedule.toml").write_text(SCHEDULE)
    options = "--abandon-after", 1, "--schedule", folder / "schedule.toml"
    with Server(folder, *options, store=new_store(folder)) as running:
        yield running
    assert [line for line in running.lines() if line["level"] == "error"] == []


def table(name, tournament="", game=poker.GAME_HOLDEM, limit=poker.LIMIT_NO_LIMIT, **stakes):
    stakes = poker.Stakes(**stakes or {"small_blind": 5, "big_blind": 10})
    details = Details(table=name, tournament=tournament)
    return poker.PokerStarted(game=game, limit=limit, stakes=stakes, details=details)


def seats(*numbers, **chips):
    return [TableSeat(number=n, player=NAMES[n], chips=chips.get(NAMES[n], 1000)) for n in numbers]


def posts(client, hand):
    """The forced bets in words, such as "Bo small 5"."""
    names = [each.name for each in hand.state.players]
    facts = [each.fact.post for each in client.events(hand.id) if each.fact.HasField("post")]
    return [
        f"{names[post.seat]} {poker.Forced.Name(post.kind).split('_')[1].lower()} {post.amount}"
        for post in facts
    ]


def deal(hand):
    hand.record(*(poker.HoleCards(seat=p.seat, cards=HOLES[p.seat]) for p in hand.state.players))


def play_out(hand, choice=0):
    """Everyone makes the same choice: 0 folds, and 1 checks or calls."""
    boards = iter(("2c7d9h", "Jd", "3d"))
    while hand.state.phase != state.PHASE_SETTLEMENT:
        if hand.state.phase == state.PHASE_BOARD:
            hand.record(poker.Board(cards=next(boards)))
        else:
            hand.act(hand.state.legal_actions[choice * (hand.state.phase == state.PHASE_BETTING)])
    return hand.payouts()


def next_walk(client, opening, sitting, **options):
    hand = client.next_hand(opening, sitting, **options)
    posted = posts(client, hand)
    deal(hand)
    assert hand.close(*play_out(hand).facts).verdict == "clean"
    return posted, hand.state.players[-1].name


def test_the_blinds_go_round_as_players_come_and_go(platform):
    def step(*numbers):
        return next_walk(platform, table("round"), seats(*numbers))

    assert step(1, 2, 4, 5) == (["Bo small 5", "Di big 10"], "Ann")
    # Cy sits down between the button and the small blind, and has to let the button pass.
    assert step(1, 2, 3, 4, 5) == (["Di small 5", "Ed big 10"], "Bo")
    assert step(1, 2, 3, 4, 5) == (["Ed small 5", "Ann big 10", "Cy new 10"], "Di")
    # Ann leaves after her big blind, so the small blind is dead, and then the button.
    assert step(2, 3, 4, 5) == (["Bo big 10"], "Ed")
    assert step(2, 3, 4, 5) == (["Bo small 5", "Cy big 10"], "Ed")
    assert step(2, 3) == (["Cy small 5", "Bo big 10"], "Cy")
    assert step(2, 3, 6) == (["Bo small 5", "Cy big 10"], "Bo")
    assert step(2, 3, 6) == (["Cy small 5", "Flo big 10"], "Bo")


def test_antes_short_stacks_and_games_with_no_blinds(platform):
    def first(name, sitting, **game):
        rules = game.pop("rules", None)
        return posts(platform, platform.next_hand(table(name, **game), sitting, rules=rules))

    stakes = {"small_blind": 5, "big_blind": 10, "ante": 10, "antes": poker.ANTES_BIG_BLIND}
    short = seats(1, 2, 3, Cy=8)
    assert first("blind first", short, **stakes) == ["Bo small 5", "Cy big 8"]
    ante_first = first("ante first", short, rules="online", **stakes)
    assert ante_first == ["Cy ante 8", "Bo small 5", "Cy big 0"]
    stud = {"game": poker.GAME_STUD, "limit": poker.LIMIT_FIXED_LIMIT, "min_bet": 4, "big_bet": 8}
    assert first("stud", seats(2, 1), ante=1, bring_in=2, **stud) == ["Ann ante 1", "Bo ante 1"]
    button_game = table("button", ante=2, button_blind=2)
    buttons = [next_walk(platform, button_game, seats(1, 2, 3)) for _ in range(2)]
    assert [each[0][-1] for each in buttons] == ["Ann button 2", "Bo button 2"]


def test_a_table_plays_one_hand_at_a_time_and_a_void_hand_moves_nothing(platform):
    next_walk(platform, table("busy"), seats(1, 2, 3))
    void = platform.next_hand(table("busy"), seats(1, 2, 3), request_id="once")
    assert platform.next_hand(table("busy"), seats(1, 2, 3), request_id="once").id == void.id
    with fails("FAILED_PRECONDITION", "TABLE_BUSY"):
        platform.next_hand(table("busy"), seats(1, 2, 3))
    namesake = platform.next_hand(table("busy", tournament="7"), seats(1, 2, 3), button=2)
    assert posts(platform, namesake) == ["Cy small 5", "Ann big 10"]
    void.record(poker.HandCancelled())
    assert dict(void.payouts().stacks) == dict.fromkeys(["Ann", "Bo", "Cy"], 1000)
    void.close()
    assert next_walk(platform, table("busy"), seats(1, 2, 3))[0] == posts(platform, void)

    for code, reason, opening, sitting in (
        ("FAILED_PRECONDITION", "TOO_FEW_PLAYERS", table("busy"), seats(1, 2, Bo=0)),
        ("INVALID_ARGUMENT", "SAME_SEAT", table("busy"), seats(1, 2, 2)),
        ("INVALID_ARGUMENT", "NEGATIVE", table("busy"), seats(1, 2, Bo=-1)),
        ("INVALID_ARGUMENT", "MISSING", table(""), seats(1, 2)),
        ("INVALID_ARGUMENT", "TABLE_PLAYERS", holdem(details=Details(table="x")), seats(1, 2)),
    ):
        with fails(code, reason):
            platform.next_hand(opening, sitting)


@on_sqlite_alone
def test_the_example_and_a_restless_table_pass_an_investigation(server, platform, capsys):
    random.seed(5)
    example = runpy.run_path(str(ROOT / "docs" / "examples" / "table.py"))
    example["main"]("10", server.address, str(server.token_file))
    assert [line.split()[1] for line in capsys.readouterr().out.splitlines()] == ["clean,"] * 10

    chips = dict.fromkeys(NAMES.values(), 1000)
    for number in range(11, 41):
        sitting = seats(*random.sample([*NAMES], random.choice((3, 5, 5, 6, 6))), **chips)
        sitting[0].waits_for_big_blind = True
        hand = platform.next_hand(table("Lyra"), sitting, number=f"Lyra-{number}")
        hand.record(*(poker.LeftTable(seat=each.seat) for each in hand.state.players))
        hand.record(*(poker.HoleCards(seat=each.seat, cards="????") for each in hand.state.players))
        chips |= (due := hand.payouts()).stacks
        assert hand.close(*due.facts).verdict == "clean"
    assert sum(chips.values()) == 6000

    found = server.client("auditor").investigate(table="Lyra")
    assert [each.message for each in found.findings if each.severity != "lead"] == []
    assert {"button", "stack-continuity"} <= {each.rule for each in found.checks if each.checked}


def test_payouts_have_the_rake_the_side_pots_and_the_odd_chip(platform):
    rules = Rules(preset="online", options={"rake.percent": "10", "rake.cap": "4"})
    hand = dealt(platform, ["AsKh", "AhKs", "QsQh"], holdem((101, 101, 50)), rules=rules)
    with fails("FAILED_PRECONDITION", "NOT_DECIDED"):
        hand.payouts()
    hand.record(poker.AllIn(seat=2, to=50), poker.AllIn(seat=0, to=101))
    hand.record(poker.AllIn(seat=1, to=101))
    hand.record(*(poker.Board(cards=cards) for cards in ("2c7d9h", "Jd", "3d")))
    with fails("FAILED_PRECONDITION", "NOT_DECIDED"):  # The answer would give their cards away.
        hand.payouts()
    due = play_out(hand)
    assert dict(due.stacks) == {"Cy": 148, "Ann": 50, "Bo": 50}
    hand.record(*due.facts[:2])
    assert list(hand.payouts().facts) == due.facts[2:]
    report = hand.close(*due.facts[2:])
    assert (report.verdict, report.rake) == ("clean", "4")

    scheduled = holdem(details=Details(table="scheduled"))
    hand = dealt(platform, ["AsKh", "AhKs", "4s5h"], scheduled, observe=True)
    due = play_out(hand, choice=1)
    taken = [(f.rake_taken.amount, f.rake_taken.fee) for f in due.facts if f.HasField("rake_taken")]
    assert taken == [(1, False), (2, True)]
    assert dict(due.stacks) == {"Ann": 1004, "Bo": 1003, "Cy": 990}
    assert hand.close(*due.facts).verdict == "clean"


def test_the_payout_of_a_thirteen_card_hand_is_its_result(platform):
    hand = thirteen_dealt(platform, rules=Rules(options={"unit": "50"}))
    hand.record(*(thirteen.Arranged(seat=seat, rows=rows) for seat, rows in enumerate(ROWS)))
    with fails("FAILED_PRECONDITION", "NOT_DECIDED"):
        hand.payouts()
    hand.due()
    (claim,) = hand.payouts().facts
    assert dict(claim.result_claimed.net) == {0: "-50", 1: "50"}
    assert hand.close(claim).verdict == "clean"


def test_a_player_who_leaves_folds_in_turn_unless_they_are_all_in(platform):
    hand = dealt(platform, opening=holdem((1000, 1000, 40)))
    left = hand.record(poker.LeftTable(seat=0))
    assert ([each.rule for each in left.findings], hand.state.to_act) == (["left-table"], 2)
    hand.record(poker.AllIn(seat=2, to=40), poker.LeftTable(seat=2))
    assert ([each.out for each in hand.state.players], hand.state.to_act) == ([1, 0, 0], 1)
    report = hand.close(*play_out(hand, choice=1).facts)
    assert (report.verdict, report.pots[0].eligible) == ("clean", ["Bo", "Cy"])


def test_a_platform_names_hands_by_its_own_ids(server, platform):
    north, south = (server.client(site=site) for site in ("North", "South"))
    ids = "t4/1071", "ab" * 16  # The second looks like one of the store's.
    for client, site in ((north, "North"), (south, "South")):
        for own in ids:
            hand = dealt(client, opening=holdem(details=Details(site=site, number=own)))
            client.record(own, poker.Fold(seat=2), poker.Fold(seat=0))
            assert hand.refresh().phase == state.PHASE_SETTLEMENT
            hand.close(*client.payouts(own).facts)
            dispute = client.open_dispute(own, "Why?").dispute.dispute
            client.close_dispute(own, dispute, events_pb2.OUTCOME_REJECTED, "It was right")
            assert client.report(own).verdict == "clean" and hand.id in client.evidence(own)
            assert next(client.subscribe(hand_id=own)).hand_id == hand.id
    assert server.client("player", player="Bo", site="South").hand(own).state.hand_id == hand.id
    with fails("FAILED_PRECONDITION", "AMBIGUOUS_HAND"):
        platform.hand(own)
    with fails("NOT_FOUND", "NO_SUCH_HAND"):
        server.client(site="West").record(own, poker.Fold(seat=2))


def test_an_issuer_gives_players_short_lived_tokens_that_hide_live_cards(server, platform):
    issuer_token = server.issue("issuer", site="Tokens")
    issuer, here = server.client(token=issuer_token), holdem(details=Details(site="Tokens"))
    brief = issuer.player_token("Bo", seconds=1)
    token = issuer.player_token("Bo").token
    bo, hand = server.client(token=token), dealt(platform, opening=here)

    def on_the_page(bearer):
        return fetch(url_of(server), f"/api/hands/{hand.id}", bearer)

    page = on_the_page(token)
    assert page.status == 200
    assert "Ks" not in f"{bo.hand(hand.id)}{bo.events(hand.id)}{page.text}"
    assert "Ks" in on_the_page(server.issue("player", player="Bo", site="Tokens")).text
    hand.close(*play_out(hand).facts)
    assert [each.cards for each in bo.hand(hand.id).state.players] == ["????", "KsKh", "????"]
    with fails("NOT_FOUND", "NOT_YOUR_HAND"):
        bo.hand(walked(platform).id)

    for refused in (
        lambda: platform.player_token("Bo"),
        lambda: bo.player_token("Ann"),
        lambda: issuer.hand(hand.id),
        lambda: next(issuer.subscribe()),
    ):
        with fails("PERMISSION_DENIED", "ROLE"):
            refused()
    assert on_the_page(issuer_token).status == 403
    with fails("INVALID_ARGUMENT", "OVER"):
        issuer.player_token("Bo", seconds=3601)
    assert "--site" in call("token", "issue", "--role", "issuer", "--store", server.store).stderr

    header, _, signature = token.split(".")
    anns = issuer.player_token("Ann").token.split(".")[1]
    time.sleep(max(0, brief.expires_at.seconds - time.time()))
    for bad in (brief.token, f"{header}.{anns}.{signature}", "a.b.c"):
        with fails("UNAUTHENTICATED", "BAD_TOKEN"):
            server.client(token=bad).hand(hand.id)
    call("token", "revoke", issuer_token, "--store", server.store)
    with fails("UNAUTHENTICATED", "BAD_TOKEN"):
        bo.hand(hand.id)


def test_a_hand_left_open_is_listed_as_abandoned_and_can_be_closed(server, platform):
    here, auditor = holdem(details=Details(table="quiet")), server.client("auditor")
    lost, ended = dealt(platform, opening=here), walked(platform, opening=here)
    time.sleep(1)
    listed = {each.hand_id: each.abandoned for each in auditor.hands(table="quiet")}
    assert listed == {lost.id: True, ended.id: False}
    assert [each.hand_id for each in auditor.hands(table="quiet", abandoned=True)] == [lost.id]
    listing = "hands", "--store", server.store, "--table", "quiet", "--abandoned", "--json"
    assert json_lines(call(*listing)) == []
    assert [each["id"] for each in json_lines(call(*listing, "--abandon-after", 1))] == [lost.id]

    assert auditor.close_abandoned(lost.id).verdict == "undetermined"
    assert list(auditor.hands(table="quiet", abandoned=True)) == []
    with fails("FAILED_PRECONDITION", "HAND_CLOSED"):
        auditor.close_abandoned(lost.id)
    assert call("verify", "--store", server.store).returncode == 0


def test_a_redeal_may_keep_its_number_and_does_not_bring_a_leaver_back(server, platform):
    void = platform.next_hand(table("again"), seats(1, 2, 3), number="again-1")
    void.record(poker.LeftTable(seat=2), poker.MisdealCalled(cause=poker.MISDEAL_CAUSE_OTHER))
    hand = platform.redeal("again-1", HOLES[:3], number="again-1")
    assert platform.hand("again-1").state.hand_id == hand.id
    assert [each.out for each in hand.state.players] == [False, False, True]
    assert hand.close(*play_out(hand).facts).verdict == "clean"
    found = call("investigate", "--store", server.store, "--table", "again", "--jobs", 1)
    assert (found.returncode, "altered re-deals: not found" in found.stdout) == (0, True)


@pytest.mark.parametrize(
    ("game", "stakes"),
    [
        (poker.GAME_RAZZ, {"ante": 1, "bring_in": 2}),
        (poker.GAME_DEUCE_TRIPLE_DRAW, {"small_blind": 2, "big_blind": 4}),
        (poker.GAME_COURCHEVEL_HI_LO, {"small_blind": 2, "big_blind": 4}),
    ],
)
def test_players_may_leave_any_game_at_any_time(platform, game, stakes):
    rng = random.Random(game)
    opening = table(
        f"game {game}", "", game, poker.LIMIT_FIXED_LIMIT, min_bet=4, big_bet=8, **stakes
    )
    for _ in range(3):
        hand, gone = platform.next_hand(opening, seats(1, 2, 3, 4, Di=5)), set()
        deck = hand.commit_deck()
        while hand.state.phase != state.PHASE_SETTLEMENT:
            if rng.random() < 0.2:
                gone.add(seat := rng.randrange(4))
                hand.record(poker.LeftTable(seat=seat))
            elif not deck.deal():
                is_betting = hand.state.phase == state.PHASE_BETTING
                assert hand.state.phase == state.PHASE_SHOWDOWN or hand.state.to_act not in gone
                hand.act(hand.state.legal_actions[is_betting])
        due = hand.payouts()
        assert (hand.close(*due.facts).verdict, sum(due.stacks.values())) == ("clean", 3005)
