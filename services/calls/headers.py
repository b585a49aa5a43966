"""Reads the two headers that gRPC and the page both take."""

from functools import lru_cache

from cardspeak.formats.wording import ENGLISH, language_of


def bearer_token(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" and token.isascii() else ""


@lru_cache(maxsize=64)
def accepted_language(accept_language: str) -> str:
    tags = (tag.partition(";")[0].strip() for tag in accept_language.split(","))
    return next(filter(None, map(language_of, tags)), ENGLISH)
