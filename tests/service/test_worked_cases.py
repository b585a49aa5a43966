"""The worked cases, a fact at a time over a socket, against what `audit` says of their files."""

import json
import random
from collections import Counter
from contextlib import suppress

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from cardspeak.client import Refused, fact
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1 import state_pb2
from serving import as_messages
from stores import on_sqlite_alone
from support import CASES, audit_one

TEXTS = {path.stem: path.read_text("utf-8") for path in sorted(CASES.rglob("*.toml"))}
REPORTS = {name: cardspeak.audit_text(text)[0] for name, text in TEXTS.items()}
PLAYABLE = [n for n, r in REPORTS.items() if r.verdict not in ("unreadable", "unsupported")]
CLAIMS = {"payout", "rake", "settlement", "jackpot"}  # Money that has moved is never refused.


def comparable(line):
    """Without what only a file can give."""
    line = json.loads(line)
    for finding in line["findings"]:
        finding["message"] = finding["message"].removeprefix(f"Line {finding.pop('line')}: ")
    return {key: value for key, value in line.items() if key not in ("source", "hand", "line")}


def without_the_verdict(line):
    return {key: value for key, value in line.items() if key not in ("verdict", "cause")}


def without_payment_notes(line):
    about_payment = ("no payment on record", "gives no payouts")
    findings = [f for f in line["findings"] if not any(s in f["message"] for s in about_payment)]
    return line | {"findings": findings}


def reported(client, hand_id):
    return client.stub.GetReport(pb.GetReportRequest(hand_id=hand_id), metadata=client.metadata)


def faults(report):
    return {found.rule for found in report.findings if found.severity == "violation"}


def assert_says_the_same(message, line):
    def amounts(holder, name):
        return dict(getattr(holder, name).by_player) if holder.HasField(name) else None

    def optional(holder, name):
        return getattr(holder, name) if holder.HasField(name) else None

    assert (message.verdict, message.status) == (line["verdict"], line["status"])
    assert (amounts(message, "net"), optional(message, "rake")) == (line["net"], line["rake"])
    assert (message.owed, amounts(message, "refunds")) == (line["owed"], line.get("refunds"))
    assert message.showdown_order == line["showdown_order"]
    assert [(p.amount, p.eligible, amounts(p, "won")) for p in message.pots] == [
        (p["amount"], p["eligible"], p["won"]) for p in line["pots"]
    ]
    assert [(f.rule, optional(f, "player"), optional(f, "event")) for f in message.findings] == [
        (f["rule"], f["player"], f["event"]) for f in line["findings"]
    ]
    scored = message.thirteen
    assert scored.points == (line.get("points") or {})
    assert [pair.total for pair in scored.pairs] == [p["total"] for p in line.get("pairs", ())]
    assert {name: optional(rows, "back") for name, rows in scored.rows.items()} == {
        name: rows["back"] for name, rows in line.get("rows", {}).items()
    }
    assert scored.diagnosis.explained_by == (line.get("diagnosis") or {}).get("explained_by", [])


@on_sqlite_alone
@pytest.mark.parametrize("name", PLAYABLE)
def test_an_observed_case_gets_the_audit_s_report(platform, auditor, name):
    opening, rules, facts = as_messages(TEXTS[name])
    hand = platform.start_hand(opening, rules=rules, observe=True)
    for each in facts:
        last = hand.record(each)
    response, expected = reported(auditor, hand.id), comparable(REPORTS[name].to_json())
    assert comparable(response.json) == expected
    assert_says_the_same(response.report, expected)
    assert last.events[-1].receipt.verdict == expected["verdict"]


@on_sqlite_alone
@pytest.mark.parametrize("name", PLAYABLE)
def test_enforce_refuses_a_case_at_its_fault_and_stores_nothing_of_it(platform, auditor, name):
    opening, rules, facts = as_messages(TEXTS[name])
    report, hand = REPORTS[name], None
    illegal = faults(report) - CLAIMS
    # A card that comes twice is a ruling once the floor calls it, but no live deal may hold one.
    rulings = {found.rule for found in report.findings if found.severity == "ruling"}
    allowed = illegal | ({"fouled-deck"} if rulings & {"fouled-deck", "late-claim"} else set())
    try:
        hand = platform.start_hand(opening, rules=rules)
        for each in facts:
            hand.record(each)
    except Refused as refusal:
        assert refusal.rule in allowed
        if hand is not None:
            assert len(auditor.events(hand.id)) == hand.state.version + 1
            assert list(refusal.legal_actions) == list(hand.state.legal_actions)
    else:
        assert not illegal
        live, audited = comparable(reported(auditor, hand.id).json), comparable(report.to_json())
        if live.get("cause") == "unpaid":  # A file may leave the payouts out, and a platform not.
            assert (audited["verdict"], live["verdict"]) == ("clean", "undetermined")
            assert "payouts" in audited["unchecked"]
            live, audited = (without_the_verdict(each) for each in (live, audited))
        assert without_payment_notes(live) == without_payment_notes(audited)


@on_sqlite_alone
def test_every_case_can_be_sent_as_text(platform, auditor):
    results = list(platform.import_hands(TEXTS.values()))
    assert [result.verdict for result in results] == [r.verdict for r in REPORTS.values()]
    for result, report in zip(results, REPORTS.values(), strict=True):
        if report.verdict == "unreadable":
            assert (result.hand_id, result.unreadable) == ("", report.findings[0].message)
        else:
            line = reported(auditor, result.hand_id).json
            assert comparable(line) == comparable(report.to_json())
            assert auditor.hand(result.hand_id).state.phase == state_pb2.PHASE_CLOSED


def test_every_case_can_be_sent_whole_and_again(own_server):
    platform, auditor = own_server.client(), own_server.client("auditor")
    hands = []
    for name in PLAYABLE:
        opening, rules, facts = as_messages(TEXTS[name])
        opening = type(opening).FromString(opening.SerializeToString())
        opening.details.number = name
        hands.append(pb.RecordedHand(facts=[fact(opening), *facts[:-1]], rules=rules))
    first, again = (list(platform.import_hands(hands, batch=60)) for _ in range(2))
    assert [(r.hand, r.duplicate) for r in first] == [(name, False) for name in PLAYABLE]
    assert [(r.hand_id, r.duplicate) for r in again] == [(r.hand_id, True) for r in first]
    for name, result in zip(PLAYABLE, first, strict=True):
        line = reported(auditor, result.hand_id).json
        assert comparable(line) == comparable(REPORTS[name].to_json())


@pytest.mark.parametrize("seed", range(13))
def test_the_legal_actions_are_exactly_those_that_enforce_accepts(platform, rng):
    """Each bound is accepted, and a chip beyond it is refused, wherever a random hand leads."""
    dealer = Dealer(rng)
    opening, rules, facts = as_messages(dealer.text(actions=[]))
    hand = platform.start_hand(opening, *facts[:-1], rules=rules)
    streets = ["".join(dealer.board[:3]), *dealer.board[3:]]
    while hand.state.phase != state_pb2.PHASE_SETTLEMENT:
        if hand.state.phase == state_pb2.PHASE_BOARD:
            hand.record(poker.Board(cards=streets.pop(0)))
            continue
        seat, legal = hand.state.to_act, {a.move: a for a in hand.state.legal_actions}
        choices = [poker.Show(seat=seat)] if state_pb2.MOVE_SHOW in legal else []
        if state_pb2.MOVE_CHECK in legal:
            choices.append(poker.Check(seat=seat))
        if call := legal.get(state_pb2.MOVE_CALL):
            choices += [poker.Call(seat=seat, amount=call.amount)] * 3 + [poker.Fold(seat=seat)]
            with pytest.raises(Refused):
                hand.record(poker.Check(seat=seat))
        if wager := legal.get(state_pb2.MOVE_BET) or legal.get(state_pb2.MOVE_RAISE):
            sizes = wager.sizes or [wager.min_to, wager.max_to]
            choices.append(poker.Bet(seat=seat, to=rng.choice(sizes)))
            price = max(player.bet for player in hand.state.players)
            for to in {wager.max_to + 1, wager.min_to - 1} - {price}:
                with pytest.raises(Refused):
                    hand.record(poker.Bet(seat=seat, to=to))
        hand.record(rng.choice(choices))
    due = Counter()
    for pot in platform.report(hand.id).pots:
        due.update({name: int(chips) for name, chips in pot.won.by_player.items()})
    names = list(opening.players)
    payouts = [poker.Payout(seat=names.index(name), amount=due[name]) for name in due]
    assert hand.close(*payouts).verdict == "clean"


def test_a_whole_random_hand_is_one_command(platform):
    for seed in range(25):
        dealer = Dealer(random.Random(seed))
        text = dealer.text(finishing_stacks=dealer.finishing_stacks())
        opening, rules, facts = as_messages(text)
        report = platform.start_hand(opening, rules=rules, observe=True).record(*facts).report
        assert_says_the_same(report, json.loads(audit_one(text).to_json()))


@pytest.mark.parametrize("seed", range(15))
def test_what_a_platform_is_told_without_the_cards_is_what_the_cards_give(platform, auditor, rng):
    """Whatever enforce lets through of a hand full of incidents, refusals skipped."""
    opening, rules, facts = as_messages(with_incidents(rng, Dealer(rng)))
    hand, states = platform.start_hand(opening, rules=rules), []
    for each in facts:
        with suppress(Refused):
            states.append(hand.record(each).state)
    for told in states:
        true = auditor.hand(hand.id, at=told.version).state
        for player in (*told.players, *true.players):
            player.ClearField("cards")
        assert told == true
