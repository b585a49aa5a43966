"""Poker's part in the checks across hands: summarising one hand, and comparing two records."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN, Card, Cards, known
from cardspeak.domain.facts import Fact, Part
from cardspeak.domain.findings import Topic
from cardspeak.domain.money import MAX_SCALE, to_amount
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand, play_poker
from cardspeak.domain.poker.tabling import SHOWN_CARDS
from cardspeak.domain.poker.variants import Limit
from cardspeak.projections.across.checks import CardsDealt, Differs, Disagreement
from cardspeak.projections.across.hand_pairs import BaseUnits, HandSummary
from cardspeak.projections.across.identity import EXPORTER
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.ruling import Ruling, Status, Verdict

MOST_RAKE_PERCENT = 10
_ROUNDS_STACKS_FROM = {"PartyPoker": 10 ** (6 + MAX_SCALE)}  # A million chips or more.
_PAYS_BEFORE_RAKE = ("GGPoker",)  # True of its 2020 records, which have no rake line.
_PLAYERS_CARDS = (f.HoleCards, f.UpCards, f.Discard)
_NOT_PLAY = (Part.SHOWDOWN, Part.CLAIM, Part.ASIDE, Part.CLOSE)


def cards_dealt(hand: PokerHand) -> CardsDealt:
    deck_size = 52 - hand.variant.foreign.bit_count()
    holes, size = hand.cards.holes, hand.opening.hole_cards
    if hand.variant.is_stud:
        return _third_street(hand, deck_size)
    if hand.cards.discards:
        holes = [_before_discards(hand, seat) for seat in range(hand.size)]
    return CardsDealt(deck_size, size, holes, hand.board.runs[0])


def _third_street(hand: PokerHand, deck_size: int) -> CardsDealt:
    """Stud's first cards. The door cards, which everyone sees, count as a board does."""
    doors = tuple([(*up, UNKNOWN)[0] for up in hand.cards.up])
    size = hand.opening.hole_cards
    if UNKNOWN in doors or len(doors) < hand.variant.hole_counts[0]:  # Too few for a flop.
        return CardsDealt(deck_size, size, [_as_dealt(hand, s)[:size] for s in range(hand.size)])
    down = [tuple([card for card in hole[:size] if card not in doors]) for hole in hand.cards.holes]
    return CardsDealt(deck_size, size - 1, down, doors)


def _before_discards(hand: PokerHand, seat: int) -> Cards:
    """A player's first cards. Those that they end with were chosen, so are no sign of the deck."""
    discards: Cards = sum(hand.cards.discards.get(seat, []), ())
    if discards and hand.variant.has_draws:
        return _as_dealt(hand, seat)[: hand.opening.hole_cards]
    dealt = _as_dealt(hand, seat)
    return hand.cards.holes[seat] + discards if UNKNOWN in dealt else dealt


def _as_dealt(hand: PokerHand, seat: int) -> Cards:
    deals = (fact for fact in hand.facts if isinstance(fact, f.HoleCards | f.UpCards))
    return tuple([card for deal in deals if deal.seat == seat for card in deal.cards])


def with_stacks(summary: HandSummary, hand: PokerHand, ruling: Ruling) -> HandSummary:
    opening, stakes = hand.opening, hand.stakes
    # A ruling may count in finer chips than the hand was played in.
    unit: int = 10 ** (MAX_SCALE - opening.scale)
    ruling_unit: int = 10 ** (MAX_SCALE - ruling.scale)
    starts = [None if stack is None else stack * unit for stack in opening.stacks]
    if (rounded := _ROUNDS_STACKS_FROM.get(opening.details.site)) is not None:
        starts = [None if start is None or start >= rounded else start for start in starts]
    ends = _final_stacks(hand, ruling, starts, ruling_unit)
    paid = [
        None if end is None else end - ruling.owed.get(seat, 0) * ruling_unit
        for seat, end in enumerate(ends if ruling.owed else [])
    ]
    posted = {kind: seat for seat, kind in hand.blinds.posts}
    entering = (f.Forced.NEW_PLAYER, f.Forced.DEAD_BLIND)
    return replace(
        summary,
        starts=tuple(starts),
        ends=tuple(ends),
        paid=tuple(paid),
        unstated_rake=_unstated_rake(hand, ruling, ruling_unit),
        may_hide_rake=may_hide_rake(hand),
        splitters=_splitters(hand, ruling),
        coarsest_chip=hand.ledger.largest_chip * unit,
        scale=ruling.scale,
        level=(stakes.big_blind or stakes.min_bet) * unit,
        big_blind=posted.get(f.Forced.BIG_BLIND),
        has_button=not hand.variant.is_stud,
        has_small_blind=f.Forced.SMALL_BLIND in posted,
        has_button_blind=f.Forced.BUTTON_BLIND in posted,
        all_ante=stakes.ante > 0 and stakes.antes is f.Antes.EVERYONE,
        entrants=tuple([seat for seat, kind in hand.blinds.posts if kind in entering]),
        saw_flop=hand.betting.street > 0,
        void=ruling.status is Status.VOID,
    )


def stakes_label(hand: PokerHand) -> tuple[Decimal, ...]:
    """The amounts that a card room names the game by: its bets in fixed limit, else its blinds."""
    stakes = hand.opening.stakes
    blinds = (stakes.small_blind, stakes.big_blind, stakes.button_blind)
    sizes = (stakes.min_bet, stakes.big_bet) if stakes.big_bet else blinds
    return tuple(map(hand.money, [*filter(None, sizes)] or [stakes.ante or stakes.min_bet]))


def may_hide_rake(hand: PokerHand) -> bool:
    """Whether no rake is stated, and payouts are either absent or known to be given before rake."""
    silent = not hand.claims.payouts or hand.opening.details.site in _PAYS_BEFORE_RAKE
    return silent and hand.claims.stated_rake is None


def _splitters(hand: PokerHand, ruling: Ruling) -> tuple[int, ...]:
    """The winners of pots that a person could not have split so finely with the chips in play."""
    chip = hand.ledger.largest_chip
    if hand.rules.dealer != "human" or hand.rules.chip is not None or not chip:
        return ()
    splits = [pot.won for pot in ruling.pots if pot.won and len(pot.won) > 1]
    return tuple({seat for won in splits if any(n % chip for n in won.values()) for seat in won})


def _final_stacks(
    hand: PokerHand, ruling: Ruling, starts: list[BaseUnits | None], unit: int
) -> list[BaseUnits | None]:
    ends: list[BaseUnits | None] = [None] * hand.size
    if ruling.net is not None and ruling.verdict is not Verdict.UNDETERMINED:
        for seat, start in enumerate(starts):
            ends[seat] = None if start is None else start + ruling.net[seat] * unit
    elif hand.over and not hand.claims.asides and not hand.unknown.doubts:
        for seat in hand.seats.left:  # The winner is unknown, but a folded player's loss is known.
            if (start := starts[seat]) is not None and seat not in hand.seats.contenders:
                cost = hand.ledger.put_in(seat) * 10 ** (MAX_SCALE - hand.opening.scale)
                ends[seat] = None if seat in ruling.returned else start - cost
    for _, aside in hand.claims.asides:
        if isinstance(aside, f.PaidAside) and not aside.kind.is_side_bet:
            ends[aside.seat] = None  # The money may go to an account, not the stack.
        elif isinstance(aside, f.Unread) and aside.could_move_money:
            return [None] * hand.size
    return ends


def _unstated_rake(hand: PokerHand, ruling: Ruling, unit: int) -> tuple[BaseUnits, ...]:
    """By seat: the most rake that the record could have left unstated, rounded up."""
    if ruling.rake or hand.claims.stated_rake is not None or hand.opening.details.tournament:
        return ()
    if any(claim.stack is not None for _, claim in hand.claims.payouts):
        return ()
    won = map(ruling.won_by, range(hand.size))
    return tuple([-(-chips * MOST_RAKE_PERCENT // 100) * unit for chips in won])


def same_play(first: PokerHand, second: PokerHand) -> bool:
    plays = zip(_play(first, second), _play(second, first), strict=False)
    return _stacks(first) == _stacks(second) and all(mine == theirs for mine, theirs in plays)


def other_differences(first: PokerHand, second: PokerHand, _: int) -> int:
    return (_stacks(first) != _stacks(second)) + (_play(first, second) != _play(second, first))


def with_cards_of(others: Sequence[PokerHand], hand: PokerHand) -> list[Fact]:
    if not _is_dealt_once(hand):
        return _merged_deal_by_deal(others, hand)
    fresh: list[list[Card]] = [[] for _ in hand.cards.holes]
    for other in others:
        for seat, cards in _holes_by_seat(other, hand).items():
            held = [*hand.cards.holes[seat], *fresh[seat]]
            fresh[seat] += [card for card in cards if card not in held]

    def filled(fact: Fact) -> Fact:
        if not isinstance(fact, f.HoleCards) or not (new := fresh[fact.seat]):
            return fact
        cards = (new.pop(0) if card == UNKNOWN and new else card for card in fact.cards)
        return f.HoleCards(fact.seat, tuple(cards))

    return list(map(filled, hand.facts))


def _is_dealt_once(hand: PokerHand) -> bool:
    """Whether a player holds the same cards throughout, so that their order does not matter."""
    return hand.variant.has_board and not hand.variant.discards


def _deals(hand: PokerHand, of: PokerHand) -> dict[tuple[object, ...], tuple[int, Cards]]:
    """Each deal to a player and each discard, with its event, under a key that `of` shares."""
    places, counts = _seat_numbers(hand, of), Counter[tuple[object, ...]]()
    deals: dict[tuple[object, ...], tuple[int, Cards]] = {}
    for event, fact in enumerate(hand.facts):
        if isinstance(fact, _PLAYERS_CARDS):
            key = (type(fact), places[fact.seat])
            counts[key] += 1
            deals[*key, counts[key], len(fact.cards)] = event, fact.cards
    return deals


def _merged_deal_by_deal(others: Sequence[PokerHand], hand: PokerHand) -> list[Fact]:
    facts: list[Any] = list(hand.facts)
    for other in others:
        theirs = _deals(other, hand)
        for key, (event, _) in _deals(hand, other).items():
            if key in theirs:
                held = facts[event].cards
                new = iter([card for card in known(theirs[key][1]) if card not in held])
                cards = tuple([next(new, card) if card == UNKNOWN else card for card in held])
                facts[event] = replace(facts[event], cards=cards)
    return facts


def _deal_difference(first: PokerHand, second: PokerHand) -> Disagreement | None:
    """Finds a deal or discard that the records name differently, or cards that clash."""
    theirs = _deals(second, first)
    for key, (event, cards) in _deals(first, second).items():
        if key in theirs and len({*known(cards), *known(theirs[key][1])}) > len(cards):
            return Disagreement(Differs.CARDS, first.name(getattr(first.facts[event], "seat", 0)))
    if any(found.rule.topic is Topic.CARDS for found in first.findings() + second.findings()):
        return None
    merged = play_poker(_merged_deal_by_deal([second], first))
    holders = [
        seat for seat, hole in enumerate(merged.cards.holes) if {*hole} & {*merged.deck.fouls}
    ]
    holders += [found.seat or 0 for found in merged.findings() if found.rule is SHOWN_CARDS]
    return Disagreement(Differs.CARDS, first.name(holders[0])) if holders else None


def difference(first: PokerHand, second: PokerHand) -> Disagreement | None:
    ours, theirs = first.opening, second.opening
    limits = {ours.limit, theirs.limit} - {Limit.UNKNOWN}
    if (ours.game, ours.two_boards) != (theirs.game, theirs.two_boards) or len(limits) > 1:
        return Disagreement(Differs.GAME)
    if found := _seating_difference(first, second) or _card_difference(first, second):
        return found
    if not (_is_fully_read(first) and _is_fully_read(second)):
        return None
    for mine, others in zip(_play(first, second), _play(second, first), strict=False):
        if mine != others:
            boards = isinstance(mine, f.Board) and isinstance(others, f.Board)
            return Disagreement(Differs.BOARD if boards else Differs.PLAY)
    if not (first.over and second.over) or _is_cut(first) or _is_cut(second):
        return None
    paid, also_paid = _payouts(first), _payouts(second)
    if not (paid and also_paid) or any(reading in also_paid for reading in paid):
        return None
    amounts = enumerate(zip(paid[0], also_paid[0], strict=False))
    return Disagreement(Differs.PAYOUT, first.name(next((s for s, (a, b) in amounts if a != b), 0)))


def _seat_numbers(hand: PokerHand, other: PokerHand) -> Sequence[int]:
    """The room's seat numbers if both records have them, or else positions from the button."""
    numbered = all(len(each.opening.details.seats) == each.size for each in (hand, other))
    return hand.opening.details.seats if numbered else range(hand.size)


def _seating_difference(first: PokerHand, second: PokerHand) -> Disagreement | None:
    def seats(hand: PokerHand, other: PokerHand) -> dict[int, tuple[str, Decimal | None]]:
        players = zip(hand.opening.players, _stacks(hand), strict=True)
        return dict(zip(_seat_numbers(hand, other), players, strict=False))

    ours, theirs = seats(first, second), seats(second, first)
    whole = all(_is_fully_read(hand) and not _is_cut(hand) for hand in (first, second))
    if whole and list(ours) != list(theirs):
        return Disagreement(Differs.SEATS)
    if whole and _stakes(first) != _stakes(second):
        return Disagreement(Differs.GAME)
    heroes = {seat for each in (ours, theirs) for seat in each if each[seat][0] == EXPORTER}
    for seat, (place, (name, stack)) in enumerate(ours.items()):
        other_name, other_stack = theirs.get(place, (name, stack))
        if name != other_name and place not in heroes and len(heroes) < 2:
            return Disagreement(Differs.SEATS)
        if stack != other_stack:
            return Disagreement(Differs.STACK, first.name(seat))
    return None


def _stacks(hand: PokerHand) -> list[Decimal | None]:
    return [None if stack is None else hand.money(stack) for stack in hand.opening.stacks]


def _stakes(hand: PokerHand) -> list[Decimal]:
    stakes = hand.stakes
    return [hand.money(chips) for chips in (stakes.min_bet, stakes.big_blind, stakes.ante)]


def _holes_by_seat(hand: PokerHand, of: PokerHand) -> dict[int, Cards]:
    """The known hole cards of `hand`, keyed by the matching seats of `of`."""
    seat_at = {place: seat for seat, place in enumerate(_seat_numbers(of, hand))}
    holes = zip(_seat_numbers(hand, of), hand.cards.holes, strict=False)
    return {seat_at[place]: known(cards) for place, cards in holes if place in seat_at}


def _card_difference(first: PokerHand, second: PokerHand) -> Disagreement | None:
    """Finds a player with too many cards, or a card in two hands, across the two records."""
    if not _is_dealt_once(first):
        return _deal_difference(first, second)
    theirs = _holes_by_seat(second, first)
    for seat, cards in theirs.items():
        held = first.cards.holes[seat]
        if len({*known(held), *cards}) > max(len(held), len(cards), first.opening.hole_cards):
            return Disagreement(Differs.CARDS, first.name(seat))
        elsewhere = {card for s, hole in enumerate(first.cards.holes) if s != seat for card in hole}
        if not second.deck.fouls and not first.deck.fouls and elsewhere.intersection(cards):
            return Disagreement(Differs.CARDS, first.name(seat))
    return None


def _play(hand: PokerHand, other: PokerHand) -> list[object]:
    """The play in amounts, with the posts sorted, so that two formats can be compared."""
    places = _seat_numbers(hand, other)
    posts: list[tuple[int, Decimal]] = []
    play: list[object] = []
    for fact in hand.facts[1:]:
        match fact:
            case f.Post(seat=seat, amount=amount):
                posts.append((places[seat], hand.money(amount)))
            case (
                f.Call(seat, chips)
                | f.Bet(seat, chips)
                | f.AllIn(seat, chips)
                | f.BringIn(seat, chips)
            ):
                play.append((type(fact), places[seat], hand.money(chips)))
            case f.Fold(seat=seat) | f.Check(seat=seat):
                play.append((type(fact), places[seat]))
            case f.Discard(seat, cards):
                play.append((type(fact), places[seat], len(cards)))
            case _ if fact.part not in _NOT_PLAY and not isinstance(fact, _PLAYERS_CARDS):
                play.append(fact)
    return [sorted(posts), *play] if play else []


def _payouts(hand: PokerHand) -> list[list[Decimal | None]]:
    ledger = PotLedger(hand)
    return [
        [None if chips is None else to_amount(chips, ledger.scale) for chips in paid]
        for paid in ledger.readings
    ]


def _is_fully_read(hand: PokerHand) -> bool:
    return not any(
        isinstance(fact, f.Unread) and fact.could_move_money for _, fact in hand.claims.asides
    )


def _is_cut(hand: PokerHand) -> bool:
    return any(isinstance(fact, f.CutOff) and fact.certain for _, fact in hand.claims.asides)
