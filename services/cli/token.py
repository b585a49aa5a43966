"""`cardspeak token`."""

from argparse import Namespace
from dataclasses import asdict

from cardspeak.formats.display.layout import Page
from cardspeak.formats.report import to_json
from cardspeak.services.cli.terminal import OK, show, warn
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.store.store import Store
from cardspeak.services.tokens import Grant

_COLUMNS = ("id", "role", "player", "site", "label", "issued", "revoked")


def run(options: Namespace) -> int:
    page = Page(options.lang)
    with Store(options.store, write=options.verb == "issue") as store, plain_errors(store.path):
        if options.verb == "issue":
            token = store.tokens.issue(
                options.role, player=options.player, site=options.site, label=options.label
            )
            token_id = token.split("_")[1]
            show([to_json({"id": token_id, "token": token}) if options.json else token])
            warn(page.text("token.shown-once", id=token_id, path=store.path))
        elif options.verb == "revoke":
            store.tokens.revoke(options.id)
            show([to_json({"revoked": True}) if options.json else page.text("token.is-revoked")])
        elif options.json:
            show(to_json(asdict(grant)) for grant in store.tokens.grants())
        else:
            header = [page.text(f"token.{name}") for name in _COLUMNS]
            page.table([header, *map(_row, store.tokens.grants())], indent=0)
            show(page.lines)
    return OK


def _row(grant: Grant) -> list[str]:
    return [getattr(grant, name) or "" for name in _COLUMNS]
