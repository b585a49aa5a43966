"""One home game's ledger: what each player brought, took away and won, and all else that moved."""

from dataclasses import dataclass, field
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from cardspeak.domain.money import MAX_SCALE, to_chips
from cardspeak.domain.phrases import Phrase, say
from cardspeak.domain.poker.facts import Notice, TableNotice, When
from cardspeak.projections.across.checks import HandRef
from cardspeak.projections.across.hand_pairs import BaseUnits, HandSummary, amount_of
from cardspeak.projections.across.identity import without_id


class GameHand(NamedTuple):
    number: int
    summary: HandSummary
    notices: tuple[TableNotice, ...]


class MadeBy(StrEnum):
    ADMIN = "admin"
    PLAYER = "player"  # A rebuy.
    NOBODY = "nobody"  # The record notes such changes, and has none.
    UNKNOWN = "unknown"  # The record would not say.


class Balance(StrEnum):
    BALANCED = "balanced"
    UNBALANCED = "unbalanced"
    UNKNOWN = "unknown"  # The results do not add up, but hands are missing or have no ruling.


class StackChange(Struct):
    """A change to a stack that no hand explains."""

    player: str
    was: Decimal
    now: Decimal
    made_by: MadeBy
    admin: str | None  # Who had the room at the time, if the record tells.
    hand: HandRef  # Where it shows.
    after: HandRef  # Where the earlier stack is from.

    @property
    def says(self) -> Phrase:
        key = "ledger.change.named-admin" if self.admin else f"ledger.change.{self.made_by}"
        who = {"player": self.player, "admin": self.admin or "", "hand": self.hand.number}
        return say(key, was=self.was, now=self.now, **who)


class LedgerRow(Struct):
    player: str  # The latest name.
    other_names: list[str]
    id: str
    hands: int
    buy_ins: list[Decimal]  # With the stack that was first seen, and what the admin added.
    cash_outs: list[Decimal]  # With what the admin took away.
    stack: Decimal  # What is still on the table.
    result: Decimal


class Ledger(Struct):
    first: HandRef
    last: HandRef
    date: str
    hands: int
    missing: int  # Hands between the first and the last that are not here.
    players: list[LedgerRow]  # The biggest winner first.
    changes: list[StackChange]
    total: Decimal  # Of the results. It should be nothing.
    balance: Balance


@dataclass(eq=False)
class _Account:
    id: str
    seen_in: HandRef
    names: dict[str, None] = field(default_factory=dict)  # The latest last.
    buy_ins: list[BaseUnits] = field(default_factory=list)
    cash_outs: list[BaseUnits] = field(default_factory=list)
    stack: BaseUnits | None = None  # None while the player is out of the game.
    due: BaseUnits | None = None  # The stack by the rules, which differs after a wrong payout.
    is_sure: bool = True  # No hand that is missing or undecided may have changed `stack`.
    has_sat: bool = False  # Since the last buy-in.
    hands: int = 0

    @property
    def name(self) -> str:
        return next(reversed(self.names))

    @property
    def result(self) -> BaseUnits:
        return sum(self.cash_outs) + (self.stack or 0) - sum(self.buy_ins)

    def set_stack(self, stack: BaseUnits) -> None:
        """Enters a change of stack as money brought or taken."""
        if change := stack - (self.stack or 0):
            (self.buy_ins if change > 0 else self.cash_outs).append(abs(change))
        self.stack = self.due = stack


@dataclass
class _Change:
    account: _Account
    was: BaseUnits
    now: BaseUnits
    made_by: MadeBy
    admin: _Account | None
    hand: HandRef
    after: HandRef


class LedgerBuilder:
    """Takes a game's hands in order."""

    def __init__(self, first: GameHand) -> None:
        self.first = self.last = first
        self._accounts: dict[str, _Account] = {}  # By id. After a login, two ids have one account.
        self._changes: list[_Change] = []
        self._admin: _Account | None = None
        self._hands = self._missing = self._scale = 0
        self._has_blind_spots = False

    def knows(self, player_id: str) -> bool:
        return player_id in self._accounts

    def add(self, hand: GameHand) -> None:
        if hand.number > self.last.number + 1:
            self._missing += hand.number - self.last.number - 1
            for account in self._accounts.values():
                account.is_sure = False
            self._has_blind_spots = True
        self.last, summary = hand, hand.summary
        self._hands += 1
        self._scale = max(self._scale, summary.scale)
        for notice in hand.notices:
            if notice.when is When.BEFORE:
                self._note(notice)
        self._play(summary)
        for notice in hand.notices:
            if notice.when is not When.BEFORE:
                self._note(notice)

    def _play(self, summary: HandSummary) -> None:
        ids = summary.details.player_ids
        for seat, (player_id, name) in enumerate(zip(ids, summary.names, strict=False)):
            account = self._account(player_id, without_id(name, player_id))
            account.hands += 1
            if summary.starts and (start := summary.starts[seat]) is not None:
                self._see(account, start)
            end = (summary.paid or summary.ends)[seat] if summary.starts else None
            if end is None:
                account.is_sure = False
            else:
                account.stack, account.due = end, summary.ends[seat]
        if not summary.ends or None in summary.ends:
            self._has_blind_spots = True

    def _account(self, player_id: str, name: str) -> _Account:
        if player_id not in self._accounts:
            self._accounts[player_id] = _Account(player_id, self.last.summary.ref)
        account = self._accounts[player_id]
        account.names.pop(name, None)
        account.names[name] = None
        return account

    def _see(self, account: _Account, stack: BaseUnits, *, may_differ: bool = False) -> None:
        """Compares a stack that the record gives with the one that the ledger has."""
        ref, was = self.last.summary.ref, account.stack
        if was is None:
            account.set_stack(stack)
        elif stack not in (was, account.due) and account.is_sure:
            # Between two downloads there may be rows that neither of them has.
            is_whole = (
                self.last.summary.details.tracks_chips and ref.source == account.seen_in.source
            )
            made_by = MadeBy.NOBODY if is_whole and not may_differ else MadeBy.UNKNOWN
            self._list(account, stack, made_by)
            if made_by is MadeBy.UNKNOWN:
                account.set_stack(stack)
        account.stack = account.due = stack
        account.is_sure, account.has_sat, account.seen_in = True, True, ref

    def _list(self, account: _Account, stack: BaseUnits, made_by: MadeBy) -> None:
        was, ref = account.stack or 0, self.last.summary.ref
        admin = self._admin if made_by is MadeBy.ADMIN else None
        self._changes.append(_Change(account, was, stack, made_by, admin, ref, account.seen_in))

    def _note(self, notice: TableNotice) -> None:
        if notice.kind is Notice.NEW_ID and self.knows(notice.old_id):
            self._log_in(notice.old_id, notice.player_id)
        account = self._account(notice.player_id, notice.player)
        stack = to_chips(notice.stack or Decimal(0), MAX_SCALE)
        match notice.kind:
            case Notice.BOUGHT_IN:
                self._buy_in(account, stack)
            case Notice.JOINED:
                self._see(account, stack)
            case Notice.STACK_SET:
                self._see(account, to_chips(notice.was or Decimal(0), MAX_SCALE))
                self._list(account, stack, MadeBy.ADMIN)
                account.set_stack(stack)
            case Notice.REBOUGHT:
                self._list(account, stack, MadeBy.PLAYER)
                account.set_stack(stack)
            case Notice.LEFT:
                is_playing = account.id in self.last.summary.details.player_ids
                self._see(account, stack, may_differ=is_playing and notice.when is When.DURING)
                self._cash_out(account)
            case Notice.MOVED:
                self._cash_out(account)
            case Notice.IS_ADMIN | Notice.MADE_ADMIN:
                self._name_admin(account, is_new=notice.kind is Notice.MADE_ADMIN)

    def _log_in(self, old_id: str, new_id: str) -> None:
        account = self._accounts[old_id]
        before = self._accounts.get(new_id, account)
        if before is not account:  # The player was in the game under the new id too.
            self._cash_out(before)
            account.buy_ins[:0], account.cash_outs[:0] = before.buy_ins, before.cash_outs
            account.hands += before.hands
            self._accounts |= {key: account for key, a in self._accounts.items() if a is before}
        self._accounts[new_id], account.id = account, new_id

    def _buy_in(self, account: _Account, stack: BaseUnits) -> None:
        if account.stack and not account.has_sat:  # It replaces a request that was never taken up.
            account.buy_ins.pop()
            account.stack = None
        self._cash_out(account)
        account.set_stack(stack)
        account.is_sure, account.has_sat, account.seen_in = True, False, self.last.summary.ref

    def _cash_out(self, account: _Account) -> None:
        account.set_stack(0)
        account.stack = None

    def _name_admin(self, account: _Account, *, is_new: bool) -> None:
        if self._admin is None and not is_new:  # The room has been theirs all along.
            for change in self._changes:
                change.admin = account if change.made_by is MadeBy.ADMIN else None
        self._admin = account

    def ledger(self) -> Ledger:
        accounts = [each for each in dict.fromkeys(self._accounts.values()) if each.buy_ins]
        accounts.sort(key=lambda account: -account.result)
        total = sum(account.result for account in accounts)
        is_false = any(change.made_by is MadeBy.NOBODY for change in self._changes)
        if not total and not is_false:
            balance = Balance.BALANCED
        elif self._has_blind_spots and not is_false:
            balance = Balance.UNKNOWN
        else:
            balance = Balance.UNBALANCED
        first = self.first.summary
        return Ledger(
            first.ref,
            self.last.summary.ref,
            first.details.date,
            self._hands,
            self._missing,
            list(map(self._row, accounts)),
            list(map(self._change, self._changes)),
            self._money(total),
            balance,
        )

    def _row(self, account: _Account) -> LedgerRow:
        return LedgerRow(
            account.name,
            list(account.names)[:-1],
            account.id,
            account.hands,
            list(map(self._money, account.buy_ins)),
            list(map(self._money, account.cash_outs)),
            self._money(account.stack or 0),
            self._money(account.result),
        )

    def _change(self, change: _Change) -> StackChange:
        was, now = self._money(change.was), self._money(change.now)
        admin = change.admin.name if change.admin else None
        return StackChange(
            change.account.name, was, now, change.made_by, admin, change.hand, change.after
        )

    def _money(self, amount: BaseUnits) -> Decimal:
        return amount_of(amount, self._scale)
