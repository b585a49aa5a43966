"""Works out what an OHH hand's stakes and amounts mean, since its writers differ.

By the specification, a wager's amount is the chips that it adds. Some writers give the player's
total for the street. A converter's stated stakes are often less reliable than the posts.
"""

from typing import NamedTuple

from cardspeak.domain.poker.facts import Forced
from cardspeak.formats.poker import DEAD_MONEY
from cardspeak.formats.sites.amounts import BaseUnits, BetTotals
from cardspeak.formats.sites.entries import STREETS, WAGERS, SheetEntry, SheetPost, Verb
from cardspeak.formats.sites.sheet import Sheet

_BLINDS = (Forced.SMALL_BLIND, Forced.BIG_BLIND)
_PUTS_IN = (Verb.CALL, Verb.ADD)


class AmountStyle(NamedTuple):
    """Which kinds of amount a writer gives as the player's street total, not as chips added."""

    posts: bool  # A straddle or extra blind, from a player who has already posted.
    calls: bool
    raises: bool


ADDED, TOTALS = AmountStyle(False, False, False), AmountStyle(True, True, True)
# The styles to try, likeliest first. A writer that gives calls as totals mostly does so for all.
_STYLES = (
    ADDED,
    AmountStyle(posts=True, calls=False, raises=False),
    AmountStyle(posts=False, calls=False, raises=True),
    AmountStyle(posts=True, calls=False, raises=True),
    TOTALS,
    AmountStyle(posts=False, calls=True, raises=True),
    AmountStyle(posts=True, calls=True, raises=False),
    AmountStyle(posts=False, calls=True, raises=False),
)


def settle_wagers(sheet: Sheet, usual: AmountStyle, *, certain: bool) -> None:
    """Convert the sheet's amounts, reading them in the style that best fits the hand.

    A tie goes to the writer's usual style, and then to the likeliest.
    """
    best = _Interpretation(sheet, usual, relabel=not certain)
    if best.misfits and not certain:
        readings = (_Interpretation(sheet, style, relabel=True) for style in (usual, *_STYLES))
        best = min(readings, key=lambda reading: reading.misfits)
    sheet.posts, sheet.entries = best.posts, best.entries


class _Interpretation:
    """The hand's bets, read in one style. `misfits` counts the amounts that then make no sense."""

    def __init__(self, sheet: Sheet, style: AmountStyle, *, relabel: bool) -> None:
        self.sheet, self.style, self.relabel = sheet, style, relabel
        self.misfits, self.bets = 0, BetTotals(sheet.seats)
        self.posts = list(map(self._post, sheet.posts))
        # A big blind that is all-in for less does not lower the price.
        self.least_price = sheet.level[1] if sheet.level and sheet.posts_of(Forced.BIG_BLIND) else 0
        self.entries = list(map(self._entry, sheet.entries))

    def _post(self, post: SheetPost) -> SheetPost:
        _, name, kind, amount = post
        if self.style.posts and kind in (Forced.STRADDLE, Forced.NEW_PLAYER):
            amount = self._added_by_total(name, amount)
        self.bets.add(name, amount, dead=kind in DEAD_MONEY)
        return post._replace(amount=self.bets.street[name] if kind is Forced.STRADDLE else amount)

    def _entry(self, entry: SheetEntry) -> SheetEntry:
        line, verb, name, value = entry
        if verb in STREETS:
            self.bets.next_street()
            self.least_price = 0
        elif verb is Verb.BRING_IN:
            self.bets.add(name, value)
        elif verb is Verb.POT:
            self.misfits += value[0] not in self._pot_sizes()
        elif verb in _PUTS_IN:
            is_total = self.style.calls if verb is Verb.CALL else self.style.raises
            added = self._added_by_total(name, value) if is_total else value
            return SheetEntry(line, self._wager(verb, name, added), name, added)
        return entry

    def _added_by_total(self, name: str, total: BaseUnits) -> BaseUnits:
        added = self.bets.to_reach(name, total)
        self.misfits += added < 0  # A total cannot be less than what is already in.
        return total if added < 0 else added

    def _wager(self, verb: Verb, name: str, added: BaseUnits) -> Verb:
        price = max(self.least_price, self.bets.highest())
        self.bets.add(name, added)
        total, left = self.bets.street[name], (self.sheet.stacks[name] or 0) - self.bets.hand[name]
        if left < 0 or (left and (total != price if verb is Verb.CALL else total <= price)):
            self.misfits += 1
        if self.relabel and total == price:  # Matching the bet is a call or check, not a raise.
            return Verb.CALL if added else Verb.CHECK
        return verb

    def _pot_sizes(self) -> set[BaseUnits]:
        """The pot with and without the uncalled bet, and before and after the rake."""
        sheet, spent = self.sheet, self.bets.hand
        live = [chips - sheet.posted_by(name, *DEAD_MONEY) for name, chips in spent.items()]
        *_, second, most = sorted([0, 0, *live])
        total = sum(spent.values()) + sum(chips for _, chips in sheet.house_money)
        rake = sheet.total_of(Verb.RAKE)
        return {total - back - taken for back in (0, most - second) for taken in (0, rake)}


def settle_stakes(sheet: Sheet) -> None:
    if sheet.variant.is_stud:
        return
    wagers = [entry for entry in sheet.first_round() if entry.verb in WAGERS]
    if _is_bomb_pot(sheet, wagers):
        sheet.bomb_pot = True
        sheet.posts = [SheetPost(line, name, Forced.ANTE, chips) for line, _, name, chips in wagers]
        sheet.entries = [entry for entry in sheet.entries if entry not in wagers]
        _drop_doubtful_least_bet(sheet)
    elif not wagers and sheet.posts and sheet.posts == sheet.posts_of(Forced.ANTE):
        _drop_doubtful_least_bet(sheet)
    else:
        _drop_stale_stakes(sheet)
        _allow_for_short_blind(sheet, wagers)


def _is_bomb_pot(sheet: Sheet, wagers: list[SheetEntry]) -> bool:
    """Whether this is a bomb pot (antes, no blinds) written as a bet that everyone calls."""
    if sheet.posts or len(wagers) < 2 or len({name for _, _, name, _ in wagers}) < len(wagers):
        return False
    ante = max(chips for *_, chips in wagers)
    return all(
        verb in _PUTS_IN and chips in (ante, sheet.stacks[name]) for _, verb, name, chips in wagers
    )


def _drop_doubtful_least_bet(sheet: Sheet) -> None:
    """With no blind to confirm the heading, a bomb pot's ante or a smaller bet shows it stale."""
    assert sheet.level is not None
    big, ante = sheet.level[1], max(post.amount for post in sheet.posts)
    if big > ante or any(bet.value < (big or ante) for bet in sheet.entries_of(Verb.ADD)):
        sheet.level = 0, sheet.amounts_gcd


def _allow_for_short_blind(sheet: Sheet, wagers: list[SheetEntry]) -> None:
    """A short all-in big blind cannot confirm the heading, so the first wager decides."""
    first = next((entry for entry in wagers if entry.verb in _PUTS_IN), None)
    bigs = sheet.posts_of(Forced.BIG_BLIND)
    if sheet.level is None or first is None or not bigs:
        return
    (small, big), (_, verb, name, chips) = sheet.level, first
    posted = max(post.amount for post in sheet.posts_of(*_BLINDS))
    total = chips + sheet.posted_by(name, *_BLINDS)
    if small <= total == posted < big:  # Some rooms let a caller match only the short post.
        sheet.level = small, posted
    elif max(post.amount for post in bigs) < big and not sheet.posts_of(Forced.STRADDLE):
        is_all_in = chips + sheet.posted_by(name) >= (sheet.stacks[name] or 0)
        fits = big in (total, chips) or (verb is Verb.ADD and total >= 2 * big)
        if not (fits or is_all_in):
            sheet.level = None


def _drop_stale_stakes(sheet: Sheet) -> None:
    """Forget stated blinds that the posts contradict: a converter may miss a change of level."""
    assert sheet.level is not None
    for kind, stated in zip(_BLINDS, sheet.level, strict=True):
        fits = [
            amount == stated or (amount < stated and sheet.posted_by(name) == sheet.stacks[name])
            for _, name, _, amount in sheet.posts_of(kind)
        ]
        if fits and not any(fits):
            sheet.level = None
