"""A poker hand for the page: the table after each event, and paid beside due."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from operator import eq

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import say
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.projections.poker.books import Books, Paid, open_books
from cardspeak.projections.poker.pots import build_pots
from cardspeak.projections.poker.story import steps
from cardspeak.projections.ruling import Pot, Ruling, Status
from cardspeak.services.live import state
from cardspeak.services.web import showdown
from cardspeak.services.web.desk import Json
from cardspeak.services.web.words import game_name, names_of, worded
from cardspeak.v1 import state_pb2 as pb

# The steps whose player wears a tag at the table until the street ends.
_TAGS = {
    **{f"step.{key}": key for key in ("fold", "check", "call", "bet", "raise", "muck")},
    **{f"step.{key}-all-in": "all-in" for key in ("post", "call", "bet", "raise")},
    "step.kill": "dead",
}


def describe(hand: PokerHand, ruling: Ruling, language: str) -> Json:
    opening, stakes, frames = hand.opening, hand.stakes, [*_frames(hand.facts, language)]
    if hand.closed and ruling.status is not Status.OPEN:
        _settle(frames[-1], hand, ruling)
    blinds = (stakes.small_blind, stakes.big_blind)
    return {
        "kind": "poker",
        "game": worded(game_name(f"{opening.limit} {opening.game}"), language),
        "blinds": [hand.money(blind) for blind in blinds if blind],
        "steps": frames,
        "substantial": next((n for n, frame in enumerate(frames) if frame["substantial"]), None),
        "showdown": showdown.describe(hand, ruling, language),
        "accounts": _accounts(hand, ruling),
        "uncalled": ruling.status is not Status.VOID and any(ruling.returned.values()),
    }


def _frames(facts: Sequence[Fact], language: str) -> Iterator[Json]:
    """One for each event, so that a finding's event is its frame."""
    opening = facts[0]
    table = games.start(opening)
    assert isinstance(table, PokerHand)
    told = [say("page.seated"), *(step.says for step in steps(facts))]
    pots: list[Pot] = []
    tags: dict[Seat, str] = {}
    for fact, says in zip(facts, told, strict=True):
        if fact is not opening:
            table.play(fact)
        seat, now = getattr(fact, "seat", None), pb.HandState()
        state.describe(table, now)
        if says.key == "step.board":
            tags = {seat: tag for seat, tag in tags.items() if seat not in table.acting}
        if seat is not None and says.key in _TAGS:
            tags[seat] = _TAGS[says.key]
        # Bets lie before their players until the round ends, and only then make pots.
        gathered = now.phase not in (pb.PHASE_DEAL, pb.PHASE_BETTING, pb.PHASE_VOID)
        pots, uncalled = build_pots(table) if gathered else (pots, {})
        yield {
            "says": worded(says, language),
            "seat": seat,
            "street": now.street,
            "substantial": table.substantial,
            "shows": says.key == "step.show" and table.board_complete,
            "boards": [*map(names_of, table.boards)],
            "total": table.money(table.ledger.total() - sum(uncalled.values())),
            "pots": [_pot(pot, table, table.opening.scale, live_only=not gathered) for pot in pots],
            "seats": [
                {
                    "cards": names_of(table.holes[each.seat]),
                    "stack": table.money(each.stack + uncalled.get(each.seat, 0))
                    if each.HasField("stack")
                    else None,
                    "bet": table.money(each.bet) if each.bet and not gathered else None,
                    "out": each.out,
                    "tag": "dead" if each.seat in table.killed else tags.get(each.seat),
                }
                for each in now.players
            ],
        }


def _pot(pot: Pot, table: PokerHand, scale: int, *, live_only: bool = False) -> Json:
    won = (pot.won or {}).items()
    return {
        "amount": to_amount(pot.amount, scale),
        "eligible": [seat for seat in pot.eligible if not live_only or seat in table.live],
        "won": [{"seat": seat, "amount": to_amount(chips, scale)} for seat, chips in won],
    }


def _settle(frame: Json, hand: PokerHand, ruling: Ruling) -> None:
    """The last frame shows the pots and stacks as the rules leave them."""
    frame["pots"] = [_pot(pot, hand, ruling.scale) for pot in ruling.pots]
    frame["settled"] = True
    zoom: int = 10 ** (ruling.scale - hand.opening.scale)
    for seat, net in enumerate(ruling.net or ()):
        if (stack := hand.opening.stacks[seat]) is not None:
            frame["seats"][seat]["stack"] = to_amount(stack * zoom + net, ruling.scale)


def _accounts(hand: PokerHand, ruling: Ruling) -> list[Json]:
    """What each player put in, was due and was paid. Uncalled bets count only in a void hand."""
    books, seats = open_books(hand), range(hand.size)
    back = books.returned if ruling.status is Status.VOID else {}
    due: Paid = [None] * hand.size
    if ruling.net is not None:
        due = [net + cost for net, cost in zip(ruling.net, books.cost, strict=True)]
    paid = _paid(books, due, ruling)

    def amount(chips: Chips | None, seat: Seat) -> Decimal | None:
        return None if chips is None else to_amount(chips + back.get(seat, 0), ruling.scale)

    return [
        {
            "put_in": amount(books.cost[seat], seat),
            "due": amount(due[seat], seat),
            "paid": amount(paid[seat], seat),
        }
        for seat in seats
    ]


def _paid(books: Books, due: Paid, ruling: Ruling) -> Paid:
    """Of the ways to read the record's payouts, the one that the ruling went by."""
    ruled = [
        chips if chips is None else chips - ruling.owed.get(s, 0) for s, chips in enumerate(due)
    ]
    unstated: Paid = [None] * len(due)
    paid = max(books.readings, key=lambda each: sum(map(eq, each, ruled)), default=unstated)
    return [None if seat in books.unstated_shares else chips for seat, chips in enumerate(paid)]
