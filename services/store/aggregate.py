"""The hand as an `eventsourcing` aggregate. It adds no rules of its own."""

from dataclasses import dataclass
from typing import Self
from uuid import UUID

from eventsourcing.domain import Aggregate

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, HandClosed
from cardspeak.projections.receipt import Receipt, receipt_for
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Ruling


@dataclass(frozen=True, slots=True)
class Origin:
    """The record that a hand was imported from. Its text is kept, because readers have bugs too."""

    source: str
    hand: str
    line: int
    lines: tuple[int, ...]
    text: str


class HandAggregate(Aggregate):
    INITIAL_VERSION = 0  # So that a finding's event index is the event's version.

    @dataclass(frozen=True)
    class Started(Aggregate.Created):
        opening: Fact
        origin: Origin | None

    @dataclass(frozen=True)
    class Recorded(Aggregate.Event):
        fact: Fact

        def apply(self, aggregate: "HandAggregate") -> None:
            aggregate.hand.play(self.fact)

    @dataclass(frozen=True)
    class Receipted(Aggregate.Event):
        receipt: Receipt

        def apply(self, aggregate: "HandAggregate") -> None:
            aggregate.receipt = self.receipt

    def __init__(self, opening: Fact, origin: Origin | None) -> None:
        self.hand = games.start(opening)
        self.origin = origin
        self.receipt: Receipt | None = None

    @classmethod
    def start(cls, hand_id: UUID, opening: Fact, origin: Origin | None) -> Self:
        return cls._create(cls.Started, id=hand_id, opening=opening, origin=origin)

    def observe(self, fact: Fact) -> None:
        self.trigger_event(self.Recorded, fact=self.hand.spell_out(fact))

    def close(self) -> Ruling:
        self.observe(HandClosed())
        ruling = rule_on(self.hand)
        self.trigger_event(self.Receipted, receipt=receipt_for(ruling))
        return ruling
