"""Commands and queries, as a platform and its support staff use them."""

import signal
import uuid
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import pytest

from cardspeak.client import Refused, ServiceError, fact
from cardspeak.v1 import events_pb2, hand_pb2, state_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1 import thirteen_pb2 as thirteen
from serving import ROWS, Server, blinds_and_deal, dealt, fails, holdem, thirteen_dealt, walked
from support import call

UPHELD = events_pb2.OUTCOME_UPHELD


def new_id():
    return uuid.uuid4().hex


def legal(actions):
    return [(state_pb2.Move.Name(a.move), a.amount or (a.min_to, a.max_to)) for a in actions]


def test_the_state_says_whose_turn_it_is_and_what_they_may_do(platform):
    state = dealt(platform).state
    assert (state.phase, state.to_act, state.version) == (state_pb2.PHASE_BETTING, 2, 5)
    assert legal(state.legal_actions)[1:] == [("MOVE_CALL", 10), ("MOVE_RAISE", (20, 1000))]
    assert [(p.stack, p.bet) for p in state.players] == [(995, 5), (990, 10), (1000, 0)]


def test_a_cap_limits_the_raise_but_not_the_stack(platform):
    stakes = poker.Stakes(small_blind=5, big_blind=10, cap=300)
    state = dealt(platform, opening=holdem((None, 1000, 1000), stakes=stakes)).state
    assert legal(state.legal_actions)[2] == ("MOVE_RAISE", (20, 300))
    assert [p.stack for p in state.players if p.HasField("stack")] == [990, 1000]


def test_side_pots_form_in_the_state(platform):
    hand = dealt(platform, opening=holdem((100, 300, 300)))
    hand.record(poker.Bet(seat=2, to=300), poker.Call(seat=0, amount=95))
    hand.record(poker.Call(seat=1, amount=290))
    assert [(p.amount, p.eligible) for p in hand.state.pots] == [(300, [0, 1, 2]), (400, [1, 2])]
    assert all(player.all_in for player in hand.state.players)
    assert hand.state.phase == state_pb2.PHASE_BOARD


def test_a_wrong_card_count_shows_at_once_while_a_misdeal_can_still_be_called(platform, analyst):
    hand = dealt(platform, ["AsAh", "KsKhKd", "QsQh"])
    for state in (hand.state, analyst.hand(hand.id).state):
        counts = [(player.card_count, player.wrong_count) for player in state.players]
        assert counts == [(2, False), (3, True), (2, False)]
        assert state.misdeal_callable
    assert hand.record(poker.Call(seat=2, amount=10)).state.misdeal_callable
    assert not hand.record(poker.Fold(seat=0)).state.misdeal_callable
    assert analyst.hand(hand.id, at=6).state.misdeal_callable
    with pytest.raises(Refused, match="late-misdeal"):
        hand.record(poker.MisdealCalled(cause=poker.MISDEAL_CAUSE_WRONG_COUNT))


def test_a_refusal_has_the_rule_and_the_legal_actions_in_the_caller_s_language(server, platform):
    hand = dealt(platform)
    with pytest.raises(Refused, match="最少要加到 20") as caught:
        server.client(language="fr, zh-TW;q=0.8").record(hand.id, poker.Bet(seat=2, to=15))
    refusal = caught.value
    assert (refusal.code.name, refusal.rule) == ("FAILED_PRECONDITION", "min-raise")
    assert (refusal.findings[0].player, refusal.findings[0].cites) == ("Cy", "TDA 45")
    assert legal(refusal.legal_actions)[2] == ("MOVE_RAISE", (20, 1000))


def test_a_refusal_fits_its_trailer_however_long_the_names(server):
    names = [chr(0x1F004) * 199 + str(seat) for seat in range(10)]
    stakes = poker.Stakes(ante=1, small_blind=5, big_blind=10)
    opening = holdem([100] * 10, players=names, stakes=stakes)
    with pytest.raises(Refused) as caught:
        server.client(language="zh").start_hand(opening, poker.HoleCards(cards="AsAh"))
    assert caught.value.rule == "forced-bet"


def test_a_command_s_facts_are_stored_all_or_none(platform):
    hand = dealt(platform)
    with pytest.raises(Refused, match="out-of-turn"):
        hand.record(poker.Fold(seat=2), poker.Fold(seat=1))
    assert hand.refresh().version == 5
    assert [event.index for event in hand.record(poker.Fold(seat=2)).events] == [6]


def test_observe_stores_a_fault_and_reports_it(platform):
    response = dealt(platform, observe=True).record(poker.Bet(seat=2, to=15))
    assert [(found.rule, found.event) for found in response.findings] == [("min-raise", 6)]
    assert response.events[0].fact.bet.to == 15


def test_a_wrong_payout_is_stored_and_reported_even_in_enforce_mode(platform):
    hand = dealt(platform)
    hand.record(poker.Fold(seat=2), poker.Fold(seat=0), poker.Payout(seat=0, amount=10))
    assert platform.report(hand.id).provisional
    report = hand.close()
    assert (report.verdict, report.provisional) == ("faulty", False)
    assert report.owed == {"Ann": "-10", "Bo": "10"}
    with fails("FAILED_PRECONDITION", "HAND_CLOSED"):
        hand.record(poker.Fold(seat=1))


def test_the_second_of_two_thirteen_arrangements_or_results_never_replaces_the_first(platform):
    hand = thirteen_dealt(platform, observe=True)
    hand.record(thirteen.Arranged(seat=0, rows=ROWS[0]))
    assert [action.seat for action in hand.state.legal_actions] == [1]
    with fails("FAILED_PRECONDITION", "ALREADY_RECORDED"):
        hand.record(thirteen.Arranged(seat=0, rows=ROWS[0]))
    hand.record(thirteen.Arranged(seat=1, rows=ROWS[1]), thirteen.ResultClaimed(points={0: 3}))
    with fails("FAILED_PRECONDITION", "ALREADY_CLAIMED"):
        hand.record(thirteen.ResultClaimed(points={0: -1}))
    assert hand.close().owed == {"Ann": "-4"}


def test_rules_are_pinned_and_a_what_if_changes_nothing(platform):
    rules = pb.Rules(preset="online", options={"rake.percent": "5", "rake.cap": "1"})
    hand = walked(platform, paid=9, rules=rules)
    pinned = platform.hand(hand.id).rules.options
    assert (pinned["dealer"], pinned["rake.percent"]) == ("software", "5")
    stricter = pb.Rules(options={"rake.no_flop_no_drop": "true"})
    assert platform.report(hand.id, rules=stricter).verdict == "faulty"
    assert platform.report(hand.id).verdict == "clean"
    assert platform.report(hand.id, at=5).status == "open"
    with fails("INVALID_ARGUMENT"):
        platform.report(hand.id, rules="taiwan")
    with fails("OUT_OF_RANGE", "NO_SUCH_EVENT"):
        platform.report(hand.id, at=99)
    with fails("NOT_FOUND", "NO_SUCH_HAND"):
        platform.report(new_id())


# Retries and races


def test_a_retry_gets_the_first_answer_even_after_a_kill(own_server):
    platform = own_server.client()
    hand = dealt(platform, request_id="start")
    first = platform.record(hand.id, poker.Fold(seat=2), request_id="fold")
    platform.record(hand.id, poker.Fold(seat=0))
    own_server.stop(signal.SIGKILL)
    own_server.start()
    assert own_server.client().record(hand.id, poker.Fold(seat=2), request_id="fold") == first
    assert dealt(platform, request_id="start").state == hand.state
    assert [len(platform.events(each.hand_id)) for each in platform.hands()] == [8]


def test_a_request_id_with_other_content_is_refused(platform):
    one, other, request_id = dealt(platform), dealt(platform), new_id()
    one.record(poker.Fold(seat=2), request_id=request_id)
    for hand_id, action in ((one.id, poker.Fold(seat=0)), (other.id, poker.Fold(seat=2))):
        with fails("ALREADY_EXISTS", "REQUEST_ID_REUSED"):
            platform.record(hand_id, action, request_id=request_id)
    assert (one.refresh().version, other.refresh().version) == (6, 5)


def race(*commands):
    def attempt(command):
        try:
            return command()
        except ServiceError as error:
            return error

    with ThreadPoolExecutor(len(commands)) as pool:
        return list(pool.map(attempt, commands))


@pytest.mark.parametrize("observe", [False, True])
def test_of_racing_commands_for_one_turn_exactly_one_wins(server, platform, tmp_path, observe):
    """Half of them go to a second server on the same store."""
    actions = [poker.Call(seat=2, amount=10), *(poker.Bet(seat=2, to=n) for n in (30, 40))] * 2
    version = 5 if observe else None  # Where no rule may refuse, the version must.
    with Server(tmp_path, store=server.store) as second:
        clients = [platform, second.client(token=server.token)] * 3
        for _ in range(20):
            hand_id = dealt(platform, observe=observe).id
            results = race(
                *(
                    lambda c=c, a=a, hand_id=hand_id: c.record(hand_id, a, expected_version=version)
                    for c, a in zip(clients, actions, strict=True)
                )
            )
            lost = [result.code.name for result in results if isinstance(result, ServiceError)]
            assert lost == ["ABORTED" if observe else "FAILED_PRECONDITION"] * 5
            for client, seat in zip(clients[:2], (0, 1), strict=True):
                assert client.record(hand_id, poker.Fold(seat=seat)).state.version == 7 + seat


def test_copies_of_one_request_sent_at_once_take_effect_once(platform):
    request_id = new_id()
    hands = race(*[lambda: dealt(platform, request_id=request_id)] * 8)
    assert len({hand.id for hand in hands}) == 1


# Re-deals


def test_a_redeal_is_an_exact_replay_with_new_cards(server, platform, auditor):
    void = dealt(platform, rules="online", opening=holdem((100, 200, 300)))
    holes = ["2c2d", "3c3d", "4c4d"]
    with fails("FAILED_PRECONDITION", "NOT_VOID"):
        platform.redeal(void.id, holes)
    void.record(poker.Killed(seat=0, cause=poker.KILL_CAUSE_PENALTY))
    void.record(poker.MisdealCalled(cause=poker.MISDEAL_CAUSE_WRONG_SEAT))
    assert void.state.phase == state_pb2.PHASE_VOID
    with pytest.raises(Refused, match="fouled-deck"):
        platform.redeal(void.id, ["2c2d", "2c3d", "4c4d"])
    assert void.refresh().phase == state_pb2.PHASE_VOID

    again = platform.redeal(void.id, holes)
    assert [(p.stack, p.out) for p in again.state.players] == [(95, 1), (190, 0), (300, 0)]
    assert (again.state.redeal_of, again.state.to_act) == (void.id, 2)
    assert auditor.hand(again.id).rules == auditor.hand(void.id).rules
    assert auditor.report(void.id).refunds.by_player == {"Ann": "5", "Bo": "10"}
    assert auditor.hand(void.id).state.phase == state_pb2.PHASE_CLOSED
    with fails("ALREADY_EXISTS", "ALREADY_REDEALT"):
        platform.redeal(void.id, holes)
    assert "exact" in call("replay", again.id, "--store", server.store).stdout


# Disputes


def test_a_dispute_is_opened_with_the_ruling_and_closed_with_a_refund(server, platform, auditor):
    table = new_id()
    hand = walked(platform, to=0, opening=holdem(details=hand_pb2.Details(table=table)))
    before, bo = list(auditor.events(hand.id)), server.client("player", player="Bo")
    opened = bo.open_dispute(hand.id, "Ann was paid my pot")
    number = opened.dispute.dispute
    assert (opened.dispute.opened.seat, opened.report.owed) == (1, {"Ann": "-10", "Bo": "10"})
    assert auditor.hand(hand.id).disputes[0].opened.ruling.findings == ["payout 0", "payout 1"]
    assert [each.hand_id for each in auditor.hands(table=table, disputed=True)] == [hand.id]
    with fails("ALREADY_EXISTS", "ALREADY_DISPUTED"):
        bo.open_dispute(hand.id, "Again")
    with fails("PERMISSION_DENIED", "ROLE"):
        bo.close_dispute(hand.id, number, UPHELD, "Pay me")

    closed = auditor.close_dispute(hand.id, number, UPHELD, "Misdirected", refunds={1: 10}).closed
    assert (closed.outcome, closed.refunds) == (UPHELD, {1: "10"})
    assert bo.hand(hand.id).disputes[0].closed.decision == "Misdirected"
    assert not list(auditor.hands(table=table, disputed=True))
    events = auditor.events(hand.id)
    assert events[:-2] == before
    assert [e.WhichOneof("body") for e in events[-2:]] == ["dispute_opened", "dispute_closed"]
    with fails("FAILED_PRECONDITION", "DISPUTE_CLOSED"):
        auditor.close_dispute(hand.id, number, events_pb2.OUTCOME_REJECTED, "On second thoughts")
    assert call("replay", hand.id, "--store", server.store).returncode == 0


def test_a_dispute_needs_an_ended_hand_and_the_player_s_own_seat(server, platform):
    live, ended, ann = dealt(platform), walked(platform), server.client("player", player="Ann")
    with fails("FAILED_PRECONDITION", "HAND_LIVE"):
        platform.open_dispute(live.id, "Too early")
    with fails("PERMISSION_DENIED", "OTHER_SEAT"):
        ann.open_dispute(ended.id, "For a friend", seat=1)
    with fails("NOT_FOUND", "NO_SUCH_DISPUTE"):
        platform.close_dispute(ended.id, 3, UPHELD, "Of what?")
    number = platform.open_dispute(ended.id, "Check this").dispute.dispute
    for refunds in ({7: 1}, {0: -1}, {0: "NaN"}):
        with fails("INVALID_ARGUMENT"):
            platform.close_dispute(ended.id, number, UPHELD, "Yes", refunds=refunds)


# Lists and the log


def test_hands_are_listed_in_pages_and_by_filter(own_server):
    platform = own_server.client()
    for n in range(7):
        details = hand_pb2.Details(number=f"{n}", table=f"T{n % 2}", date=f"2020-01-0{n + 1}")
        walked(platform, to=0 if n in (2, 5) else 1, opening=holdem(details=details))
    live = thirteen_dealt(platform).id
    cy = own_server.client("player", player="Cy")
    for client in (own_server.client("auditor"), own_server.client("analyst"), cy):
        in_play = [] if client is cy else [live[:12]]

        def listed(client=client, **wanted):
            return [each.hand for each in client.hands(page_size=2, **wanted)]

        assert listed() == [*"0123456", *in_play]
        assert listed(table="T1", since="2020-01-03", until="2020-01") == ["3", "5"]
        assert listed(verdict="faulty") == listed(rule="payout", player="Ann") == ["2", "5"]
        assert listed(number="4") == listed(date="2020-01-05") == ["4"]
        assert (listed(live=True), len(listed(live=False))) == (in_play, 7)
        assert listed(player="Di") == []
    with fails("INVALID_ARGUMENT"):
        list(platform.hands(verdict="fauty"))


def test_a_subscription_resumes_from_its_position_across_a_restart(own_server):
    platform, analyst = own_server.client(), own_server.client("analyst")
    hand, events = dealt(platform), analyst.subscribe()
    seen = list(islice(events, 6))
    assert own_server.stop() == 0
    own_server.start()
    hand.record(poker.Fold(seat=2))
    other = dealt(platform)
    hand.record(poker.Fold(seat=0))
    seen += islice(events, 8)
    assert [event.position for event in seen] == list(range(1, 15))
    assert list(islice(analyst.subscribe(after=4), 10)) == seen[4:]
    assert [e.index for e in islice(analyst.subscribe(after=6, hand_id=hand.id), 2)] == [6, 7]
    assert {event.hand_id for event in seen[7:13]} == {other.id}
    with fails("OUT_OF_RANGE", "NO_SUCH_POSITION"):
        next(analyst.subscribe(after=15))


def test_a_subscriber_hears_of_what_another_process_imports(own_server, tmp_path):
    analyst = own_server.client("analyst")
    walked(own_server.client())
    stream = analyst.stub.Subscribe(pb.SubscribeRequest(), metadata=analyst.metadata, timeout=20)
    assert next(stream).position == 11
    (tmp_path / "one.toml").write_text('variant = "13"\nplayers = [{name = "A"}, {name = "B"}]')
    call("import", tmp_path / "one.toml", "--store", own_server.store)
    assert next(stream).events[0].fact.thirteen_started.players == ["A", "B"]


def test_one_bad_recorded_hand_does_not_stop_its_message(platform):
    def recorded(*facts):
        opening = holdem(details=hand_pb2.Details(number=new_id()))
        return pb.RecordedHand(facts=map(fact, [opening, *blinds_and_deal(), *facts]))

    good = recorded(poker.Fold(seat=2), poker.Fold(seat=0))
    hands = [recorded(poker.Fold(seat=9)), good, pb.RecordedHand(), good]
    results = list(platform.import_hands(hands))
    assert [result.verdict for result in results] == ["unreadable", "clean"] * 2
    assert "seat 9" in results[0].unreadable
    assert [result.duplicate for result in results] == [False, False, False, True]
