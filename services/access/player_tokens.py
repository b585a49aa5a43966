"""Short-lived tokens that an issuer makes for its site's players. They are signed, and not stored.

Each is a JWT. The key that signs it is made from the issuer's own token, and the store holds only
the public half, so whoever can read the store still cannot make one.
"""

from datetime import datetime
from hashlib import sha256

import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from cardspeak.projections.across.identity import Identity

_ALGORITHM = "EdDSA"


def _signing_key(issuer_token: str) -> Ed25519PrivateKey:
    seed = sha256(b"signs players' tokens\0" + issuer_token.encode()).digest()
    return Ed25519PrivateKey.from_private_bytes(seed)


def public_key(issuer_token: str) -> bytes:
    return _signing_key(issuer_token).public_key().public_bytes_raw()


def signed(issuer_token: str, issuer_id: str, identity: Identity, expires: datetime) -> str:
    claims = {"sub": identity.name, "player_id": identity.id, "exp": expires}
    return jwt.encode(claims, _signing_key(issuer_token), _ALGORITHM, {"kid": issuer_id})


def issuer_of(token: str) -> str:
    """The id of the issuer that a token claims, which is not yet checked, or an empty string."""
    try:
        issuer_id: str = jwt.get_unverified_header(token).get("kid", "")
    except jwt.InvalidTokenError:
        return ""
    return issuer_id if issuer_id.isascii() and issuer_id.isalnum() else ""


def identity_of(token: str, key: bytes) -> Identity | None:
    """Whose token it is, or None unless this key signed it and it has not expired."""
    public = Ed25519PublicKey.from_public_bytes(key)
    try:
        claims = jwt.decode(token, public, [_ALGORITHM], {"require": ["sub", "player_id", "exp"]})
    except jwt.InvalidTokenError:
        return None
    return Identity(claims["sub"], claims["player_id"])
