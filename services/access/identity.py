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
from cardspeak.projections.across.identity import Identity, seat_of
from cardspeak.services.access.namesakes import player_meant
from cardspeak.services.runtime.private_files import temporary_beside
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.token_table import TokenTable

# A server caches a token for this long, so `revoke` waits as long before it returns.
TRUST_SECONDS = 0.25
# Hashed with a token that is limited to a site. Release 0.2.0 ignores the limit, so it must not
# recognise such a token.
_SITE_LIMITED = "held to a site\0"
# Parts a name from an id in the table's one column for both. Neither of them may contain it.
_UNIT_SEPARATOR = "\x1f"


class Role(StrEnum):
    PLATFORM = "platform"
    AUDITOR = "auditor"
    PLAYER = "player"
    ANALYST = "analyst"
    ISSUER = "issuer"  # Makes short-lived tokens for one site's players, and does nothing else.


STAFF = (Role.PLATFORM, Role.AUDITOR)


@dataclass(frozen=True, slots=True)
class Reader:
    """Whoever asks to see a hand. A player is identified by a site and an `Identity`.

    For any other role, a site limits the token to that site's hands, and no site means every site.
    """

    role: Role
    player: str = ""
    site: str = ""
    token: str = ""  # The token's id, which is no secret.
    results: bool = False  # Gets an ended hand's true result as staff do, but no more cards.
    live_cards: bool = True  # A player sees their own cards while the hand is live.
    seat: Seat | None = None  # For a view of one record: the player is whoever has this seat.
    player_id: str = ""

    @property
    def identity(self) -> Identity:
        return Identity(self.player, self.player_id)

    @property
    def is_staff(self) -> bool:
        """Whether the reader is told an ended hand's true result, even if hidden cards set it."""
        return self.role in STAFF

    def seat_in(self, opening: Opening) -> Seat | None:
        if self.role is not Role.PLAYER or opening.details.site != self.site:
            return None
        return seat_of(opening, self.identity) if self.seat is None else self.seat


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
    player_id: str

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
        player_id: str | None = None,
        site: str = "",
        all_sites: bool = False,
        label: str = "",
    ) -> str:
        """Returns a new token: for one player at one site, or else for `site` if given.

        With no `player_id`, the stored hands tell which player the name means.
        """
        role = Role(role)
        if bool(player) != (role is Role.PLAYER) or (player_id and not player):
            raise CardspeakError(say("token.needs-player"))
        if all_sites and (site or player):
            raise CardspeakError(say("token.one-site-or-all"))
        if role is Role.ISSUER and not site:
            raise CardspeakError(say("token.issuer-needs-site"))
        is_open_ended = role is Role.PLATFORM and not (site or all_sites)
        if is_open_ended and self._history.catalogue.has_several_sites():
            raise CardspeakError(say("token.needs-site"))
        identity = Identity.of(as_text(player, "player"), as_text(player_id or "", "player_id"))
        site, token = as_text(site, "site"), _new_token()
        if player and player_id is None:
            identity = player_meant(self._history, identity.name, site)
        self._table.add(_row(token, role, _player_column(identity), site, as_text(label, "label")))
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
        grants = []
        for token_id, role, player, site, label, issued, revoked in self._table.all():
            name, player_id = _name_and_id(player)
            grants.append(
                Grant(token_id, Role(role), name, site, label, issued, revoked, player_id)
            )
        return grants

    def reader(self, token: str) -> Reader | None:
        if "." in token:
            return self._short_lived_player(token)
        rows = self._table.unrevoked(_hash(token), _hash(_SITE_LIMITED + token))
        rows = rows or self._table.unrevoked(_issuers_key(token))
        if not rows:
            return None
        role, player, site, token_id = rows[0]
        name, player_id = _name_and_id(player)
        return Reader(Role(role), name, site, token_id, player_id=player_id)

    def _short_lived_player(self, token: str) -> Reader | None:
        from cardspeak.services.access import player_tokens

        if (
            issuer := self._table.signer(Role.ISSUER.value, player_tokens.issuer_of(token))
        ) is None:
            return None
        key, site, issuer_id = issuer
        if (identity := player_tokens.identity_of(token, key)) is None:
            return None
        return Reader(
            Role.PLAYER, identity.name, site, issuer_id, live_cards=False, player_id=identity.id
        )


def issue_short_lived(
    issuer: Reader, issuer_token: str, identity: Identity, lifetime: timedelta
) -> tuple[str, datetime]:
    """Returns a token for a player at the issuer's site, and when it expires."""
    from cardspeak.services.access import player_tokens

    expires = datetime.now(UTC).replace(microsecond=0) + lifetime
    return player_tokens.signed(issuer_token, issuer.token, identity, expires), expires


def _player_column(identity: Identity) -> str:
    if _UNIT_SEPARATOR in identity.name + identity.id:
        raise CardspeakError(say("token.control-character"))
    return f"{identity.name}{_UNIT_SEPARATOR}{identity.id}" if identity.id else identity.name


def _name_and_id(player_column: str) -> tuple[str, str]:
    name, _, player_id = player_column.partition(_UNIT_SEPARATOR)
    return name, player_id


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
