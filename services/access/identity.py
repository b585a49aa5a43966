"""Who is calling: roles, readers, and the bearer tokens that identify them.

The store keeps only a token's hash, so a token is shown once, when it is issued.
"""

import secrets
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from hashlib import sha256
from pathlib import Path

from cardspeak.domain.facts import Opening, Seat
from cardspeak.domain.phrases import say
from cardspeak.formats.input.records import CardspeakError, quote
from cardspeak.formats.input.toml_fields import as_text
from cardspeak.projections.across.identity import seat_of
from cardspeak.services.access.namesakes import player_meant
from cardspeak.services.runtime.private_files import temporary_beside
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.token_table import TokenTable

# A server caches a token for this long, so `revoke` waits as long before it returns.
TRUST_SECONDS = 0.25
# Hashed with a token that is limited to a site. Release 0.2.0 ignores the limit, so it must not
# recognise such a token.
_SITE_LIMITED = "held to a site\0"


class Role(StrEnum):
    PLATFORM = "platform"
    AUDITOR = "auditor"
    PLAYER = "player"
    ANALYST = "analyst"
    ISSUER = "issuer"  # Makes short-lived tokens for one site's players, and does nothing else.


STAFF = (Role.PLATFORM, Role.AUDITOR)


@dataclass(frozen=True, slots=True)
class Reader:
    """Whoever asks to see a hand. A player is identified by a site and a `lasting_name`.

    For any other role, a site limits the token to that site's hands, and no site means every site.
    """

    role: Role
    player: str = ""
    site: str = ""
    token: str = ""  # The token's id, which is no secret.
    results: bool = False  # Gets an ended hand's true result as staff do, but no more cards.
    live_cards: bool = True  # A player sees their own cards while the hand is live.
    seat: Seat | None = None  # For a view of one record: the player is whoever has this seat.

    @property
    def is_staff(self) -> bool:
        """Whether the reader is told an ended hand's true result, even if hidden cards set it."""
        return self.role in STAFF

    def seat_in(self, opening: Opening) -> Seat | None:
        if self.role is not Role.PLAYER or opening.details.site != self.site:
            return None
        return seat_of(opening, self.player) if self.seat is None else self.seat


AUDITOR = Reader(Role.AUDITOR)


@dataclass(frozen=True, slots=True)
class Grant:
    """What the store knows of a token, which is everything but its secret."""

    id: str
    role: Role
    player: str
    site: str
    label: str
    issued: str
    revoked: str | None

    @property
    def all_sites(self) -> bool:
        """Whether the token covers every site. A player's token never does."""
        return not self.site and self.role is not Role.PLAYER


def _new_token() -> str:
    return f"cspk_{secrets.token_hex(6)}_{secrets.token_urlsafe(32)}"


class Tokens:
    def __init__(self, history: HandHistory) -> None:
        self._history, self._table = history, TokenTable(history.database)

    def issue(
        self,
        role: Role | str,
        *,
        player: str = "",
        site: str = "",
        all_sites: bool = False,
        label: str = "",
    ) -> str:
        """Returns a new token: for one player at one site, or else for `site` if given."""
        role = Role(role)
        if bool(player) != (role is Role.PLAYER):
            raise CardspeakError(say("token.needs-player"))
        if all_sites and (site or player):
            raise CardspeakError(say("token.one-site-or-all"))
        if role is Role.ISSUER and not site:
            raise CardspeakError(say("token.issuer-needs-site"))
        is_open_ended = role is Role.PLATFORM and not (site or all_sites)
        if is_open_ended and self._history.catalogue.has_several_sites():
            raise CardspeakError(say("token.needs-site"))
        player, site = as_text(player, "player"), as_text(site, "site")
        player, token = player and player_meant(self._history, player, site), _new_token()
        self._table.add(_row(token, role, player, site, as_text(label, "label")))
        return token

    def issue_first(self) -> Path | None:
        """Issues a platform token for all sites if there never was one, and returns its file."""
        path, token = self._history.address.token_path, _new_token()

        def write_file() -> None:  # Runs before the insert, so a crash cannot lose the token.
            with temporary_beside(path, f"{token}\n".encode()) as draft:
                draft.replace(path)

        row = _row(token, Role.PLATFORM, "", "", "first start")
        return path if self._table.add_first(Role.PLATFORM.value, row, write_file) else None

    def revoke(self, token_id: str) -> None:
        """Revokes a token, and waits until no server can still have it cached."""
        if token_id.startswith("cspk_"):  # A whole token was given, which no message may quote.
            token_id = token_id.split("_")[1]
        if not self._table.revoke(token_id, _now()):
            raise CardspeakError(say("token.no-such-token", id=quote(token_id)))
        time.sleep(TRUST_SECONDS)

    def grants(self) -> list[Grant]:
        return [Grant(row[0], Role(row[1]), *row[2:]) for row in self._table.all()]

    def reader(self, token: str) -> Reader | None:
        if "." in token:
            return self._short_lived_player(token)
        rows = self._table.unrevoked(_hash(token), _hash(_SITE_LIMITED + token))
        rows = rows or self._table.unrevoked(_issuers_key(token))
        return Reader(Role(rows[0][0]), *rows[0][1:]) if rows else None

    def _short_lived_player(self, token: str) -> Reader | None:
        from cardspeak.services.access import player_tokens

        if (
            issuer := self._table.signer(Role.ISSUER.value, player_tokens.issuer_of(token))
        ) is None:
            return None
        key, site, issuer_id = issuer
        player = player_tokens.player_of(token, key)
        return Reader(Role.PLAYER, player, site, issuer_id, live_cards=False) if player else None


def issue_short_lived(
    issuer: Reader, issuer_token: str, player: str, lifetime: timedelta
) -> tuple[str, datetime]:
    """Returns a token for a player at the issuer's site, and when it expires."""
    from cardspeak.services.access import player_tokens

    expires = datetime.now(UTC).replace(microsecond=0) + lifetime
    return player_tokens.signed(issuer_token, issuer.token, player, expires), expires


def _row(token: str, role: Role, player: str, site: str, label: str) -> tuple[object, ...]:
    if role is Role.ISSUER:
        hashed = _issuers_key(token)
    else:
        hashed = _hash(_SITE_LIMITED + token if site and role is not Role.PLAYER else token)
    return hashed, token.split("_")[1], role.value, player, site, label, _now(), None


def _issuers_key(token: str) -> bytes:
    """What the store keeps in place of an issuer's hash. Like a hash, it cannot be reversed."""
    from cardspeak.services.access import player_tokens  # Imported late, for a quick start.

    return player_tokens.public_key(token)


def _hash(token: str) -> bytes:
    return sha256(token.encode()).digest()


def _now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
