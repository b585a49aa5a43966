"""Amounts as the sites write them: in any locale, and as increments or as totals."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Final

from cardspeak.domain.money import MAX_SCALE

# A hand's scale is known only once all of it is read. Until then, amounts are whole numbers of the
# smallest unit that any hand may have, and ONE is a dollar or a chip.
BaseUnits = int
ONE: Final[BaseUnits] = 10**MAX_SCALE
CENT: Final[BaseUnits] = ONE // 100

# A currency sign. The last three alternatives are mis-decoded signs, found in old files.
SIGN = r"(?:(?-i:[A-Z]{0,2})\$|[€£¥₹₮₩₽]|Rs\.?|kr\b\.?|lei\b|zł|\ufffd|â‚¬|Â£)"
_NUMBER = r"(?-i:[0-9]{1,15}(?:(?:[.,'’\s]|Â\s)[0-9]{3}){0,4}(?:[.,][0-9]{1,2})?)"
_AROUND = rf"(?:{SIGN}\s*+)?%s(?:\s*+{SIGN})?(?:\s++(?-i:[A-Z]{{3}})\b)?"
AMOUNT: Final[str] = _AROUND % f"({_NUMBER})"
ANY_AMOUNT: Final[str] = _AROUND % _NUMBER

_FRACTION: Final = re.compile(r"[.,]([0-9]{1,2})$|^0\.([0-9]{3})$")
_NOT_DIGITS: Final = re.compile("[^0-9]+")
_CODE = re.compile(r"\b(USD|EUR|GBP|CAD|AUD|INR|CNY|JPY|SEK|NOK|DKK|RON|RUB|BRL|CHF)\b")
_SIGNED = re.compile(rf"{SIGN}\s*[0-9]|[0-9]\s*{SIGN}|[0-9]\s+[A-Z]{{3}}\b")
_CODE_OF_SIGN = {"€": "EUR", "â‚¬": "EUR", "£": "GBP", "₹": "INR", "$": "USD"}


@lru_cache(maxsize=1 << 14)
def base_units(number: str) -> BaseUnits:
    """Parse a number in any locale. `3.243` is 3243, since no site writes three decimal places."""
    if number.isdigit():
        return int(number) * ONE
    found = _FRACTION.search(number)
    whole, fraction = (number[: found.start()], found[1] or found[2]) if found else (number, "")
    return int(_NOT_DIGITS.sub("", whole) + fraction.ljust(MAX_SCALE, "0"))


@lru_cache(maxsize=256)
def currency_in(text: str) -> str:
    if code := _CODE.search(text):
        return code[1]
    return next((code for sign, code in _CODE_OF_SIGN.items() if sign in text), "")


def has_money_sign(text: str) -> bool:
    """Whether an amount in the text has a currency's sign or code. Play money has neither."""
    return _SIGNED.search(text) is not None


class BetTotals:
    """What each player has put in, to convert between "raises by" and "raises to".

    A reader cannot use the engine's timeline for this: the engine plays facts, and these sums are
    needed to make the facts. They apply no rule, such as whose turn it is or what is legal.
    """

    def __init__(self, names: Iterable[str]) -> None:
        self.street: dict[str, BaseUnits] = dict.fromkeys(names, 0)
        self.hand = self.street.copy()  # Includes dead money.
        self._nothing = self.street.copy()

    def next_street(self) -> None:
        self.street = self._nothing.copy()

    def add(self, name: str, amount: BaseUnits, *, dead: bool = False) -> None:
        self.hand[name] += amount
        if not dead:
            self.street[name] += amount

    def to_reach(self, name: str, total: BaseUnits) -> BaseUnits:
        return total - self.street[name]

    def highest(self) -> BaseUnits:
        return max([0, *self.street.values()])
