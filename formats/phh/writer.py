"""Writes a poker hand as PHH. The extended form adds what only cardspeak's reader understands."""

import datetime
import re
from collections import defaultdict
from contextlib import suppress
from decimal import Decimal

from cardspeak.domain.cards import NAMES, UNKNOWN, Cards
from cardspeak.domain.facts import Details, Fact, Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.moves import BOARD, BRING_IN, DISCARD, WAGERS, Move
from cardspeak.domain.poker.posting import size_of
from cardspeak.domain.poker.variants import Limit
from cardspeak.formats import writing
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.phh import portable
from cardspeak.formats.phh.reader import CODES
from cardspeak.formats.poker import DEAD_MONEY
from cardspeak.formats.report.types import to_json
from cardspeak.formats.writing import HandLabel, Inexpressible
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.ruling import Ruling

_CODE_OF = {kinds: code for code, kinds in CODES.items()}
_LACKING: dict[type[Fact], str] = {
    f.HouseAdded: "house-money",
    f.CashedOut: "house-money",
    f.PaidAside: "house-money",
    f.HandCancelled: "cancelled",
}
_HELD = (f.HoleCards, f.UpCards, f.Discard)  # The facts that change a player's cards.
_EARLY = {f.Word.FOLD: "f", f.Word.CHECK: "cc", f.Word.CALL: "cc"}
# A hand number that can be written as a TOML integer without change.
_WHOLE = re.compile("0|[1-9][0-9]{0,17}")
_UNKNOWN_STACK = Decimal("inf")


def write(label: HandLabel, hand: PokerHand, ruling: Ruling, section: int, extended: bool) -> str:
    """The hand as one section of a .phhs file. Raises Inexpressible."""
    writing.check_facts(hand, _LACKING)
    opening, stakes = hand.opening, hand.stakes
    if stakes.cap and any(m.all_in and hand.stack_left(m.seat or 0) for m in hand.moves):
        raise Inexpressible("cap")
    unknown_limit = opening.limit is Limit.UNKNOWN
    if unknown_limit and not extended:
        raise Inexpressible("unknown-limit")
    code = _CODE_OF.get((Limit.NO_LIMIT if unknown_limit else opening.limit, opening.game))
    if code is None:
        raise Inexpressible("variant")
    antes, blinds = _forced_bets(hand)
    trim = stakes.trim_antes and (extended or len(set(antes)) == 1)
    if extended:
        actions = _extended_actions(hand)
    else:
        portable.check(hand, ruling, code, antes, blinds)
        actions = _standard_actions(hand, ruling)

    order = slice(None, None, -1 if hand.size == 2 else 1)  # Heads-up, the button comes first.
    money, number = hand.money, writing.hand_number(label, hand)
    fields: Fields = {
        "variant": code,
        "ante_trimming_status": trim,
        "antes": [*map(money, antes[order])],
    }
    if hand.variant.is_stud:
        fields["bring_in"] = money(_bring_in(hand))
    else:
        fields["blinds_or_straddles"] = [*map(money, blinds[order])]
    if opening.limit is Limit.FIXED_LIMIT:
        fields |= {"small_bet": money(stakes.min_bet), "big_bet": money(stakes.big_bet)}
    else:
        fields["min_bet"] = money(stakes.min_bet)
    fields |= {
        "starting_stacks": [_UNKNOWN_STACK if s is None else money(s) for s in opening.stacks],
        "actions": actions,
        "hand": int(number) if _WHOLE.fullmatch(number) else number,
        "players": _names(hand),
        **_details(opening.details, label.date),
        **_claims(hand, ruling),
        "_boards": 2 if opening.two_boards else None,
        "_limit_unknown": unknown_limit or None,
        "_id": label.id,
        "_contradicts": label.contradicts,
    }
    if opening.rules != PokerRules():
        fields["_rules"] = writing.rules_field(opening.rules, opening.details.site)
    lines = [f"[{section}]\n"]
    lines += [f"{key} = {_toml(value)}\n" for key, value in fields.items() if value is not None]
    return writing.round_trip_checked(hand, ruling, "".join(lines) + "\n")


def _names(hand: PokerHand) -> list[str]:
    """The players' names, with any that had two seats repeated again to keep that finding."""
    names = list(hand.opening.players)
    for fact in hand.facts:
        if isinstance(fact, f.SeatedTwice):
            for seat in (fact.first, fact.seat):
                names[seat] = hand.name(fact.first).removesuffix(f" (p{fact.first + 1})")
    return names


def _forced_bets(hand: PokerHand) -> tuple[list[Chips], list[Chips]]:
    """Antes and blinds by seat. PHH gives what was due, even if a short stack posted less, and
    counts all dead money as an ante. A negative blind is a new player's post."""
    size = hand.size
    antes, blinds = [0] * size, [0] * size
    posts = [fact for fact in hand.facts if isinstance(fact, f.Post)]
    for post in posts:
        due = size_of(hand, post.kind)
        amount = max(due, post.amount) if post.all_in or post.implied else post.amount
        if post.kind in DEAD_MONEY:
            antes[post.seat] += amount
        else:
            sign = -1 if post.kind is f.Forced.NEW_PLAYER else 1
            blinds[post.seat] = sign * (abs(blinds[post.seat]) + amount)
    # A player whom the ante put all-in posts no blind, but that blind still sets the price.
    kinds = {post.kind for post in posts}
    small, big = (1, 0) if size == 2 else (0, 1)
    for seat, kind in ((small, f.Forced.SMALL_BLIND), (big, f.Forced.BIG_BLIND)):
        if kind not in kinds and not blinds[seat] and antes[seat] and not hand.ledger.live[seat]:
            blinds[seat] = 0 if hand.ledger.behind[seat] else size_of(hand, kind)
    return antes, blinds


def _bring_in(hand: PokerHand) -> Chips:
    """As stated or else as posted, or 0 if the record has neither."""
    posted = (fact.amount for fact in hand.facts if isinstance(fact, f.BringIn))
    return hand.stakes.bring_in or next(posted, 0)


def _details(details: Details, date: str) -> Fields:
    time: datetime.time | str = details.time
    with suppress(ValueError):
        parsed = datetime.time.fromisoformat(details.time)
        time = details.time if parsed.tzinfo else parsed  # A TOML time cannot have an offset.
    zone = "time_zone" if "/" in details.zone or details.zone == "UTC" else "time_zone_abbreviation"
    parts = [int(part) for part in date.split("-") if part.isdecimal()]
    fields = {
        "venue": details.site,
        "table": details.table,
        "seats": list(details.seats),
        "currency": "" if details.tournament else details.currency,  # Chips are not money.
        **dict(zip(("year", "month", "day"), parts, strict=False)),
        "time": time,
        zone: details.zone,
        "_tournament": details.tournament,
        "_redeal_of": details.redeal_of,
    }
    return {key: value for key, value in fields.items() if value}


def _claims(hand: PokerHand, ruling: Ruling) -> Fields:
    """The fields for what the record says was paid, right or wrong. Omitted if it does not say."""
    ledger, rake, money = PotLedger(hand), writing.stated_rake(hand), ruling.money
    fees = writing.stated_fees(hand)
    fields: Fields = {} if rake is None else {"_stated_rake": money(rake - fees)}
    fields |= {"_stated_fees": money(fees)} if fees else {}
    if not ledger.readings or (paid := writing.payouts(hand, ruling)) is None:
        return fields
    stacks = hand.opening.stacks
    if None not in stacks or None in ledger.readings[0]:
        fields["finishing_stacks"] = [
            _UNKNOWN_STACK if stack is None else money(stack * ledger.rescale - cost + chips)
            for stack, cost, chips in zip(stacks, ledger.cost, paid, strict=True)
        ]
    if min(paid) >= 0 and None not in ledger.readings[0]:
        fields["winnings"] = [*map(money, paid)]
    return fields


def _extended_actions(hand: PokerHand) -> list[str]:
    """A line for each fact, in the recorded order, including incidents."""
    wagers = _wagers(hand)
    lines = (_line(hand, fact, wagers.get(event)) for event, fact in enumerate(hand.facts))
    return _with_deals_joined([line for line in lines if line], hand)


def _with_deals_joined(lines: list[str], hand: PokerHand) -> list[str]:
    """Make one line of a stud player's down cards and door card, which are two facts."""
    joined: list[str] = []
    for line in lines:
        deal, _, cards = line.rpartition(" ")
        is_stud_deal = hand.variant.is_stud and deal.startswith("d dh ")
        if is_stud_deal and joined and joined[-1][:-4] == f"{deal} ":
            joined[-1] += cards
        else:
            joined.append(line)
    return joined


def _standard_actions(hand: PokerHand, ruling: Ruling) -> list[str]:
    """The standard `actions`. A harmless extra, such as cards shown afterwards, is a comment.

    Within a street the discards come first, then the players' cards in seat order, then the rest.
    """
    wagers, facts = _wagers(hand), hand.facts
    streets = {move.event: move.street for move in hand.moves}
    boards = {move.event for move in hand.moves if move.action == BOARD}
    last_wager = max(wagers, default=0)
    last_card = max([0, *boards, *(n for n, fact in enumerate(facts) if isinstance(fact, _HELD))])
    lines = [
        (m.street, _line(hand, facts[m.event], None)) for m in hand.moves if m.action == DISCARD
    ]
    lines += _deals(hand)
    declared: set[Seat] = set()
    board: Cards = ()
    street = 0
    for event, fact in enumerate(facts):
        street = max(street, streets.get(event, 0))
        if isinstance(fact, f.Board) and event in boards:
            start, board = len(board), board + fact.cards
            for end in hand.variant.board_sizes:  # One fact may deal several streets.
                if start < end <= len(board):
                    lines.append((street, f"d db {_cards(board[start:end])}"))
                    start = end
        elif event in wagers and isinstance(fact, f.Muck):
            lines.append((street, f"p{fact.seat + 1} f"))
        elif isinstance(fact, f.Show | f.Muck):
            line = _line(hand, fact, None)
            if isinstance(fact, f.Muck):
                stands = fact.seat in hand.seats.mucked and event > last_card
            else:
                is_final = hand.variant.has_board or event > last_card
                stands = event > last_wager and is_final and _is_tabling(hand, fact)
            if stands := stands and fact.seat not in declared:
                declared.add(fact.seat)
            lines.append((street, line if stands else f"# {line}"))
        elif not isinstance(fact, _HELD) and (line := _line(hand, fact, wagers.get(event))):
            lines.append((street, f"# {line}" if isinstance(fact, f.Board) else line))
    lines.sort(key=lambda each: each[0])
    return [*(line for _, line in lines), *_showdown(hand, ruling, declared)]


def _deals(hand: PokerHand) -> list[tuple[int, str]]:
    """One `d dh` line for each street and player, with its street, in a hand with no incident."""
    dealt: defaultdict[tuple[int, Seat], Cards] = defaultdict(tuple)
    streets = [0] * hand.size
    for fact in hand.facts:
        if isinstance(fact, f.Discard):
            streets[fact.seat] += 1
        elif isinstance(fact, f.HoleCards | f.UpCards):
            for card in fact.cards:
                has_first_deal = len(dealt[0, fact.seat]) == hand.opening.hole_cards
                streets[fact.seat] += hand.variant.is_stud and has_first_deal
                dealt[streets[fact.seat], fact.seat] += (card,)
    in_order = sorted(dealt.items())
    return [(street, f"d dh p{seat + 1} {_cards(cards)}") for (street, seat), cards in in_order]


def _cards(cards: Cards) -> str:
    return "".join([NAMES[card] for card in cards])


def _wagers(hand: PokerHand) -> dict[int, Move]:
    """Map each event to its own player's wager, leaving out early actions that it set off."""
    return {
        move.event: move
        for move in hand.moves
        if move.action in WAGERS and move.seat == getattr(hand.facts[move.event], "seat", None)
    }


def _is_tabling(hand: PokerHand, show: f.Show) -> bool:
    whole = len(show.cards) == hand.cards.due[show.seat] and UNKNOWN not in show.cards
    as_dealt = set(show.cards) == set(hand.cards.holes[show.seat])
    return whole and as_dealt and show.seat in hand.seats.live


def _showdown(hand: PokerHand, ruling: Ruling, declared: set[Seat]) -> list[str]:
    """The shows and mucks that the record lacks. In PHH, only cards that are shown can win."""
    lines, tabled = [], hand.cards.tabled
    winners = {seat for pot in ruling.pots for seat in pot.won or ()}
    # A lone hand that is left after mucks needs no cards only if it can play the board.
    contested = len(hand.seats.live) > 1 or (
        hand.seats.contenders and not portable.plays_the_board(hand)
    )
    for seat in hand.seats.mucked:
        if seat in winners:
            raise Inexpressible("showdown")
        if seat not in declared:
            lines.append(f"p{seat + 1} sm")
    for seat in hand.seats.live if contested else ():
        known = hand.cards.holes[seat] and UNKNOWN not in hand.cards.holes[seat]
        if seat in winners and not known:
            raise Inexpressible("showdown")
        if seat not in declared and (seat in winners or seat in tabled):
            why = "shown earlier" if seat in tabled else "as dealt: the record shows no cards"
            lines.append(f"p{seat + 1} sm {_cards(hand.cards.holes[seat])} # {why}")
    return lines


def _line(hand: PokerHand, fact: Fact, wager: Move | None) -> str:
    """The fact's line in `actions`, or "" if PHH implies the fact or keeps it in another field."""
    player = f"p{getattr(fact, 'seat', 0) + 1}"

    def amounts(*chips: int | None) -> str:
        return "".join(f" {hand.money(each):f}" for each in chips if each is not None)

    match fact:
        case f.Fold():
            return f"{player} f"
        case f.Call() | f.AllIn() if wager and wager.action == BRING_IN:
            return f"{player} pb"
        case f.Check() | f.Call():
            return f"{player} cc"
        case f.AllIn(to=to) if fact.implied or (wager and to <= wager.price):
            return f"{player} cc"
        case f.Bet(to=to) | f.AllIn(to=to):
            return f"{player} cbr{amounts(to)}"
        case f.BringIn():
            return f"{player} pb"
        case f.Discard(cards=cards):
            return f"{player} sd {_cards(cards)}".rstrip()
        case f.HoleCards(cards=cards) | f.UpCards(cards=cards):
            return f"d dh {player} {_cards(cards)}"
        case f.Board(cards=cards):
            return f"d db {_cards(cards)}"
        case f.Show(cards=cards):
            return f"{player} sm {_cards(cards) or '-'}"
        case f.Muck():
            return f"{player} sm"
        case f.MisdealCalled(cause=cause):
            return f"d misdeal {cause}"
        case f.Reported(cause=cause):
            return f"{player} report {cause}"
        case f.Boxed(card=card):
            return f"d boxed {_cards((card,))}"
        case f.Exposed(card=card, new=new):
            return f"d exposed {player} {_cards((card,) if new is None else (card, new))}"
        case f.Killed(cause=kill):
            return f"d kill {player} {kill}"
        case f.FouledDeckCalled():
            return "d fouled"
        case f.Burned(card=card):
            return f"d burn {_cards((card,))}"
        case f.NoBurn(card=int(card), new=int(new)):
            return f"d noburn {_cards((card, new))}"
        case f.NoBurn():
            return "d noburn"
        case f.Premature(cards=cards):
            return f"d premature {_cards(cards)}"
        case f.Said(word=word):
            return f"{player} say {word}{amounts(fact.to)}"
        case f.Pushed(to=to, more=more):
            return f"{player} push{amounts(to, *more)}"
        case f.ActedEarly(word=word):
            return f"{player} early {_EARLY.get(word) or f'cbr{amounts(fact.to)}'}"
        case f.TimedOut():
            return f"{player} timeout"
        case f.Disconnected():
            return f"{player} disconnect"
        case f.LeftTable():
            return f"{player} leave"
    return ""


def _toml(value: object) -> str:
    if isinstance(value, Decimal):
        return f"{value:f}" if value.is_finite() else "inf"
    if isinstance(value, datetime.time):
        return value.isoformat()
    if isinstance(value, list) and value and not isinstance(value[0], str):
        return f"[{', '.join(map(_toml, value))}]"
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key} = {_toml(item)}' for key, item in value.items())}}}"
    return to_json(value)  # JSON's strings, numbers and lists are valid TOML.
