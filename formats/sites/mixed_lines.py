"""The lines of stud, the draw games, Pineapple and Courchevel, which the sites' tables share."""

from itertools import takewhile

from cardspeak.domain.cards import UNKNOWN, Cards, known
from cardspeak.formats.sites.entries import BoardDeal, Verb
from cardspeak.formats.sites.grammar import Lines
from cardspeak.formats.sites.sheet import NotUnderstood, Sheet, number_of

_STUD_STREETS = ("3rd third", "4th fourth", "5th fifth", "6th sixth", "7th seventh river")
STUD_STREETS = {word: at for at, words in enumerate(_STUD_STREETS) for word in words.split()}
_DRAWS = {"first": 1, "second": 2, "third": 3}


def stud_street(sheet: Sheet, street: str) -> None:
    if not sheet.variant.is_stud:
        raise NotUnderstood
    sheet.reach_street(number_of(street, STUD_STREETS))


def draw(sheet: Sheet, which: str | None) -> None:
    if not sheet.variant.has_draws:
        raise NotUnderstood
    sheet.reach_street(number_of(which or "first", _DRAWS))


def bring_in(sheet: Sheet, name: str, amount: str | int) -> None:
    if not sheet.variant.is_stud:
        raise NotUnderstood
    sheet.act(Verb.BRING_IN, name, amount)


def first_board_card(sheet: Sheet, cards: str) -> None:
    """Add the card that Courchevel turns before any betting."""
    if not sheet.variant.streets[0].board:
        raise NotUnderstood
    sheet.deal()
    sheet.add_entry(Verb.FIRST_CARD, "", BoardDeal(1, 0, sheet.cards(cards)))


def dealt(sheet: Sheet, name: str, cards: str | None = None) -> None:
    """Add a deal to a player, in any game."""
    if sheet.variant.has_board or not cards:
        sheet.dealt(name, cards)
    else:
        dealt_more(sheet, name, "", cards)


def dealt_more(sheet: Sheet, name: str, earlier: str, cards: str) -> None:
    """Add a deal whose line also repeats the cards that the player already holds."""
    held, new = sheet.cards(earlier), sheet.cards(cards)
    if sheet.variant.is_stud:
        _deal_stud(sheet, name, held, new)
    elif sheet.variant.has_draws and sheet.later_deals:
        _replace(sheet, name, held, new)
    elif held:
        raise NotUnderstood
    else:
        sheet.dealt(name, cards)


def all_dealt_to(sheet: Sheet, name: str) -> Cards:
    deals = [sheet.holes, *sheet.later_deals]
    return tuple([card for deal in deals if name in deal for card in deal[name][1]])


def deal_next_card(sheet: Sheet, name: str, cards: Cards) -> None:
    """Add a stud card after the first three. A player's next card begins the next street."""
    if not sheet.later_deals or name in sheet.later_deals[-1]:
        sheet.reach_street(len(sheet.later_deals) + 1)
    sheet.later_deals[-1][name] = sheet.line, cards


def _deal_stud(sheet: Sheet, name: str, held: Cards, new: Cards) -> None:
    before = all_dealt_to(sheet, name)
    if not before and not sheet.later_deals:
        cards = held + new
        # A lone card is the door card, which is all that the others see.
        cards = (UNKNOWN, UNKNOWN, *cards) if len(cards) == 1 else cards
        sheet.deal()
        sheet.active.add(name)
        sheet.holes[name] = sheet.line, cards + (UNKNOWN,) * (3 - len(cards))
        return
    if not held and known(new) and known(new) == known(before):  # Cut off before the new card.
        raise NotUnderstood
    if not held and len(new) > 1 and set(known(before)) <= set(new):
        held, new = new[:-1], new[-1:]
    if len(set(known(held)) - set(before)) > before.count(UNKNOWN) and before:
        raise NotUnderstood
    deal_next_card(sheet, name, new)


def discard(sheet: Sheet, name: str, count: str | None, cards: str | None = None) -> None:
    variant, named = sheet.variant, sheet.cards(cards or "")
    if not (variant.has_draws or variant.discards) or not (count or named) or sheet.paid:
        raise NotUnderstood
    draws = len(sheet.later_deals)
    is_next_draw = not draws or _discarded(sheet, name) is not None
    if variant.has_draws and is_next_draw and draws < variant.last_street:
        sheet.reach_street(draws + 1)
    sheet.active.add(name)
    sheet.add_entry(Verb.DISCARD, name, named + (UNKNOWN,) * (int(count or 0) - len(named)))


def stand_pat(sheet: Sheet, name: str, *_: object) -> None:
    discard(sheet, name, "0")


def _discarded(sheet: Sheet, name: str) -> Cards | None:
    """The player's discards in this draw, or None if they have not drawn yet."""
    in_draw = takewhile(lambda entry: entry.verb is not Verb.STREET, reversed(sheet.entries))
    return next((e.value for e in in_draw if e.verb is Verb.DISCARD and e.name == name), None)


def _replace(sheet: Sheet, name: str, kept: Cards, new: Cards) -> None:
    """Add a draw's new cards. A garbled line has more cards kept than the discard left."""
    discards, size = _discarded(sheet, name), sheet.variant.hole_counts[0]
    if discards is None or name in sheet.later_deals[-1]:
        raise NotUnderstood
    before = all_dealt_to(sheet, name)
    if not kept and len(new) == size > len(discards):  # The line gives the whole hand.
        kept, new = (
            tuple([c for c in new if c in before]),
            tuple([c for c in new if c not in before]),
        )
    is_cut = not kept and len(new) == size - len(discards) and set(new) <= set(before)
    if is_cut or (kept and len(kept) + len(discards) != size):
        raise NotUnderstood
    sheet.later_deals[-1][name] = sheet.line, new


IS_ALL_IN = "(?: and is all-in)?"
_ORDINAL = "3rd|4th|5th|6th|7th|third|fourth|fifth|sixth|seventh"

# As PokerStars writes them, and with small changes Winamax and WPN.
LINES: Lines = {
    "{player}: brings?-in(?: low)?(?: for)? {amount}" + IS_ALL_IN: bring_in,
    "{player}: completes(?: it)? to {amount}" + IS_ALL_IN: Sheet.raise_to,
    r"{player}: discards?(?: (\d) cards?)?(?: {cards})?": discard,
    "{player}: stands? pat(?: on)?(?: {cards})?": stand_pat,
    "Dealt to {player} {cards} {cards}": dealt_more,
    rf"\*\*\* ({_ORDINAL}|RIVER)(?: STREET)? \*\*\*": stud_street,
    r"\*\*\* (?:7th STREET|SEVENTH) \*\*\* {cards}": (
        lambda sheet, cards: sheet.board("river", cards)
    ),
    r"\*\*\* (?:DEALING HANDS|FIRST-BET) \*\*\*": Sheet.deal,
    r"\*\*\* (?:(FIRST|SECOND|THIRD) )?DRAW \*\*\*": draw,
    r"\*\*\* (?:SECOND|THIRD|FOURTH)-BET \*\*\*": Sheet.ignore,
    r"\*\*\* PRE-FLOP \*\*\* {cards}": first_board_card,
    "Pair on board - a double bet is allowed|The deck is reshuffled": Sheet.ignore,
}

# As PartyPoker writes them. 888poker's layout comes from the same stock.
PARTY_LINES: Lines = {
    "{player} opens": Sheet.ignore,
    r"{player} brings?-ins? \[{amount}\]": bring_in,
    r"{player} (?:completes|double bets|double raises) \[{amount}\]": Sheet.add,
    r"\*\* Dealing \*\*": Sheet.deal,
    rf"\*\* Dealing ({_ORDINAL}|River)(?: street)? \*\*": stud_street,
}
