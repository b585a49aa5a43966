"""What PokerNow's log and its JSON share: players with ids, totals for amounts, silent mucks."""

from collections import Counter
from collections.abc import Iterable, Iterator

from cardspeak.domain.cards import known
from cardspeak.domain.poker.facts import Forced, SideMoney
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import bad
from cardspeak.formats.poker import DEAD_MONEY
from cardspeak.formats.sites.amounts import BaseUnits, BetTotals
from cardspeak.formats.sites.entries import SheetEntry, SheetPost, Verb
from cardspeak.formats.sites.sheet import Amount, Habits, Sheet

HABITS = Habits(
    "PokerNow", "pokernow", with_uncalled=False, numbers_restart=True, has_dead_button=True
)


def within_limit(lines: Iterable[str], least: int = 0) -> Iterator[str]:
    """The lines of a file that is held whole. Each counts as at least `least` characters."""
    size = 0
    for line in lines:
        size += max(len(line), least)
        if size > limits.WHOLE_FILE_CHARS:
            raise bad("site.whole-file", limit=limits.WHOLE_FILE_CHARS // limits.MIB)
        yield line


def seat(sheet: Sheet, number: str, name: str, player_id: str, stack: Amount) -> str:
    """Seat a player. Returns what the sheet calls them, which is how the log writes them."""
    player = f'"{name} @ {player_id}"'
    sheet.seat(number, player, stack)
    sheet.shown_names[player], sheet.ids[player] = name or player_id, player_id
    sheet.was_dealt_in(player)
    return player


def pays_side_bet(sheet: Sheet, player: str, amount: Amount) -> None:
    sheet.aside(SideMoney.SIDE_BET_LOST, player, amount)


def wins_side_bet(sheet: Sheet, player: str, amount: Amount) -> None:
    sheet.aside(SideMoney.SIDE_BET_WON, player, amount)


def end_hand(sheet: Sheet) -> None:
    """Close the hand. Whoever is left in it, and has neither shown nor won, mucked."""
    heard = {entry.name for entry in sheet.entries_of(Verb.SHOW, Verb.COLLECT)}
    for player in sheet.seats if sheet.paid else ():
        if player not in heard and player not in sheet.folded:
            sheet.muck(player)
    sheet.rake(0)
    sheet.close()


def show(sheet: Sheet, player: str, cards: str) -> None:
    """Add shown cards. A hand that was mucked becomes known, but it is not tabled."""
    if not (sheet.complete and any(e.name == player for e in sheet.entries_of(Verb.MUCK))):
        sheet.show(player, cards)
    elif player in sheet.dealt_to:
        sheet.holds(player, cards)
    else:
        line, held = sheet.holes.get(player, (sheet.line, ()))
        sheet.holes[player] = line, tuple(dict.fromkeys(held + known(sheet.cards(cards))))


def finish(sheet: Sheet) -> None:
    """Call this last, when the sheet has its blinds."""
    _totals_to_added(sheet)
    namesakes = Counter(sheet.shown_names.values())
    for player, name in sheet.shown_names.items():
        if namesakes[name] > 1:
            sheet.shown_names[player] = f"{name} @ {sheet.ids[player]}"


def _totals_to_added(sheet: Sheet) -> None:
    """Turn the street's totals into chips added, and name each wager by what it does."""
    bets, posts = BetTotals(sheet.seats), []
    for line, player, kind, amount in sheet.posts:
        is_total = kind in (Forced.NEW_PLAYER, Forced.STRADDLE)
        added = bets.to_reach(player, amount) if is_total else amount
        if added > 0:
            bets.add(player, added, dead=kind in DEAD_MONEY)
            posts.append(
                SheetPost(line, player, kind, amount if kind is Forced.STRADDLE else added)
            )
    sheet.posts = posts
    # A big blind that is all-in for less does not lower the price.
    big_blind = sheet.level[1] if sheet.level and not sheet.bomb_pot else 0
    price: BaseUnits = max(bets.highest(), big_blind)
    for at, (line, verb, player, total) in enumerate(sheet.entries):
        if verb is Verb.BOARD:
            bets.next_street()
            price = 0
        elif verb is Verb.CALL or verb is Verb.RAISE_TO:
            # Some calls are written as raises, and a bet of one big blind as a call.
            raises = total > price and (verb is Verb.RAISE_TO or not price)
            added = max(0, bets.to_reach(player, total))
            bets.add(player, added)
            price = max(price, total)
            sheet.entries[at] = SheetEntry(line, Verb.ADD if raises else Verb.CALL, player, added)
