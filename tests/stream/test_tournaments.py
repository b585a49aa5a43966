"""A tournament's facts come in over Kafka, and its stream goes out beside the hands'."""

from cardspeak.v1.service_pb2 import HandEvent, RecordTournamentRequest
from stream.topics import headers_of, typed
from tournaments.mtt import NUMBER, Tournament


def test_a_tournament_is_consumed_once_and_relayed(stream):
    tournament = Tournament(1, players=2)
    terms = {"terms": {"entries": 2, "stack": 1500}}
    request = RecordTournamentRequest(
        request_id="terms", site="PokerStars", number=NUMBER, facts=[terms]
    )
    stream.create("commands", partitions=1)
    stream.send(
        typed(request, NUMBER),
        typed(request, NUMBER),
        {"value": (tournament.text() + tournament.summary()).encode()},
    )
    stream.once("consume")
    stream.once("relay")

    records = stream.read("events")
    own = [each for each in records if headers_of(each)["kind"].startswith("tournament")]
    events = [HandEvent.FromString(each.value) for each in own]
    kinds = [each.tournament_event.fact.WhichOneof("kind") for each in events]
    assert len(records) == stream.head()
    assert [each.index for each in events] == list(range(len(events)))
    assert events[0].tournament_opened.number == NUMBER
    assert [kinds.count(kind) for kind in ("terms", "summary", "entered", "place")] == [1, 1, 2, 2]
