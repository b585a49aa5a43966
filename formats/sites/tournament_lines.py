"""Handlers for what a hand's lines say of its tournament: buy-in, purchases, bounties, places."""

import re

from cardspeak.domain.money import MAX_CHIPS
from cardspeak.domain.poker import facts as f
from cardspeak.domain.tournament.terms import CENT, cents_down
from cardspeak.formats.sites.amounts import AMOUNT, ONE, base_units
from cardspeak.formats.sites.buy_ins import buy_in_in, money, money_in, prize_in
from cardspeak.formats.sites.sheet import NotUnderstood, Sheet

_PLACE = r"(?i)\W*(?:in )?([0-9]{1,3}(?:[,.\s]?[0-9]{3}){0,2})(?![0-9])"
_PRIZE = r"(?i)\b(?:receive[sd]|wins|won)\b(.*?)(?:- congratulations.*)?$"
_RISE = rf"(?i)bounty increases by {AMOUNT} to {AMOUNT}"
_CHIPS_FOR = rf"(?i)\s*{AMOUNT} chips(?: for (.*))?"
_BETWEEN_NAMES = r"\s*(?:,\s*)?(?:and\s+)?"


def buy_in(sheet: Sheet, text: str) -> None:
    if (stated := buy_in_in(text)) and stated.cost:
        sheet.note(f.BuyInStated(stated.prize, stated.bounty, stated.fee))


def seat(
    sheet: Sheet, number: str, name: str, stack: str, bounty: str | None, away: str | None = None
) -> None:
    sheet.seat(number, name, stack, away)
    if bounty:
        sheet.bounties[name] = sheet.line, money(bounty)


def finished(sheet: Sheet, name: str, rest: str) -> None:
    """`rest` has any place and prize, as in "in 3rd place and received $2.20"."""
    found = re.match(_PLACE, rest)
    _place(sheet, name, int(re.sub("[^0-9]", "", found[1])) if found else 0, rest)


def won(sheet: Sheet, name: str, rest: str) -> None:
    _place(sheet, name, 1, rest)


def _place(sheet: Sheet, name: str, place: int, rest: str) -> None:
    prize = re.search(_PRIZE, rest)
    sheet.note(f.PlaceStated(name, place, *prize_in(prize[1] if prize else "")))


def won_ticket(sheet: Sheet, name: str) -> None:
    sheet.note(f.TicketWon(name))


def bought(sheet: Sheet, name: str, what: str, rest: str) -> None:
    if name in sheet.seats:
        sheet.buys_chips(name)
    if found := re.match(_CHIPS_FOR, rest):
        chips, price = base_units(found[1]) // ONE, money_in(found[2] or "")
        if chips > MAX_CHIPS:
            raise NotUnderstood
        sheet.note(f.ChipsBought(name, chips, price, add_on="add" in what.lower()))


def bounty(sheet: Sheet, name: str, amount: str, rest: str) -> None:
    """`rest` names the loser, and says how the winner's own bounty rose."""
    rise = re.search(_RISE, rest)
    by, to = (money(rise[1]), money(rise[2])) if rise else (None, None)
    sheet.win_bounty(name, money(amount), _name_in(sheet, rest), by, to)


def split_bounty(sheet: Sheet, winners: str, amount: str, rest: str) -> None:
    """Adds the equal shares that "A and B split the bounty" implies. Odd cents go to the first."""
    names = []
    while name := _name_in(sheet, winners):
        names.append(name)
        winners = re.sub(f"^{_BETWEEN_NAMES}", "", winners.removeprefix(name))
    if winners:  # Someone who has no seat is named, so the shares are not known.
        return
    total = money(amount)
    share = cents_down(total / len(names))
    for place, name in enumerate(names):
        odd = CENT if place * CENT < total - share * len(names) else 0
        sheet.win_bounty(name, share + odd, _name_in(sheet, rest))


def _name_in(sheet: Sheet, text: str) -> str:
    """The seated player whose name the text begins with."""
    return next((name for name in sheet.names if text.startswith(name)), "")
