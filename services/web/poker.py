"""A poker hand for the page: its frames, each player's account, and its showdown."""

from collections import Counter
from decimal import Decimal

from cardspeak.domain import games
from cardspeak.domain.cards import Cards, known
from cardspeak.domain.evaluators import Category, Share
from cardspeak.domain.facts import Seat
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.formats.report.game_names import game_name
from cardspeak.projections.poker.pots import Paid, PotLedger
from cardspeak.projections.poker.showdown import Made, best_hands
from cardspeak.projections.poker.splits import winning_seats
from cardspeak.projections.poker.winners import Outcome, Seats, outcomes_by_share
from cardspeak.projections.ruling import Ruling, Status
from cardspeak.services.web import poker_frames
from cardspeak.services.web.context import Json
from cardspeak.services.web.viewpoint import Viewpoint
from cardspeak.services.web.words import card_names, rank_of, worded

# The index, in the best five cards, of the second rank in the hand's name: aces and *kings*.
_SECOND_GROUP = {Category.TWO_PAIR: 2, Category.FULL_HOUSE: 3}


def describe(seen: Viewpoint, language: str) -> Json:
    facts, in_play, ruling = seen.view.visible_facts, seen.facts_in_play, seen.ruling
    # A view may play a hidden muck as a show, so that its ruling is right. The page draws the muck.
    hand = seen.view.hand if seen.view.facts == facts else games.play(facts)
    assert isinstance(hand, PokerHand)
    paid = _paid_from_pots(hand, ruling)
    frames = poker_frames.frames(facts, paid, ruling.scale, language)
    if in_play != facts:
        # A hand that was paid at the showdown with no Show is face up from the first payment.
        turned_up = hand.claims.payouts[0][0]
        frames[:turned_up] = poker_frames.frames(in_play[:turned_up], paid, ruling.scale, language)
    if hand.closed and ruling.status is not Status.OPEN:
        poker_frames.settle(frames[-1], hand, ruling)
    stakes, variant, game = hand.stakes, hand.variant, game_name(hand.opening.game_name)
    bets, blinds = (stakes.min_bet, stakes.big_bet), (stakes.small_blind, stakes.big_blind)
    if hand.opening.two_boards:
        game = say("replay.two-boards", game=game)
    return {
        "game": worded(game, language),
        "has_button": not variant.is_stud,
        "has_board": variant.has_board,
        "has_discards": variant.has_draws or variant.discards > 0,
        "blinds": [hand.money(blind) for blind in (bets if variant.is_stud else blinds) if blind],
        "steps": frames,
        "substantial": next((n for n, frame in enumerate(frames) if frame["substantial"]), None),
        "showdown": _showdown(hand, ruling, language),
        **_accounts(hand, ruling, paid, language),
    }


def _accounts(hand: PokerHand, ruling: Ruling, from_pots: Paid, language: str) -> Json:
    """What each player put in, was due and was paid, side money included.

    Due minus put in is the player's net, and due minus paid is what they are owed.
    """
    ledger = PotLedger(hand)
    # A bet that nobody matched counts only if the hand is void, or stops before it is answered.
    is_pending = ruling.status is Status.OPEN and hand.turns.current is not None
    unmatched = ledger.returned if is_pending or ruling.status is Status.VOID else {}
    premiums: Counter[Seat] = Counter()
    from_house: Counter[Seat] = Counter()
    side_money: list[Phrase] = []
    for _, fact in [] if ruling.status is Status.VOID else hand.claims.asides:
        if isinstance(fact, f.PaidAside | f.CashedOut):
            kind = fact.kind if isinstance(fact, f.PaidAside) else "cash-out"
            pays = isinstance(fact, f.PaidAside) and fact.kind.is_paid_by_player
            totals = premiums if pays else from_house
            totals[fact.seat] += fact.amount * ledger.rescale
            player, money = hand.name(fact.seat), hand.money(fact.amount)
            side_money.append(say(f"page.side-{kind}", player=player, amount=money))

    def amount(chips: Chips | None) -> Decimal | None:
        return None if chips is None else to_amount(chips, ruling.scale)

    def account(seat: Seat) -> Json:
        put_in, paid = ledger.cost[seat] + unmatched.get(seat, 0) + premiums[seat], from_pots[seat]
        if paid is not None:
            paid += from_house[seat] + (0 if is_pending else unmatched.get(seat, 0))
        due = None if ruling.net is None else put_in + ruling.net[seat]
        return {"put_in": amount(put_in), "due": amount(due), "paid": amount(paid)}

    return {
        "accounts": [*map(account, range(hand.size))],
        "side_money": [worded(note, language) for note in side_money],
        "uncalled": any(ledger.returned.values()) and not unmatched,
    }


def _paid_from_pots(hand: PokerHand, ruling: Ruling) -> Paid:
    """Returns what the record paid each player, in the reading that best agrees with the ruling."""
    ledger, seats = PotLedger(hand), range(hand.size)
    if not ledger.readings:
        return [None] * hand.size
    due = ledger.cost if ruling.status is Status.VOID else [*map(ruling.won_by, seats)]

    def agreement(reading: Paid) -> int:
        return sum(reading[seat] == due[seat] - ruling.owed.get(seat, 0) for seat in seats)

    paid = list(max(ledger.readings, key=agreement))
    for _, fact in hand.claims.asides:
        # The ledger counts a cashed-out hand's share as paid, but the house kept it.
        if isinstance(fact, f.CashedOut):
            paid[fact.seat] = (paid[fact.seat] or 0) - (fact.share or 0) * ledger.rescale
    return paid


def _showdown(hand: PokerHand, ruling: Ruling, language: str) -> list[Json]:
    """For each board, what every hand makes and which pots it wins."""
    if not ruling.showdown_order:
        return []
    outcome = _outcome(hand, ruling)
    return [
        {
            "board": card_names(board),
            "hands": [_shown(hand, seat, run, outcome, language) for seat in ruling.showdown_order],
        }
        for run, board in enumerate(hand.board.runs)
    ]


def _outcome(hand: PokerHand, ruling: Ruling) -> Outcome:
    """Returns each pot's winners, or nothing unless the cards decide all and the ruling agrees."""
    if not all(pot.won for pot in ruling.pots):
        return []
    outcome, *others = outcomes_by_share(hand, ruling.pots)
    paid = [set(pot.won or ()) for pot in ruling.pots]
    return outcome if not others and paid == [*map(winning_seats, outcome)] else []


def _shown(hand: PokerHand, seat: Seat, run: int, outcome: Outcome, language: str) -> Json:
    made = best_hands(hand, seat, hand.board.runs[run]) if seat in hand.seats.live else []
    winners = [boards[run % len(boards)] for boards in outcome]  # An uncontested pot has one entry.

    def half(says: Value, five: Cards, winners_by_pot: list[Seats]) -> Json:
        takes = [
            {"pot": pot, "tied": len(seats) > 1}
            for pot, seats in enumerate(winners_by_pot)
            if seat in seats
        ]
        return {"says": worded(says, language), "five": card_names(five), "takes": takes}

    says = _named(made[0]) if made else _unmade(hand, seat)
    high, low = half(says, made[0].cards if made else (), [each[0] for each in winners]), None
    if len(made) > 1:
        # No low winner is listed where one player has both the best high and the best low.
        low = half(_named(made[1]), made[1].cards, [each[-1] or each[0] for each in winners])
    return {"seat": seat, "cards": card_names(hand.cards.holes[seat]), "high": high, "low": low}


def _named(made: Made) -> Phrase:
    ranks = "-".join(map(rank_of, made.cards))
    if made.category is None:
        key = "page.badugi" if made.share is Share.BADUGI else "page.low"
        return say(key, ranks=ranks, count=len(made.cards))
    category, first = say(f"category.{made.category}"), rank_of(made.cards[0])
    if made.share is not Share.HIGH:
        return say("page.spoilt-low", category=category, ranks=ranks)
    if (at := _SECOND_GROUP.get(made.category)) is None:
        return say("page.made", category=category, first=first)
    return say("page.made-of-two", category=category, first=first, second=rank_of(made.cards[at]))


def _unmade(hand: PokerHand, seat: Seat) -> Value:
    if seat in hand.seats.live:
        return "" if known(hand.cards.holes[seat]) else say("replay.unknown")
    return say("replay.dead" if seat in hand.seats.killed else "replay.mucked")
