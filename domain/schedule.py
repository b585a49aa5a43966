"""What a house says it charges. A schedule lies over a hand's own rules, and is never stored."""

from decimal import Decimal
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import Final

from msgspec import Struct

from cardspeak.domain.facts import Opening
from cardspeak.domain.money import Rounding, to_amount
from cardspeak.domain.poker.facts import PokerStarted
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.domain.tournament.terms import TournamentTerms

CASH_OUT_FEE: Final = Decimal(2)  # In percent: the most that any site is known to have stated.
GENERAL_PRESETS: Final = ("live", "online", "converted")  # Those that name no site.


class Preflop(StrEnum):
    """When a hand that ends in its first round of betting is charged."""

    NEVER = "never"
    RE_RAISE = "re-raise"
    ALWAYS = "always"


class SitePreset(Struct, frozen=True):
    """A preset as a name for hands. Presets may be equal, so a record's own site comes first."""

    name: str
    rules: PokerRules

    def covers(self, opening: PokerStarted) -> bool:
        site, (room, _, variety) = opening.details.site, self.name.partition("-")
        if not site or room in GENERAL_PRESETS:
            return opening.rules == self.rules
        return site_key(site).startswith(room) and (not variety or opening.rules == self.rules)


@lru_cache(maxsize=256)
def site_key(name: str) -> str:
    """A site's name without case, spaces or punctuation."""
    return "".join(filter(str.isalnum, name.casefold()))


class Games(Struct, frozen=True):
    """The cash hands that a row is for. What is left out matches all, and ranges are inclusive."""

    site: SitePreset | None = None
    venue: str = ""  # The name of a site that has no preset.
    game: Game | None = None
    limit: Limit | None = None
    hole_cards: int | None = None
    currency: str = ""
    table: str = ""  # How its name begins.
    big_blind: tuple[Decimal, Decimal] | None = None
    players: tuple[int, int] | None = None
    since: str = ""
    until: str = ""

    def include(self, opening: PokerStarted) -> bool:
        details = opening.details
        return (
            (not self.players or self.players[0] <= len(opening.players) <= self.players[1])
            and (not self.big_blind or self.big_blind[0] <= big_blind(opening) <= self.big_blind[1])
            and self.game in (None, opening.game)
            and self.limit in (None, opening.limit)
            and self.hole_cards in (None, opening.hole_cards)
            and self.currency in ("", details.currency_code)
            and (not self.site or self.site.covers(opening))
            and (not self.venue or site_key(self.venue) == site_key(details.site))
            and (not self.table or details.table.casefold().startswith(self.table.casefold()))
            and (not (self.since or self.until) or self._include_date(details.date))
        )

    def _include_date(self, date: str) -> bool:
        """A hand dated only by its year or month is included if all of that is."""
        first, last = date + "0000-01-01"[len(date) :], date + "0000-12-31"[len(date) :]
        return bool(date) and self.since <= first and last <= (self.until or last)


def big_blind(opening: PokerStarted) -> Decimal:
    """The big blind or, in a game without one, the smallest bet."""
    return to_amount(opening.stakes.big_blind or opening.stakes.min_bet, opening.scale)


class Row(Struct, frozen=True):
    """What every row has: its place in the file."""

    kind: str  # The name in its heading.
    number: int  # Among the rows of its kind, from 1.
    line: int


class Charge(Row, frozen=True):
    """A `rake` or `fee` row: what may be taken from the pots. Amounts are in money."""

    games: Games
    percent: Decimal | None = None
    cap: Decimal | None = None  # Without a percent, this is a flat amount.
    rounding: Rounding = Rounding.UP
    step: Decimal | None = None  # Only whole multiples of this in the pot are charged.
    from_pot: Decimal = Decimal(0)
    preflop: Preflop = Preflop.ALWAYS
    cash_out_fee: Decimal = CASH_OUT_FEE

    @property
    def sets_amount(self) -> bool:
        """False for a row that says only when rake is taken, or what a cash-out costs."""
        return self.percent is not None or self.cap is not None


class TournamentRow(Row, frozen=True):
    id: str  # The tournament's number.
    site: str  # Empty for any.
    terms: TournamentTerms

    def is_for(self, site: str) -> bool:
        return site_key(site).startswith(site_key(self.site))


class Terms(Struct, frozen=True):
    """The rows that apply to one cash hand."""

    rake: Charge | None = None
    fee: Charge | None = None


NO_TERMS: Final[Terms] = Terms()


class Schedule(Struct, frozen=True, dict=True):
    source: str = ""
    rake: tuple[Charge, ...] = ()
    fee: tuple[Charge, ...] = ()
    tournament: tuple[TournamentRow, ...] = ()

    @property
    def rows(self) -> tuple[Row, ...]:
        return *self.rake, *self.fee, *self.tournament

    def terms_for(self, opening: Opening) -> Terms:
        if not isinstance(opening, PokerStarted) or opening.details.tournament:
            return NO_TERMS
        return Terms(_first(self.rake, opening), _first(self.fee, opening))

    def rows_for(self, opening: Opening) -> list[Row]:
        """The rows that apply to a hand, so that one which applies to none can be pointed out."""
        terms = self.terms_for(opening)
        own = self.tournament_rows(opening.details.site, opening.details.tournament)
        return [row for row in (terms.rake, terms.fee, *own) if row]

    def tournament_rows(self, site: str, number: str) -> list[TournamentRow]:
        """The rows for a tournament's number. Several may have it, with different buy-ins."""
        return [row for row in self._by_number.get(number, ()) if row.is_for(site)]

    @cached_property
    def _by_number(self) -> dict[str, list[TournamentRow]]:
        rows: dict[str, list[TournamentRow]] = {}
        for row in self.tournament:
            rows.setdefault(row.id, []).append(row)
        return rows


def _first(rows: tuple[Charge, ...], opening: PokerStarted) -> Charge | None:
    for row in rows:
        if row.games.include(opening):
            return row
    return None
