"""Commands that share a commit, as `consume` sends them: several for each hand, in order."""

from datetime import timedelta

import pytest

import cardspeak
from cardspeak.client import fact
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.commands.writer import CommandWriter
from cardspeak.v1 import hand_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from serving import blinds_and_deal, holdem

PLATFORM = Reader(Role.PLATFORM)
ENDING = poker.Payout(seat=1, amount=10, with_uncalled=False), hand_pb2.HandClosed()


@pytest.fixture
def store(tmp_path, new_store):
    with cardspeak.open_store(new_store(tmp_path), write=True) as opened:
        yield opened
        opened.checkpoint()
        opened.verify()


def start(name):
    return pb.StartHandRequest(request_id=name, poker=holdem(), facts=map(fact, blinds_and_deal()))


def record(name, step, *facts):
    return pb.RecordRequest(request_id=f"{name} {step}", hand_id=name, facts=map(fact, facts))


def walk(name):
    folds = [record(name, seat, poker.Fold(seat=seat)) for seat in (2, 0)]
    return [start(name), *folds, record(name, "end", *ENDING)]


def commits(writer, requests):
    """Yields each commit's answers: a reason, or None for a command that needs no dead letter."""
    calls = [ServiceCall(each, PLATFORM, "en", f"at {n}") for n, each in enumerate(requests)]
    for answers in writer.by_commit(calls):
        yield [getattr(each, "reason", None) for each in answers]


def verdicts(store):
    return [each.verdict for each in store.hands()]


def test_whole_hands_share_one_commit_and_repeats_store_nothing(store):
    writer = CommandWriter(store.history)
    assert list(commits(writer, [*walk("a"), *walk("b")])) == [[None] * 8]
    head = store.history.head()
    again = commits(CommandWriter(store.history), [*walk("a"), *walk("b")])
    assert (list(again), store.history.head()) == ([[None] * 8], head)
    twice = commits(
        writer, [each for pair in zip(walk("c"), walk("c"), strict=True) for each in pair]
    )
    assert not any(map(any, twice))
    assert verdicts(store) == ["clean"] * 3


def test_a_hand_does_not_move_on_until_a_refusal_could_be_saved(store):
    first, *rest = walk("a")
    early = record("a", "early", poker.Bet(seat=0, to=30))
    sending = commits(CommandWriter(store.history), [first, early, *rest])
    assert (next(sending), next(sending), store.history.head()) == ([None], ["refused"], 6)
    assert list(sending) == [[None] * 3]
    assert verdicts(store) == ["clean"]


def test_a_record_that_was_refused_stays_refused_when_it_has_become_legal(store):
    first, cy_folds, *rest = walk("a")
    store.history.requests.save_refused(["at 2"])
    requests = [first, cy_folds, record("a", "early", poker.Bet(seat=0, to=30)), *rest]
    answers = [
        each for commit in commits(CommandWriter(store.history), requests) for each in commit
    ]
    assert (answers, verdicts(store)) == ([None] * 5, ["clean"])


def test_another_writer_makes_a_cached_hand_be_read_again(store):
    first, cy_folds, *rest = walk("a")
    ours, theirs = CommandWriter(store.history), CommandWriter(store.history)
    list(commits(ours, [first]))
    list(commits(theirs, [cy_folds]))
    assert not any(map(any, commits(ours, [*rest, *walk("b")])))
    assert verdicts(store) == ["clean"] * 2


def test_a_table_plays_hand_after_hand_by_its_own_numbers(store):
    def hand(number):
        opening = holdem((), details=hand_pb2.Details(table="t", number=number))
        seats = [pb.TableSeat(number=n, player=name, chips=500) for n, name in enumerate("ABC")]
        yield pb.StartNextHandRequest(request_id=f"start {number}", poker=opening, seats=seats)
        yield record(number, "deal", *blinds_and_deal()[2:])
        yield from walk(number)[1:]

    writer = CommandWriter(store.history, timedelta(minutes=5))
    assert not any(map(any, commits(writer, [*hand("1"), *hand("2")])))
    assert [(each.players[-1], each.verdict) for each in store.hands()] == [
        ("A", "clean"),
        ("B", "clean"),
    ]
    closing = pb.CloseAbandonedRequest(request_id="close", hand_id="3")
    assert list(commits(writer, [*list(hand("3"))[:1], closing]))[-1] == ["not-abandoned"]
