"""A dispute belongs to its hand, a loss is refunded once, and only those concerned are told."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from builders.disputed_hands import ANN, BO, CY, SITE, exports
from builders.site_hands import pokerstars, written
from cardspeak.client import ServiceError
from cardspeak.services.evidence.exhibit import verify_evidence
from cardspeak.v1 import events_pb2
from cardspeak.v1.events_pb2 import OUTCOME_REJECTED as REJECTED
from cardspeak.v1.events_pb2 import OUTCOME_UPHELD as UPHELD
from serving import Server, fails, walked
from stores import sql
from support import call


@pytest.fixture
def records(platform):
    """Ann's export and Cy's."""
    return [each.hand_id for each in platform.import_hands(exports()[1:])]


@pytest.fixture(scope="module")
def players(server):
    return [server.client("player", player=name, site=SITE) for name in ("Ann", "Bo", "Cy")]


def dispute(client, hand_id, seat):
    return client.open_dispute(hand_id, f"The claim of seat {seat}", seat=seat).dispute.dispute


def balances(client, hand_id):
    return {b.player: (b.owed, b.refunded, b.outstanding) for b in client.balances(hand_id)}


def test_any_record_gives_every_dispute_and_can_close_it(records, auditor):
    first, second = records
    assert dispute(auditor, first, BO) == dispute(auditor, second, CY)  # The same event index.
    for record in records:
        told = [(each.hand_id, each.opened.seat) for each in auditor.hand(record).disputes]
        assert told == [(first, BO), (second, CY)]
    auditor.close_dispute(first, auditor.hand(first).disputes[1].dispute, REJECTED, "Cy folded")
    assert [each.closed.decision for each in auditor.hand(second).disputes] == ["", "Cy folded"]


def test_a_player_has_one_open_dispute_and_their_own_cards_on_any_record(records, players):
    first, second = records
    dispute(players[CY], second, CY)
    with fails("ALREADY_EXISTS", "ALREADY_DISPUTED"):
        dispute(players[CY], first, CY)
    assert "QsQh" in str(players[CY].hand(first))
    assert "AsAh" not in str(players[CY].hand(first))
    assert "QsQh" not in str(players[BO].hand(first))


def test_a_refund_follows_its_player_where_records_seat_them_differently(platform, auditor):
    text = written(pokerstars).replace("7001", "770016")
    texts = [text, text.replace("Seat #1 is the button", "Seat #2 is the button")]
    first, second = (each.hand_id for each in platform.import_hands(texts))
    seats = [[p.name for p in auditor.hand(each).state.players] for each in (first, second)]
    assert seats[0] != seats[1]
    dispute(auditor, second, seats[1].index("Bo"))
    (told,), bo = auditor.hand(first).disputes, seats[0].index("Bo")
    assert told.opened.seat == bo
    auditor.close_dispute(first, told.dispute, UPHELD, "Sorry", refunds={bo: 5}, goodwill=True)
    assert auditor.hand(second).disputes[0].closed.refunds == {seats[1].index("Bo"): "5"}


@pytest.mark.parametrize(
    ("outcome", "refunds", "code", "reason"),
    [
        (REJECTED, {BO: 1}, "INVALID_ARGUMENT", "REJECTED_REFUND"),
        (UPHELD, {BO: "14.12345678"}, "INVALID_ARGUMENT", "REFUND_TOO_FINE"),
        (UPHELD, {BO: 1401}, "FAILED_PRECONDITION", "NOT_OWED"),
        (UPHELD, {ANN: 1}, "FAILED_PRECONDITION", "NOT_OWED"),
    ],
)
def test_a_refund_that_is_not_due_is_refused(records, auditor, outcome, refunds, code, reason):
    number = dispute(auditor, records[0], BO)
    with fails(code, reason):
        auditor.close_dispute(records[0], number, outcome, "So", refunds=refunds)


def test_a_loss_is_refunded_once_and_more_is_goodwill(server, records, auditor):
    first, second = records
    auditor.close_dispute(first, dispute(auditor, first, BO), UPHELD, "Part", refunds={BO: 1000})
    number = dispute(auditor, second, BO)
    with fails("FAILED_PRECONDITION", "NOT_OWED"):
        auditor.close_dispute(second, number, UPHELD, "All", refunds={BO: 1400})
    assert balances(auditor, second) == {"Bo": ("1400", "1000", "400")}
    replayed = call("replay", second, "--store", server.store).stdout
    assert "Bo was owed 1400 and has been refunded 1000. Outstanding: 400." in replayed
    told = auditor.close_dispute(second, number, UPHELD, "Gift", refunds={BO: 500}, goodwill=True)
    assert told.closed.goodwill
    assert balances(auditor, first) == {"Bo": ("1400", "1500", "0")}


def test_of_refunds_sent_at_once_to_two_servers_one_is_taken(server, platform, auditor, tmp_path):
    def refund(client, record, number):
        try:
            client.close_dispute(record, number, UPHELD, "Yours", refunds={BO: 1400})
        except ServiceError as error:
            return error.reason
        return "taken"

    with Server(tmp_path, store=server.store) as other, ThreadPoolExecutor(4) as pool:
        clients = [auditor, auditor, *[other.client("auditor")] * 2]
        for _ in range(8):
            records = [each.hand_id for each in platform.import_hands(exports()[1:])] * 2
            numbers = [dispute(auditor, record, BO) for record in records]
            answers = pool.map(refund, clients, records, numbers, timeout=60)
            assert sorted(answers) == ["NOT_OWED"] * 3 + ["taken"]


def test_opponents_and_analysts_are_told_nothing(records, players, auditor, analyst):
    hand_id = records[0]

    def told(client):
        return (
            client.hand(hand_id),
            list(client.events(hand_id)),
            [each for each in client.hands(date="2020-02-02") if each.hand_id == hand_id],
            [each for each in client.hands(disputed=True) if each.hand_id == hand_id],
            verify_evidence(client.evidence(hand_id)).reading.events,
        )

    before = [told(players[ANN]), told(analyst)]
    auditor.close_dispute(hand_id, dispute(auditor, hand_id, BO), UPHELD, "So", refunds={BO: 1400})
    dispute(auditor, hand_id, BO)
    assert [told(players[ANN]), told(analyst)] == before
    own, _, _, (listed,), _ = told(players[BO])
    assert (len(own.disputes), listed.open_disputes) == (2, 1)
    assert balances(players[ANN], hand_id) == balances(analyst, hand_id) == {}


def test_a_subscriber_is_not_sent_another_s_dispute(own_server):
    platform = own_server.client()
    dispute(platform, walked(platform).id, BO)
    later = walked(platform).id
    for event in own_server.client("analyst").subscribe(after=0):
        assert event.WhichOneof("body") in ("fact", "receipt")
        if event.hand_id == later:
            break


def test_a_player_refunded_in_another_s_dispute_sees_that_refund_alone(records, players, auditor):
    first, second = records
    number, refunds = dispute(auditor, second, CY), {BO: 1400, CY: 77}
    auditor.close_dispute(second, number, UPHELD, "For Cy", refunds=refunds, goodwill=True)
    (told,) = players[BO].hand(first).disputes
    assert (told.HasField("opened"), told.closed.decision) == (False, "")
    assert told.closed.refunds == {BO: "1400"}
    assert balances(players[BO], first) == {"Bo": ("1400", "1400", "0")}


def test_the_claimant_and_the_amounts_are_sealed(server, records, auditor):
    hand_id = records[0]
    auditor.close_dispute(hand_id, dispute(auditor, hand_id, BO), UPHELD, "So", refunds={BO: 1400})
    states = sql(server.store, "SELECT state FROM stored_events WHERE originator_id = ?", hand_id)
    public = [events_pb2.Event.FromString(events_pb2.Stored.FromString(s).event) for (s,) in states]
    assert not any(e.dispute_opened.HasField("seat") or e.dispute_closed.refunds for e in public)
