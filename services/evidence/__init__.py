"""Proof that the log was not changed, after Certificate Transparency (RFC 9162)."""
