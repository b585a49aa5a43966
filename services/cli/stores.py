"""Opens the store that a command names, and explains filters that match none of its hands."""

from argparse import Namespace
from typing import Any

from cardspeak.services.api.store import Store
from cardspeak.services.cli.terminal import warn
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.store.filters import checked_filter, why_no_match


def open_store(options: Namespace, *, write: bool = False) -> Store:
    return Store(options.store, write=write, warn=lambda says: warn(says, options.lang))


def open_to_change(options: Namespace) -> Store:
    """Opens a store for writing, but does not make a new one of a mistyped path."""
    open_store(options).close()
    return open_store(options, write=True)


def warn_if_no_match(store: Store, filters: dict[str, Any], language: str) -> None:
    if not any(filters.values()):
        return
    with plain_errors(store.path):
        reasons = why_no_match(
            store.history.catalogue.search, checked_filter(**filters), may_name_sites=True
        )
    for says in reasons:
        warn(says, language)
