"""Stores recorded hands for `ImportHands` and the page, between the commits of live hands."""

from collections.abc import Sequence

from cardspeak.formats.input.records import Found
from cardspeak.services.access.identity import Reader
from cardspeak.services.calls.executors import Executors
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands import bulk
from cardspeak.services.store.application import HandHistory
from cardspeak.v1.service_pb2 import ImportedHand

HANDS_PER_COMMIT = 25  # Few, since live commands wait for each such commit.


async def store_hands(
    executors: Executors,
    history: HandHistory,
    telemetry: Telemetry,
    records: Sequence[Found],
    sender: Reader,
    language: str,
) -> list[ImportedHand]:
    results = []
    for at in range(0, len(records), HANDS_PER_COMMIT):
        some = records[at : at + HANDS_PER_COMMIT]
        stored = await executors.write(bulk.store, history, some, language, sender.token)
        telemetry.imported.inc(count_new(stored))
        results += stored
    return results


def count_new(hands: Sequence[ImportedHand]) -> int:
    return sum(bool(hand.hand_id) and not hand.duplicate for hand in hands)
