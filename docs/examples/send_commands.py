"""Starts a hand and posts its small blind through Kafka, for `cardspeak consume` to store."""

from kafka import KafkaProducer

from cardspeak.client import fact
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as service

opening = poker.PokerStarted(
    players=["Ann", "Bo", "Cy"],
    stacks=[poker.Stack(chips=1000)] * 3,
    game=poker.GAME_HOLDEM,
    limit=poker.LIMIT_NO_LIMIT,
    stakes=poker.Stakes(small_blind=5, big_blind=10),
)
blind = fact(poker.Post(seat=0, kind=poker.FORCED_SMALL_BLIND, amount=5))

with KafkaProducer(bootstrap_servers="127.0.0.1:9092") as producer:
    for request in (
        service.StartHandRequest(request_id="t4-1071", poker=opening),
        service.RecordRequest(request_id="t4-1071-1", hand_id="t4-1071", facts=[blind]),
    ):
        headers = [("type", request.DESCRIPTOR.full_name.encode())]
        producer.send("cardspeak.commands", request.SerializeToString(), b"table 4", headers).get()
