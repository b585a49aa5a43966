"""The entries on a `Sheet`, and how they are tidied before they become facts."""

from enum import IntEnum, auto
from typing import Any, Final, NamedTuple

from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.poker.facts import Forced
from cardspeak.formats.sites.amounts import BaseUnits


class Verb(IntEnum):  # As an int, it is quick to look up.
    FOLD = auto()
    CHECK = auto()
    CALL = auto()
    ADD = auto()  # A bet or raise, by the chips that it adds.
    RAISE_TO = auto()
    ALL_IN = auto()
    BRING_IN = auto()
    PROTECTED = auto()  # A disconnection that counts as all-in for the chips already bet.
    KILL = auto()  # A hand that is given up in a draw, when no bet is due.
    BOARD = auto()
    FIRST_CARD = auto()  # Courchevel's, which begins no street.
    STREET = auto()  # One with no board. Its value is an item of `Sheet.later_deals`.
    DOWN = auto()  # A player's cards after the first deal, face down.
    UP = auto()
    DISCARD = auto()
    SHOW = auto()
    MUCK = auto()
    COLLECT = auto()
    RETURN = auto()
    CASH_OUT = auto()
    CHOOSE_CASH_OUT = auto()
    SIDE = auto()  # Money paid outside the pot, such as insurance.
    BOUNTY = auto()
    RAKE = auto()
    POT = auto()
    CANCEL = auto()
    UNREAD = auto()
    RUN_AGREED = auto()
    STATED_BOARD = auto()  # The board, as the summary repeats it.
    EARLIER_CARDS = auto()  # The board so far, as a later street's line repeats it.
    STATED_WINNINGS = auto()  # A player's winnings, as the summary repeats them.


WAGERS: Final[tuple[Verb, ...]] = (
    Verb.FOLD,
    Verb.CHECK,
    Verb.CALL,
    Verb.ADD,
    Verb.RAISE_TO,
    Verb.ALL_IN,
    Verb.BRING_IN,
)
STREETS: Final[tuple[Verb, ...]] = (Verb.BOARD, Verb.STREET)  # Each begins a round of betting.
_ON_BOARD: Final[tuple[Verb, ...]] = (Verb.BOARD, Verb.FIRST_CARD)
RESTATEMENTS: Final[tuple[Verb, ...]] = (
    Verb.STATED_BOARD,
    Verb.EARLIER_CARDS,
    Verb.STATED_WINNINGS,
)


class SheetEntry(NamedTuple):
    line: int
    verb: Verb
    name: str  # The player's name, or empty.
    value: Any  # Usually an amount or cards. The `Sheet` method that adds the entry shows which.


class SheetPost(NamedTuple):
    line: int
    name: str
    kind: Forced | None  # None for both blinds in one sum.
    amount: BaseUnits


class BoardDeal(NamedTuple):
    run: int  # Which run of the board, counted from 1.
    street: int  # An index into the variant's streets.
    cards: Cards


def without_agreeing(entries: list[SheetEntry]) -> list[SheetEntry]:
    """Drop each restatement that agrees with the play, and move the others to the end."""
    play: list[SheetEntry] = []
    restated: list[SheetEntry] = []
    for entry in entries:
        (restated if entry.verb in RESTATEMENTS else play).append(entry)
    deals: list[BoardDeal] = [entry.value for entry in play if entry.verb in _ON_BOARD]
    dealt = tuple([card for deal in deals for card in deal.cards])
    is_one_run = all(deal.run == 1 for deal in deals)
    differing = [entry for entry in restated if not _agrees(entry, play, dealt, is_one_run)]
    # A line that is not understood may be the one that the summary agrees with.
    if differing and not any(e.verb is Verb.UNREAD and e.value.could_move_money for e in play):
        return play + differing
    return play


def _agrees(entry: SheetEntry, play: list[SheetEntry], dealt: Cards, is_one_run: bool) -> bool:
    _, verb, name, stated = entry
    if verb is Verb.STATED_WINNINGS:
        return _was_paid(stated, [each for each in play if each.name == name])
    if stated == dealt[: len(stated)] and verb is Verb.EARLIER_CARDS:
        return True
    if stated == dealt or UNKNOWN in dealt or UNKNOWN in stated:
        return True
    if verb is Verb.STATED_BOARD and is_one_run:
        return sorted(stated[: len(dealt)]) == sorted(dealt)  # Extra cards were never in play.
    return set(stated) <= set(dealt)  # Of several runs, a summary may give only the new cards.


def _was_paid(stated: BaseUnits, own: list[SheetEntry]) -> bool:
    """Whether `stated` is one payout or their total. After a cash-out or side money, any fits."""
    paid = [entry.value for entry in own if entry.verb is Verb.COLLECT]
    if stated in paid:
        return True
    returned = sum(entry.value for entry in own if entry.verb is Verb.RETURN)
    agrees = stated in (sum(paid), sum(paid) + returned)
    return agrees or any(entry.verb in (Verb.CASH_OUT, Verb.SIDE) for entry in own)


def in_runs(entries: list[SheetEntry]) -> list[SheetEntry] | None:
    """Order a board's runs one after another, since sites interleave them and repeat shared cards.

    Returns None if there is betting on two boards.
    """
    board = Verb.BOARD
    later = [entry for entry in entries if entry.verb is board and entry.value.run > 1]
    if not later:
        return entries
    rest = [entry for entry in entries if entry.verb is not board or entry.value.run == 1]
    first_run = {entry.value.street: at for at, entry in enumerate(rest) if entry.verb is board}
    last_wager = max((at for at, entry in enumerate(rest) if entry.verb in WAGERS), default=-1)
    shared = {rest[at].value for at in first_run.values() if at < last_wager}
    later = [entry for entry in later if entry.value._replace(run=1) not in shared]
    later.sort(key=lambda entry: entry.value.run)
    start = first_run.get(min((entry.value.street for entry in later), default=0))
    if start is None:
        return entries
    if start < last_wager:
        return None
    end = max(first_run.values()) + 1
    agreed = SheetEntry(rest[start].line, Verb.RUN_AGREED, "", later[-1].value.run)
    return [*rest[:start], agreed, *rest[start:end], *later, *rest[end:]]


def street_by_street(entries: list[SheetEntry]) -> list[SheetEntry]:
    """Order two boards by street. A site may list an all-in's cards one board after the other."""
    ordered = entries.copy()
    last_wager = max((at for at, entry in enumerate(entries) if entry.verb in WAGERS), default=-1)
    places = [at for at, e in enumerate(entries) if at > last_wager and e.verb is Verb.BOARD]
    deals = sorted([entries[at] for at in places], key=lambda e: (e.value.street, e.value.run))
    for at, deal in zip(places, deals, strict=True):
        ordered[at] = deal
    return ordered
