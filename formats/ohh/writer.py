"""Writes a poker hand as Open Hand History (OHH), with faulty play as it was recorded.

An action's `amount` is the chips that it adds, and a pot's `amount` includes its rake. Where the
record has no payouts, `player_wins` has the rules' result. Two boards are each street twice, with
`_boards`. Stud's rounds are `Preflop` to `River` and `River` again, with the true name in
`_street`. Its bring-in is `Post Extra Blind`, and its bets are in `_small_bet` and `_big_bet`.
"""

import datetime
from collections import Counter, defaultdict
from contextlib import suppress
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from msgspec import Raw

from cardspeak.domain.cards import NAMES, Cards, known
from cardspeak.domain.facts import Details, Fact, Seat
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker import moves as m
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.domain.poker.variants import Limit
from cardspeak.formats import writing
from cardspeak.formats.poker import DEAD_MONEY
from cardspeak.formats.report.types import to_json
from cardspeak.formats.writing import INCIDENTS, HandLabel, Inexpressible, would_change
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.timeline import steps
from cardspeak.projections.ruling import Ruling
from cardspeak.release import VERSION

Object = dict[str, Any]

SPEC_VERSION = "1.4.6"
# The games that the specification can tell, each a variant's name in CamelCase. It also has "Draw",
# but neither an action that discards nor a way to say which hand wins.
_GAME_TYPES = ("Holdem", "Omaha", "OmahaHiLo", "Stud", "StudHiLo")
_STREETS = ("preflop", "flop", "turn", "river")  # It has no other names, even for stud.
ONLY_EXTENDED = ("game",)
_LIMITS = {Limit.NO_LIMIT: "NL", Limit.POT_LIMIT: "PL", Limit.FIXED_LIMIT: "FL"}
_POSTS = {
    f.Forced.ANTE: "Post Ante",
    f.Forced.SMALL_BLIND: "Post SB",
    f.Forced.BIG_BLIND: "Post BB",
    f.Forced.STRADDLE: "Straddle",
    f.Forced.NEW_PLAYER: "Post Extra Blind",
    f.Forced.DEAD_BLIND: "Post Dead",
}
_PLAYERS_CARDS = (f.HoleCards, f.UpCards, f.Discard)
_LACKING = dict.fromkeys(INCIDENTS - {f.Killed}, "incident") | {f.HandCancelled: "cancelled"}
# Some sites write one abbreviation all year, so the date decides whether it is summer time.
_ZONES = {
    **dict.fromkeys(("UTC", "GMT", "Z"), "UTC"),
    **dict.fromkeys(("ET", "EST", "EDT"), "America/New_York"),
    **dict.fromkeys(("PT", "PST", "PDT"), "America/Los_Angeles"),
    **dict.fromkeys(("CET", "CEST"), "Europe/Paris"),
    **dict.fromkeys(("EET", "EEST"), "Europe/Helsinki"),
    **dict.fromkeys(("WET", "WEST"), "Europe/Lisbon"),
    "MSK": "Europe/Moscow",
}


def write(label: HandLabel, hand: PokerHand, ruling: Ruling, extended: bool = False) -> str:
    """The hand as one line of JSON and a blank line. Raises Inexpressible.

    `extended` allows games and actions that the specification lacks.
    """
    writing.check_facts(hand, _LACKING)
    opening, stakes, details = hand.opening, hand.stakes, hand.opening.details
    game_type = opening.game.title().replace("-", "")
    if game_type not in _GAME_TYPES and not extended:
        raise Inexpressible("game", game=say(f"game.{opening.game}"))
    if stakes.button_blind:
        raise Inexpressible("button-blind")
    if None in opening.stacks:
        raise Inexpressible("unknown-stack")

    def money(chips: Chips) -> Raw:
        return _number(hand.money(chips))

    seats = _seats(details, hand.size)
    away = {fact.seat for fact in hand.facts if isinstance(fact, f.Killed)}
    # An unknown limit is left out, so that it is not taken for no limit.
    limit: Object = {"bet_type": _LIMITS[opening.limit]} if opening.limit in _LIMITS else {}
    ohh: Object = {
        "spec_version": SPEC_VERSION,
        "site_name": details.site,
        "network_name": details.site,
        "internal_version": VERSION,
        "tournament": bool(details.tournament),
        "game_number": writing.hand_number(label, hand),
        **_start(label.date, details),
        "table_name": details.table,
        "game_type": game_type,
        "bet_limit": limit | {"bet_cap": money(stakes.cap)},
        "table_size": max(hand.size, *seats),
        "currency": "" if details.tournament else details.currency,
        "dealer_seat": seats[-1],
        "small_blind_amount": money(stakes.small_blind),
        "big_blind_amount": money(stakes.big_blind or stakes.min_bet),
        "ante_amount": money(stakes.ante),
        "flags": ["Run_It_Twice"] * (hand.board.agreed_runs > 1) + ["Cap"] * bool(stakes.cap),
        "players": [
            {"id": seat, "seat": seats[seat], "name": name, "starting_stack": money(stack or 0)}
            | ({"is_sitting_out": True} if seat in away else {})
            for seat, (name, stack) in enumerate(zip(opening.players, opening.stacks, strict=True))
        ],
        "rounds": _Rounds(hand).rounds,
    }
    if number := details.tournament:
        ohh["tournament_info"] = {"tournament_number": number, "currency": details.currency}
    if bounties := [_bounty(fact) for fact in hand.facts if isinstance(fact, f.BountyWon)]:
        ohh["tournament_bounties"] = bounties
    if hand.variant.is_stud:
        ohh |= {"_small_bet": money(stakes.min_bet), "_big_bet": money(stakes.big_bet)}
    if opening.two_boards:
        ohh["_boards"] = 2
    ohh |= {"_id": label.id, "_rules": writing.rules_field(opening.rules, details.site)}
    if label.contradicts:
        ohh["_contradicts"] = label.contradicts

    def with_rake(rake: Chips | None) -> str:
        text = to_json({"ohh": ohh | {"pots": _pots(hand, ruling, rake)}})
        return writing.round_trip_checked(hand, ruling, text + "\n\n")

    # If the record states no rake, write what its payouts imply, unless that changes the ruling.
    stated = writing.stated_rake(hand)
    if stated is None and ruling.taken is not None:
        with suppress(Inexpressible):
            return with_rake(ruling.taken)
    return with_rake(stated)


def _number(amount: Decimal) -> Raw:
    return Raw(f"{amount:f}")


def _seats(details: Details, size: int) -> list[int]:
    """The room's own seat numbers if they go round the table once, or else 1 to `size`."""
    seats = list(details.seats)
    # Count the places where the numbers wrap round, including from the last seat to the first.
    laps = sum(seats[at] <= seats[at - 1] for at in range(len(seats)))
    return seats if len(seats) == size and laps == 1 else list(range(1, size + 1))


def _start(date: str, details: Details) -> Object:
    """The start time in UTC. With an unknown zone, the date alone and a separate `_local_time`."""
    local = f"{date}T{details.time}"
    try:
        zone = ZoneInfo(details.zone if "/" in details.zone else _ZONES[details.zone])
        moment = datetime.datetime.fromisoformat(local)
        moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
        utc = moment.astimezone(datetime.UTC).replace(tzinfo=None)
        return {"start_date_utc": f"{utc.isoformat(timespec='seconds')}Z"}
    except (LookupError, ValueError, OverflowError, OSError):
        time = {"_local_time": f"{details.time} {details.zone}".strip()} if details.time else {}
        return {"start_date_utc": date, **time}


class _Rounds:
    """Builds `rounds` from the facts, so that a faulty action is written as it was recorded.

    A fact gives a bet's total, and OHH what the bet adds. `recorded` has each player's total on
    this street by the record. A move cannot give it: the rules may have cut or ignored a bet.
    """

    def __init__(self, hand: PokerHand) -> None:
        self.hand = hand
        self.rounds: list[Object] = []
        self.street = self.count = 0
        self.recorded: Counter[Seat] = Counter()
        self.dealt: dict[Seat, list[str]] = {}
        moves = {move.event: move for move in hand.moves}
        play = [move.event for move in hand.moves if move.action in (*m.WAGERS, m.BOARD)]
        self.second_board_due = False
        # With no board to mark them, only the play tells where the streets begin.
        timeline = [] if hand.variant.has_board else steps(hand.facts)
        streets = {step.event: step.hand.betting.street for step in timeline}
        play += [event for event in streets if isinstance(hand.facts[event], _PLAYERS_CARDS)]
        play_ends, showdown = max(play, default=0), len(hand.variant.streets)
        self._begin(_STREETS[0], ())
        for event, fact in enumerate(hand.facts):
            while self.street < streets.get(event, 0):
                self._next_street()
            if isinstance(fact, f.Show | f.Muck) and event > play_ends and self.street != showdown:
                self._begin("showdown", ())
                self.street = showdown
            self._add(fact, moves.get(event))

    def _begin(self, street: str, cards: Cards) -> None:
        self.actions: list[Object] = []
        names = {"cards": _names(cards)} if cards else {}
        self.rounds.append(
            {"id": len(self.rounds), "street": street.title(), **names, "actions": self.actions}
        )

    def _next_street(self) -> None:
        self.street += 1
        self.recorded.clear()
        self.dealt.clear()
        self._begin(_STREETS[min(self.street, len(_STREETS) - 1)], ())
        self.rounds[-1]["_street"] = self.hand.variant.streets[self.street].name

    def _act(self, seat: Seat | None, action: str, **more: object) -> None:
        self.count += 1
        player = {} if seat is None else {"player_id": seat}
        self.actions.append({"action_number": self.count, **player, "action": action, **more})

    def _put(self, seat: Seat, action: str, chips: Chips, move: m.Move | None) -> None:
        amount = _number(self.hand.money(max(0, chips)))
        self._act(seat, action, amount=amount, is_allin=move is not None and move.all_in)

    def _add(self, fact: Fact, move: m.Move | None) -> None:
        match fact:
            case f.Post(seat=seat, kind=kind, amount=amount) if amount:
                if kind not in _POSTS:
                    raise Inexpressible("button-blind")
                self.recorded[seat] += 0 if kind in DEAD_MONEY else amount
                self._put(seat, _POSTS[kind], amount, move)
            case f.BringIn(seat=seat, amount=amount):
                self.recorded[seat] += amount
                self._put(seat, _POSTS[f.Forced.NEW_PLAYER], amount, move)
            case f.Discard(seat=seat, cards=()):
                self._act(seat, "Stand Pat")
            case f.Discard(seat=seat, cards=cards):
                self._act(seat, "Discard", cards=_names(cards))
            case f.HoleCards(seat, cards) | f.UpCards(seat, cards) if seat in self.dealt:
                self.dealt[seat] += _names(cards)
            case f.HoleCards(seat, cards) | f.UpCards(seat, cards) if known(cards):
                self.dealt[seat] = _names(cards)
                self._act(seat, "Dealt Cards", cards=self.dealt[seat])
            case f.Board(cards=cards) if move and self.hand.variant.streets[move.street].down:
                self.rounds[-1]["cards"] = _names(cards)  # Courchevel's first card, or stud's last.
            case f.Board(cards=cards) if self.second_board_due:
                self.second_board_due = False
                self._begin(self.rounds[-1]["street"], cards)
            case f.Board(cards=cards):
                self.second_board_due = self.hand.opening.two_boards
                self._board(cards)
            case f.Fold(seat=seat) | f.Killed(seat=seat, cause=f.KillCause.ABSENT):
                self._act(seat, "Fold")  # The sites fold an absent player who is all-in.
            case f.Killed():
                raise Inexpressible("incident")
            case f.Check(seat=seat):
                self._act(seat, "Check")
            case f.Call(seat=seat, amount=amount):
                self.recorded[seat] += amount
                self._put(seat, "Call", amount, move)
            case f.Bet(seat=seat, to=to) | f.AllIn(seat=seat, to=to):
                price = move.price if move else max(self.recorded.values(), default=0)
                calls = isinstance(fact, f.AllIn) and to <= price
                action = "Call" if calls else "Raise" if price else "Bet"
                self._put(seat, action, to - self.recorded[seat], move)
                self.recorded[seat] = to
            case f.Show(seat=seat, cards=cards) if known(cards):
                self._act(seat, "Shows Cards", cards=_names(known(cards)))
            case f.Muck(seat=seat):
                self._act(seat, "Mucks Cards")
            case f.HouseAdded(amount=amount):
                self._act(None, "Added To Pot", amount=_number(self.hand.money(amount)))
            case f.PaidAside(kind=side) if side is not f.SideMoney.PRIZE:
                raise Inexpressible("side-bet" if side.is_side_bet else "insurance")

    def _board(self, cards: Cards) -> None:
        """Begin a round for each street in `cards`, since a record may deal several at once."""
        self.recorded.clear()
        board, variant = self.hand.board, self.hand.variant
        if not variant.has_board:
            raise would_change("play")
        if self.street >= variant.last_street:  # Another run, or cards shown after the hand.
            self.street = board.run_from if board.agreed_runs > 1 else self.hand.betting.street
        while cards:
            if self.street == variant.last_street:
                raise would_change("play")
            self.street += 1
            street = variant.streets[self.street]
            self._begin(street.name, cards[: street.board])
            cards = cards[street.board :]


def _names(cards: Cards) -> list[str]:
    return [NAMES[card] for card in cards]


def _pots(hand: PokerHand, ruling: Ruling, rake: Chips | None) -> list[Object]:
    """The pots with their recorded payouts, or the ruling's if there are none: OHH needs them."""
    if (paid := writing.payouts(hand, ruling)) is None:
        return []
    if min(paid) < 0:
        raise would_change("result")
    amounts = [pot.amount for pot in ruling.pots] or [PotLedger(hand).total]
    shares = [dict(pot.won or {}) for pot in ruling.pots] or [{}]
    for seat, chips in enumerate(paid):
        for won in shares:  # A shortfall comes off the last pots. Any excess joins the first.
            won[seat] = min(won.get(seat, 0), chips)
            chips -= won[seat]
        shares[0][seat] += chips

    rakes = [0] * len(amounts)
    if rake:
        for at, won in enumerate(shares):
            rakes[at] = min(max(0, amounts[at] - sum(won.values())), rake - sum(rakes))
        rakes[0] += rake - sum(rakes)

    pots, fees = [], writing.stated_fees(hand)
    for number, won in enumerate(shares):
        extras = _extras(hand) if not number else {}
        wins = [
            {"player_id": seat, "win_amount": _number(ruling.money(won[seat]))}
            | extras.get(seat, {})
            for seat in sorted(won)
            if won[seat] or seat in extras
        ]
        pot = {"number": number, "amount": _number(ruling.money(amounts[number]))}
        if rake is not None:
            fee = min(fees, rakes[number])
            fees -= fee
            pot["rake"] = _number(ruling.money(rakes[number] - fee))
            pot |= {"jackpot": _number(ruling.money(fee))} if fee else {}
        pots.append(pot | {"player_wins": wins})
    return pots


def _extras(hand: PokerHand) -> dict[Seat, Object]:
    """Cash-outs and prizes, which OHH lists among the wins of the first pot."""
    sums: defaultdict[Seat, Counter[str]] = defaultdict(Counter)
    for _, fact in hand.claims.asides:
        if isinstance(fact, f.CashedOut):
            sums[fact.seat].update(cashout_amount=fact.amount, cashout_fee=fact.fee)
        elif isinstance(fact, f.PaidAside):
            sums[fact.seat].update(bonus_amount=fact.amount)
    return {
        seat: {key: _number(hand.money(chips)) for key, chips in own.items()}
        for seat, own in sums.items()
    }


def _bounty(fact: f.BountyWon) -> Object:
    loser = {} if fact.eliminated is None else {"defeated_player_id": fact.eliminated}
    return {"player_id": fact.seat, "bounty_won": _number(fact.amount), **loser}
