"""Turns a `Sheet` into facts. It adds what the record implies, and corrects no fault in it."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any, Final

from msgspec.structs import replace

from cardspeak.domain.cards import UNKNOWN, Cards, known
from cardspeak.domain.facts import MAX_EVENTS, Details, Fact, HandClosed, Seat, UnsupportedHand
from cardspeak.domain.games import POKER
from cardspeak.domain.money import MAX_CHIPS, MAX_SCALE, Chips
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.stud import first_deal
from cardspeak.domain.poker.variants import MAX_STUD_PLAYERS, VARIANTS, Game, Limit
from cardspeak.formats import presets
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import BadInput, Record, Unreadable, bad, check_players, quote
from cardspeak.formats.input.sources import stem
from cardspeak.formats.notation import coin_places
from cardspeak.formats.poker import DEAD_MONEY, check_card_counts, usual_hole_count
from cardspeak.formats.sites.amounts import BaseUnits, BetTotals
from cardspeak.formats.sites.entries import (
    BoardDeal,
    SheetEntry,
    Verb,
    in_runs,
    street_by_street,
    without_agreeing,
)
from cardspeak.formats.sites.forced import BlindLevel, forced_bets
from cardspeak.formats.sites.seating import dealt_in
from cardspeak.formats.sites.sheet import Sheet
from cardspeak.formats.sites.stud_stakes import with_stud_stakes
from cardspeak.formats.sites.unparsed import UnknownLine
from cardspeak.formats.sites.unseen_cards import with_every_card, with_first_card_apart
from cardspeak.projections.replay import replay
from cardspeak.projections.ruling import Verdict

_CLOSED: Final = HandClosed()
_MOST_IMPLIED_FACTS: Final = 120  # Those with no entry, such as deals and silent mucks.


def record_of(sheet: Sheet, source: str, text: str, context: str = "") -> Record | Unreadable:
    number = sheet.number[: limits.NAME_CHARS]
    hand = number or stem(source)
    try:
        facts, lines = _translate(sheet)
    except BadInput as error:
        return Unreadable(source, hand, error.line or sheet.first_line, error.says)
    return Record(source, hand, number, sheet.first_line, text, facts, lines.copy, context)


def _translate(sheet: Sheet) -> tuple[list[Fact], list[int]]:
    written = len(sheet.entries) + 2 * len(sheet.posts) + len(sheet.house_money) + len(sheet.notes)
    if written + _MOST_IMPLIED_FACTS > MAX_EVENTS:
        raise bad("too-many-events", limit=MAX_EVENTS)
    if sheet.error:
        raise sheet.error
    if not sheet.game_name:
        raise _missing(sheet, "site.no-game")
    variant = sheet.variant
    if variant.streets[0].board:
        sheet.entries = with_first_card_apart(sheet)
    sheet.entries = without_agreeing(sheet.entries)
    entries = None if sheet.two_boards else in_runs(sheet.entries)
    if entries is None:
        sheet.two_boards, entries = True, street_by_street(sheet.entries)
    if sheet.game is None or not _is_covered(sheet):
        is_named = sheet.game is None or not sheet.two_boards
        game = sheet.game_name if is_named else f"{sheet.game_name}, double board"
        names = list(sheet.seats)[: f.MAX_PLAYERS]
        unsupported = UnsupportedHand(_details(sheet, names), _names(sheet, names), game)
        return [unsupported, _CLOSED], [sheet.first_line, sheet.first_line]
    if sheet.complete and not sheet.cancelled and _never_began(sheet):
        sheet.cancel()
        entries = sheet.entries
    rules = presets.preset(sheet.preset)
    assert isinstance(rules, PokerRules)
    players = dealt_in(sheet, rules)
    if len(players) < (1 if sheet.cancelled else f.MIN_PLAYERS):
        raise _missing(sheet, "site.no-players")
    check_players(POKER, max(len(players), f.MIN_PLAYERS))
    entries = with_every_card(sheet, players, entries)
    facts, lines = _Translation(sheet, sheet.game, players).of(entries, rules)
    check_card_counts(sheet.game, facts)
    if sheet.may_be_hi_lo and sum(isinstance(fact, f.Payout) for fact in facts) > 1:
        facts = _as_hi_lo_if_paid_so(facts)
    return _as_stud(sheet, facts) if variant.is_stud else facts, lines


def _is_covered(sheet: Sheet) -> bool:
    """Whether the rules know the game as it is played here."""
    variant = sheet.variant
    if sheet.two_boards and not variant.allows_two_boards:
        return False
    is_limit = sheet.limit not in (Limit.NO_LIMIT, Limit.POT_LIMIT)
    return not variant.is_stud or (is_limit and len(sheet.active) <= MAX_STUD_PLAYERS)


def _as_stud(sheet: Sheet, facts: list[Fact]) -> list[Fact]:
    """Settle the stakes and, where a converter has one name for both, whether the game is razz."""
    habits = sheet.habits
    stated = sheet.level is not None and all(sheet.level)
    # A tournament's heading may name a level that is not the one in force.
    is_sure = habits.heading_gives_bets and (habits.exact_summary or not sheet.tournament)
    facts = with_stud_stakes(facts, stated=stated, certain=is_sure or sheet.level_is_bets)
    opening = facts[0]
    assert isinstance(opening, f.PokerStarted)
    if not sheet.may_be_razz or replay(facts).verdict is not Verdict.FAULTY:
        return facts
    razz = [replace(opening, game=Game.RAZZ), *facts[1:]]
    return facts if replay(razz).verdict is Verdict.FAULTY else razz


def _as_hi_lo_if_paid_so(facts: list[Fact]) -> list[Fact]:
    """Relabel Omaha as hi-lo if only hi-lo explains the payouts, as converters confuse the two."""
    opening = facts[0]
    assert isinstance(opening, f.PokerStarted)
    if opening.hole_cards not in VARIANTS[Game.OMAHA_HI_LO].hole_counts:
        return facts
    # A lost board would excuse nearly any shared pot, so both games are tried without one.
    high = replace(opening, rules=opening.rules.with_defaults(frozenset(["may_omit_board"])))
    if not replay([high, *facts[1:]]).owed:
        return facts
    if replay([replace(high, game=Game.OMAHA_HI_LO), *facts[1:]]).verdict is Verdict.FAULTY:
        return facts
    return [replace(opening, game=Game.OMAHA_HI_LO), *facts[1:]]


def _missing(sheet: Sheet, key: str) -> BadInput:
    """The error for a hand that lacks its game or players. It quotes the first unknown line."""
    for line, _, _, unknown in sheet.entries_of(Verb.UNREAD):
        says = bad("site.unread", cause=bad(key).says, text=quote(unknown.text)).says
        return BadInput(says, line=line)
    return bad(key)


def _never_began(sheet: Sheet) -> bool:
    """Whether nobody took the big blind, so that there was no deal."""
    dealt = sheet.deal_line is not None or sheet.entries_of(Verb.BOARD)
    return not dealt and not sheet.posts_of(f.Forced.BIG_BLIND)


def _details(sheet: Sheet, players: list[str]) -> Details:
    seats = [seat for name in players if (seat := sheet.seats[name]) is not None]
    texts = [sheet.number, sheet.habits.site, sheet.table, sheet.tournament, sheet.currency]
    number, site, table, tournament, currency = [text[: limits.NAME_CHARS] for text in texts]
    is_issued = sheet.habits.preset not in ("online", "converted")
    return Details(
        number,
        site,
        table,
        tournament,
        currency,
        *sheet.timestamp,
        seats=tuple(seats) if len(seats) == len(players) else (),
        unique_number=bool(number) and is_issued and not sheet.habits.numbers_restart,
        player_ids=tuple([sheet.ids.get(name, "") for name in players]) if sheet.ids else (),
        tracks_chips=sheet.tracks_chips,
        unknown_currency=sheet.has_money_sign and not (currency or tournament),
    )


def _names(sheet: Sheet, players: list[str]) -> tuple[str, ...]:
    return tuple([sheet.shown_names.get(name, name) for name in players])


class _Translation:
    def __init__(self, sheet: Sheet, game: Game, players: list[str]) -> None:
        self.sheet, self.game, self.players = sheet, game, players
        self.seat_of = {name: seat for seat, name in enumerate(players)}
        self.scale = _scale(sheet)
        self.unit: int = 10 ** (MAX_SCALE - self.scale)
        self.facts: list[Fact] = []
        self.lines: list[int] = []
        self.bets = BetTotals(players)
        # A stack of zero was listed before the player bought in, so the real stack is unknown.
        self.stacks = {name: sheet.stacks[name] or None for name in players}
        self.cap = sheet.cap
        self.written_total: BaseUnits | None = None  # The street's last raise, as it is written.
        self.out: set[str] = set()  # Folded or mucked.
        self.shown: dict[str, set[int]] = {}
        self.paid: set[str] = set()
        self.held: dict[str, Cards] = {}  # Kept only in games where a hand's cards change.
        self.face_up: set[int] = set()
        held = [len(cards) for _, cards in sheet.holes.values()]
        held += [len(entry.value) for entry in sheet.entries_of(Verb.SHOW)]
        self.hole_count = sheet.hole_cards or usual_hole_count(game, held)

    def of(self, entries: list[SheetEntry], rules: PokerRules) -> tuple[list[Fact], list[int]]:
        sheet = self.sheet
        level, posts = forced_bets(sheet, self.players)
        for line, amount in sheet.house_money:
            self._emit(line, f.HouseAdded(self._chips(amount)))
        for line, name, kind, amount in posts:
            assert kind is not None
            self.bets.add(name, amount, dead=kind in DEAD_MONEY)
            post = f.Post(self.seat_of[name], kind, self._chips(amount), self._is_all_in(name))
            self._emit(line, post)
        if sheet.deal_line is not None or any(entry.verb is Verb.BOARD for entry in entries):
            self._deal()
        for line, verb, name, value in entries:
            seat = self.seat_of.get(name, -1)
            fact = _FACTS[verb](self, seat, name, value) if seat >= 0 or not name else None
            if fact is not None:
                self._emit(line, fact)
        for name, (line, bounty) in sheet.bounties.items():
            if name in self.seat_of:
                self._emit(line, f.BountyStated(self.seat_of[name], bounty))
        for line, note in sheet.notes:
            self._emit(line, note)
        self._finish()
        return [self._opening(level, rules), *self.facts], [sheet.first_line, *self.lines]

    def _emit(self, line: int, fact: Fact) -> None:
        self.facts.append(fact)
        self.lines.append(line)

    def _chips(self, amount: BaseUnits) -> Chips:
        chips = amount // self.unit
        if chips > MAX_CHIPS:
            raise bad("site.too-large")
        return chips

    def _opening(self, level: BlindLevel, rules: PokerRules) -> f.PokerStarted:
        sheet, chips = self.sheet, self._chips
        stakes = f.Stakes(
            max(1, chips(level.min_bet)),
            max(1, chips(level.big_bet)) if level.limit is Limit.FIXED_LIMIT else 0,
            chips(level.small_blind),
            chips(level.big_blind),
            chips(level.button_blind),
            chips(level.ante),
            f.Antes.EVERYONE if level.everyone_antes or not level.ante else f.Antes.AS_POSTED,
            trim_antes=level.everyone_antes,
            cap=chips(self.cap),
            pot_limit_preflop=sheet.pot_limit_preflop,
        )
        return f.PokerStarted(
            _details(sheet, self.players),
            _names(sheet, self.players),
            rules,
            self.game,
            level.limit,
            self.hole_count,
            self.scale,
            stakes,
            tuple([stack and chips(stack) for stack in self.stacks.values()]),
            two_boards=sheet.two_boards,
        )

    def _deal(self) -> None:
        sheet = self.sheet
        unseen = (sheet.deal_line or sheet.first_line, (UNKNOWN,) * self.hole_count)
        variant = sheet.variant
        stays_the_same = variant.has_board and not variant.discards
        for seat, name in enumerate(self.players):
            line, cards = sheet.holes.get(name, unseen)
            # A muck, or a record cut off during the deal, may leave some cards out.
            if name not in sheet.dealt_to or not sheet.entries:
                cards += unseen[1][len(cards) :]
            if stays_the_same:
                self._emit(line, f.HoleCards(seat, cards))
                continue
            self.held[name] = cards
            for fact in first_deal(variant, seat, cards):
                self.face_up.update(fact.cards if isinstance(fact, f.UpCards) else ())
                self._emit(line, fact)

    def _finish(self) -> None:
        sheet = self.sheet
        paid = bool(self.paid) and (sheet.complete or not sheet.habits.has_end_line)
        # If all fold to the big blind and there is no small blind, nobody collects a pot.
        payers = sum(map(bool, self.bets.hand.values()))
        empty_pot = sheet.complete and payers == 1 and bool(self.out)
        ended = sheet.cancelled or paid or empty_pot
        if ended and sheet.habits.silent_mucks and not sheet.cancelled:
            self._muck_the_unseen()
        if not ended or not (sheet.complete or sheet.cancelled):
            self._emit(sheet.line, f.CutOff(certain=not ended))
        self._emit(sheet.line, _CLOSED)

    def _muck_the_unseen(self) -> None:
        """Muck each unseen hand at a showdown, for sites that list shows but omit mucks."""
        held = [name for name in self.players if name not in self.out]
        unseen = [name for name in held if not self._is_seen(name)]
        if unseen != held and self.paid.isdisjoint(unseen):
            for name in unseen:
                self._emit(self.sheet.line, f.Muck(self.seat_of[name]))

    def _is_seen(self, name: str) -> bool:
        """Whether a player's hand was seen: one down card of a winner's, or all of a loser's."""
        _, dealt = self.sheet.holes.get(name, (0, ()))
        cards = self.shown.get(name, set()).union(self.held.get(name, dealt)) - {UNKNOWN}
        return bool(cards - self.face_up) if name in self.paid else len(cards) >= self._count(name)

    def _count(self, name: str) -> int:
        return len(self.held[name]) if name in self.held else self.hole_count

    def _is_all_in(self, name: str) -> bool:
        return self.bets.hand[name] == self.stacks[name]

    # Each method below gives one entry's fact, or None if the entry says nothing new.

    def fold(self, seat: Seat, name: str, _: object) -> Fact:
        self.out.add(name)
        if self._is_all_in(name) and self._may_be_away(name):
            return f.Killed(seat, f.KillCause.ABSENT)
        return f.Fold(seat)

    def _may_be_away(self, name: str) -> bool:
        """Whether the player is marked away or, where sites do not mark that, posted all-in."""
        posted_all = self.sheet.posted_by(name) == self.stacks[name]
        return name in self.sheet.away or (posted_all and not self.sheet.habits.marks_absence)

    def check(self, seat: Seat, _: str, __: object) -> Fact:
        return f.Check(seat)

    def call(self, seat: Seat, name: str, amount: BaseUnits) -> Fact:
        if self.sheet.converted:
            amount = self._as_called(name, amount)
        self.bets.add(name, amount)
        if self._is_all_in(name):
            return f.AllIn(seat, self._chips(self.bets.street[name]))
        return f.Call(seat, self._chips(amount))

    def _as_called(self, name: str, amount: BaseUnits) -> BaseUnits:
        """The chips really called. A converter may write the whole bet, whatever the stack."""
        owed, stack = self.bets.to_reach(name, self.bets.highest()), self.stacks[name]
        if amount != owed and self.bets.street[name] + amount != self.written_total:
            return amount
        return min(owed, stack - self.bets.hand[name]) if stack else owed

    def add(self, seat: Seat, name: str, amount: BaseUnits) -> Fact:
        self.bets.add(name, amount)
        total = self._chips(self.bets.street[name])
        return f.AllIn(seat, total) if self._is_all_in(name) else f.Bet(seat, total)

    def raise_to(self, seat: Seat, name: str, total: BaseUnits) -> Fact:
        bets, converted = self.bets, self.sheet.converted
        if converted and total == bets.highest():  # PokerNow writes some calls as raises.
            return self.call(seat, name, bets.to_reach(name, total))
        self.written_total = total
        if converted and total == self.stacks[name]:  # A converter may count the ante in an all-in.
            ante = self.sheet.posted_by(name, f.Forced.ANTE)
            total -= ante if bets.hand[name] - bets.street[name] == ante else 0
        return self.add(seat, name, bets.to_reach(name, total))

    def all_in(self, seat: Seat, name: str, amount: BaseUnits) -> Fact:
        stack, spent = self.stacks[name], self.bets.hand[name] + amount
        if not self.cap and name == self.sheet.capped:
            self.cap = spent
        if stack and spent < stack and spent != self.cap:
            # Sites round large stacks, and say "all-in" of a bet that only covers the others.
            raises = self.bets.street[name] + amount > self.bets.highest()
            return (self.add if raises else self.call)(seat, name, amount)
        self.bets.add(name, amount)
        return f.AllIn(seat, self._chips(self.bets.street[name]))

    def bring_in(self, seat: Seat, name: str, amount: BaseUnits) -> Fact:
        self.bets.add(name, amount)
        return f.BringIn(seat, self._chips(amount))

    def kill(self, seat: Seat, name: str, _: object) -> Fact:
        self.out.add(name)
        return f.Killed(seat, f.KillCause.ABSENT)

    def street(self, _: Seat, __: str, ___: object) -> None:
        """No fact says that a street begins: its cards do."""
        self.bets.next_street()
        self.written_total = None

    def board(self, seat: Seat, name: str, deal: BoardDeal) -> Fact:
        self.street(seat, name, deal)
        return f.Board(deal.cards)

    def down_cards(self, seat: Seat, name: str, cards: Cards) -> Fact:
        self.held[name] = self.held.get(name, ()) + cards
        return f.HoleCards(seat, cards)

    def up_cards(self, seat: Seat, name: str, cards: Cards) -> Fact:
        self.held[name] = self.held.get(name, ()) + cards
        self.face_up.update(cards)
        return f.UpCards(seat, cards)

    def discard(self, seat: Seat, name: str, cards: Cards) -> Fact:
        held = self.held.get(name, ())
        count = len(held) - len(cards)
        kept = [card for card in known(held) if card not in cards]
        sure = tuple(kept) if len(kept) <= count else ()
        self.held[name] = sure + (UNKNOWN,) * (count - len(sure))
        if cards:
            self.shown.pop(name, None)  # The hand has changed, so a second show is no repeat.
        return f.Discard(seat, cards)

    def show(self, seat: Seat, name: str, cards: Cards) -> Fact | None:
        """A `Show`, or None for a repeat: sites show a hand again for each run, pot or summary."""
        if self.shown.get(name, set()).issuperset(cards):
            return None
        self.shown[name] = set(cards)
        return f.Show(seat, cards)

    def muck(self, seat: Seat, name: str, _: object) -> Fact | None:
        """A `Muck`, or None if the player is already out or shows the hand for another pot."""
        # Some rooms say "mucks" of a winner who does not show.
        if name in self.out or (self.sheet.converted and self.sheet.total_of(Verb.COLLECT, name)):
            return None
        shown = [entry.value for entry in self.sheet.entries_of(Verb.SHOW) if entry.name == name]
        if any(len(known(cards)) >= self._count(name) for cards in shown):
            return None
        self.out.add(name)
        return f.Muck(seat)

    def collect(self, seat: Seat, name: str, amount: BaseUnits) -> Fact:
        self.paid.add(name)
        return f.Payout(seat, self._chips(amount), with_uncalled=self.sheet.with_uncalled)

    def cash_out(self, seat: Seat, name: str, value: tuple[BaseUnits, BaseUnits]) -> Fact:
        self.paid.add(name)
        share = self.sheet.forfeited.get(name)
        amount, fee = map(self._chips, value)
        return f.CashedOut(seat, amount, fee, share and self._chips(share))

    def bounty(
        self, seat: Seat, _: str, value: tuple[str, Decimal, Decimal | None, Decimal | None]
    ) -> Fact:
        loser, cash, raised_by, raised_to = value
        return f.BountyWon(seat, cash, self.seat_of.get(loser), raised_by, raised_to)

    def stated_board(self, _: Seat, __: str, cards: Cards) -> Fact:
        return f.BoardStated(cards, self.sheet.habits.exact_summary)

    def stated_winnings(self, seat: Seat, _: str, amount: BaseUnits) -> Fact:
        return f.WinningsStated(seat, self._chips(amount), self.sheet.habits.exact_summary)

    def pot(self, _: Seat, __: str, value: tuple[BaseUnits, bool, BaseUnits]) -> Fact:
        amount, after_rake, margin = value
        return f.PotStated(self._chips(amount), after_rake, self._chips(margin))

    def unread(self, _: Seat, __: str, line: UnknownLine) -> Fact:
        seats = tuple(self.seat_of[name] for name in line.names if name in self.seat_of)
        # `-(-a // b)` divides and rounds up.
        amounts = tuple(min(-(-amount // self.unit), MAX_CHIPS) for amount in line.amounts)
        return f.Unread(line.text, line.could_move_money, seats, amounts, line.may_hold_cards)


_T = _Translation
_FACTS: Final[dict[Verb, Callable[[_Translation, Seat, str, Any], Fact | None]]] = {
    Verb.FOLD: _T.fold,
    Verb.CHECK: _T.check,
    Verb.CALL: _T.call,
    Verb.ADD: _T.add,
    Verb.RAISE_TO: _T.raise_to,
    Verb.ALL_IN: _T.all_in,
    Verb.PROTECTED: lambda t, seat, *_: f.Disconnected(seat),
    Verb.BRING_IN: _T.bring_in,
    Verb.KILL: _T.kill,
    Verb.BOARD: _T.board,
    Verb.FIRST_CARD: lambda t, seat, _, deal: f.Board(deal.cards),
    Verb.STREET: _T.street,
    Verb.DOWN: _T.down_cards,
    Verb.UP: _T.up_cards,
    Verb.DISCARD: _T.discard,
    Verb.SHOW: _T.show,
    Verb.MUCK: _T.muck,
    Verb.COLLECT: _T.collect,
    Verb.RETURN: lambda t, seat, _, amount: f.UncalledReturned(seat, t._chips(amount)),
    Verb.CASH_OUT: _T.cash_out,
    Verb.CHOOSE_CASH_OUT: lambda t, seat, *_: f.CashOutChosen(seat),
    Verb.SIDE: lambda t, seat, _, value: f.PaidAside(seat, value[0], t._chips(value[1])),
    Verb.BOUNTY: _T.bounty,
    Verb.RAKE: lambda t, seat, _, amount: f.RakeTaken(t._chips(amount)),
    Verb.POT: _T.pot,
    Verb.CANCEL: lambda *_: f.HandCancelled(),
    Verb.UNREAD: _T.unread,
    Verb.RUN_AGREED: lambda t, seat, _, runs: f.RunAgreed(runs),
    Verb.STATED_BOARD: _T.stated_board,
    Verb.EARLIER_CARDS: lambda t, seat, _, cards: f.BoardStated(cards),
    Verb.STATED_WINNINGS: _T.stated_winnings,
}


def _scale(sheet: Sheet) -> int:
    """The decimal places of the currency (0 in a tournament), or more if an amount needs them."""
    scale = 0 if sheet.tournament else coin_places(sheet.currency)
    while sheet.amounts_gcd % 10 ** (MAX_SCALE - scale):
        scale = max(2, scale + 1)
    return scale
