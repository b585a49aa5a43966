"""What one hand's facts say of its tournament, and the entries and moves that hands add up to."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from msgspec import Struct, field
from msgspec.structs import replace

from cardspeak.domain.cards import known
from cardspeak.domain.facts import Details, Fact, Opening
from cardspeak.domain.money import to_amount
from cardspeak.domain.poker import facts as f
from cardspeak.domain.tournament import facts as t
from cardspeak.domain.tournament.state import Tournament
from cardspeak.domain.tournament.terms import NOTHING, BuyIn
from cardspeak.projections.across import identity


class HandNotes(Struct):
    details: Details
    game: str
    stacks: dict[str, Decimal | None]  # Of those whose names last from hand to hand.
    buy_in: BuyIn | None = None
    big_blind: Decimal | None = None  # As posted. None if its player could not post it in full.
    owner: str = ""  # The one player whose cards the record was shown at the deal.
    heads: dict[str, Decimal] = field(default_factory=dict)  # The bounties when it began.
    heads_after: dict[str, Decimal] = field(default_factory=dict)  # Where its lines give them.
    purchases: list[t.PurchaseMade] = field(default_factory=list)
    bounties: list[t.BountyPaid] = field(default_factory=list)
    places: list[t.PlaceTaken] = field(default_factory=list)

    @property
    def at(self) -> str:
        return f"{self.details.date} {self.details.time}".strip()


def notes_of(facts: Sequence[Fact]) -> HandNotes:
    opening = facts[0]
    assert isinstance(opening, Opening)
    people = [identity.person(opening, seat, {}) for seat in range(len(opening.players))]
    names = [name or identity.in_this_hand(opening, seat) for seat, name in enumerate(people)]
    notes = HandNotes(opening.details, opening.game_name, dict.fromkeys(filter(None, people)))
    if not isinstance(opening, f.PokerStarted):
        return notes
    for person, stack in zip(people, opening.stacks, strict=True):
        if person and stack is not None:  # A player who cannot be followed is no entry.
            notes.stacks[person] = to_amount(stack, opening.scale)
    where = opening.details.number, notes.at
    seen, tickets, is_cut = set(), set(), False
    posted = [0] * len(names)
    for fact in facts:
        match fact:
            case f.Post(seat, kind, amount):
                posted[seat] += amount
                stack = opening.stacks[seat]
                is_in_full = not fact.all_in and (stack is None or posted[seat] < stack)
                if kind is f.Forced.BIG_BLIND and is_in_full and notes.big_blind is None:
                    notes.big_blind = to_amount(amount, opening.scale)
            case f.HoleCards() if known(fact.cards):
                seen.add(names[fact.seat])
            case f.BuyInStated():
                notes.buy_in = BuyIn(fact.prize, fact.bounty, fact.fee)
            case f.BountyStated():
                notes.heads[names[fact.seat]] = fact.amount
            case f.BountyWon():
                _add_bounty(notes, names, fact)
            case f.ChipsBought(player, chips, price, add_on):
                notes.purchases.append(t.PurchaseMade(player, chips, price, add_on, *where))
            case f.PlaceStated(player, place, prize, ticket):
                notes.places.append(t.PlaceTaken(player, place, prize, ticket, *where))
            case f.TicketWon():
                tickets.add(fact.player)
            case f.CutOff(certain=True):
                is_cut = True  # A place's line may have lost its prize.
    notes.owner = seen.pop() if len(seen) == 1 else ""
    notes.places = [
        replace(place, ticket=True) if place.player in tickets else place
        for place in ([] if is_cut else notes.places)
    ]
    return notes


def _add_bounty(notes: HandNotes, names: Sequence[str], fact: f.BountyWon) -> None:
    winner, loser = names[fact.seat], "" if fact.eliminated is None else names[fact.eliminated]
    where = notes.details.number, notes.at
    notes.bounties.append(
        t.BountyPaid(winner, loser, fact.amount, fact.raised_by or NOTHING, *where)
    )
    if fact.raised_to is not None:
        notes.heads_after[winner] = max(fact.raised_to, notes.heads_after.get(winner, NOTHING))


def new_facts(tournament: Tournament, hands: Iterable[HandNotes]) -> Iterator[t.PlayerFact]:
    """Yields what these hands, in the order of play, add to a tournament's stream.

    The caller gives each fact to the tournament before it asks for the next.
    """
    for notes in hands:
        table, where = notes.details.table, (notes.details.number, notes.at)
        for player, stack in notes.stacks.items():
            if notes.at and notes.at <= tournament.latest.get(player, ""):
                continue  # The stream already knows where the player was by then.
            if (was := tournament.tables.get(player)) is None:
                yield t.PlayerEntered(player, table, stack, *where)
            elif was != table:
                yield t.PlayerMoved(player, was, table, stack, *where)
        stated: list[t.PlayerFact] = [*notes.purchases, *notes.bounties, *notes.places]
        yield from [fact for fact in stated if not tournament.has(fact)]
