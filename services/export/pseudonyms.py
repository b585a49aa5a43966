"""Replaces names with pseudonyms. This is done in the facts, so that nothing derived has a name."""

import hmac
import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from cardspeak.domain.facts import Details, Fact, Opening, UnsupportedHand
from cardspeak.domain.poker.facts import ChipsBought, PlaceStated, TableNotice, TicketWon, Unread
from cardspeak.domain.tournament import facts as t
from cardspeak.domain.tournament.terms import TournamentTerms
from cardspeak.formats.input.sources import printable
from cardspeak.formats.writing import HandLabel
from cardspeak.services.export.folder import export_error
from cardspeak.services.store.catalogue import LIVE

MIN_KEY_BYTES, MAX_KEY_BYTES = 16, 1 << 16
_SITES = (
    "PokerStars",
    "GGPoker",
    "Winamax",
    "888poker",
    "PartyPoker",
    "WPN",
    "iPoker",
    "PokerNow",
    "CoinPoker",
    "Ignition",
)
_NAMED = {"player": "player", "eliminated": "player", "table": "table", "from_table": "table"}
# A record's free text is kept only in a shape that leaves no room for a name.
_NUMBER = re.compile(r"[0-9]+(?:[-:.][0-9]+)*")
_CURRENCY = re.compile(r"[A-Z]{3}|USDT|\W")
_TIME = re.compile(r"[0-9:.+Z-]+")
_ZONE = re.compile(
    r"[A-Z]{1,3}[TCK](?:[+-][0-9:]+)?"
    r"|(?:Africa|America|Asia|Atlantic|Australia|Etc|Europe|Indian|Pacific|US)/[\w/+-]+"
)
# One word of a game's name: a number, a short code such as PLO8, or a known word.
_GAME_WORD = re.compile(
    r"(?i)[0-9]+|[NPF]?[0-9]*[A-Z]?[0-9]*[A-Z]?|no|pot|fixed|limit|card|stud|razz|draw|single|triple"
    r"|badugi|lowball|courchevel|pineapple|omaha|hold|em|holdem|hi|lo|double|board"
)


def read_key(path: Path) -> bytes:
    shown = printable(str(path))
    try:
        with path.open("rb") as file:
            key = file.read(MAX_KEY_BYTES).strip()
    except OSError as error:
        raise export_error("no-key", path=shown, cause=error.strerror or "") from None
    if len(key) < MIN_KEY_BYTES:
        raise export_error("short-key", path=shown, least=MIN_KEY_BYTES)
    return key


@lru_cache(maxsize=1 << 16)
def _pseudonym(key: bytes, kind: str, text: str) -> str:
    digest = hmac.digest(key, f"{kind}\0{text}".encode(), "sha256")
    return text and f"{kind}-{digest[:8].hex()}"


class Pseudonyms:
    def __init__(self, key: bytes) -> None:
        self._key = hmac.digest(key, b"cardspeak pseudonyms", "sha256")

    def name(self, kind: str, text: str) -> str:
        return _pseudonym(self._key, kind, text)

    def label(self, label: HandLabel, opening: Opening) -> HandLabel:
        source = LIVE if label.source == LIVE else self.name("source", label.source)
        return replace(label, hand=self._number("hand", label.hand, opening), source=source)

    def facts(self, facts: Sequence[Fact]) -> list[Fact]:
        opening = facts[0]
        assert isinstance(opening, Opening)
        players = tuple([self.name("player", name) for name in opening.players])
        masked = replace(opening, players=players, details=self._details(opening))
        return [self._without_free_text(fact, opening) for fact in (masked, *facts[1:])]

    def tournament(self, site: str, number: str) -> tuple[str, str]:
        """A tournament's site and number, as its hands have them."""
        masked = site if site in _SITES else self.name("site", site)
        return masked, number if _NUMBER.fullmatch(number) else self.name("tournament", number)

    def statement(self, fact: t.LaterFact) -> t.LaterFact:
        if isinstance(fact, TournamentTerms):
            return fact
        if isinstance(fact, t.TournamentSummary):
            places = [replace(row, player=self.name("player", row.player)) for row in fact.places]
            return replace(fact, name=self.name("tournament", fact.name), places=tuple(places))
        changes = {
            field: self.name(kind, getattr(fact, field))
            for field, kind in _NAMED.items()
            if hasattr(fact, field)
        }
        hand = fact.hand if _NUMBER.fullmatch(fact.hand) else self.name("hand", fact.hand)
        at = fact.at if all(map(_TIME.fullmatch, fact.at.split())) else ""
        return replace(fact, **changes, hand=hand, at=at)

    def _without_free_text(self, fact: Fact, opening: Opening) -> Fact:
        match fact:
            case ChipsBought() | PlaceStated() | TicketWon():
                return replace(fact, player=self.name("player", fact.player))
            case TableNotice(player=player, player_id=new, old_id=old):
                ids = {"player_id": self.name("id", new), "old_id": self.name("id", old)}
                return replace(fact, player=self.name("player", player), **ids)
            case Unread():
                return replace(fact, text="…")
            case UnsupportedHand(game=game) if not all(
                _GAME_WORD.fullmatch(word) and word not in opening.players
                for word in re.findall(r"\w+", game)
            ):
                return replace(fact, game=self.name("game", game))
        return fact

    def _details(self, opening: Opening) -> Details:
        details = opening.details

        def kept(text: str, shape: re.Pattern[str]) -> str:
            return text if shape.fullmatch(text) and text not in opening.players else ""

        currency = kept(details.currency, _CURRENCY)
        return Details(
            number=self._number("hand", details.number, opening),
            site=details.site if details.site in _SITES else self.name("site", details.site),
            table=self.name("table", details.table),
            tournament=self._number("tournament", details.tournament, opening),
            currency=currency,
            date=details.date,
            time=kept(details.time, _TIME),
            zone=kept(details.zone, _ZONE),
            seats=details.seats,
            redeal_of=self._number("hand", details.redeal_of, opening),
            unique_number=details.unique_number,
            player_ids=tuple([self.name("id", each) for each in details.player_ids]),
            tracks_chips=details.tracks_chips,
            # Without this, stakes whose currency was dropped would pass for play money.
            unknown_currency=details.unknown_currency or currency != details.currency,
        )

    def _number(self, kind: str, text: str, opening: Opening) -> str:
        plain = _NUMBER.fullmatch(text) and text not in opening.players
        return text if plain else self.name(kind, text)
